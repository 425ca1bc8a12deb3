"""Carries a saved world on under changed rules, matched by name."""
