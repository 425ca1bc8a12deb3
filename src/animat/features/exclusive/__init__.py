"""Templates whose members never share a tile."""
