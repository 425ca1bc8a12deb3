"""What users hold: `World`, `Entity` and `load`. A thin facade over the engine."""
