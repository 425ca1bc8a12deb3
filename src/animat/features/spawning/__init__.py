"""Creating entities and giving them values."""
