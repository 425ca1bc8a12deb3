"""Sound, scent and pheromone in a world."""
