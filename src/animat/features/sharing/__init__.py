"""Things that only so many can use at once."""
