"""The kinds of mind. None imports another."""
