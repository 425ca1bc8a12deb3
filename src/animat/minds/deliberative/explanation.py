"""A deliberating creature's goals and latest decision, as data and as text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from animat.behaviors.mind import Remark
from animat.core.entities import NOBODY
from animat.core.vec import Vec
from animat.engine.journal import SAME_PURSUIT_TICKS
from animat.knowledge.beliefs import DISBELIEVED
from animat.knowledge.views import beliefs_of, plain, plain_vector, set_aside, teller_of
from animat.minds.deliberative import state
from animat.minds.deliberative.advice import SOURCES
from animat.minds.deliberative.foraging import pay
from animat.minds.deliberative.spec import DeliberativeMind
from animat.minds.deliberative.state import (
    Criterion,
    Deliberation,
    Goal,
    Note,
    OptionSource,
    criterion_names,
    goal_names,
)
from animat.model.lookup import EntityLookup
from animat.model.model import Quality
from animat.model.templates import SUSTENANCE

MOST_NAMED = 4


@dataclass(frozen=True)
class AppraisedOption:
    """`scores` are from 0 to 1. Risk, time and other_needs are costs; the rest are benefits."""

    action: str
    source: str
    target: str | None
    place: Vec
    scores: dict[str, float]
    total: float
    evidence: list[str]


@dataclass(frozen=True)
class Decision:
    """`options` is the chosen one, then the best of the rest; `considered` counts them all."""

    tick: int
    goal: str
    goals: dict[str, float]
    desperate: bool
    considered: int
    options: list[AppraisedOption]
    threat: str | None

    @property
    def headline(self) -> str:
        if not self.options:
            return f"can think of nothing to do for {self.goal}"
        chosen = self.options[0]
        risk = chosen.scores["risk"]
        judged = f"{'low' if risk < 0.25 else 'moderate' if risk < 0.5 else 'high'} ({risk:.2f})"
        because = f"; it judges the risk {judged}, as {self.threat}" if self.threat else ""
        return (
            f"chooses to {chosen.action} (score {chosen.total:.2f}){because if self.goal != 'safety' else ''}"
        )

    def renews(self, earlier: "Decision | None") -> bool:
        """Whether it only takes up again a pursuit that has just caught up."""
        if not (earlier and earlier.options and self.options and earlier.goal == self.goal):
            return False
        actions = {self.options[0].action, earlier.options[0].action, f"follow {self.options[0].target}"}
        return len(actions) == 1 and self.tick - earlier.tick <= SAME_PURSUIT_TICKS

    def __str__(self) -> str:
        lines = [f"At tick {self.tick}, with goals {_listed(self.goals)}, it decided for {self.goal}:"]
        if self.options:
            lines.append(
                "    score  " + "  ".join(f"{name.replace('_', ' '):>4}" for name in self.options[0].scores)
            )
        for number, option in enumerate(self.options):
            cells = "  ".join(f"{score:{len(name)}.2f}" for name, score in option.scores.items())
            lines.append(f"  {' ' if number else '*'} {option.total:5.2f}  {cells}  {option.action}")
        if self.considered > len(self.options):
            lines.append(f"    and {self.considered - len(self.options)} more that scored lower")
        grounds = [ground for option in self.options for ground in option.evidence]
        grounds += [self.threat] if self.threat else []
        grounds += ["the need was critical, so risk weighed less"] if self.desperate else []
        grounds += [] if self.options else ["it could think of nothing to do"]
        return "\n".join(
            [*lines, *(["  Because:"] if grounds else []), *(f"  - {g}" for g in dict.fromkeys(grounds))]
        )


@dataclass(frozen=True)
class KnownPlace:
    """Where it has eaten. `pay`, in the long run, and `lately` are gains for each tick spent on the need."""

    place: Vec
    need: str
    pay: float
    lately: float
    average: float  # its pay anywhere, travel included
    left: bool

    def __str__(self) -> str:
        verb, paid = ("left", "had lately paid") if self.left else ("eaten at", "has lately paid")
        pays = f"{self.lately:.2g} of {self.need} a tick; its average is now {self.average:.2g}"
        return f"It has {verb} the place around {self.place}, which {paid} {pays}."


@dataclass(frozen=True)
class Deliberations:
    """The present goals with their priorities, and the latest decision as it was made.

    `idle` is the behavior that runs while it has no goal. `unknown` maps each need that is a goal, but
    that it believes nothing to meet, to the quality that the need seeks. `set_aside` maps each thing in
    sight that it passes over to the reason.
    """

    goals: dict[str, float]
    focus: str | None
    decision: Decision | None
    idle: str | None
    unknown: dict[str, str]
    set_aside: dict[str, str]
    places: list[KnownPlace]

    def __str__(self) -> str:
        focus = f"the focus is {self.focus}" if self.focus else "it can do nothing about that for now"
        lines = [
            f"Its goals are {_listed(self.goals)}; {focus}."
            if self.goals
            else f"It has no goal{f', so it runs {self.idle}' if self.idle else ''}."
        ]
        lines += [
            f"It knows of no kind of thing that meets {need}: it has no belief with `that: {quality}`."
            for need, quality in self.unknown.items()
        ]
        for reason in dict.fromkeys(self.set_aside.values()):
            names = [name for name, each in self.set_aside.items() if each == reason]
            more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
            lines.append(f"It sees {', '.join(names[:MOST_NAMED])}{more}, set aside as {reason}.")
        lines += map(str, self.places)
        return "\n".join([*lines, str(self.decision)] if self.decision else lines)

    def changes_since(self, before: "Deliberations") -> Iterator[Remark]:
        for goal in before.goals:
            if goal not in self.goals:
                yield Remark("goal", f"{goal} goal done", {"goal": goal, "status": "done"})
        for goal, priority in reversed(self.goals.items()):
            if goal not in before.goals:
                data = {"goal": goal, "status": "new", "priority": priority}
                yield Remark("goal", f"new goal: {goal}, priority {priority:.2f}", data)
        if self.focus != before.focus and self.focus:
            priority = self.goals[self.focus]
            yield Remark(
                "focus",
                f"focuses on {self.focus} ({priority:.2f})",
                {"goal": self.focus, "priority": priority},
            )
        if self.decision and self.decision != before.decision and not self.decision.renews(before.decision):
            data = vars(self.decision)
            yield Remark(
                "decision", self.decision.headline, {key: data[key] for key in data if key != "tick"}
            )


def _listed(goals: dict[str, float]) -> str:
    return ", ".join(f"{goal} {priority:.2f}" for goal, priority in goals.items())


def explain(s: Deliberation, lookup: EntityLookup, row: int) -> Deliberations:
    m = s.deliberator[row]
    names = goal_names(lookup.model)

    def goals(priorities: list[float]) -> dict[str, float]:
        ranked = sorted(zip(names, priorities, strict=True), key=lambda goal: -goal[1])
        return {name: plain(priority) for name, priority in ranked if priority > 0}

    plan, decision = s.plan[m], None
    if plan.goal != Goal.NONE:
        decision = Decision(
            int(plan.tick),
            names[plan.goal],
            goals(s.plan_priorities[m]),
            bool(plan.desperate),
            int(plan.considered),
            [_option(s, lookup, row, at) for at in range(plan.listed)],
            _threat(lookup, s.plan_threat[m], plan),
        )
    model, present = lookup.model, goals(s.priorities[m])
    spec = model.specs[s.kind[row]]
    mind = spec.mind_of(DeliberativeMind)
    assert mind
    sought = {
        name: model.sought(name, need)
        for name, need in spec.needs.items()
        if name in present and name not in mind.options
    }
    believed = (
        {each.that for each in beliefs_of(s, lookup, row) if each.strength > DISBELIEVED} if sought else ()
    )
    unknown = {name: quality for name, quality in sought.items() if quality not in believed}
    return Deliberations(
        present,
        names[s.focus[m].goal] or None,
        decision,
        mind.idle,
        unknown,
        set_aside(s, lookup, row),
        list(_places(s, lookup, m)),
    )


def describe_leg(s: Deliberation, lookup: EntityLookup, row: int) -> str | None:
    """The words for the end of a creature's walk, if that was only one leg of a detour."""
    if not (s.deliberates[s.kind[row]] and s.leg_ended[s.deliberator[row]] == s.tick):
        return None
    option = s.plan_options[s.deliberator[row], 0]
    end = lookup.label(option.who, option.kind) if option.who > 0 else plain_vector(option.place)
    return f"finishes a leg of its detour to {end}"


def _places(s: Deliberation, lookup: EntityLookup, m: int) -> Iterator[KnownPlace]:
    for at in range(s.haunts.shape[1]):
        if (haunt := s.haunts[m, at]).who != NOBODY:
            pays = map(plain, (pay(s.haunt_takings[m, at]), haunt.lately, pay(s.takings[m, haunt.need])))
            need, (long_run, lately, average) = lookup.model.needs.order[haunt.need], pays
            yield KnownPlace(
                plain_vector(haunt.place), need, long_run, lately, average, bool(s.tick < haunt.shunned_until)
            )


class Sense(NamedTuple):
    name: str
    noun: str
    verb: str
    whence: str


def _sense(lookup: EntityLookup, who: int) -> Sense | None:
    """The words for the sense by which a stimulus is known. Entities are known by sight."""
    if who >= 0:
        return None
    if lookup.model.scenario.stimuli[lookup.label(who)].type == "sound":
        return Sense("hearing", "sound", "heard", "from")
    return Sense("smell", "smell", "smelled", "from toward")


def _belief(claim: str, strength: float, confidence: float) -> str:
    return f"{claim} (strength {strength:.2f}, confidence {confidence:.2f})"


def _option(s: Deliberation, lookup: EntityLookup, row: int, at: int) -> AppraisedOption:
    option = s.plan_options[s.deliberator[row], at]
    plan, source, place = s.plan[s.deliberator[row]], OptionSource(option.source), plain_vector(option.place)
    target = None if option.who == NOBODY else lookup.label(option.who, option.kind)
    verb, quality, evidence = "inspect", Quality.INTERESTING.value, []
    if Goal.NEED <= plan.goal < Goal.NEED + len(lookup.model.needs):
        need = plan.goal - Goal.NEED
        verb = "eat" if lookup.model.needs.order[need] == SUSTENANCE else "use"
        quality = s.seeks[s.kind[row], need]
    sense, word = _sense(lookup, option.who), lookup.model.qualities.order[quality]
    claim = f"it believed that {target} {'is good for' if word in lookup.model.needs else 'is'} {word}"
    if sense and source is OptionSource.MEMORY:
        noticed = f"it {sense.verb} {target} on tick {plan.tick - int(option.age)}, {sense.whence} {place}"
        evidence = [noticed, _belief(claim, option.strength, option.confidence)]
    elif source in (OptionSource.PERCEPT, OptionSource.MEMORY):
        known = (
            "saw"
            if source is OptionSource.PERCEPT
            else f"remembered, from tick {plan.tick - int(option.age)},"
        )
        evidence = [f"it {known} {target} at {place}", _belief(claim, option.strength, option.confidence)]
    elif option.strength or option.confidence:
        foe = lookup.model.templates.order[option.kind] if sense else target
        evidence = [_belief(f"it believed that it can evade {foe}", option.strength, option.confidence)]
    named = f"the {sense.noun} of {target}" if sense else target
    actions = {
        OptionSource.PERCEPT: f"{verb} {target}",
        OptionSource.MEMORY: f"trace {named} to {place}"
        if sense
        else f"go to {target}, remembered at {place}",
        OptionSource.EXPLORING: f"explore toward {place}",
        OptionSource.DIRECTLY_AWAY: f"flee from {named} to {place}",
        OptionSource.GETTING_PAST: f"get past {named} to {place}",
        OptionSource.SAFE_PLACE: f"flee from {named} to the safe place at {place}",
        OptionSource.OFFER_TO_GO: f"go to {place}",
        OptionSource.OFFER_TO_FOLLOW: f"follow {target}",
        OptionSource.OFFER_TO_EAT: f"eat {target}",
        OptionSource.OFFER_TO_WAIT: f"wait {option.age:.0f} ticks",
        OptionSource.PLAN: "follow a plan",
    }
    scores = {criterion.name.lower(): plain(option.scores[criterion]) for criterion in Criterion}
    judged = zip(
        criterion_names(lookup.model),
        s.plan_judgments[s.deliberator[row], at],
        s.criterion_weight[s.kind[row]],
        strict=True,
    )
    scores |= {name: plain(score) for name, score, weight in judged if weight}
    whence = sense.name if sense and source is OptionSource.MEMORY else SOURCES[source]
    appraised = AppraisedOption(actions[source], whence, target, place, scores, plain(option.total), evidence)
    appraised = _with_notes(appraised, option, seen := plan.tick - int(option.age))
    if source is OptionSource.MEMORY and (teller := teller_of(s, lookup, s.knower[row], option.who, seen)):
        told = f"{teller} told it where {target} was on tick {seen}"
        return replace(appraised, evidence=[told, *appraised.evidence[1:]])
    return appraised


def _with_notes(plainly: AppraisedOption, option: state.OptionRecord, tick: int) -> AppraisedOption:
    """`tick` is that of the memory behind the option."""
    action, source, evidence, target, place = (
        plainly.action,
        plainly.source,
        plainly.evidence,
        plainly.target,
        plainly.place,
    )
    if option.notes & Note.GUESS:
        verb = "search for" if option.notes & Note.SEARCH else "look for"
        action, source = f"{verb} {target} at {place}, a guess", "guess"
        guessed = (
            f"it last saw {target} on tick {tick}, on the move, and guessed that it might get to {place}"
        )
        evidence = [guessed, *evidence[1:] * (not option.notes & Note.SEARCH)]
    elif option.notes & Note.SEARCH:
        action, evidence = f"look for {target} at {place}, where it was last seen", evidence[:1]
    elif option.notes & Note.PAID and option.who == NOBODY:
        action, evidence = f"wait for more about {place}", ["this place was still paying as well as most"]
    elif option.notes & Note.PAID:
        action = f"go back to the place around {place}"
        evidence = [
            f"it last ate there on tick {tick}, and the place had paid {option.strength:.2f} of its average"
        ]
    elif option.notes & Note.QUEUE:
        action, evidence = f"wait its turn at {target}", [*evidence, f"it saw that {target} was in use"]
    elif option.notes & Note.SHELTER:
        safe = _belief(f"it believed that {target} is safe", option.strength, option.confidence)
        action, evidence = f"stay at {target}", [safe]
    if option.notes & Note.RIVALS:
        evidence = [*evidence, f"it saw that others would get to {target} first"]
    action += ", by a way that keeps clear of danger" if option.notes & Note.DETOUR else ""
    return replace(plainly, action=action, source=source, evidence=evidence)


def _threat(lookup: EntityLookup, lead: state.ThreatRecord, plan: state.PlanRecord) -> str | None:
    if lead.who == NOBODY:
        return None
    place, tick = plain_vector(lead.place), plan.tick
    when = (
        "was in sight"
        if lead.source == OptionSource.PERCEPT
        else f"was last seen on tick {tick - int(lead.age)}"
    )
    believed = _belief("believed dangerous", lead.danger, lead.confidence)
    if sense := _sense(lookup, lead.who):
        noticed = f"was {sense.verb} on tick {tick - int(lead.age)}, {sense.whence} {place}"
        return f"{lookup.label(lead.who)}, {believed}, {noticed}"
    motion = "approaching" if plan.threatened else "leaving" if lead.moving else "standing still"
    return f"{lookup.label(lead.who, lead.kind)}, {believed}, {when} at {place}, {motion}"
