"""Compiles users' functions so that they give Python's answer or an error, and refuses what wouldn't."""
