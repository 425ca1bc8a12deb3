"""The systems of those parts of the engine that every world has."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from animat.behaviors.mind import show_traits
from animat.behaviors.running import Scripted
from animat.body import containers, death, food, motion, stages
from animat.core.errors import AnimatError
from animat.knowledge import perception
from animat.model.domains import TraitType
from animat.runtime.schedule import Actors, Stage, System
from animat.space import order
from animat.space.index import refresh_index


def built_in_systems(engine: Any) -> Iterator[System]:
    for part in (death, order, stages, food, motion, containers):
        yield from part.systems(engine.state)
    for part in (engine.interactions.systems(engine.journal.signal), engine.population.systems()):
        yield from part
    for systems in (_minds, _players, _terrain, _air, _timeline, _events):
        yield from systems(engine)
    yield from engine.physics.systems()


def _minds(engine: Any) -> Iterator[System]:
    s, timetable = engine.state, engine.timetable
    actors = Actors(s, engine.workers)
    for name, mind in timetable.learners():
        yield System(f"learning: {name}", Stage.LEARN, partial(mind.learn, engine.workers))
    reaches_others = s.sizes["holding"] or any(
        t.type is TraitType.ENTITY for t in engine.model.traits.values()
    )
    for phase in timetable.phases:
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
        for mind in timetable.steppers:
            yield system(
                "moving", Stage.PURSUE, partial(mind.add_steps, phase.number), when="acting", order=1
            )
    objects = s.ledger
    yield System(
        "interactions", Stage.INTERACT, engine.life.adopt_drafts, idle=lambda: not objects.values, order=1
    )


def _players(engine: Any) -> Iterator[System]:
    s, external = engine.state, engine.timetable.external
    system = partial(System, "players", idle=lambda: external.is_idle)
    yield system(Stage.TIMERS, external.release_the_dead, order=1)
    yield system(Stage.THINK, lambda: external.begin(s.phase), order=-3)
    for phase in engine.timetable.phases:
        if external.shares_legs(phase.jobs):
            yield System("players", Stage.THINK, external.lock_intent, phase=phase.number, order=-2)
            yield System("players", Stage.REVIEW, external.unlock_intent, phase=phase.number)
    yield system(Stage.REVIEW, lambda: external.review(s.phase))
    yield system(Stage.REVIEW, external.release_the_dead)


def _terrain(engine: Any) -> Iterator[System]:
    s, ground = engine.state, engine.ground
    system = partial(System, idle=lambda: not s.sizes["routes_each"], order=-1)

    def scout_followers() -> None:
        ground.scout(s.phase, s.following[: s.followers])

    yield system("surveying terrain", Stage.TIMELINE, ground.survey, order=2)
    yield system("moving", Stage.MOVE, lambda: ground.scout(s.phase), when="acting")
    yield system("moving", Stage.PURSUE, scout_followers, when="followers")


def _air(engine: Any) -> Iterator[System]:
    s, inhabited = engine.state, bool(engine.state.has_organs.any())

    def update() -> list[AnimatError]:
        engine.atmosphere.turn(failures := [])
        return failures

    def is_still() -> bool:
        return not (inhabited or len(s.chunk_key) or s.sound_count)

    yield System("sound and scent", Stage.ENVIRONMENT, update, idle=is_still)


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
