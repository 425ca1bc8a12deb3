"""Creatures that see, hear, smell, remember and decide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from animat import keylock as keylock
    from animat import rl as rl
    from animat import steering as steering
    from animat import subsumption as subsumption
    from animat import tree as tree
    from animat.behaviors.agent import Agent as Agent
    from animat.behaviors.custom import action as action
    from animat.behaviors.functions import behavior as behavior
    from animat.behaviors.functions import interaction as interaction
    from animat.behaviors.functions import measure as measure
    from animat.behaviors.functions import script as script
    from animat.behaviors.ground import Tile as Tile
    from animat.behaviors.observer import Observer as Observer
    from animat.behaviors.other import Other as Other
    from animat.core.errors import AnimatError as AnimatError
    from animat.core.errors import Diverged as Diverged
    from animat.core.vec import Vec as Vec
    from animat.engine.journal import Event as Event
    from animat.engine.patching.names import PatchRefused as PatchRefused
    from animat.experiments.sweeps.results import Sweep as Sweep
    from animat.experiments.sweeps.sweeping import sweep as sweep
    from animat.features.questions.question import OpenQuestions as OpenQuestions
    from animat.features.questions.question import Question as Question
    from animat.minds.deliberative.advice import Options as Options
    from animat.model.stimulus import Stimulus as Stimulus
    from animat.record.tables import write_csv as write_csv
    from animat.senses.scape import SenseScape as SenseScape
    from animat.viewer.launch import Viewer as Viewer
    from animat.viewer.launch import view as view
    from animat.world.actions import Action as Action
    from animat.world.entity import Entity as Entity
    from animat.world.event_bus import Subscription as Subscription
    from animat.world.loading import load as load
    from animat.world.measures.measurement import Measurement as Measurement
    from animat.world.recording import Recording as Recording
    from animat.world.replay import Replay as Replay
    from animat.world.restarting import Loader as Loader
    from animat.world.resuming import replay as replay
    from animat.world.resuming import resume as resume
    from animat.world.world import World as World

# Each public name is imported on first use, so that `animat --help` does not wait for Numba.
_HOMES = {
    "Action": "world.actions",
    "Agent": "behaviors.agent",
    "AnimatError": "core.errors",
    "Diverged": "core.errors",
    "PatchRefused": "engine.patching.names",
    "Entity": "world.entity",
    "Event": "engine.journal",
    "Loader": "world.restarting",
    "Measurement": "world.measures.measurement",
    "Observer": "behaviors.observer",
    "Options": "minds.deliberative.advice",
    "OpenQuestions": "features.questions.question",
    "Question": "features.questions.question",
    "Other": "behaviors.other",
    "Recording": "world.recording",
    "Replay": "world.replay",
    "SenseScape": "senses.scape",
    "Stimulus": "model.stimulus",
    "Subscription": "world.event_bus",
    "Sweep": "experiments.sweeps.results",
    "Tile": "behaviors.ground",
    "Vec": "core.vec",
    "Viewer": "viewer.launch",
    "World": "world.world",
    "action": "behaviors.custom",
    "behavior": "behaviors.functions",
    "interaction": "behaviors.functions",
    "load": "world.loading",
    "replay": "world.resuming",
    "resume": "world.resuming",
    "script": "behaviors.functions",
    "view": "viewer.launch",
    "measure": "behaviors.functions",
    "write_csv": "record.tables",
    "sweep": "experiments.sweeps.sweeping",
}
_MODULES = ("keylock", "rl", "steering", "subsumption", "tree")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"animat.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'animat' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"animat.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
