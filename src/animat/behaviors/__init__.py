"""The handle that behaviors are written against, how they are compiled, and what any mind must offer."""
