"""Takes answers, and keeps a world from ticking while a value is missing. It adds nothing to the tick."""

from decimal import Decimal
from typing import Any

from pydantic import Field

from animat.core.entities import NO_ROW, living_row
from animat.core.errors import AnimatError
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.numbers import value_of
from animat.engine.patching.patch import Patch
from animat.features.questions.forms import Forms
from animat.features.questions.question import OpenQuestions, purchase
from animat.features.spawning.plugin import Spawning
from animat.model.commands import Command, Initialize, Spawn
from animat.model.domains import Domain, TraitType
from animat.model.problems import Invalid
from animat.model.starts.initializers import InitializerSpec, Item, Stage
from animat.model.starts.plan import SpawnEntry, SpawnPlan
from animat.runtime.plugin import Plugin
from animat.space.places import holder_of


class Answer(Command):
    answer: str = Field(description="The id of an open question.")
    value: Any = Field(description="The answer.")


class Questions(Plugin):
    name = "questions"
    always = True
    command_specs = {"answer": Answer}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state, self._lookup, self._model = engine.state, engine.lookup, engine.model
        self._object_traits, self._spawning = engine.state.object_traits, Spawning.of(engine)
        self.forms = Forms(engine.state, engine.lookup, self._spawning.spawner)
        self._spawning.checks.append(self._refuse_dead_ends)

    def start(self) -> None:
        plan, stages = self._model.founding, self.stages()
        problems = [
            ((*each.path, "state"), f"it says {each.state}, but it is in {stages.get(who, 'run')}")
            for each in plan.entries
            if isinstance(each, SpawnEntry) and each.state in ("init", "run")
            for who in each.ids[:1]
            if each.state != stages.get(who, "run")
        ]
        if problems := problems or list(self.forms.dead_ends(plan, done=True)):
            raise Invalid(problems)

    def _refuse_dead_ends(self, plan: SpawnPlan) -> None:
        for _, cause in self.forms.dead_ends(plan, done=False):
            raise AnimatError(cause)

    def commands(self) -> Handlers:
        return {Answer: self._answer}

    def postpones(self, command: Command) -> bool:
        return isinstance(command, Spawn | Initialize) and bool(self._spawning.plan(command).open)

    def _answer(self, command: Answer) -> None:
        spawning = self._spawning
        row, slot, spec, question = self.forms.find(command.answer)
        s, plan, value = self._state, spawning.spawner.plan(), command.value
        try:
            if spec.offer:
                things, cost = purchase(question, value)
                plan.stock(spawning.spawner.holder(row), [Item(template=each) for each in things])
                if cost and isinstance(spec.budget, str):
                    payer = self.forms.payer(row, spec.budget)
                    left = float(
                        Decimal(str(value_of(s, self._lookup, payer, self._model.trait(spec.budget).name)))
                        - cost
                    )
                    spawning.write(
                        plan,
                        payer,
                        self._model.rules.check_values(int(s.kind[payer]), {spec.budget: left})[0],
                    )
            elif spec.pick:
                option = self.forms.chosen(question, Domain(TraitType.TEXT).check(value), spec.options[0])
                spawning.initialize(plan, row, (spec.pick[option],), {spec.into: option} if spec.into else {})
            else:
                spawning.write(plan, row, {slot: self.forms.checked(row, spec, question, value)})
            spawning.spawner.carry_out(plan, closing=(question.who, slot) if spec.is_compound else None)
        except (ValueError, AnimatError) as error:
            raise AnimatError(f"{question.id}: {error}") from None

    def save(self, strict: bool = True) -> dict[str, Any]:
        self.forms.forget_the_dead()
        missing, asked = (
            sorted(self._object_traits.missing.items()),
            sorted(self._object_traits.asked.items()),
        )
        return {
            "missing": [[who, sorted(names)] for who, names in missing],
            "asked": [[who, slot, slots[slot].question] for who, slots in asked for slot in sorted(slots)],
        }

    def restore(self, stored: dict[str, Any]) -> None:
        model, objects = self._model, self._object_traits

        def kind_of(who: int) -> int:
            return int(self._state.kind[self._lookup.row(int(who))])

        for who, names in stored.get("missing", ()):
            objects.note_open(who, frozenset(model.domain(kind_of(who), name)[0] for name in names), {})
        for who, slot, data in stored.get("asked", ()):
            spec = InitializerSpec.model_validate(data)
            whole = spec if spec.is_compound else InitializerSpec(traits={slot: spec})
            model.rules.rule(kind_of(who), (whole,), None)
            objects.asked.setdefault(who, {})[str(slot)] = spec

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any]) -> dict[str, Any]:
        """A question about a trait that is gone is closed."""
        missing = [
            [who, names]
            for who, listed in saved.get("missing", ())
            if (names := [now for name in listed if (now := patch.trait_of(who, who + 1, name))])
        ]
        asked = []
        for who, slot, data in saved.get("asked", ()):
            now = (
                slot
                if InitializerSpec.model_validate(data).is_compound
                else patch.trait_of(who, who + 1, slot)
            )
            if now and who not in patch.gone:
                asked.append([who, now, patch.translated(data, ("templates", "traits", "needs"))])
        return {"missing": missing, "asked": asked}

    def stages(self) -> dict[int, Stage]:
        """Those who are not yet running. A holder waits with what it holds, and init outranks creation."""
        s = self._state
        stages: dict[int, Stage] = {}
        waiting: list[tuple[Stage, Any]] = [
            ("creation", self._object_traits.missing),
            ("init", self._object_traits.asked),
        ]
        for stage, ids in waiting:
            for who in ids:
                row = living_row(s, who)
                while row != NO_ROW and stages.get(int(s.id[row])) != stage:
                    stages[int(s.id[row])], row = stage, holder_of(s, row)
        return stages

    @property
    def stage(self) -> Stage:
        self.forms.forget_the_dead()
        return "init" if self._object_traits.asked else "creation" if self._object_traits.missing else "run"

    def refuse_unless_running(self) -> None:
        if not (self._object_traits.asked or self._object_traits.missing) or self.stage == "run":
            return
        if questions := self.forms.questions():
            raise OpenQuestions(questions)
        who = min(self._object_traits.missing)
        names = ", ".join(map(repr, sorted(self._object_traits.missing[who])))
        raise AnimatError(
            f"{self._lookup.label(who)} has neither a value nor a question for {names}; "
            "set it or apply an initializer"
        )
