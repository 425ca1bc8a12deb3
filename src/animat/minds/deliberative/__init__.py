"""The deliberative mind: needs and percepts raise goals, and the best-appraised option becomes an action.

`mind.py` shows one round of thought in order; each system that it calls has a file.
"""
