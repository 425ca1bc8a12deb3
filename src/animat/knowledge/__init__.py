"""Beliefs, memories and attention, for any kind of mind."""
