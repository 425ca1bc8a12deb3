"""Values that a world waits for, and the questions that ask for them."""
