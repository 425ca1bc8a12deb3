"""Scenario files and dicts become a model."""
