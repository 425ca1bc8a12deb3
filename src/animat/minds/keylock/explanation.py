"""Why a key-lock creature does what it does: its keys, its locks and their scores."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from animat.behaviors.mind import Remark
from animat.body.actions import Limb, Status
from animat.core.readonly import read_only
from animat.minds.keylock import keys
from animat.minds.keylock.host import REFUSALS
from animat.minds.keylock.keys import KeyHolder, ring_of
from animat.minds.keylock.locks import appeal
from animat.minds.keylock.payloads import Payloads
from animat.minds.keylock.spec import FOREVER, KeyCondition
from animat.minds.keylock.state import NONE, SHUT, Effect, Progress, Refusal
from animat.minds.keylock.tables import DesignTables, ExecutableUse
from animat.minds.keylock.thinking import GoalCell

DEEPEST_SHOWN = 8


@read_only("call neuron.drop(name) and neuron.add(name, ...)")
@dataclass(frozen=True)
class HeldKey:
    """`until` is the last tick on which it is held, or None if it lasts until removed."""

    name: str
    attraction: float
    age: int
    until: int | None
    payload: Any

    def __str__(self) -> str:
        carries = "" if self.payload is None else f", carrying {_brief(self.payload)}"
        return (
            f"{self.name}, attraction {self.attraction:.4g}{f', age {self.age}' if self.age else ''}{carries}"
        )


def _brief(payload: Any) -> str:
    if isinstance(payload, dict):
        return ", ".join(f"{name} {_brief(value)}" for name, value in payload.items())
    return f"{payload:.4g}" if isinstance(payload, float) else reprlib.repr(payload)


def _shown(payload: Any, depth: int = 0) -> Any:
    """A copy that is fit for JSON."""
    if isinstance(payload, dict) and depth < DEEPEST_SHOWN:
        return {str(name): _shown(value, depth + 1) for name, value in payload.items()}
    if isinstance(payload, list | tuple) and depth < DEEPEST_SHOWN:
        return [_shown(each, depth + 1) for each in payload]
    return payload if isinstance(payload, int | float | str | None) else reprlib.repr(payload)


@dataclass(frozen=True)
class LockView:
    """`score` is its own attraction and that of the keys that opened it, or None if it is shut.

    `needs` is the part of a shut lock's condition that is not met, as in "(food or water) and not night".
    """

    name: str
    condition: str
    open: bool
    score: float | None
    lacks: list[str]
    barred_by: list[str]
    needs: str | None

    def __str__(self) -> str:
        title = f"|{self.name or self.condition}|"
        if self.score is not None:
            return f"{title} open, {self.score:.4g}"
        causes = [f"lacks {key}" for key in self.lacks] + [f"barred by {key}" for key in self.barred_by]
        needs = f" (it needs {self.needs})" if self.name and len(causes) > 1 else ""
        return f"{title} shut: {', '.join(causes)}{needs}"


@dataclass(frozen=True)
class ExecutableView:
    """`progress` is that of a goal, or of a goal's member; `members` are those of a goal's present step.

    `effect` is "fired", "failed", "overruled" or "had no effect", or None if it did not run on the last turn.
    """

    name: str
    role: str
    score: float | None
    locks: list[LockView]
    progress: str | None
    members: list["ExecutableView"]
    effect: str | None

    def lines(self, indent: str, note: str | None = None) -> Iterator[str]:
        state = "locked" if self.score is None else f"score {self.score:.4g}"
        notes = dict.fromkeys([note, None if self.effect == "fired" else self.effect, self.progress])
        title = ", ".join(filter(None, [f"{indent}{self.name} ({self.role}): {state}", *notes]))
        yield "; ".join([title, *map(str, self.locks)])
        for member in self.members:
            yield from member.lines(indent + "  ")


@dataclass(frozen=True)
class KeyLockReasons:
    keys: list[HeldKey]
    tandem: list[ExecutableView]
    choices: list[ExecutableView]
    chosen: str | None
    refusal: str | None

    def __str__(self) -> str:
        lines = ["Keys:" if self.keys else "It holds no keys.", *(f"  {key}" for key in self.keys)]
        # A sensor without a lock always fires, which its keys already show.
        tandem = [each for each in self.tandem if each.locks or each.role != "sensor"]
        lines += ["In tandem:"] if tandem else []
        lines += [line for each in tandem for line in each.lines("  ", each.effect)]
        lines += ["Choices:"] if self.choices else []
        for each in sorted(self.choices, key=lambda each: np.inf if each.score is None else -each.score):
            lines += each.lines("  ", "chosen" if each.name == self.chosen else "")
        return "\n".join(lines + ([f"Its last trade was refused: {self.refusal}."] if self.refusal else []))

    def changes_since(self, before: "KeyLockReasons") -> Iterator[Remark]:
        had, has = ({key.name: key for key in each.keys} for each in (before, self))
        for name in had | has:
            if (name in had) != (name in has):
                text = f"gains the key {has[name]}" if name in has else f"loses the key {name}"
                yield Remark("key", text, {"key": name, "held": name in has})
        progress = {each.name: each.progress for each in before.tandem + before.choices}
        for new in self.tandem + self.choices:
            if new.progress and new.progress != progress.get(new.name):
                yield Remark(
                    "goal", f"goal {new.name}: {new.progress}", {"goal": new.name, "progress": new.progress}
                )
            if new.name == self.chosen != before.chosen:
                yield Remark("decision", f"chooses {new.name}, score {new.score:.4g}", {"chosen": new.name})


def held_keys(me: KeyHolder, payloads: Payloads) -> Iterator[HeldKey]:
    for name, key in payloads.lexicon.keys.items():
        ring = ring_of(me, key)
        for copy in (copy for copy in range(ring.holds) if keys.is_held(me, ring, copy)):
            life, age = int(me.s.key_life[me.m, ring.first + copy]), keys.age(me, ring, copy)
            until = None if life == FOREVER else me.now - age + life - 1
            yield HeldKey(name, keys.attraction(me, ring, copy), age, until, payloads.read(me, key, copy))


def _unmet(me: KeyHolder, part: ExecutableUse, condition: KeyCondition, wanted: bool) -> KeyCondition | None:
    """What must still come true for a condition to be as wanted."""
    if condition.way == "key":
        held = appeal(me, me.s.lock_terms[part.terms[condition]]) > -np.inf
        return None if held == wanted else condition if wanted else KeyCondition("not", (condition,))
    parts = [_unmet(me, part, each, wanted != (condition.way == "not")) for each in condition.parts]
    one_will_do, left = wanted == (condition.way == "any"), tuple(filter(None, parts))
    if not left or (one_will_do and len(left) < len(parts)):
        return None
    return left[0] if len(left) == 1 else KeyCondition("any" if one_will_do else "all", left)


def _locks(me: KeyHolder, part: ExecutableUse) -> Iterator[LockView]:
    s = me.s
    for at, (name, lock) in enumerate(part.spec.all_locks.items(), s.key_nodes[part.node].locks[0]):
        stored = s.lock_scores[me.m, s.lock_table[at].score]
        is_open, unmet = bool(stored > SHUT), None
        if lock.when and not is_open:
            # Keys may have come since it was judged.
            unmet = _unmet(me, part, lock.when, True) or lock.when
        faults = [*unmet.leaves()] if unmet else []
        lacks, barred = ([str(leaf) for leaf, wanted in faults if wanted == side] for side in (True, False))
        score, needs = float(str(stored)) if is_open else None, str(unmet) if unmet else None
        yield LockView(name, str(lock.when or "always"), is_open, score, lacks, barred, needs)


def _effect(me: KeyHolder, at: int) -> str | None:
    s, place = me.s, me.s.key_nodes[at].effect
    effect = Effect.NONE if place == NONE else Effect(s.key_effects[me.m, place])
    if effect is Effect.STEP:
        effect = Effect.FIRED if s.velocity[me.row].any() else Effect.NOTHING
    elif effect in (Effect.LEGS, Effect.MOUTH):
        limb = Limb[effect.name]
        failed = int(s.unreported[me.row]) >> limb & 1 and s.results[me.row, limb].status == Status.FAILED
        owns = s.wills[me.m].owner[limb] == at
        effect = Effect.OVERRULED if not owns else Effect.FAILED if failed else Effect.FIRED
    return {Effect.NONE: None, Effect.NOTHING: "had no effect"}.get(effect, effect.word)


def _view(me: KeyHolder, part: ExecutableUse) -> ExecutableView:
    s, node, locks = me.s, me.s.key_nodes[part.node], list(_locks(me, part))
    score = float(sum(lock.score or 0 for lock in locks)) if all(lock.open for lock in locks) else None
    mark = Progress.NONE if node.mark == NONE else s.key_cells[me.m, node.mark]
    progress, members = next((each.word for each in Progress if each and each == mark), None), []
    cells = s.key_cells[me.m, node.cells[0] : node.cells[1]]
    if part.steps and cells[GoalCell.ENDING]:
        step, fired = int(min(max(cells[GoalCell.STEP], 0), len(part.steps) - 1)), cells[GoalCell.TURN]
        place, is_current = f"step {step + 1} of {len(part.steps)}", fired == s.wills[me.m].turns
        progress = {Progress.DONE: "finished", Progress.FAILED: f"failed at {place}"}.get(
            cells[GoalCell.ENDING], f"at {place}" if is_current else f"interrupted at {place}"
        )
        begun = (each for each in part.steps[step] if s.key_cells[me.m, s.key_nodes[each.node].mark])
        members = [_view(me, each) for each in begun if is_current]
    return ExecutableView(
        part.name,
        part.spec.role,
        score,
        locks,
        None if progress == "locked" else progress,
        members,
        _effect(me, part.node),
    )


def explain(me: KeyHolder, plan: DesignTables, payloads: Payloads) -> KeyLockReasons:
    will = me.s.wills[me.m]
    held = [HeldKey(k.name, k.attraction, k.age, k.until, _shown(k.payload)) for k in held_keys(me, payloads)]
    tandem, choices = (
        [_view(me, part) for part in parts if will.turns] for parts in (plan.tandem, plan.solo)
    )
    chosen = next((part.name for part in plan.solo if part.node == will.chosen), None)
    return KeyLockReasons(held, tandem, choices, chosen, REFUSALS.get(Refusal(will.refusal)))
