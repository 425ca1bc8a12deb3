"""Moves the templates that have a radius or a turn rate: wish, turn, avoid, move."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from pydantic import Field

from animat.body.motion import Mover
from animat.core.jit import Kernel
from animat.features.bodies.arrival import count_settled, find_arrivals
from animat.features.bodies.avoidance import HEADWAY, plan_strides
from animat.features.bodies.contacts import WALL_CONTACTS
from animat.features.bodies.state import Bodies
from animat.features.bodies.stepping import end_steps, list_movers, set_courses, take_strides
from animat.features.bodies.turning import turn_all
from animat.model.model import Model
from animat.model.values import Positive, Spec
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.index import refresh_index
from animat.space.places import LAYERS

STRIDES_BETWEEN_ARRIVALS = 4
KERNELS: tuple[Kernel[..., Any], ...] = (
    set_courses,
    refresh_index,
    count_settled,
    find_arrivals,
    plan_strides,
    take_strides,
)


class TemplateKeys(Spec):
    turn_rate: Positive | None = Field(None, description="The most degrees that it turns in a tick.")


class BodiesPlugin(Plugin):
    name, columns, template_keys = "bodies", Bodies, TemplateKeys

    @classmethod
    def used_by(cls, model: Any) -> bool:
        return any(spec.radius or spec.turn_rate for spec in model.specs)

    @classmethod
    def configure(cls, s: Bodies, model: Model) -> None:
        specs: list[Any] = list(model.specs)
        s.turn_rate[:] = [spec.turn_rate or 0 for spec in specs]
        s.has_body[:] = s.radius > 0
        s.mover[(s.has_body | (s.turn_rate > 0)) & (s.mover == Mover.ENGINE.value)] = Mover.PLUGIN
        np.maximum.at(s.widest, np.arange(len(specs)) % LAYERS, s.radius)
        s.resize(wish_axes=3, aim_axes=2 if s.turn_rate.any() else 0)

    @cached_property
    def _search_radius(self) -> float:
        radii = self.engine.state.radius
        return max(float((2 + HEADWAY) * radii[radii > 0].min()), 0.01)

    @classmethod
    def patch(cls, patch: Any, saved: None) -> None:
        """A world that loses its bodies loses only how they were giving way."""

    def prepare(self) -> None:
        for each in KERNELS if self.engine.state.has_body.any() else ():
            each.prepare(self.engine.state)

    def systems(self) -> Iterator[System]:
        s, system = self.engine.state, partial(System, stage=Stage.PURSUE, order=2)
        yield system("moving", kernel=list_movers)
        if s.turn_rate.any():
            yield system("moving", kernel=turn_all)
        if s.has_body.any():
            yield system("avoiding", run=self._move_bodies)
        yield system("moving", kernel=end_steps)

    def _move_bodies(self) -> None:
        s, share = self.engine.state, self.engine.workers.share
        if s.sizes["contact_slots"] != (slots := s.sizes["bodies"]) + WALL_CONTACTS:
            # In a round of turns, each may leave one gathering and start another.
            s.resize(contact_slots=slots + WALL_CONTACTS, gathering_slots=1 << (2 * slots).bit_length())
            s.gathered = 0
        if s.typical_radius > self._search_radius:  # cells sized for sight would hold too many bodies
            s.typical_radius, s.stale[:] = self._search_radius, True
        set_courses(s)
        for stride in range(s.strides):
            if not s.solo:
                refresh_index(s)
            if stride % STRIDES_BETWEEN_ARRIVALS == 0 and s.may_settle:
                count_settled(s)
                share(partial(find_arrivals, s), s.mover_count)
            share(partial(plan_strides, s), s.mover_count)
            take_strides(s)
