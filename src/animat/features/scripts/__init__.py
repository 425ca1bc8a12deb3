"""Python that a scenario runs on its world: before the first tick, and after each."""
