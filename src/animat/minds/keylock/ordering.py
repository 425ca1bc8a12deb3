"""Puts tandem executables in an order in which every key is made before it is looked for."""

from collections.abc import Iterator

from animat.minds.keylock.lexicon import Lexicon, top_level
from animat.minds.keylock.spec import Executable, KeyLockMind


def family(spec: KeyLockMind, name: str) -> list[Executable]:
    """An executable with its members, and theirs."""
    names = [name]
    for each in names:
        names += [member for member in dict.fromkeys(spec.executables[each].members) if member not in names]
    return [spec.executables[each] for each in names]


class Ordering:
    def __init__(self, spec: KeyLockMind, lexicon: Lexicon) -> None:
        self.names = [name for name in top_level(spec) if spec.executables[name].in_tandem]
        self._families = families = [family(spec, name) for name in self.names]
        self._makers: dict[str, list[int]] = {}
        takers: dict[str, list[int]] = {}
        for at, each in self._members():
            for key in (*each.makes, *each.fails):
                self._makers.setdefault(key, []).append(at)
            for key in each.takes:
                takers.setdefault(key, []).append(at)
        # For each executable, a bit for each that must come before it.
        self._before = [0] * len(families)
        self._lasting = {key for key, declared in spec.keys.items() if declared.lasts != 1}
        bars: list[tuple[int, int]] = []
        for at, each in self._members():
            for leaf, wanted in each.leaves:
                for maker in self._makers.get(leaf.key, ()):
                    if wanted or leaf.key not in self._lasting:
                        self._link(maker, at)
                    else:
                        bars.append((maker, at))
        # A key that outlasts its tick can bar what leads to it, as a cooldown does, from the next tick on.
        for maker, at in sorted(bars):
            self._prefer(maker, at)
        # Where no lock says otherwise, a key is also made before it is read, and read before it is taken.
        for at, each in self._members():
            for key in (key for key in lexicon.reads(each) if key not in each.makes):
                for maker in self._makers.get(key, ()):
                    self._prefer(maker, at)
        for at, each in self._members():
            for key in [leaf.key for leaf, _ in each.leaves] + lexicon.reads(each):
                for taker in () if key in each.takes else takers.get(key, ()):
                    self._prefer(at, taker)

    def _members(self) -> Iterator[tuple[int, Executable]]:
        return ((at, each) for at, members in enumerate(self._families) for each in members)

    def _precedes(self, one: int, other: int) -> bool:
        return bool(self._before[other] >> one & 1)

    def _link(self, earlier: int, later: int) -> None:
        if not self._precedes(earlier, later):
            added = self._before[earlier] | 1 << earlier
            for at in range(len(self._before)):
                if at == later or self._precedes(later, at):
                    self._before[at] |= added

    def _prefer(self, earlier: int, later: int) -> None:
        if earlier != later and not self._precedes(later, earlier):
            self._link(earlier, later)

    def paradoxes(self) -> Iterator[tuple[str, str]]:
        """Each executable that needs a key of one tick to be absent, yet leads to it; and that key."""
        for at, members in enumerate(self._families):
            for leaf, wanted in members[0].leaves:
                makers = () if wanted or leaf.key in self._lasting else self._makers.get(leaf.key, ())
                if any(self._precedes(at, maker) for maker in makers):
                    yield self.names[at], leaf.key

    def groups(self) -> Iterator[list[str]]:
        """The executables in order. Those of a cycle come as one group."""
        left, done = list(range(len(self.names))), 0
        while left:
            for at in left:
                waiting = self._before[at] & ~done
                if waiting and not self._precedes(at, at):
                    continue
                group = [each for each in left if each == at or waiting >> each & 1]
                if all(each == at or self._precedes(at, each) for each in group):
                    break
            done |= sum(1 << each for each in group)
            left = [each for each in left if not done >> each & 1]
            yield [self.names[each] for each in group]
