"""A world at work: its state, its commands and its tick."""
