"""The open questions of a world, as things stand now."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.core.entities import NO_ROW, rows_by_id
from animat.core.errors import AnimatError, UnknownName, unknown
from animat.engine.numbers import value_of, values
from animat.engine.state import State
from animat.features.questions.question import ROLL, Question, shown
from animat.features.spawning.spawner import Spawner
from animat.model.declarations import bind, narrowed
from animat.model.dice import dice
from animat.model.domains import DATA, NUMERIC, WORDS, Domain, TraitType
from animat.model.lookup import EntityLookup
from animat.model.object_traits import fresh
from animat.model.problems import Problem
from animat.model.starts.initializers import InitializerSpec
from animat.model.starts.plan import CONTENTS, SpawnPlan
from animat.model.starts.rules import Draw
from animat.model.values import LARGEST
from animat.space.places import holder_of

Taken = dict[tuple[str, str | bool], set[str]]
BLANKS = {TraitType.FLAG: False, TraitType.ENTITY: "nobody", TraitType.VECTOR: [0, 0]}


def _tidy(number: float) -> float:
    return int(number) if float(number).is_integer() else number


class Forms:
    def __init__(self, state: State, lookup: EntityLookup, spawner: Spawner) -> None:
        self._state, self._lookup, self._model = state, lookup, lookup.model
        self._object_traits, self._spawner = state.object_traits, spawner

    def forget_the_dead(self) -> None:
        for who in [
            who
            for who in {*self._object_traits.asked, *self._object_traits.missing}
            if not self._lookup.lives(who)
        ]:
            self._object_traits.forget_open(who)

    def questions(self) -> list[Question]:
        """In order of id. An object is asked for its picks, then its values, then its contents."""
        self.forget_the_dead()
        taken: Taken = {}
        found = (
            self._question(self._lookup.row(who), slot, spec, taken)
            for who, asked in sorted(self._object_traits.asked.items())
            for slot, spec in sorted(
                asked.items(), key=lambda each: (not each[1].pick, bool(each[1].offer), each[0])
            )
        )
        return [each for each in found if each]

    def find(self, name: str) -> tuple[int, str, InitializerSpec, Question]:
        """An open question by its id, with its owner's row, its slot and its initializer."""
        for dot in (at for at, letter in enumerate(name[:1000]) if letter == "."):
            owner, slot = name[:dot], name[dot + 1 :]
            if self._lookup.knows(owner) and self._lookup.lives(owner):
                if spec := self._object_traits.asked.get(self._lookup.id_of(owner), {}).get(slot):
                    row = self._lookup.row(owner)
                    if not (question := self._question(row, slot, spec, {})):
                        raise AnimatError(f"{name}: its budget {spec.budget!r} must be given first")
                    return row, slot, spec, question
                if slot in (CONTENTS, *self._model.traits, *self._model.needs):
                    raise AnimatError(f"{name} is not open: it has been answered, or was never asked")
        raise UnknownName("question", name, [each.id for each in self.questions()])

    def current(self, question: Question) -> Question | None:
        """A question as it stands after other answers, if it is still open."""
        slot = question.id[len(question.owner) + 1 :]
        spec = self._object_traits.asked.get(question.who, {}).get(slot)
        return self._question(self._lookup.row(question.who), slot, spec, {}) if spec else None

    def _question(self, row: int, slot: str, spec: InitializerSpec, taken: Taken) -> Question | None:
        """None for one that must wait for the answer to another."""
        who = int(self._state.id[row])
        owner = self._lookup.label(who)
        usual = (
            f"What does {owner} {'take' if spec.budget is None else 'buy'}?"
            if spec.offer
            else f"{owner}'s {slot}?"
        )
        prompt = spec.ask.replace("{name}", owner) if isinstance(spec.ask, str) else usual
        fields = self._offer(row, spec) if spec.offer else self._value(row, slot, spec, taken)
        return Question(f"{owner}.{slot}", owner, who, prompt, **fields) if fields else None

    def _offer(self, row: int, spec: InitializerSpec) -> dict[str, Any] | None:
        s, wares, budget = self._state, list(self._model.rules.wares(spec)), spec.budget
        if isinstance(budget, str):
            budget = 0
            if (payer := self.payer(row, spec.budget)) != NO_ROW:
                name, domain = self._model.domain(int(s.kind[payer]), spec.budget)
                if (funds := value_of(s, self._lookup, payer, name)) is None:
                    return None
                budget = _tidy(max(funds - max(domain.least, 0), 0))
        return {
            "kind": "take" if budget is None else "buy",
            "type": "list",
            "options": [name for name, _ in wares],
            "prices": None if budget is None else dict(wares),
            "budget": budget,
            "room": int(s.capacity[s.kind[row]]) - self._spawner.holder(row).load,
            "default": fresh(spec.default) or [],
        }

    def payer(self, row: int, budget: str) -> int:
        """The container itself or the nearest of its holders that has the trait, or NO_ROW."""
        while row != NO_ROW and self._state.kind[row] not in self._model.trait(budget).holders:
            row = holder_of(self._state, row)
        return row

    def _value(self, row: int, slot: str, spec: InitializerSpec, taken: Taken) -> dict[str, Any]:
        kind, trait = int(self._state.kind[row]), spec.into if spec.pick else slot
        domain = Domain(TraitType.TEXT) if spec.pick else self._domain(kind, slot, spec)
        default = None if spec.default is None else domain.check(spec.default)
        fields: dict[str, Any] = {"kind": "value", "type": WORDS[domain.type], "trait": trait}
        if options := self._options(kind, slot, spec):
            hidden = self._taken(str(trait), spec.shared, taken) if spec.shared else ()
            options = [fresh(each) for each in options if shown(each) not in hidden]
            default = default if default in options else next(iter(options), None)
            return fields | {"kind": "choice", "options": options, "default": default}
        if domain.type in NUMERIC:
            limits = {"min": domain.least, "max": domain.most}
            fields |= {key: _tidy(limit) for key, limit in limits.items() if abs(limit) < LARGEST}
        if spec.dice:
            fields |= {"kind": "dice", "type": "int", "dice": spec.dice}
        if default is None:
            default = ROLL if spec.dice else self._roll(row, slot, spec) if spec.draw else self._blank(domain)
        return fields | {"default": default}

    def _blank(self, domain: Domain) -> Any:
        if domain.type in NUMERIC:
            return domain.check(min(max(0, domain.least), domain.most))
        return DATA[domain.type]() if domain.type in DATA else fresh(BLANKS[domain.type])

    def _domain(self, kind: int, name: str, spec: InitializerSpec) -> Domain:
        """The values that a question without options accepts."""
        domain = narrowed(spec, self._model.domain(kind, name)[1])
        if ends := dice(spec.dice).range if spec.dice else spec.uniform:
            least, most = (min(max(end, domain.least), domain.most) for end in ends)
            return Domain(TraitType.WHOLE if spec.dice else domain.type, least, most)
        return domain

    def _options(self, kind: int, name: str, spec: InitializerSpec) -> list[Any]:
        if spec.pick:
            return spec.options[0]
        declared = self._model.specs[kind].traits.get(name)
        return bind(spec, self._model.domain(kind, name)[1])[1] or list(
            declared.domain.choices if declared else ()
        )

    def _taken(self, trait: str, among: str | bool, known: Taken) -> set[str]:
        """What others have is read from their traits, so it also covers values that were written out."""
        if (trait, among) not in known:
            s, model = self._state, self._model
            rows = rows_by_id(s, model.templates[among] if isinstance(among, str) else None)
            waiting = [who for who, names in self._object_traits.missing.items() if trait in names]
            holders = [kind for kind in range(len(model.specs)) if model.has(kind, trait)]
            rows = rows[np.isin(s.kind[rows], holders) & ~np.isin(s.id[rows], waiting)]
            held = values(s, self._lookup, rows, trait).tolist()
            if trait in model.traits and model.traits[trait].type is TraitType.ENTITY:
                held += [self._lookup.label(who) for who in held if who]
            known[trait, among] = set(map(shown, held))
        return known[trait, among]

    def _roll(self, row: int, name: str, spec: InitializerSpec) -> Any:
        s, model = self._state, self._model
        draw = Draw(spec, model.domain(int(s.kind[row]), name)[1], model.label(name))
        return draw.values(s.seed, s.tick, s.id[row : row + 1])[0]

    def checked(self, row: int, spec: InitializerSpec, question: Question, answer: Any) -> Any:
        """The value that an answer gives its trait. Raises ValueError."""
        kind, name = int(self._state.kind[row]), str(question.trait)
        if question.kind == "dice" and answer == ROLL:
            return self._roll(row, name, spec)
        value = self._domain(kind, name, spec).check(answer)
        return (
            self.chosen(question, value, self._options(kind, name, spec))
            if question.kind == "choice"
            else value
        )

    @staticmethod
    def chosen(question: Question, value: Any, options: list[Any]) -> Any:
        if value in (question.options or ()):
            return value
        if value in options:
            raise ValueError(f"{shown(value)} is taken; {question.hint}")
        raise ValueError(unknown("option", shown(value), map(shown, question.options or ())))

    def dead_ends(self, plan: SpawnPlan, *, done: bool) -> Iterator[Problem]:
        """Shared choices of a plan, `done` or not, that more objects wait for than there are options left."""
        sharers = [
            (assignment, slot, spec)
            for assignment in plan.open
            for slot, spec in assignment.asked.items()
            if spec.shared
        ]
        if not sharers:
            return
        self.forget_the_dead()
        waiting = Counter(
            (slot, spec.text) for asked in self._object_traits.asked.values() for slot, spec in asked.items()
        )
        for assignment, slot, spec in () if done else sharers:
            waiting[slot, spec.text] += sum(
                slot not in self._object_traits.asked.get(who, ()) for who in assignment.ids
            )
        taken: Taken = {}
        for assignment, slot, spec in sharers:
            hidden = self._taken(spec.into or slot, spec.shared, taken)
            left = len(set(map(shown, self._options(assignment.kind, slot, spec))) - hidden)
            if (count := waiting.pop((slot, spec.text), 0)) > left:
                yield (
                    assignment.paths[0],
                    f"the shared choice of {slot!r} has {left} options left, and {count} must choose",
                )
