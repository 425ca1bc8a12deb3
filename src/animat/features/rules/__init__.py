"""Phases that run a function on each tile, or once for the world."""
