"""A game's direct orders to entities."""
