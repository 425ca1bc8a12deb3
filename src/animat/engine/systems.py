"""The systems of those parts of the engine that every world has."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from animat.behaviors.mind import show_traits
from animat.behaviors.running import Scripted
from animat.body import death, food, motion, stages
from animat.knowledge import perception
from animat.model.domains import TraitType
from animat.runtime.schedule import Actors, Stage, System
from animat.space import order
from animat.space.index import refresh_index


def built_in_systems(engine: Any) -> Iterator[System]:
    for part in (death, order, stages, food, motion):
        yield from part.systems(engine.state)
    for part in (engine.interactions.systems(engine.journal.signal), engine.population.systems()):
        yield from part
    for systems in (_minds, _timeline, _events):
        yield from systems(engine)


def _minds(engine: Any) -> Iterator[System]:
    s, phase_table = engine.state, engine.phase_table
    actors = Actors(s, engine.workers)
    for name, mind in phase_table.learners():
        yield System(f"learning: {name}", Stage.LEARN, partial(mind.learn, engine.workers))
    reaches_others = s.sizes["holding"] or any(
        t.type is TraitType.ENTITY for t in engine.model.traits.values()
    )
    for phase in phase_table.phases:
        system = partial(System, phase=phase.number)
        if phase.looks:
            yield system("indexing", Stage.INDEX, kernel=refresh_index)
        if phase.perceives:
            yield perception.system(s, actors, phase.number)
        if phase.looks or reaches_others or any(type(mind) is not Scripted for *_, mind in phase.jobs):
            yield system("showing traits", Stage.THINK, kernel=show_traits, order=-1)
        for job, name, mind in phase.jobs:
            compiled = mind.shortcut(job) if type(mind).think is Scripted.think else {}
            yield system(f"thinking: {name}", Stage.THINK, partial(mind.think, job, actors), **compiled)
        for mind in phase_table.steppers:
            yield system(
                "moving", Stage.PURSUE, partial(mind.add_steps, phase.number), when="acting", order=1
            )


def _timeline(engine: Any) -> Iterator[System]:
    system = partial(System, "timers and timeline", idle=lambda: not engine.agenda.is_due(engine.state.tick))
    yield system(Stage.TIMELINE, engine.keep_appointments)
    yield system(Stage.CLOSE, partial(engine.keep_appointments, between_ticks=True), order=1)


def _events(engine: Any) -> Iterator[System]:
    journal = engine.journal
    for stage in (Stage.TIMERS, Stage.REVIEW):
        yield System("events", stage, journal.collect, when="logged", order=9)
    yield System(
        "events", Stage.TIMELINE, journal.note_sight, idle=lambda: not journal.follows_sight, order=1
    )
