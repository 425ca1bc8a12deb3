"""Compiling ahead, for a wheel or a game, and the hook by which PyInstaller freezes a game."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller finds this through an entry point."""
    return [str(Path(__file__).with_name("hooks"))]
