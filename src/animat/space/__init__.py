"""Where things are: the bounds of the world and the spatial index."""
