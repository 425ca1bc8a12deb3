"""What is known of entities outside the columns: text and collections, and which values are yet to come."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from animat.model.data import encode, in_order
from animat.model.domains import DATA, Domain
from animat.model.starts.initializers import InitializerSpec


class OrderedSet(set[Any]):
    """A set that a behavior can loop over without the run depending on Python's hashes."""

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(set(super().__iter__())))

    def pop(self) -> Any:
        for first in self:
            self.remove(first)
            return first
        raise KeyError("pop from an empty set")


def fresh(value: Any, set_type: type = set) -> Any:
    """A copy that its receiver may change."""
    if isinstance(value, list):
        return [fresh(item, set_type) for item in value]
    if isinstance(value, dict):
        return {key: fresh(item, set_type) for key, item in value.items()}
    return set_type(value) if isinstance(value, set) else value


class ObjectTraits:
    """All of it goes by id. A stored value is never changed in place, so entities may share one."""

    def __init__(self) -> None:
        self.values: dict[str, dict[int, Any]] = defaultdict(dict)
        # The names of an entity's traits that have no value yet.
        self.missing: dict[int, frozenset[str]] = {}
        # An entity's open questions, by the last part of their ids.
        self.asked: dict[int, dict[str, InitializerSpec]] = {}
        # The names that were given explicitly: to one entity, and to a whole group.
        self.written: dict[int, frozenset[str]] = {}
        self.written_for_groups: list[tuple[range, frozenset[str]]] = []
        self.agent_order: Callable[[], list[str]] = list
        self.last_heir = 0  # the id up to which children have inherited
        self._drafts: dict[tuple[int, str], tuple[Any, Domain]] = {}

    def explicit(self, who: int) -> frozenset[str]:
        groups = (names for ids, names in self.written_for_groups if who in ids)
        return self.written.get(who, frozenset()).union(*groups)

    def note_written(self, ids: range, names: frozenset[str]) -> None:
        if len(ids) == 1:
            self.written[ids[0]] = self.written[ids[0]] | names if ids[0] in self.written else names
        elif ids:
            self.written_for_groups.append((ids, names))

    def note_given(self, who: int, names: Collection[str]) -> None:
        """These have values now, so nobody need be asked for them."""
        if who in self.missing:
            if left := self.missing.pop(who).difference(names):
                self.missing[who] = left
            for name in names:
                if name in self.asked.get(who, ()) and not self.asked[who][name].is_compound:
                    self.close(who, name)

    def note_open(self, who: int, missing: frozenset[str], asked: Mapping[str, InitializerSpec]) -> None:
        if missing:
            self.missing[who] = self.missing.get(who, missing) | missing
            for name in missing & self.values.keys():
                self.values[name].pop(who, None)
        for stem, spec in asked.items():
            slots = self.asked.setdefault(who, {})
            # A question for a trait replaces an earlier one. Others queue: contents, contents2 and so on.
            queue = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            slots[stem if stem in missing else next(slot for slot in queue if slot not in slots)] = spec

    def forget_open(self, who: int) -> None:
        self.missing.pop(who, None)
        self.asked.pop(who, None)

    def close(self, who: int, slot: str) -> None:
        del self.asked[who][slot]
        if not self.asked[who]:
            del self.asked[who]

    def inherit(self, children: list[int], parents: list[int]) -> None:
        for name, held in self.values.items():
            for child, parent in zip(children, parents, strict=True):
                if parent in held and child not in held:
                    draft = self._drafts.get((parent, name))
                    held[child] = fresh(draft[0]) if draft else held[parent]

    def keep_only(self, ids: Iterable[int]) -> None:
        """Forget those whose rows have been released."""
        kept = set(ids)
        tables: list[dict[int, Any]] = [*self.values.values(), self.written]
        for table in tables:
            for who in table.keys() - kept:
                del table[who]
        self.written_for_groups = [each for each in self.written_for_groups if not kept.isdisjoint(each[0])]

    # A behavior works on drafts, so that others still see each value as the phase began.

    def shown(self, who: int, name: str, domain: Domain) -> Any:
        return fresh(self.values[name].get(who, DATA[domain.type]()), OrderedSet)

    def draft(self, who: int, name: str, domain: Domain) -> Any:
        if (who, name) not in self._drafts:
            if who not in self.values[name]:
                return self.shown(who, name, domain)
            self._drafts[who, name] = self.shown(who, name, domain), domain
        return self._drafts[who, name][0]

    def redraft(self, who: int, name: str, domain: Domain, value: Any) -> None:
        if who not in self.values[name]:
            raise ValueError(f"its template has no trait {name!r}")
        self._drafts[who, name] = fresh(domain.check(encode(value)), OrderedSet), domain

    def adopt_drafts(self) -> Iterator[tuple[int, str]]:
        """Yields who spoiled a draft, and how. They keep the value that they had."""
        drafts, self._drafts = self._drafts, {}
        for (who, name), (value, domain) in drafts.items():
            try:
                self.values[name][who] = domain.check(encode(value))
            except ValueError as error:
                yield who, f"{name}: {error}"
