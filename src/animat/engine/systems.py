"""The plugin that every world has: bodies, births, thinking, due commands and events."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from animat.behaviors.mind import show_traits
from animat.behaviors.running import Scripted
from animat.body import death, food, motion, stages, steering
from animat.knowledge import perception
from animat.model.domains import TraitType
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Actors, Stage, System
from animat.space import order
from animat.space.index import refresh_index


class CorePlugin(Plugin):
    name, always = "core", True

    def systems(self) -> Iterator[System]:
        engine, s, journal = self.engine, self.engine.state, self.engine.journal
        for part in (death, order, stages, food, motion, steering):
            yield from part.systems(s)
        yield from engine.interactions.systems(journal.signal)
        yield from engine.population.systems()
        yield from _minds(engine)
        timeline = partial(System, "timers and timeline", idle=lambda: not engine.timeline.is_due(s.tick))
        yield timeline(Stage.TIMELINE, engine.run_due_commands)
        yield timeline(Stage.CLOSE, partial(engine.run_due_commands, between_ticks=True), order=1)
        events = partial(System, "events")
        for stage in (Stage.TIMERS, Stage.REVIEW):
            yield events(stage, journal.collect, when="logged", order=9)
        yield events(Stage.TIMELINE, journal.note_sight, idle=lambda: not journal.follows_sight, order=1)


def _minds(engine: Any) -> Iterator[System]:
    s, phase_table = engine.state, engine.phase_table
    actors = Actors(s, engine.workers)
    for name, mind in phase_table.learners():
        yield System(f"learning: {name}", Stage.LEARN, partial(mind.learn, engine.workers))
    declared = [*engine.model.traits.values(), *(each.domain for each in engine.model.globals.values())]
    reaches_others = s.sizes["holding"] or any(each.type is TraitType.ENTITY for each in declared)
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
