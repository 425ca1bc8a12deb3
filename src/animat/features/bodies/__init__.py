"""Bodies that take up room, and that take time to turn."""
