"""Plugins, their systems, and the schedule that runs them."""
