"""What a template can do: its mind's actions and jobs as numbered rules, with those that they imply."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from animat.behaviors.attempts import OWN_REACH
from animat.behaviors.custom import CustomAction
from animat.behaviors.signatures import BEHAVIOR_HINT, Known
from animat.core.entities import NOBODY
from animat.core.errors import unknown
from animat.engine.actions.table import action_names
from animat.knowledge.beliefs import UNDECIDED
from animat.minds.deliberative.plans.search import NO_INDEX
from animat.minds.deliberative.plans.spec import JobSpec, PlannedActionSpec
from animat.minds.deliberative.plans.state import Doing, Holding
from animat.minds.deliberative.spec import DeliberativeMind
from animat.minds.deliberative.state import TIDYING, Goal, goal_names
from animat.model.domains import NUMERIC, TraitType
from animat.model.model import Model
from animat.model.problems import Invalid, Problem, validate
from animat.model.values import LARGEST, number, whole

# The change to a flag's or category's other values, which no demand for them survives.
REPLACED = -2.0
SMALLEST_AMOUNT = 0.001
TIDYING_PRIORITY = JobSpec.model_fields["priority"].default
MOST_LOANS = 8


class Resource(NamedTuple):
    holding: Holding
    which: int
    value: float
    most: float
    bulk: float
    label: str


class Interest(NamedTuple):
    kind: int
    who: int
    to_take: bool
    used_up: bool
    owned: int
    label: str


class Ending(NamedTuple):
    rule: int
    goal: int
    amount: float
    priority: float = 0.0


@dataclass
class PlanRule:
    doing: Doing
    name: str
    interest: int = NO_INDEX
    thing: int = 0
    ticks: int = 1
    action: CustomAction | None = None
    # By resource: the least that there must be, and the change. `implied` are those that follow from these.
    terms: dict[int, tuple[float, float]] = field(default_factory=dict)
    implied: dict[int, tuple[float, float]] = field(default_factory=dict)

    @property
    def reach(self) -> float:
        reach = self.action.type.reach if self.action and self.action.aimed else None
        return OWN_REACH if reach is None else reach

    @property
    def gives(self) -> set[int]:
        return {at for at, (_, change) in (self.terms | self.implied).items() if change > 0}

    def add(self, resource: int, least: float, change: float) -> None:
        before = self.terms.get(resource, (0.0, 0.0))
        self.terms[resource] = max(before[0], least), before[1] + change


class Repertoire:
    """It is whole only if it has no `problems`, whose paths start within the mind."""

    def __init__(self, model: Model, kind: int, mind: DeliberativeMind, known: Known) -> None:
        self.model, self.kind, self._spec, self._known = model, kind, model.specs[kind], known
        self.mind, self._goals = mind, goal_names(model)
        self.problems: list[Problem] = []
        self.resources: list[Resource] = []
        self.interests: list[Interest] = []
        self.rules: list[PlanRule] = []
        self.endings: list[Ending] = []
        self.owned: list[int] = []
        self.tools: dict[int, int] = {}  # by template, how many it may have to borrow
        for at, name in enumerate(mind.owns):
            with self._checking("owns", at):
                self.owned.append(self._fixture(name))
        for name, action in mind.actions.items():
            with self._checking("actions", name):
                self._add_action(name, action)
        for name, job in mind.jobs.items():
            with self._checking("jobs", name):
                if name in (*self._goals[: Goal.NEED + len(model.needs)], *mind.goals):
                    raise ValueError(f"the name {name!r} is taken by another goal")
                self._add_job(name, job)
        self._add_uses(mind)
        self._add_returns()
        for at, resource in enumerate(self.resources):
            if resource.holding is Holding.THING:
                source = self._interest(resource.label, to_take=True)
                self.rules.append(PlanRule(Doing.TAKE, "take", source, resource.which, terms={at: (0, 1)}))
        for rule in self.rules:
            rule.implied = {at: (0, change) for at, change in self._implied(rule).items()}

    def interests_for(self, goal: int) -> list[int]:
        """The sorts of site that a plan for a goal may use."""
        rules = [self.rules[each.rule] for each in self.endings if each.goal == goal]
        others = [each for each in self.rules if each.doing <= Doing.TAKE]
        for rule in rules:  # which grows
            wanted = {at for at, (least, _) in rule.terms.items() if least > 0}
            rules += (each for each in others if each.gives & wanted)
            others = [each for each in others if not each.gives & wanted]
        return [rule.interest for rule in rules if rule.interest != NO_INDEX]

    @contextmanager
    def _checking(self, *path: str | int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self.problems.append((path, error.args[0]))

    def _template(self, name: str) -> int:
        if name not in self.model.templates:
            raise ValueError(unknown("template", name, self.model.templates))
        return self.model.templates[name]

    def _fixture(self, name: str) -> int:
        kind = self._template(name)
        if self.model.specs[kind].bulk:
            raise ValueError(
                f"{name} has a `bulk`, so it is carried; to have one, give it a job to `keep` one"
            )
        return kind

    def _is_a(self, kind: int, other: int) -> bool:
        return other in self.model.lineage(self.model.templates.order[kind])

    def _heirs(self, kind: int) -> list[int]:
        return [each for each in range(len(self.model.specs)) if self._is_a(each, kind)]

    def _interest(self, name: str, *, to_take: bool = False, used_up: bool = False) -> int:
        templates, who, template = self.model.templates, NOBODY, name
        if name not in templates:
            if name not in self.model.founders:
                raise ValueError(unknown("template or name", name, [*templates, *self.model.founders]))
            who, template = self.model.founders[name]
            who = who or -1  # it has departed
        kind = self._template(template)
        mine = (at for at, each in enumerate(self.owned) if not who and self._is_a(kind, each))
        return _number_of(Interest(kind, who, to_take, used_up, next(mine, NO_INDEX), name), self.interests)

    def _resource(self, name: str, amount: Any) -> tuple[int, float]:
        """A resource's number, and how much of it an amount stands for."""
        model, spec = self.model, self._spec
        if name in spec.needs:
            resource = Resource(Holding.NEED, model.needs[name], 0, 1, 0, name)
            amount = number(amount, SMALLEST_AMOUNT, 1)
        elif name in spec.traits:
            resource, amount = self._trait(name, amount)
        elif name in model.templates:
            resource, amount = self._thing(name), whole(number(amount, 1, 10**6))
        else:
            names = [*model.templates, *spec.traits, *spec.needs]
            raise ValueError(unknown("template, trait or need", name, names))
        return _number_of(resource, self.resources), amount

    def _trait(self, name: str, amount: Any) -> tuple[Resource, float]:
        index, domain = self.model.traits[name].index, self.model.domain(self.kind, name)[1]
        if domain.type in NUMERIC:
            amount = number(amount, SMALLEST_AMOUNT, 10**9)
            amount = whole(amount) if domain.type is TraitType.WHOLE else amount
            return Resource(Holding.NUMBER, index, 0, domain.most, 0, name), amount
        if domain.type not in (TraitType.FLAG, TraitType.CATEGORY):
            raise ValueError(f"{name} is {domain.type.value}; plans work with numbers, flags and categories")
        value = domain.check(True if amount == 1 and domain.type is TraitType.FLAG else amount)
        label = f"{name} = {str(value).lower() if isinstance(value, bool) else value}"
        return Resource(Holding.CHOICE, index, domain.stored(value)[0], 1, 0, label), 1

    def _thing(self, name: str) -> Resource:
        kind = self.model.templates[name]
        bulk = min(filter(None, (self.model.specs[each].bulk for each in self._heirs(kind))), default=0)
        if not bulk:
            raise ValueError(f"{name} can't be held; give it a `bulk`")
        if bulk > self._spec.capacity:
            mine = self.model.templates.order[self.kind]
            raise ValueError(f"{mine} can't hold {name}; give it a `capacity` of {bulk} or more")
        return Resource(Holding.THING, kind, 0, LARGEST, bulk, name)

    def _own_action(self, given: PlannedActionSpec, name: str) -> tuple[CustomAction, PlannedActionSpec]:
        """The user's action, and what it declares with the scenario's keys laid over that."""
        action = self._known.get(name)
        if not isinstance(action, CustomAction):
            raise ValueError(unknown("action", name, action_names(self._known)) + BEHAVIOR_HINT)
        if action.by and not self._is_a(self.kind, self._template(action.by)):
            raise ValueError(f"{name} is for {action.by}")
        if required := [each.name for each in action.values if each.required]:
            raise ValueError(f"a plan gives {name} only its target, so {required[0]} needs a default")
        keys = {"at": action.on, **action.declared} | {
            key: getattr(given, key) for key in given.model_fields_set
        }
        try:
            spec = validate(PlannedActionSpec, keys)
        except Invalid as invalid:
            raise ValueError(f"the action {name}: {invalid}") from None
        if action.aimed and not spec.at:
            raise ValueError(f"{name} takes a target; say which with `at`, or with `on` in its decorator")
        return action, spec

    def _add_action(self, name: str, spec: PlannedActionSpec) -> None:
        rule = PlanRule(Doing.WORK, name.replace("_", " "))
        if spec.run:
            rule.doing, (rule.action, spec) = Doing.CALL, self._own_action(spec, spec.run)
        if not spec.gives:
            raise ValueError("no plan would have a use for it; say what it `gives`")
        rule.ticks, uses = spec.takes, dict(spec.uses)
        if spec.at:
            site = self.model.scenario.templates.get(spec.at)
            used_up = spec.at in uses and not (site and site.bulk) and uses.pop(spec.at) is not None
            with self._checking("actions", name, "at"):
                rule.interest = self._interest(spec.at, used_up=used_up)
        for key, entries in (("needs", spec.needs), ("uses", uses), ("gives", spec.gives)):
            for what, given in entries.items():
                with self._checking("actions", name, key, what):
                    self._add_term(rule, key, *self._resource(what, given))
        for at, (_, change) in rule.terms.items():
            if self.resources[at].holding is Holding.NEED and change > 0:
                self.endings.append(Ending(len(self.rules), Goal.NEED + self.resources[at].which, change))
        self.rules.append(rule)

    def _add_term(self, rule: PlanRule, key: str, at: int, amount: float) -> None:
        resource = self.resources[at]
        if key == "uses" and resource.holding is Holding.CHOICE:
            raise ValueError("only things and numbers are used up; put this under `needs`, or under `gives`")
        if key == "gives" and resource.holding is Holding.THING and not rule.action:
            made = self.model.specs[resource.which]
            if not made.bulk:
                raise ValueError(f"{resource.label} can't be held; give it a `bulk`")
            if made.contents or made.initializer or not all(each.settled for each in made.traits.values()):
                raise ValueError(
                    f"{resource.label} starts with contents, an initializer or a trait that is no plain "
                    "value or draw, which only an action of your own can give it"
                )
        rule.add(at, 0 if key == "gives" else amount, {"needs": 0, "uses": -amount, "gives": amount}[key])

    def _add_job(self, name: str, job: JobSpec) -> None:
        if not job.keep:
            raise ValueError("say what to `keep`, as in {Wood: 20}")
        goal, have = self._goals.index(name), PlanRule(Doing.KEEP, "have", ticks=0)
        store = NO_INDEX
        with self._checking("jobs", name, "in"):
            store = NO_INDEX if job.store is None else self._store(job.store)
        for what, given in job.keep.items():
            with self._checking("jobs", name, "keep", what):
                at, amount = self._resource(what, given)
                have.add(at, amount, 0)
                if store != NO_INDEX:
                    if self.resources[at].holding is not Holding.THING:
                        raise ValueError(f"only things can be kept in {job.store}")
                    self.endings.append(Ending(len(self.rules), goal, amount, job.priority))
                    thing = self.resources[at].which
                    self.rules.append(PlanRule(Doing.STORE, "put", store, thing, terms={at: (1, -1)}))
        if store == NO_INDEX:
            self.endings.append(Ending(len(self.rules), goal, 0, job.priority))
            self.rules.append(have)

    def _store(self, name: str) -> int:
        at = self._interest(name)
        specs = (self.model.specs[each] for each in self._heirs(self.interests[at].kind))
        if not any(spec.capacity and not spec.is_creature for spec in specs):
            raise ValueError(f"{name} is no container: it needs a `capacity`, and must not be a creature")
        return at

    def _add_uses(self, mind: DeliberativeMind) -> None:
        """Meet a need with what it owns, or can carry and either works with or believes in."""
        model = self.model
        familiar = [each.which for each in self.resources if each.holding is Holding.THING] + self.owned
        for name, kind in model.templates.items():
            spec = model.specs[kind]
            need = spec.provision.need if spec.provision else None
            if not spec.provision or need is None or need not in self._spec.needs:
                continue
            quality = model.sought(need, self._spec.needs[need])
            believed = [model.templates.get(each.about, -1) for each in mind.beliefs if each.that == quality]
            value = spec.provision.value.first if any(self._is_a(kind, each) for each in familiar) else 0
            if value <= 0 and not any(self._is_a(kind, each) for each in believed):
                continue
            rule = PlanRule(Doing.USE, "eat" if spec.food else "use", thing=kind)
            rule.ticks = round(spec.provision.takes.first)
            if spec.bulk and spec.bulk <= self._spec.capacity:
                rule.add(_number_of(self._thing(name), self.resources), 1, -1)
            elif any(self._is_a(kind, each) for each in self.owned):
                rule.interest = self._interest(name)
            else:
                continue
            goal = Goal.NEED + model.needs[need]
            self.endings.append(Ending(len(self.rules), goal, value if value > 0 else UNDECIDED))
            self.rules.append(rule)

    def _add_returns(self) -> None:
        """A tool is a thing that some action needs, none uses up and no job has it keep."""
        for at, resource in enumerate(self.resources):
            terms = [(rule.doing, *rule.terms[at]) for rule in self.rules if at in rule.terms]
            needed = max((least for doing, least, _ in terms if doing <= Doing.CALL), default=0)
            is_kept = any(doing is Doing.KEEP for doing, _, _ in terms)
            is_used_up = any(change < 0 and doing is not Doing.STORE for doing, _, change in terms)
            if resource.holding is Holding.THING and needed and not (is_kept or is_used_up):
                self.tools[resource.which] = min(int(needed), MOST_LOANS)
                self.endings.append(Ending(len(self.rules), self._goals.index(TIDYING), 0, TIDYING_PRIORITY))
                self.rules.append(PlanRule(Doing.RETURN, "put back", thing=resource.which))

    def _implied(self, rule: PlanRule) -> dict[int, float]:
        """An apple is also a fruit, and one value of a category replaces the others."""
        changes: dict[int, float] = {}
        for at, (_, change) in rule.terms.items():
            own = self.resources[at]
            for each, other in enumerate(self.resources):
                if change and each != at and other.holding is own.holding:
                    if own.holding is Holding.THING and self._is_a(own.which, other.which):
                        changes[each] = changes.get(each, 0) + change
                    elif own.holding is Holding.CHOICE and own.which == other.which:
                        changes[each] = REPLACED
        for at in changes.keys() & rule.terms.keys():
            if (change := changes.pop(at)) == REPLACED:
                rule.add(at, 0, change)
        return changes


def repertoires(model: Model, known: Known) -> dict[int, Repertoire]:
    minds = enumerate(spec.mind_of(DeliberativeMind) for spec in model.specs)
    return {kind: Repertoire(model, kind, mind, known) for kind, mind in minds if mind and mind.plans}


def _number_of(entry: Any, entries: list[Any]) -> int:
    if entry not in entries:
        entries.append(entry)
    return entries.index(entry)
