"""Carries traits and needs. A changed number reaches those who still had their template's old one."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from animat.body.births import set_life_timers
from animat.body.food import schedule_regrowth
from animat.body.needs import FULL, _units, level_after, set_need
from animat.core.columns import Array
from animat.core.jit import Floats, Ints, kernel
from animat.core.timers import NEVER, Timer
from animat.engine.numbers import TraitWriter, values
from animat.engine.patching.names import GONE, counted, is_identity
from animat.engine.patching.patch import Pair, Patch
from animat.engine.patching.values import converted, retyping
from animat.engine.state import State
from animat.model.definitions import TraitInfo
from animat.model.domains import DATA, Domain, TraitType
from animat.model.model import Model
from animat.model.sampler import Sampler, is_worth_compiling
from animat.model.traits import PER_NEED, SHARED, OfNeed, Trait, trait
from animat.model.values import Distribution, NumberSource
from animat.senses.sight import size_cells

NO_VALUE: Any = object()


def _reschedule(s: State, timer: int, rows: Ints, old_decays: Floats) -> None:
    """Set a timer by the new numbers. A need is first settled at its old rate."""
    for k in range(len(rows)):
        row, need = rows[k], timer - Timer.NEED
        if need >= 0:
            level = level_after(
                int(s.level[row, need]), _units(old_decays[k]), s.tick - s.level_tick[row, need]
            )
            set_need(s, row, need, level / FULL)
        elif timer == Timer.REGROW:
            s.eaten[row] = min(s.eaten[row], int(trait(s, row, Trait.PORTIONS) + 0.5))
            schedule_regrowth(s, row)
        else:
            set_life_timers(s, row)


_reschedule_many = kernel(_reschedule)


def _timer_of(model: Model, index: int) -> int | None:
    """The timer that depends on a trait."""
    if Trait.NEED <= index < model.first_stimulus_trait:
        return Timer.NEED + (index - Trait.NEED) // PER_NEED
    if index in (Trait.REGROW, Trait.PORTIONS):
        return Timer.REGROW.value
    return Timer.OLD_AGE.value if index in (Trait.LIFESPAN, Trait.BREED_EVERY) else None


def _draws(patch: Patch, source: NumberSource, label: int, ids: Array) -> Array:
    if source.distribution is Distribution.FIXED:
        return np.full(len(ids), source.first)
    return Sampler(source, label).draw(patch.after.seed, patch.scalars["tick"], ids, loading=True)


def _domain(model: Model, kind: int, info: TraitInfo) -> Domain:
    return model.domain(kind, info.name)[1]


def carry(patch: Patch) -> None:
    traits = TraitCarrier(patch)
    for pair in patch.pairs:
        traits.carry(pair)
        _carry_needs(patch, pair)
    traits.store()


def _carry_needs(patch: Patch, pair: Pair) -> None:
    before, after, forward = patch.before, patch.after, patch.forward("needs")
    had = np.zeros(after.sizes["needs"], np.bool_)
    for need in np.flatnonzero(before.has_need[pair.old]).tolist():
        if (now := forward[need]) != GONE and after.has_need[pair.new, now]:
            had[now] = True
            continue
        members = patch.members(pair)
        if count := patch.alive[members].sum():
            patch.lose(f"needs.{patch.old.needs.order[need]}", _gone_from(patch, pair, count))
        patch.afterward(partial(_end_need, patch, members, now))
    for need in np.flatnonzero(after.has_need[pair.new] & ~had).tolist():
        patch.afterward(partial(_start_need, patch, pair, patch.new.needs.order[need]))
    for name in ("level", "level_tick", "stage", "timer"):
        patch.carry(name, quiet=True)


def _gone_from(patch: Patch, pair: Pair, count: int) -> str:
    template = patch.old.templates.order[pair.old]
    return f"it is gone from {template}, which has {counted(count, 'living member')}"


def _end_need(patch: Patch, members: Array, need: int) -> None:
    s, rows = patch.after, patch.rows(members)
    if need != GONE:
        s.level[rows, need] = s.level_tick[rows, need] = s.stage[rows, need] = 0
        s.timer[rows, Timer.NEED + need] = NEVER
    s.next_timer[rows] = s.timer[rows].min(axis=1)


def _start_need(patch: Patch, pair: Pair, name: str) -> None:
    s, model, rows = patch.after, patch.new, patch.living(pair)
    need, draw = model.needs[name], model.rules.rule(pair.new, (), True).drawn.get(name)
    if draw:
        levels = np.array(draw.values(s.seed, s.tick, s.id[rows]), np.float64)
    else:
        levels = _draws(patch, model.specs[pair.new].needs[name].value, model.label(name), s.id[rows])
    s.level[rows, need], s.level_tick[rows, need] = np.round(levels * FULL), s.tick
    _run_reschedule(s, Timer.NEED + need, rows, np.zeros(len(rows)))


def _run_reschedule(s: State, timer: int, rows: Array, old_decays: Array) -> None:
    (_reschedule_many if is_worth_compiling(len(rows), 0) else _reschedule)(s, timer, rows, old_decays)


class TraitCarrier:
    """Builds the new world's column `own`, from the saved one and from both worlds' templates."""

    def __init__(self, patch: Patch) -> None:
        self._patch, self._old, self._new = patch, patch.old, patch.new
        self._slots = patch.columns.get("trait_slot", patch.before.trait_slot)
        self._own = patch.columns.get("own", np.zeros((len(patch.ids), 0)))
        self._names = self._matched_names()
        # By new index: the old one, and the cells that differ from it, each as rows and values.
        self._sources = np.full(self._new.trait_count, GONE)
        self._sources[: Trait.NEED] = np.arange(Trait.NEED)
        self._changes: dict[int, list[tuple[Array, Array | float]]] = {}
        for name, old in self._names.items():
            if len((new := self._new.traits[name]).indices) == len(old.indices):
                self._sources[new.indices] = old.indices

    def _matched_names(self) -> dict[str, TraitInfo]:
        """The old trait of each new one that has one."""
        patch, old, new = self._patch, self._old, self._new
        users = (
            {n: 0 for n, it in each.traits.items() if it.index >= each.first_user_trait}
            for each in (old, new)
        )
        found = {now: old.traits[name] for name, now in patch.match("traits", *users).items()}
        paths = {
            "needs": [f"needs.{{}}.{each.word}" for each in OfNeed],
            "stimuli": ["senses.hears.{}", "senses.smells.{}", "emits.{}.intensity"],
        }
        for section, names in (("needs", old.needs), ("stimuli", old.stimuli)):
            for name in names:
                for path in paths[section]:
                    now = path.format(patch.renamed(section, name))
                    if path.format(name) in old.traits and now in new.traits:
                        found[now] = old.traits[path.format(name)]
        return found | {
            name: it for name, it in old.traits.items() if it.index < Trait.NEED and name in new.traits
        }

    def _saved(self, index: int, members: Array | slice) -> Array:
        if (slot := self._slots[index]) != SHARED:
            return self._own[members, slot]
        return self._patch.before.arrays["recipes"]["first"][:, index].take(self._patch.old_kinds[members])

    def _change(self, index: int, members: Array, to: Array | float) -> None:
        self._changes.setdefault(index, []).append((members, to))

    def carry(self, pair: Pair) -> None:
        patch, old, new = self._patch, self._old, self._new
        members, kept = patch.members(pair), set[str]()
        self._timers: dict[int, Array] = {}
        for name, info in new.traits.items():
            if pair.new in info.holders:
                was = self._names.get(name)
                was = was if was and pair.old in was.holders else None
                kept.update([was.name] if was else ())
                self._carry_trait(pair, members, was, info)
        count = patch.alive[members].sum()
        for name in old.specs[pair.old].traits.keys() - kept if count else ():
            patch.lose(f"traits.{name}", _gone_from(patch, pair, count))
        for index in np.flatnonzero(self._sources != GONE).tolist():
            if index not in new.starts[pair.new] and self._sources[index] in old.starts[pair.old]:
                self._change(index, members, 0.0)
                self._retime(index, np.ones(len(members), np.bool_), pair)
        for timer, changed in self._timers.items():
            living, need = members[changed & patch.alive[members]], timer - Timer.NEED
            decay = self._sources[Trait.NEED + PER_NEED * need + OfNeed.DECAY] if need >= 0 else 0
            patch.afterward(partial(self._reschedule, timer, living, self._saved(decay, living).copy()))

    def _retime(self, index: int, changed: Array, pair: Pair) -> None:
        if (timer := _timer_of(self._new, index)) is not None:
            need = timer - Timer.NEED
            was = self._patch.backward("needs")[need] if need >= 0 else GONE
            keeps_need = was != GONE and self._patch.before.has_need[pair.old, was]
            if need < 0 or (keeps_need and self._patch.after.has_need[pair.new, need]):
                self._timers[timer] = self._timers.get(timer, False) | changed

    def _reschedule(self, timer: int, members: Array, old_decays: Array) -> None:
        _run_reschedule(self._patch.after, timer, self._patch.rows(members), old_decays)

    def _carry_trait(self, pair: Pair, members: Array, was: TraitInfo | None, info: TraitInfo) -> None:
        patch, old, new = self._patch, self._old, self._new
        if was and info.index < new.first_user_trait and self._is_unchanged(pair, was, info):
            return
        now, alive = _domain(new, pair.new, info), patch.alive[members]
        if was and (cause := retyping(_domain(old, pair.old, was), now)):
            if alive.any():
                patch.lose(f"traits.{was.name}", cause)
            was = None
        afresh = np.full(len(members), was is None)
        if was:
            afresh |= self._keep(pair, members, was, info)
        if afresh.any():
            for index in info.indices:
                self._change(
                    index,
                    members[afresh],
                    _draws(patch, new.starts[pair.new][index], index, patch.ids[members[afresh]]),
                )
            self._retime(info.index, afresh, pair)
            if info.index == Trait.SIGHT:
                patch.afterward(lambda: size_cells(patch.after, new, patch.after.living.tolist()))
        self._initialize(pair, members, was, info, afresh)

    def _is_unchanged(self, pair: Pair, was: TraitInfo, info: TraitInfo) -> bool:
        """A quick test for built-in numbers, which are most traits."""
        old, new = self._old, self._new
        if old.specs[pair.old].initializer or new.specs[pair.new].initializer:
            return False
        return old.starts[pair.old][was.index] == new.starts[pair.new][info.index]

    def _keep(self, pair: Pair, members: Array, was: TraitInfo, info: TraitInfo) -> Array:
        """Note how the saved values are stored now, and return who gets the template's new one instead."""
        patch, old, new = self._patch, self._old, self._new
        then, now = (
            replace(_domain(old, pair.old, was), choices=tuple(was.choices)),
            _domain(new, pair.new, info),
        )
        starts = (
            [old.starts[pair.old][at] for at in was.indices],
            [new.starts[pair.new][at] for at in info.indices],
        )
        afresh = np.zeros(len(members), np.bool_)
        words = (
            [*was.choices]
            == [*info.choices]
            == [patch.renamed(f"traits.{was.name}", each) for each in was.choices]
        )
        usual = self._usual(old, pair.old, was)
        has_new_value = usual is not NO_VALUE and self._has_new_value(pair, was, info, usual)
        if starts[0] == starts[1] and words and _domain(old, pair.old, was) == now and not has_new_value:
            return afresh
        cells = np.column_stack([self._saved(at, members) for at in was.indices])
        if has_new_value:
            afresh = (cells == self._stored(was, usual)).all(axis=1)
        counting = patch.alive[members] & ~afresh
        cells, unfit = converted(patch, f"traits.{was.name}", cells, then, now, counting)
        if now.choices:  # the column numbers the choices of all templates together
            cells = np.array([info.choices[word] for word in now.choices], np.float64)[cells.astype(np.intp)]
        for at, index in enumerate(info.indices):
            self._change(index, members, cells[:, at])
        return afresh | unfit

    @staticmethod
    def _usual(model: Model, kind: int, info: TraitInfo) -> Any:
        """The value that all members start with, if there is one. Numbers are given by their cells."""
        if draw := model.rules.rule(kind, (), True).drawn.get(info.name):
            if not draw.is_fixed or info.type is TraitType.ENTITY:
                return NO_VALUE
            if info.type in (*DATA, TraitType.CATEGORY):
                return draw.options[0]
            return _domain(model, kind, info).stored(draw.options[0])
        starts = [model.starts[kind][at] for at in info.indices]
        is_settled = info.name not in model.rules.rule(kind, (), True).wanted
        if not is_settled or any(each.distribution is not Distribution.FIXED for each in starts):
            return NO_VALUE
        return info.choices.order[int(starts[0].first)] if info.choices else [each.first for each in starts]

    @staticmethod
    def _stored(info: TraitInfo, usual: Any) -> Any:
        return np.nan if info.type in DATA else info.choices[usual] if info.choices else usual

    def _has_new_value(self, pair: Pair, was: TraitInfo, info: TraitInfo, usual: Any) -> bool:
        usual = self._patch.renamed(f"traits.{was.name}", usual) if was.choices else usual
        is_open = info.name in self._new.rules.rule(pair.new, (), True).wanted
        is_drawn = info.name in self._new.rules.rule(pair.new, (), True).drawn
        return (is_drawn or not is_open) and bool(self._usual(self._new, pair.new, info) != usual)

    def _initialize(
        self, pair: Pair, members: Array, was: TraitInfo | None, info: TraitInfo, afresh: Array
    ) -> None:
        """See to the values that the tables of templates don't settle, such as initializers' and text."""
        patch, name = self._patch, info.name
        rule = self._new.rules.rule(pair.new, (), True)
        usual = self._usual(self._old, pair.old, was) if was and info.type in DATA else NO_VALUE
        if was is None or usual is NO_VALUE or not self._has_new_value(pair, was, info, usual):
            usual = NO_VALUE
        if name in rule.drawn and (afresh.any() or usual is not NO_VALUE):
            patch.afterward(partial(self._draw, pair, members, info, afresh, usual))
        elif name in rule.asked:
            for who in patch.ids[members[afresh & patch.alive[members]]].tolist():
                note = patch.after.object_traits.note_open
                patch.afterward(partial(note, who, frozenset([name]), {name: rule.asked[name]}))
        elif name in rule.wanted and name not in rule.drawn and info.type is not TraitType.AGENT_ORDER:
            if count := (afresh & patch.alive[members]).sum():
                template = self._new.templates.order[pair.new]
                patch.refuse(
                    f"templates.{template}.traits.{name}: give it a value or an initializer of its own, "
                    f"for the {counted(count, 'member')} in the save"
                )

    def _draw(self, pair: Pair, members: Array, info: TraitInfo, afresh: Array, usual: Any) -> None:
        patch, s, lookup = self._patch, self._patch.after, self._patch.engine.lookup
        rows, writer = patch.rows(members), TraitWriter(s, lookup)
        if usual is not NO_VALUE:
            afresh = afresh | [each == usual for each in values(s, lookup, rows, info.name)]
        rows = rows[afresh]
        draw = self._new.rules.rule(pair.new, (), True).drawn[info.name]
        writer.reserve([info.name])
        writer.write(info.name, rows, draw.values(s.seed, s.tick, s.id[rows]))

    def store(self) -> None:
        """A trait has a column if it had one, if the scenario gives it one, or if some now differ in it."""
        patch, sources = self._patch, self._sources
        varies = (patch.after.trait_slot != SHARED) | ((sources != GONE) & (self._slots[sources] != SHARED))
        if not len(patch.ids):
            patch.put("trait_slot", None)
            return patch.put("own", None)
        same = is_identity(sources) and len(sources) == len(self._slots)
        if same and not self._changes and np.array_equal(varies, self._slots != SHARED):
            return None
        firsts, kinds = patch.after.arrays["recipes"]["first"], patch.kinds()
        columns = {}
        for index in sorted({*np.flatnonzero(varies).tolist(), *self._changes}):
            column = (
                np.zeros(len(kinds))
                if sources[index] == GONE
                else self._saved(sources[index], slice(None)).copy()
            )
            for members, cells in self._changes.get(index, ()):
                column[members] = cells
            if varies[index] or (column != firsts[:, index].take(kinds)).any():
                columns[index] = column
        slots = np.full(len(sources), SHARED, np.int32)
        slots[[*columns]] = np.arange(len(columns))
        patch.put("trait_slot", slots)
        return patch.put("own", np.column_stack([*columns.values()]) if columns else None)
