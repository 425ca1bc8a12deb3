"""Code runs together or live, and is compiled for one or the other."""

from types import SimpleNamespace
from typing import Any

import animat.behaviors.keys  # noqa: F401
from animat.behaviors.agent import Agent
from animat.behaviors.effects import Deferred, Immediate
from animat.behaviors.functions import Interaction
from animat.behaviors.other import Other


def classes_of_mode(*, live: bool) -> dict[str, type]:
    return {"Handle": Agent, "Effects": Immediate} if live else {"Handle": Other, "Effects": Deferred}


# Stands for a symbol table where a handle is only read, and no name is needed.
BARE: Any = SimpleNamespace(**classes_of_mode(live=False))


def spawning(me: Agent, other: Agent, kind: float) -> None:
    """What `me.spawn` asks for in code that runs together."""
    me._effects.spawn(me, int(kind))


SPAWNING, SPAWNING_BY_PLAN = Interaction(spawning), Interaction(spawning, compiled=False)
