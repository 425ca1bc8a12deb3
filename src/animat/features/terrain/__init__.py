"""Layers of tiles, walls, and walking round them."""
