"""Checks the plain arguments of public calls."""

from typing import Any

from animat.core.errors import AnimatError
from animat.model.values import LARGEST, whole


def whole_number(name: str, given: Any, least: int, most: int = int(LARGEST)) -> int:
    try:
        value = whole(given)
    except ValueError as error:
        raise AnimatError(f"{name}: {error}") from None
    if not least <= value <= most:
        raise AnimatError(
            f"{name} must be {f'at least {least}' if value < least else f'at most {most:,}'}, got {value}"
        )
    return value


def text(name: str, given: Any) -> str:
    if not isinstance(given, str):
        raise AnimatError(f"{name} must be a name, got {given!r:.60}")
    return given
