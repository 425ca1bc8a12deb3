"""Plans the creation or initialization of objects, without touching a world.

Ids are given in order and draws depend on ids alone, so all can be known, and refused, beforehand.
"""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError, Fault, Message
from animat.model.commands import Placement, Scatter
from animat.model.definitions import Definitions
from animat.model.problems import Invalid, Path, Problem, validate
from animat.model.sampler import Sampler
from animat.model.scenario import Group
from animat.model.starts.arrays import checked
from animat.model.starts.batches import Assignment, Batch, SpawnBatch, by_column
from animat.model.starts.initializers import Contents, InitializerSpec, Item, Particulars, Stage, quantity
from animat.model.starts.rules import MOST_NESTED, Rule, Rules
from animat.model.values import MOST_ENTITIES, NumberSource, among

MOST_QUESTIONS = 10_000
MOST_CONTENTS = 10_000  # entries of contents that one object may start with, however deep
MOST_PROBLEMS = 100
BYTES_AN_ENTRY = 2000
CONTENTS = "contents"
NO_VALUE = "has neither a value nor a question; give it a value or an initializer"


@dataclass(slots=True)
class PlannedEntity:
    """An entity as a plan sees it. `above` is its container, and `load` the bulk that it holds."""

    id: int
    kind: int
    name: str | None
    above: "PlannedEntity | None"
    load: int = 0


class SpawnEntry(NamedTuple):
    kind: int
    ids: range
    placement: Placement | None  # None for contents
    holder: int
    state: Stage | None
    path: Path


@dataclass
class SpawnPlan:
    rules: Rules
    seed: int
    tick: int
    last_id: int
    # A living object by its name or id, as it is before the plan.
    find: Callable[[str | int], PlannedEntity | None] = lambda who: None
    # Whether values may be left for later.
    unfinished: bool = False
    entries: list[SpawnEntry | SpawnBatch] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    named: dict[str, PlannedEntity] = field(default_factory=dict)
    _numbered: dict[int, PlannedEntity] = field(default_factory=dict)
    _questions: int = 0
    _contents: int = 0

    def __post_init__(self) -> None:
        self.model: Definitions = self.rules.model

    @property
    def open(self) -> list[Assignment]:
        """The assignments that leave a question or a value open."""
        return [assignment for assignment in self.assignments if assignment.asked or assignment.missing]

    def found(self) -> "SpawnPlan":
        """Add the scenario's population."""
        problems: list[Problem] = []
        for key, group in self.model.scenario.population.items():
            if not isinstance(group, Batch):
                problems += self._add_group(key, group)
            elif not self._add_batch(group):
                for name, entry in group.entries.items():
                    problems += self._add_group(name, entry) if len(problems) <= MOST_PROBLEMS else ()
            if len(problems) > MOST_PROBLEMS:
                break
        if problems:
            raise Invalid(problems)
        return self

    def _add_group(self, key: str, group: Group | dict[str, Any]) -> Sequence[Problem]:
        path = ("population", key)
        if isinstance(group, dict):
            try:
                group = validate(Group, group)
            except Invalid as invalid:
                return [((*path, *inner), cause) for inner, cause in invalid.problems]
            if problems := list(self.model.placement_problems(group, None)):
                return [((*path, inner), cause) for inner, cause in problems]
        if group.id is not None:
            if group.id <= self.last_id:
                return [((*path, "id"), f"ids must rise, and {self.last_id} has been given out")]
            self.last_id = group.id - 1
        try:
            self.add(group.template, group, key if group.count is None else None, path)
        except Invalid as invalid:
            return invalid.problems
        return []

    def _add_batch(self, batch: Batch) -> bool:
        """Add a whole run of entries at once, if they allow it."""
        if not self.named.keys().isdisjoint(batch.entries) or not (
            read := by_column(batch, self.rules, self.last_id)
        ):
            return False
        run, assignments = read
        for (key, entry), (kind, who, _) in zip(batch.entries.items(), run.groups, strict=True):
            self._numbered[who] = it = PlannedEntity(who, kind, None, None)
            if "count" not in entry:
                it.name, self.named[key] = key, it
        self.last_id = run.groups[-1][1]
        self.entries.append(run)
        self.assignments += assignments
        return True

    def add(self, template: str, placement: Placement, name: str | None, path: Path = ()) -> None:
        holder = None
        if (inside := placement.inside) is not None:
            holder = self.named.get(inside) if isinstance(inside, str) else self._numbered.get(inside)
            if not (holder := holder or self.find(inside)):
                raise Invalid(
                    [
                        (
                            (*path, "inside"),
                            Message(f"nothing before it is named {inside!r}", Fault.UNDEFINED, inside),
                        )
                    ]
                )
        self._contents = 0
        self._create(
            template, placement, 1 if placement.count is None else placement.count, name, holder, path, 0
        )

    def initialize(
        self,
        it: PlannedEntity,
        specs: tuple[InitializerSpec, ...],
        known: Mapping[str, Any],
        written: Mapping[str, Any],
    ) -> None:
        """Apply initializers to an object that exists. `known` is what it was given explicitly."""
        self._apply_rule(
            it, self.rules.rule(it.kind, specs, None), written, {**known, **written}, frozenset(), (), 0
        )

    def stock(self, it: PlannedEntity, items: Collection[Item], path: Path = (), depth: int = 0) -> None:
        """Put in a container what an initializer or an answer lists."""
        for at, item in enumerate(items):
            self._put(it, item.named_after(it.name), at, path, depth)

    def _add_contents(
        self, it: PlannedEntity, usual: Contents, own: Contents, path: Path, depth: int
    ) -> None:
        """Its template's contents and then its own. One of the same name changes the template's."""
        left = {at: (item, path and (*path, CONTENTS, at)) for at, item in enumerate(own)}
        named = {item.name: at for at, item in enumerate(own) if item.name}
        for at, item in enumerate(usual):
            item, here = item.named_after(it.name), path
            if item.name in named:
                change, here = left.pop(named.pop(item.name))
                item = item.changed_by(change)
            self._put(it, item, at, here, depth)
        for at, (item, here) in left.items():
            self._put(it, item, at, here, depth)

    def _put(self, it: PlannedEntity, item: Item, at: int, path: Path, depth: int) -> None:
        if item.name is not None and item.count not in (None, 1):
            raise Invalid([(path, "only a single entity can have a name")])
        self._create(item.template, item, self._count(it, item, at), item.name, it, path, depth + 1)

    def _create(
        self,
        template: str,
        given: Particulars,
        count: int,
        name: str | None,
        holder: PlannedEntity | None,
        path: Path,
        depth: int,
    ) -> None:
        try:
            kind = self.model.templates[template]
            ids = range(self.last_id + 1, self.last_id + 1 + count)
            if count > MOST_ENTITIES:
                raise AnimatError(
                    f"that does not fit in memory: {count:,} entities, of at most {MOST_ENTITIES:,}"
                )
            if holder:
                self._check_fit(kind, count, holder, depth)
            if name is not None and (name in self.named or self.find(name)):
                raise AnimatError(f"the name {name!r} is taken")
            self.last_id += count
            placement = given if isinstance(given, Placement) and not holder else None
            self.entries.append(
                SpawnEntry(kind, ids, placement, holder.id if holder else 0, given.state, path)
            )
            it = PlannedEntity(ids.start, kind, name, holder)
            if count == 1:
                self._numbered[it.id] = it
            if name is not None:
                self.named[name] = it
            written, blank = self.rules.check_values(kind, given.traits, path)
            is_new = given.state in (None, "creation")
            rule = self.rules.rule(kind, given.initializer, is_new, blank)
            contents = self.model.specs[kind].contents if is_new else ()
            arrays = self._assign_arrays(kind, ids, given.arrays, path) if isinstance(given, Scatter) else {}
            if not (contents or given.contents or rule.stock or rule.picks):
                return self._assign(it, ids, rule, written, written | arrays, rule.wanted, path)
            for who in ids:
                before, self._contents = len(self.entries), self._contents if depth else 0
                member = it if count == 1 else PlannedEntity(who, kind, None, holder)
                self._add_contents(member, contents, given.contents, path, depth)
                known = written | {name: rows[who - ids.start] for name, rows in arrays.items()}
                self._apply_rule(member, rule, written, known, rule.wanted, path, depth)
                if who == ids.start and count > 1:
                    ensure_memory(count * (len(self.entries) - before + 1) * BYTES_AN_ENTRY)
        except Invalid:
            raise
        except AnimatError as error:
            cause = Message.of(str(error))
            cause.owner = cause.owner or template
            raise Invalid([(path, cause)]) from None

    def _assign_arrays(self, kind: int, ids: range, given: dict[str, Array], path: Path) -> dict[str, Array]:
        """Returns them by their traits' full names."""
        arrays, listed, stored = {}, {}, {}
        for name, rows in given.items():
            full, domain = self.model.domain(kind, name)
            if len(rows) != len(ids):
                raise AnimatError(f"{name}: expected {len(ids):,} values, got {len(rows):,}")
            arrays[full] = rows
            if isinstance(values := checked(name, rows, domain), list):
                listed[full] = values
            else:
                stored[full] = values
        self.assignments.append(Assignment(kind, ids, [path] * len(ids), listed, stored=stored))
        return arrays

    def _check_fit(self, kind: int, count: int, holder: PlannedEntity, depth: int) -> None:
        model, self._contents = self.model, self._contents + 1
        thing, container = model.templates.order[kind], self._label(holder)
        if depth > MOST_NESTED or self._contents > MOST_CONTENTS:
            raise AnimatError(
                f"an object may start with at most {MOST_CONTENTS:,} entries of contents, "
                f"nested {MOST_NESTED} deep"
            )
        if not (bulk := model.specs[kind].bulk):
            raise AnimatError(f"{thing} can't go in {container}: its template has no bulk")
        if holder.load + count * bulk > (capacity := model.specs[holder.kind].capacity):
            raise AnimatError(
                f"{thing} can't go in {container}: there is no room in its capacity of {capacity}"
            )
        holder.load += count * bulk

    def _apply_rule(
        self,
        it: PlannedEntity,
        rule: Rule,
        written: Mapping[str, Any],
        known: Mapping[str, Any],
        wanted: frozenset[str],
        path: Path,
        depth: int,
    ) -> None:
        """Settle one object's picks, and give it its values and its initializers' contents."""
        while settled := [pick for pick in rule.picks if not pick.ask or pick.into in known]:
            pick = settled[0]
            options, odds = pick.options
            if pick.into in known:
                option = known[str(pick.into)]
            else:
                option = options[self._draw(it, among(range(len(options)), odds), str(options))]
            rule = self.rules.after_pick(it.kind, rule, pick, option)
        self._assign(it, range(it.id, it.id + 1), rule, written, known, wanted, path)
        self.stock(it, rule.stock, path, depth)

    def _assign(
        self,
        it: PlannedEntity,
        ids: range,
        rule: Rule,
        written: Mapping[str, Any],
        known: Collection[str],
        wanted: frozenset[str],
        path: Path,
    ) -> None:
        drawn, asked = rule.drawn, rule.asked
        if known and drawn:
            drawn = {name: draw for name, draw in drawn.items() if name not in known}
        if known and asked:
            asked = {name: spec for name, spec in asked.items() if name not in known}
        missing = wanted.difference(known, drawn).union(asked) if wanted or asked else wanted
        if missing and ids and not self.unfinished:
            if lost := sorted(
                missing.difference(asked, *(self.rules.promised(it.kind, pick) for pick in rule.picks))
            ):
                who = self._label(it) if len(ids) == 1 else self.model.templates.order[it.kind]
                owner = self.model.templates.order[it.kind]
                raise Invalid(
                    (path, Message(f"{who}'s trait {name!r} {NO_VALUE}", Fault.NO_VALUE, name, owner=owner))
                    for name in lost
                )
        if rule.picks or rule.offers:
            asked = {**asked, **dict(self._compound_questions(it, rule))}
            missing |= {pick.into for pick in rule.picks if pick.into}
        if asked:
            self._questions += len(asked) * len(ids)
            if self._questions > MOST_QUESTIONS:
                raise Invalid([(path, f"that would open more than {MOST_QUESTIONS:,} questions at once")])
        if written or drawn or asked or missing:
            values = {name: [value] for name, value in written.items()}
            self.assignments.append(Assignment(it.kind, ids, [path], values, drawn, asked, missing))

    def _compound_questions(self, it: PlannedEntity, rule: Rule) -> Iterator[tuple[str, InitializerSpec]]:
        slots = [(pick.into or "pick", pick) for pick in rule.picks] + [
            (CONTENTS, offer) for offer in rule.offers
        ]
        for at, (slot, spec) in enumerate(slots):
            if isinstance(spec.budget, str):
                payer: PlannedEntity | None = it
                while payer and payer.kind not in self.model.trait(spec.budget).holders:
                    payer = payer.above
                if payer is None:
                    raise AnimatError(
                        f"neither {self._label(it)} nor what holds it has {spec.budget!r} to pay with"
                    )
            earlier = sum(each == slot for each, _ in slots[:at])
            yield f"{slot}{earlier + 1}" if earlier else slot, spec

    def _count(self, it: PlannedEntity, item: Item, at: int) -> int:
        if item.count is None or isinstance(item.count, int):
            return 1 if item.count is None else item.count
        return self._draw(it, replace(quantity(item.count), whole=True), f"{item.template} {at}")

    def _draw(self, it: PlannedEntity, start: NumberSource, purpose: str) -> int:
        """The purpose keys the draw, so that it is the same whenever its initializer is applied."""
        sampler = Sampler(start, -1 - zlib.crc32(purpose.encode(errors="replace")))
        return int(sampler.draw(self.seed, self.tick, np.array([it.id]))[0])

    def _label(self, it: PlannedEntity) -> str:
        return it.name or f"{self.model.templates.order[it.kind]}#{it.id}"
