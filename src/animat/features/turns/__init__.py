"""Turn-based time."""
