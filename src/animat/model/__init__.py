"""A scenario as checked, read-only facts, and the sampler that turns them into individuals."""
