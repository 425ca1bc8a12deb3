"""Checks that the parts of a well-formed scenario agree with one another."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from animat.behaviors.signatures import Known, call_problems
from animat.core.errors import AnimatError, Fault, Message
from animat.model import commands as c
from animat.model.domains import NUMERIC, ROUND_OR_FLOAT, Domain, TraitType
from animat.model.minds import AnyMind
from animat.model.model import SELF, Model
from animat.model.problems import Invalid, Path, Problem, if_unknown
from animat.model.templates import SUSTENANCE, Template
from animat.model.values import Distribution
from animat.registry import registered
from animat.runtime.plugin import each_given
from animat.scenario.initializers import initializer_problems, initializing_problems
from animat.scenario.measures import measure_problems
from animat.scenario.stimuli import stimulus_problems

RESERVED = ("speed", "reach", "lifespan", "sight", "cone", "id", "name", "template", "x", "y", "z")
SAME_NUMBER = "; give both one type, as in {type: int, value: 3} or {type: float}, or <int> or <float> in XML"


def problems(model: Model, behaviors: Known) -> Iterator[Problem]:
    scenario = model.scenario
    yield from stimulus_problems(scenario)
    yield from initializer_problems(model)
    yield from measure_problems(model, scenario.measure, scenario.stop, behaviors)
    for kind, (name, spec) in enumerate(scenario.templates.items()):
        yield from _template(model, ("templates", name), kind, spec)
        if spec.mind:
            yield from _mind(model, ("templates", name, "mind"), spec.mind, behaviors)
    for name, group in scenario.population.items():
        yield from if_unknown(("population", name, "template"), "template", group.template, model.templates)
        yield from (
            (("population", name, key), cause) for key, cause in model.placement_problems(group, None)
        )
    for name, template in scenario.departed.items():
        yield from if_unknown(("departed", name), "template", template, model.templates)
    for plugin in model.plugins:
        yield from each_given(plugin.name, "problems", plugin.problems(model, behaviors), tuple)
    for at, phase in enumerate(scenario.phases):
        yield from call_problems(("phases", at, "mind"), phase.mind, behaviors)
        for name in phase.who:
            yield from if_unknown(("phases", at, "who"), "template", name, model.templates)
    spawned = (entry.model_extra.get("name") for entry in scenario.timeline if entry.model_extra)
    names = dict.fromkeys(
        [*(model.founders if scenario.timeline else ()), *(name for name in spawned if isinstance(name, str))]
    )
    for at, entry in enumerate(scenario.timeline):
        try:
            found: Sequence[Problem] = list(
                command_problems(model, c.parse_command(entry.model_extra or {}), names)
            )
        except Invalid as invalid:
            found = invalid.problems
        yield from ((("timeline", at, *path), cause) for path, cause in found)


def value_problems(model: Model) -> Iterator[Problem]:
    """Values that their traits can't take later in a run. These don't keep a saved world from opening."""
    for name, spec in model.scenario.templates.items():
        for trait, size in spec.mutation.items():
            if model.trait(trait).type is TraitType.WHOLE and size % 1:
                cause = f"{trait} is a whole number, so it can't mutate by {size:g}{ROUND_OR_FLOAT}"
                yield ("templates", name, "mutation", trait), cause
    for at, entry in enumerate(model.scenario.timeline):
        for trait, value in (entry.model_extra or {}).get("set", {}).items():
            try:
                _widest_domain(model, trait).check(value)
            except ValueError as error:
                yield ("timeline", at, "set", trait), str(error)


def _widest_domain(model: Model, name: str) -> Domain:
    if name in model.needs:
        return Domain(TraitType.NUMBER, 0, 1)
    info = model.trait(name)
    return Domain(info.type, info.least, info.most, tuple(info.choices), info.shape)


def _template(model: Model, path: Path, kind: int, spec: Template) -> Iterator[Problem]:
    if spec.food and spec.provides:
        yield (*path, "provides"), "a template has food or provides, not both"
    if spec.provision and spec.provision.need != SUSTENANCE:
        yield from if_unknown(
            (*path, "food" if spec.food else "provides", "need"), "need", spec.provision.need, model.needs
        )
    for name, need in spec.needs.items():
        fixed = {need.trigger.distribution, need.critical.distribution} == {Distribution.FIXED}
        if fixed and "critical" in need.model_fields_set and need.critical.first > need.trigger.first:
            yield (
                (*path, "needs", name, "critical"),
                f"it must not be above the trigger, {need.trigger.first:g}",
            )
        if name in (*RESERVED, "safety"):
            yield (*path, "needs", name), f"the name {name!r} is taken"
    for name, trait in spec.traits.items():
        here = (*path, "traits", name)
        if name in RESERVED or name in model.needs:
            yield here, f"the name {name!r} is taken"
        elif not name.replace(" ", "_").replace("-", "_").isidentifier() or not name[0].isalpha():
            yield here, "a trait's name starts with a letter, and has only letters, digits, spaces, - and _"
        elif trait.type is not (info := model.traits[name]).type:
            first = model.templates.order[min(info.holders)]
            cause = f"it is {trait.type.value} here, but {info.type.value} in another template, {first}"
            yield here, cause + SAME_NUMBER * (trait.type in NUMERIC and info.type in NUMERIC)
        elif trait.domain.shape != info.shape:
            first = model.templates.order[min(info.holders)]
            yield (
                here,
                f"its shape is {trait.domain.shape} here, but {info.shape} in another template, {first}",
            )
    for name in spec.mutation:
        try:
            info = model.trait(name)
            if kind not in info.holders or info.type not in (*NUMERIC, TraitType.VECTOR, TraitType.ARRAY):
                yield (
                    (*path, "mutation", name),
                    Message(
                        f"this template has no number or vector {name!r} to mutate", Fault.UNDEFINED, name
                    ),
                )
        except AnimatError as error:
            yield (*path, "mutation", name), str(error)


def _mind(model: Model, path: Path, mind: AnyMind, behaviors: Known) -> Iterator[Problem]:
    plugins = {plugin.name: plugin for plugin in registered()}
    for each in (mind, *mind.nested):
        faults = plugins[each.type].mind_problems(each, model, behaviors)
        for place, cause in each_given(each.type, "mind_problems", faults, tuple):
            yield (*path, *place) if each is mind else path, cause
    claims = set()
    for at, belief in enumerate(mind.beliefs):
        here = (*path, "beliefs", at)
        yield from _claim(model, here, belief, model.founders)
        if (belief.about, belief.that, belief.of) in claims:
            yield here, f"the belief that {belief.about} is {belief.that} is given twice"
        claims.add((belief.about, belief.that, belief.of))


def _claim(model: Model, path: Path, belief: Any, names: Collection[str]) -> Iterator[Problem]:
    if isinstance(belief.about, str) and belief.about not in names:
        yield from if_unknown(
            (*path, "about"),
            "template or name",
            belief.about,
            [*model.templates, *model.stimuli, *names, SELF],
        )
    yield from if_unknown(
        (*path, "that"), "quality", belief.that, model.qualities, " (add your own to `qualities`)"
    )
    yield from if_unknown((*path, "of"), "template", belief.of, model.templates)
    if belief.of and belief.about != SELF:
        yield (*path, "of"), f"only a belief about {SELF} can be `of` something"


def command_problems(model: Model, command: c.Command, names: Collection[str]) -> Iterator[Problem]:
    """What can be told to be wrong with a command before its tick comes. It may name these entities."""
    yield from command.problems(model, names)
    if isinstance(command, c.Spawn):
        yield from if_unknown(("spawn",), "template", command.spawn, model.templates)
        yield from (((key,), cause) for key, cause in model.placement_problems(command, command.name))
    if isinstance(command, c.Tell):
        yield from _claim(model, ("tell",), command.tell, names)
    misnamed = False
    for key in ("set", "traits") if isinstance(command, c.Set | c.Spawn) else ():
        for name in getattr(command, key, {}).keys() - model.needs.keys():
            try:
                model.trait(name)
            except AnimatError as error:
                misnamed = True
                yield (key, name), str(error)
    if not misnamed:
        yield from initializing_problems(model, command)
