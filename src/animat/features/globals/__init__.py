"""Values of the whole world."""
