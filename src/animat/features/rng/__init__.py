"""The random generator that a world lends to Python code."""
