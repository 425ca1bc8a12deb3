"""The mind that is outside the world: a player, a game or a learning agent."""
