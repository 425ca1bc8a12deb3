"""Maps made in the Tiled editor."""
