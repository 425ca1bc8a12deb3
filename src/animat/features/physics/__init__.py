"""Bodies that a game moves by its own physics."""
