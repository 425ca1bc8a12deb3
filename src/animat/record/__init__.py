"""A world on disk, and its digest."""
