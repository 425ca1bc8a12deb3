"""Code runs together or live, and is compiled for one or the other."""

from animat.behaviors.agent import Agent
from animat.behaviors.other import Other


def classes_of_mode(*, live: bool) -> dict[str, type]:
    return {"Handle": Agent if live else Other, "Effects": Other}
