"""From creation through init to run: spawning, applying initializers, and questions and their answers."""

from decimal import Decimal
from typing import Any

from animat.core.entities import NO_ROW, living_row
from animat.core.errors import AnimatError
from animat.engine.dispatch import Handlers
from animat.features.spawning.spawner import Arrivals
from animat.features.questions.forms import Forms
from animat.engine.life.population import Population
from animat.engine.numbers import value_of
from animat.engine.state import State
from animat.model import commands as c
from animat.model.domains import Domain, TraitType
from animat.model.problems import Invalid
from animat.model.roster import Roster
from animat.model.starts.plan import Arrival, Fill, Plan
from animat.model.starts.initializers import InitializerSpec, Item, Stage
from animat.features.questions.question import OpenQuestions, purchase
from animat.model.starts.rules import NOTHING
from animat.model.values import Spec
from animat.space.places import holder_of


class LifeCycle:
    def __init__(self, state: State, roster: Roster, population: Population) -> None:
        self._state, self._roster, self._model = state, roster, roster.model
        self._ledger, self._arrivals = state.ledger, Arrivals(state, roster, population)
        self.forms = Forms(state, roster, self._arrivals)

    def found(self) -> None:
        """Create the scenario's population."""
        plan = self._model.founding
        self._arrivals.carry_out(plan, founding=True)
        del self._model.founding
        stages = self.stages()
        problems = [
            ((*each.path, "state"), f"it says {each.state}, but it is in {stages.get(who, 'run')}")
            for each in plan.arrivals
            if isinstance(each, Arrival) and each.state in ("init", "run")
            for who in each.ids[:1]
            if each.state != stages.get(who, "run")
        ]
        if problems := problems or list(self.forms.dead_ends(plan, done=True)):
            raise Invalid(problems)

    def commands(self) -> Handlers:
        return {c.Set: self.apply, c.Initialize: self.apply, c.Answer: self._answer}

    def apply(self, command: c.Spawn | c.Set | c.Initialize) -> None:
        self._forget_the_buried()
        self._arrivals.carry_out(self._plan(command))

    def _plan(self, command: c.Spawn | c.Set | c.Initialize) -> Plan:
        plan = self._arrivals.plan(unfinished=isinstance(command, c.Spawn) and command.state == "creation")
        match command:
            case c.Spawn():
                for _, cause in self._model.placement_problems(command, command.name):
                    raise AnimatError(cause)
                plan.add(command.spawn, command, command.name)
            case c.Set():
                row = self._roster.living_row(command.who)
                written, blank = self._model.rules.check_values(int(self._state.kind[row]), command.set)
                if blank:
                    raise AnimatError(f"{min(blank)}: expected a value, got None")
                self._write(plan, row, written)
            case c.Initialize():
                specs = command.initialize
                if command.trait is not None:
                    specs = tuple(InitializerSpec(traits={command.trait: spec}) for spec in specs)
                self._initialize(plan, self._roster.living_row(command.who), specs, {})
        for _, cause in self.forms.dead_ends(plan, done=False):
            raise AnimatError(cause)
        return plan

    def _write(self, plan: Plan, row: int, written: dict[str, Any]) -> None:
        who = int(self._state.id[row])
        plan.fills.append(Fill(int(self._state.kind[row]), range(who, who + 1), written, {}, {}, NOTHING, ()))

    def _initialize(
        self, plan: Plan, row: int, specs: tuple[InitializerSpec, ...], written: dict[str, Any]
    ) -> None:
        it = self._arrivals.holder(row)
        known = {
            name: value_of(self._state, self._roster, row, name) for name in self._ledger.explicit(it.id)
        }
        plan.initialize(it, specs, known, written)

    def _answer(self, command: c.Answer) -> None:
        row, slot, spec, question = self.forms.find(command.answer)
        s, plan, value = self._state, self._arrivals.plan(), command.value
        try:
            if spec.offer:
                things, cost = purchase(question, value)
                plan.stock(self._arrivals.holder(row), [Item(template=each) for each in things])
                if cost and isinstance(spec.budget, str):
                    payer = self.forms.payer(row, spec.budget)
                    left = float(
                        Decimal(str(value_of(s, self._roster, payer, self._model.trait(spec.budget).name)))
                        - cost
                    )
                    self._write(
                        plan,
                        payer,
                        self._model.rules.check_values(int(s.kind[payer]), {spec.budget: left})[0],
                    )
            elif spec.pick:
                option = self.forms.chosen(question, Domain(TraitType.TEXT).check(value), spec.options[0])
                self._initialize(plan, row, (spec.pick[option],), {spec.into: option} if spec.into else {})
            else:
                self._write(plan, row, {slot: self.forms.checked(row, spec, question, value)})
            self._arrivals.carry_out(plan, closing=(question.who, slot) if spec.is_compound else None)
        except (ValueError, AnimatError) as error:
            raise AnimatError(f"{question.id}: {error}") from None

    def would_ask(self, command: Spec) -> bool:
        """Whether a command would leave the world unable to tick."""
        if not isinstance(command, c.Spawn | c.Initialize):
            return False
        return bool(self._plan(command).open)

    def adopt_drafts(self) -> list[AnimatError]:
        """Keep what uncompiled behaviors made of their text and collections."""
        self._forget_the_buried()
        tick = self._state.tick
        return [
            AnimatError(f"on tick {tick}, a behavior spoiled a trait of {self._roster.label(who)}: {cause}")
            for who, cause in sorted(self._ledger.adopt_drafts())
        ]

    def _forget_the_buried(self) -> None:
        s, ledger = self._state, self._ledger
        if (
            max(len(ledger.written), len(ledger.written_for_groups), *map(len, ledger.values.values()))
            > 2 * s.entities
        ):
            ledger.keep_only(s.id[: s.entities].tolist())

    def stages(self) -> dict[int, Stage]:
        """Those who are not yet running. A holder waits with what it holds, and init outranks creation."""
        s = self._state
        stages: dict[int, Stage] = {}
        waiting: list[tuple[Stage, Any]] = [("creation", self._ledger.missing), ("init", self._ledger.asked)]
        for stage, ids in waiting:
            for who in ids:
                row = living_row(s, who)
                while row != NO_ROW and stages.get(int(s.id[row])) != stage:
                    stages[int(s.id[row])], row = stage, holder_of(s, row)
        return stages

    @property
    def stage(self) -> Stage:
        self.forms.forget_the_dead()
        return "init" if self._ledger.asked else "creation" if self._ledger.missing else "run"

    def refuse_unless_running(self) -> None:
        if not (self._ledger.asked or self._ledger.missing) or self.stage == "run":
            return
        if questions := self.forms.questions():
            raise OpenQuestions(questions)
        who = min(self._ledger.missing)
        names = ", ".join(map(repr, sorted(self._ledger.missing[who])))
        raise AnimatError(
            f"{self._roster.label(who)} has neither a value nor a question for {names}; "
            "set it or apply an initializer"
        )
