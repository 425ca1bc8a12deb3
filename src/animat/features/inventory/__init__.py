"""Picking up, putting down and giving."""
