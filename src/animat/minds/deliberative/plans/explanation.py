"""A creature's plan, its present step and what its rejected plans lacked, as data and as text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from animat.behaviors.mind import Remark
from animat.core.entities import NOBODY
from animat.core.vec import Vec
from animat.knowledge.views import plain, plain_vector
from animat.minds.deliberative.explanation import Decision, Deliberations
from animat.minds.deliberative.plans.repertoire import Repertoire
from animat.minds.deliberative.plans.search import ANYWHERE, MOST_STATES, MOST_STEPS, NO_INDEX, Shortfall
from animat.minds.deliberative.plans.state import (
    Absence,
    Doing,
    Planner,
    Plans,
    RejectionRecord,
    Setback,
    StepRecord,
    StepStage,
    planner_at,
)
from animat.minds.deliberative.state import OptionSource, goal_names
from animat.model.lookup import EntityLookup

SETBACKS = {
    Setback.GONE: "it is gone",
    Setback.EMPTY: "there is none left",
    Setback.UNREACHABLE: "it can't get there",
    Setback.LACKING: "it lacks what that needs",
    Setback.FULL: "there is no room",
    Setback.REFUSED: "that was refused",
}


@dataclass(frozen=True)
class PlanStep:
    """`action` is the name of one of its actions, or take, put, eat or use. `text` says it all in words."""

    action: str
    times: int
    target: str | None
    place: Vec | None
    text: str


@dataclass(frozen=True)
class Plan:
    """`step` is the index of the present one, and `ticks` how long all were expected to take."""

    goal: str
    steps: list[PlanStep]
    step: int
    progress: str
    ticks: float

    def __str__(self) -> str:
        lines = [f"Its plan for {self.goal}, of about {self.ticks:.0f} ticks:"]
        for at, step in enumerate(self.steps):
            note = " (done)" if at < self.step else f" ({self.progress})" if at == self.step else ""
            lines.append(f"  {'*' if at == self.step else ' '} {at + 1}. {step.text}{note}")
        return "\n".join(lines)


@dataclass(frozen=True)
class RejectedPlan:
    """It found no way to `aim`, for want of `lacked`."""

    goal: str
    aim: str
    lacked: str

    def __str__(self) -> str:
        return f"no plan to {self.aim}, for {self.goal}: it lacks {self.lacked}"


@dataclass(frozen=True)
class PlannedDeliberations(Deliberations):
    """Besides goals and decision: the plan under way, why the last was given up, and what it owns."""

    plan: Plan | None
    rejected: list[RejectedPlan]
    setback: str | None
    setback_tick: int | None
    owns: list[str]

    def __str__(self) -> str:
        lines = [super().__str__(), *([str(self.plan)] if self.plan else [])]
        lines += [f"It gave up a plan on tick {self.setback_tick}: {self.setback}."] if self.setback else []
        lines += [f"It has {each}." for each in self.rejected]
        return "\n".join([*lines, *([f"It owns {', '.join(self.owns)}."] if self.owns else [])])

    def changes_since(self, before: Deliberations) -> Iterator[Remark]:
        assert isinstance(before, PlannedDeliberations)
        if self.setback and self.setback_tick != before.setback_tick:
            yield Remark("plan", f"gives up its plan: {self.setback}", {"status": "failed"})
        for each in self.rejected:
            if each not in before.rejected:
                yield Remark("plan", f"has {each}", {"status": "rejected"})
        unplanned = {each.goal for each in self.rejected}
        for remark in super().changes_since(before):
            is_dropped = remark.kind == "goal" and remark.data["goal"] in unplanned - self.goals.keys()
            yield replace(remark, text=f"puts off its goal {remark.data['goal']}") if is_dropped else remark


def describe_aim(repertoire: Repertoire, ending: int) -> str:
    rule = repertoire.rules[repertoire.endings[ending].rule]
    if rule.doing is Doing.KEEP:
        kept = (_amount(repertoire, at, least) for at, (least, _) in rule.terms.items())
        return f"have {' and '.join(kept)}"
    thing = repertoire.model.templates.order[rule.thing]
    if rule.doing is Doing.STORE:
        return f"put {thing} in {repertoire.interests[rule.interest].label}"
    return f"{rule.name} {thing}" if rule.doing in (Doing.USE, Doing.RETURN) else rule.name


def _amount(repertoire: Repertoire, resource: int, amount: float) -> str:
    label = repertoire.resources[resource].label
    return label if amount in (0, 1) else f"{amount:g} {label}"


def describe_lack(repertoire: Repertoire, rejection: RejectionRecord, unknown: str = "a known") -> str:
    rule = repertoire.rules[rejection.rule]
    if rejection.shortfall == Shortfall.TOO_LONG:
        return f"a way that a search of {MOST_STATES:,} states finds, of at most {MOST_STEPS} steps"
    if rejection.shortfall == Shortfall.ROOM:
        return "the room to carry all that this needs"
    if rejection.absence in (Absence.NONE, Absence.BORROWED) or rule.interest == NO_INDEX:
        if rejection.resource >= len(repertoire.resources):
            return "something"
        what = _amount(repertoire, rejection.resource, rule.terms.get(rejection.resource, (0, 0))[0])
        what = f"its turn with the {what}" if rejection.absence == Absence.BORROWED else what
        return f"{what}, to {rule.name}" if rule.doing <= Doing.CALL else what
    site = repertoire.interests[rule.interest].label
    if rule.doing is Doing.TAKE:
        return f"enough {site}"
    state = unknown if rejection.absence == Absence.UNKNOWN else "an available"
    return f"{state} {site}" + f", to {rule.name}" * (rule.doing <= Doing.CALL)


def _step(step: StepRecord, lookup: EntityLookup, repertoire: Repertoire) -> PlanStep:
    rule, times = repertoire.rules[step.rule], int(step.times)
    site = None if step.site == ANYWHERE else lookup.label(step.site, step.kind)
    things = f"{times} " * (times > 1) + lookup.model.templates.order[rule.thing]
    if rule.doing is Doing.TAKE:
        is_loose = rule.thing in lookup.model.lineage(lookup.model.templates.order[step.kind])
        text = f"pick up {site}" if is_loose else f"take {things} from {site}"
    elif rule.doing is Doing.STORE:
        text = f"put {things} in {site}"
    elif rule.doing in (Doing.USE, Doing.RETURN):
        text = f"{rule.name} {site or things}"
    else:
        text = rule.name + f" {times} times" * (times > 1) + f" at {site}" * bool(site)
    return PlanStep(rule.name, times, site, plain_vector(step.place) if site else None, text)


def _progress(me: Planner) -> str:
    agenda, ticks = me.agenda, me.rule(me.step.rule).ticks
    if agenda.progress == StepStage.WORKING:
        words = f"{max(ticks - (agenda.until - me.s.tick), 0)} of {ticks} ticks"
    else:
        words = {StepStage.WALKING: "on its way", StepStage.WAITING: "waiting its turn"}.get(
            agenda.progress, "at it"
        )
    return f"{agenda.done} done, {words}" if agenda.done else words


def _in_words(decision: Decision, me: Planner, repertoire: Repertoire, steps: list[PlanStep]) -> Decision:
    """The chosen plan in full, and the others by how they end."""
    options = list(decision.options)
    for at, option in enumerate(options):
        record = me.s.plan_options[me.m, at]
        if record.source == OptionSource.PLAN and 0 <= record.age < len(repertoire.endings):
            if at == 0 and steps and record.age == me.agenda.ending:
                action = ", then ".join(step.text for step in steps)
            else:
                action = f"{describe_aim(repertoire, int(record.age))}, by a plan"
            options[at] = replace(option, action=action)
    return replace(decision, options=options)


def with_plans(
    reasons: Deliberations, s: Plans, lookup: EntityLookup, repertoire: Repertoire, row: int
) -> PlannedDeliberations:
    me, names = planner_at(s, row), goal_names(lookup.model)
    agenda, goals = me.agenda, [names[ending.goal] for ending in repertoire.endings]
    records = [s.agenda_steps[me.p, at] for at in range(agenda.length)]
    steps = [_step(each, lookup, repertoire) for each in records if me.rule(each.rule).doing != Doing.KEEP]
    plan = setback = since = None
    if agenda.active:
        plan = Plan(
            names[me.ending(agenda.ending).goal], steps, int(agenda.step), _progress(me), plain(agenda.ticks)
        )
    if agenda.setback:
        failed, since = _step(s.failed_step[me.p], lookup, repertoire), int(agenda.setback_tick)
        setback = f"can't {failed.text}, as {SETBACKS[Setback(agenda.setback)]}"
    rejected = [
        RejectedPlan(goal, describe_aim(repertoire, at), describe_lack(repertoire, s.rejections[me.p, at]))
        for at, goal in enumerate(goals)
        if s.rejections[me.p, at].shortfall and (goal in reasons.goals or repertoire.endings[at].priority)
    ]
    revised: dict[str, Any] = {
        "decision": reasons.decision and _in_words(reasons.decision, me, repertoire, steps),
        "unknown": {need: quality for need, quality in reasons.unknown.items() if need not in goals},
    }
    owns = [lookup.label(who) for who in s.belongings[me.p].tolist() if who != NOBODY]
    return PlannedDeliberations(
        **vars(reasons) | revised,
        plan=plan,
        rejected=rejected,
        setback=setback,
        setback_tick=since,
        owns=owns,
    )
