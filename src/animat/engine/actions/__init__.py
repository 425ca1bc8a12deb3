"""Every action of a world: the built-in ones, and those of users and plugins."""
