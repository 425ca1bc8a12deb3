"""Checks the plain arguments of public calls."""

from typing import Any

from animat.core.errors import AnimatError
from animat.core.memory import processors
from animat.engine.engine import Engine
from animat.model.values import LARGEST, is_foreign_vector, whole

MOST_THREADS = 256
# Beyond this, the serial stages leave little for more threads to gain.
USUAL_THREADS = 8


class Identified:
    """An `Entity`, as far as an argument needs it."""

    id: int
    _engine: Engine


def whole_number(name: str, given: Any, least: int, most: int = int(LARGEST)) -> int:
    try:
        value = whole(given)
    except ValueError as error:
        raise AnimatError(f"{name}: {error}") from None
    if not least <= value <= most:
        bound = f"at least {least}" if value < least else f"at most {most:,}"
        shown = value if value.bit_length() < 256 else "a vast number"
        raise AnimatError(f"{name} must be {bound}, got {shown}")
    return value


def thread_count(given: Any) -> int:
    if given is not None:
        return whole_number("threads", given, 1, MOST_THREADS)
    return min(processors(), USUAL_THREADS)


def text(name: str, given: Any) -> str:
    if not isinstance(given, str):
        raise AnimatError(f"{name} must be a name, got {given!r:.60}")
    return given


def plain(given: Any, engine: Engine) -> Any:
    """An argument with each entity in it replaced by its id, and each foreign vector by a tuple."""
    if type(given) in (tuple, str, int, float):  # asking a class for what it lacks is slow
        return given
    if not isinstance(given, (dict, list, Identified)):
        return tuple(given) if is_foreign_vector(given) else given
    if isinstance(given, dict):
        return {key: plain(value, engine) for key, value in given.items()}
    if isinstance(given, list):
        return [plain(each, engine) for each in given]
    if given._engine is not engine:
        name = given._engine.lookup.label(given.id)
        raise AnimatError(f"{name} is of another world; pass its id or name to mean its like in this one")
    return given.id


def name_or_id(who: object, engine: Engine) -> str | int:
    try:
        return who if type(who) is int or isinstance(who, str) else whole(plain(who, engine))
    except ValueError:
        raise AnimatError(f"expected an entity, a name or an id, got {who!r:.60}") from None
