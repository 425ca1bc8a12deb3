"""Reinforcement learning: any scenario as an environment, with dicts for PettingZoo or with arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from animat.core.errors import AnimatError
from animat.experiments.learning.arrays import ArrayEnv, Step
from animat.experiments.learning.learner import LinearPolicy, evaluate, random_policy, train
from animat.experiments.learning.rewards import Transition, well_being
from animat.world.patching import Scenario

if TYPE_CHECKING:
    from animat.experiments.learning.parallel import ZooEnv

__all__ = [
    "ArrayEnv",
    "LinearPolicy",
    "Step",
    "Transition",
    "evaluate",
    "parallel_env",
    "random_policy",
    "train",
    "well_being",
]


def parallel_env(
    scenario: Scenario, learners: str | Sequence[str], *, render_mode: str | None = None, **options: Any
) -> "ZooEnv":
    """A PettingZoo `ParallelEnv`. The options are those of `ArrayEnv`."""
    try:
        from animat.experiments.learning.parallel import ZooEnv
    except ModuleNotFoundError as error:
        raise AnimatError(f"parallel_env needs {error.name}: install animat with its extra, rl") from None
    return ZooEnv(scenario, learners, render_mode, **options)
