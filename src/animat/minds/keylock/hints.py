"""Finds the locks that nothing can open, by following keys from their makers through all minds."""

from collections.abc import Iterator
from itertools import permutations

from animat.minds.keylock.lexicon import TRADES, Lexicon, op_of
from animat.minds.keylock.spec import Executable, KeyCondition
from animat.minds.keylock.state import Op

TRADING_WORDS = frozenset({"give", "copy", "swap"})


def _can_be(wanted: bool, condition: KeyCondition, available: set[str]) -> bool:
    if condition.way == "key":
        return not wanted or condition.key in available
    if condition.way == "not":
        return _can_be(not wanted, condition.parts[0], available)
    combine = all if wanted == (condition.way == "all") else any
    return combine(_can_be(wanted, part, available) for part in condition.parts)


def _demands(condition: KeyCondition, wanted: bool = True) -> Iterator[tuple[KeyCondition, bool]]:
    """The keys that must be present, or absent, whichever way the condition is met."""
    if condition.way == "key":
        yield condition, wanted
    elif condition.way == "not" or wanted == (condition.way == "all"):
        for part in condition.parts:
            yield from _demands(part, wanted != (condition.way == "not"))


def _impossible_field(leaf: KeyCondition) -> str | None:
    """One with a lower bound that is past an upper bound."""
    for (field, low, least), (other, high, most) in permutations(leaf.where, 2):
        bounded = field == other and low in ("is", "above", "at_least") and high in ("is", "below", "at_most")
        if bounded and not isinstance(least, str) and not isinstance(most, str):
            if least > most or (least == most and (low == "above" or high == "below")):
                return field
    return None


def _obstacles(each: Executable, available: set[str]) -> Iterator[tuple[str, str]]:
    conditions = {name: lock.when for name, lock in each.all_locks.items() if lock.when}
    demands = [demand for when in conditions.values() for demand in _demands(when)]
    for name, when in conditions.items():
        barred = {leaf for leaf, wanted in demands if not wanted}
        for leaf, wanted in _demands(when):
            if wanted and barred & {leaf, KeyCondition("key", key=leaf.key)}:
                yield name, f"{leaf.key} would have to be both held and absent"
            if wanted and (field := _impossible_field(leaf)):
                yield name, f"no {field} of {leaf.key} could pass all of its comparisons"
        if not _can_be(True, when, available):
            lacking = dict.fromkeys(leaf.key for leaf, wanted in when.leaves() if wanted)
            keys = " or ".join(key for key in lacking if key not in available)
            yield (
                name,
                f"nothing that can fire makes {keys} (mark a key that the game adds `from_game: true`)",
            )


def hopeless_locks(lexicon: Lexicon) -> Iterator[str]:
    timeline = (entry.model_extra or {} for entry in lexicon.model.scenario.timeline)
    anywhere = {key for key, declared in lexicon.declarations if declared.from_game}
    anywhere |= {command["add_key"] for command in timeline if "add_key" in command}
    made: dict[int, set[str]] = {kind: set() for kind in lexicon.designs}
    count = -1
    while count != (count := len(anywhere) + sum(map(len, made.values()))):
        for kind, spec in lexicon.designs.items():
            for each in spec.executables.values():
                if not any(_obstacles(each, made[kind] | anywhere)):
                    made[kind].update(each.makes, each.fails)
                    if op_of(each) in TRADES or (
                        op_of(each) is Op.CALL and lexicon.spoken(each) & TRADING_WORDS
                    ):
                        named = {each.of, *lexicon.spoken(each)} if op_of(each) is Op.CALL else {each.of}
                        anywhere |= made[kind] & named
                        anywhere |= {each.gets or ""} & set[str]().union(*made.values())
    for kind, spec in lexicon.designs.items():
        for name, each in spec.executables.items():
            for lock, cause in _obstacles(each, made[kind] | anywhere):
                which = f"the lock {lock}" if lock else "the lock"
                yield f"{lexicon.model.templates.order[kind]}: nothing can open {which} of {name}: {cause}"
