"""Phases in which creatures act one at a time."""
