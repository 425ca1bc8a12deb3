"""Which templates compiled code can spawn. The rest need a plan, which only Python makes."""

from collections.abc import Iterator

from animat.behaviors.inspection import SPAWNED
from animat.behaviors.program import Program
from animat.core.errors import AnimatError
from animat.model.commands import Placement
from animat.model.model import Model
from animat.model.problems import Invalid
from animat.model.starts.plan import SpawnPlan


def needs_plan(model: Model, kind: int) -> bool:
    spec = model.specs[kind]
    return bool(spec.contents or spec.initializer or not all(each.settled for each in spec.traits.values()))


def plan_one(plan: SpawnPlan, template: str) -> SpawnPlan:
    try:
        plan.add(template, Placement.model_construct(), None)
    except Invalid as invalid:
        raise AnimatError(f"{template} can't be spawned: {invalid.problems[0][1]}") from None
    if plan.open:
        raise AnimatError(
            f"{template} can't be spawned here, since it asks a question; use world.spawn in a script"
        )
    return plan


def planned_spawns(program: Program, model: Model) -> Iterator[tuple[str, str]]:
    """Where a function may spawn a template that needs a plan, and what to say of that."""
    for what, named, file, line in program.mentions:
        for name in ([named] if named else sorted(program.words)) if what == SPAWNED else ():
            if name in model.templates and needs_plan(model, model.templates[name]):
                try:
                    if named:
                        plan_one(SpawnPlan(model.rules, 0, 0, 0), name)
                except AnimatError as error:
                    raise AnimatError(f"{file}:{line}: in {program.behavior.name}: {error}") from None
                has = "contents, an initializer, or a trait of text or a collection"
                yield f"{file}:{line}", f"it spawns {name}, which has {has}"
