"""Needs, motion, food, birth and death. Intentions become outcomes here."""
