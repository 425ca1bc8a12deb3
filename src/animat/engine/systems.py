"""The plugin that every world has: bodies, births, thinking, due commands and events."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from animat.behaviors.live import LiveBehavior, run_behaviors
from animat.behaviors.mind import show_traits
from animat.behaviors.resources import TILE_SEARCHES
from animat.behaviors.running import Scripted
from animat.body import death, food, motion, stages, steering
from animat.knowledge import perception
from animat.model.domains import TraitType
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Actors, Stage, System
from animat.space import order
from animat.space.index import refresh_index
from animat.space.occupants import refresh_occupants


class CorePlugin(Plugin):
    name, always = "core", True

    def systems(self) -> Iterator[System]:
        engine, s, journal = self.engine, self.engine.state, self.engine.journal
        for part in (death, order, stages, food, motion, steering):
            yield from part.systems(s)
        yield from engine.live.systems(journal.signal)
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
    library = phase_table.library
    words = library.words(live=False)
    reaches_others = reaches_others or words & {"here", "all"} or library.has_mixins
    for phase in phase_table.phases:
        system = partial(System, phase=phase.number)
        together = [job for job in phase.jobs if not isinstance(job[2], LiveBehavior)]
        if phase.looks and not phase.is_turn:
            yield system("indexing", Stage.INDEX, kernel=refresh_index)
        if words & TILE_SEARCHES and not phase.order:
            yield system("indexing", Stage.INDEX, kernel=refresh_occupants)
        if phase.perceives:
            yield perception.system(s, actors, phase.number)
        if (
            "traits" in words
            and not (phase.is_turn or phase.order)
            and (phase.looks or reaches_others or any(type(mind) is not Scripted for *_, mind in together))
        ):
            yield system("showing traits", Stage.THINK, kernel=show_traits, order=-1)
        names = [name for _, name, mind in phase.jobs if isinstance(mind, LiveBehavior)]
        for job, name, mind in phase.jobs:
            if not isinstance(mind, LiveBehavior):
                compiled = mind.shortcut(job) if type(mind).think is Scripted.think else {}
                yield system(f"thinking: {name}", Stage.THINK, partial(mind.think, job, actors), **compiled)
            elif phase.is_turn and name == names[0]:
                title = f"thinking: {', '.join(names)}"
                yield engine.live.system(title, Stage.THINK, run_behaviors, "entities", phase=phase.number)
        for mind in phase_table.steppers:
            yield system(
                "moving", Stage.PURSUE, partial(mind.add_steps, phase.number), when="acting", order=1
            )
