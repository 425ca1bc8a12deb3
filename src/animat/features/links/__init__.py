"""Links between entities, in kinds that a scenario declares."""
