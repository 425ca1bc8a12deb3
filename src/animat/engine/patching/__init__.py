"""What plugins use to carry their state into a world with changed rules."""
