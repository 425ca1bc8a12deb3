"""Settles the steps that exclusive creatures take together. Those who want one tile draw lots."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from pydantic import Field

from animat.behaviors.signatures import Known
from animat.body.actions import Limb, Reason, Status, Verb, finish
from animat.body.exclusion import put_at
from animat.body.motion import Motion, tile_center
from animat.core.columns import Role, column
from animat.core.entities import NO_ROW, random_key
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import Stream, fork
from animat.core.vec import read, write
from animat.engine.patching.patch import Patch
from animat.model.model import Model
from animat.model.problems import Problem
from animat.model.values import Distribution, Spec
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.occupants import first_on, refresh_occupants, tile_under


class ExclusiveKeys(Spec):
    exclusive: bool = Field(False, description="members stand at tiles' centers, never two on one")


class Newcomers(Motion):
    origin = column(np.float64, "ranks", 3, doc="where it stood before the moving stage", role=Role.DERIVED)
    has_stepped = column(np.bool_, "ranks", doc="it may yet be sent back there", role=Role.DERIVED)


@kernel
def note_origins(s: Newcomers) -> None:
    for row in s.active[: s.acting]:
        write(s.origin, row, read(s.position, row))


@inlined
def _lot(s: Newcomers, row: int) -> int:
    return fork(random_key(s, row, Stream.LOTS), s.phase)


@compiled
def _loser_on(s: Newcomers, tile: int) -> int:
    """One who must leave a tile that several stand on, or NO_ROW. Whoever stayed there keeps it."""
    row, first = first_on(s, tile), NO_ROW
    while row != NO_ROW:
        if s.exclusive[s.kind[row]] and s.occupants[row].tile == tile:
            if first == NO_ROW:
                first = row
            elif s.has_stepped[row] or s.has_stepped[first]:
                loses = not s.has_stepped[first] or (s.has_stepped[row] and _lot(s, row) > _lot(s, first))
                return row if loses else first
        row = s.occupants[row].after
    return NO_ROW


@compiled
def _send_back(s: Newcomers, row: int) -> None:
    s.has_stepped[row] = False
    put_at(s, row, read(s.origin, row), read(s.origin, row))
    if s.verb[row] == Verb.GO_TO:
        finish(s, row, Reason.BLOCKED)
    elif s.unreported[row] >> Limb.LEGS & 1 and s.results[row, Limb.LEGS].verb == Verb.GO_TO:
        s.results[row, Limb.LEGS].status, s.results[row, Limb.LEGS].reason = Status.FAILED, Reason.BLOCKED


@compiled
def _evict(s: Newcomers, tile: int) -> None:
    loser = _loser_on(s, tile)
    while loser != NO_ROW:
        _send_back(s, loser)
        loser = _loser_on(s, tile_under(s, loser))


@kernel
def settle_steps(s: Newcomers) -> None:
    """One who is sent back takes its old tile from any who followed it there, and so on down a queue."""
    refresh_occupants(s)
    for row in s.active[: s.acting]:
        if s.exclusive[s.kind[row]] and s.alive[row]:
            origin, center = read(s.origin, row), tile_center(s, read(s.position, row))
            s.has_stepped[row] = center.x != origin.x or center.y != origin.y
            if read(s.position, row) != origin:
                put_at(s, row, origin, center)
    for row in s.active[: s.acting]:
        while s.has_stepped[row] and _loser_on(s, tile_under(s, row)) != NO_ROW:
            _evict(s, tile_under(s, row))
    for row in s.active[: s.acting]:
        s.has_stepped[row] = False


class Exclusive(Plugin):
    name, template_keys, columns = "exclusive", ExclusiveKeys, Newcomers

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        for name, spec in zip(model.templates, cast(Any, model.specs), strict=True):
            if not spec.exclusive:
                continue
            path = "templates", name, "exclusive"
            others = {"radius": spec.radius, "bulk": spec.bulk, "physics": spec.physics == "external"}
            yield from (
                (path, f"it stands on a tile of its own, so it can't have {k}") for k in others if others[k]
            )
            if not model.scenario.world.has_space:
                yield path, "the world has no tiles; add `world: {size: [100, 100]}`"
            if spec.speed.distribution is Distribution.FIXED and 0 < spec.speed.first < 1:
                yield path, "it moves by whole tiles, so its speed must be at least 1"

    @classmethod
    def configure(cls, s: Newcomers, model: Model) -> None:
        s.exclusive[:] = [spec.exclusive for spec in cast(Any, model.specs)]

    @classmethod
    def patch(cls, patch: Patch, saved: None) -> None:
        """Those who become exclusive go to the centers of their tiles."""
        before, after = patch.before.exclusive, patch.after.exclusive
        if not (newly := [pair for pair in patch.pairs if after[pair.new] and not before[pair.old]]):
            return
        places, size = patch.edit("position"), np.array(patch.new.scenario.world.size)
        for pair in newly:
            corners = np.floor(places[members := patch.members(pair), :2])
            places[members, :2] = (corners + np.minimum(corners + 1, size)) / 2
        standing = after[patch.kinds()] & patch.alive
        if "holder" in patch.columns:
            standing &= patch.columns["holder"][:, 0] == 0
        if extra := standing.sum() - len(np.unique(np.floor(places[standing, :2]), axis=0)):
            names = ", ".join(patch.new.templates.order[pair.new] for pair in newly)
            patch.refuse(
                f"{names} can't become exclusive while {extra:,} would stand on tiles that are taken"
            )

    def systems(self) -> Iterator[System]:
        yield System("moving", Stage.MOVE, kernel=note_origins, when="acting", order=-9)
        yield System("moving", Stage.PURSUE, kernel=settle_steps, when="acting", order=2)
