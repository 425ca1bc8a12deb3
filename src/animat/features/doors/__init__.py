"""Doors, which open and shut, and what creatures believe of them."""
