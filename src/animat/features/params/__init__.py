"""Params that change while a world runs."""
