"""Control from outside the world: by a player, a game or a learning agent."""
