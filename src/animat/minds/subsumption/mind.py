"""The subsumption mind as the engine sees it: a behavior that was written from a net."""

from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.arrangement import Arrangement
from animat.behaviors.binding import Library
from animat.behaviors.functions import Behavior
from animat.behaviors.mind import MindRunner, Overrulable, Reasons, may_think
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import queue_has_space
from animat.behaviors.running import Scripted
from animat.behaviors.signatures import Known
from animat.behaviors.turns import begin_turn
from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown
from animat.core.workers import Workers
from animat.minds.subsumption.circuit import Circuit
from animat.minds.subsumption.explanation import explain
from animat.minds.subsumption.layout import CellLayout
from animat.minds.subsumption.modules import Named
from animat.minds.subsumption.source import NetWriter
from animat.minds.subsumption.spec import SubsumptionMind
from animat.minds.subsumption.state import NetCell, Nets, restart
from animat.minds.subsumption.stock.feeding import Eaten
from animat.model.lookup import EntityLookup
from animat.model.model import Model
from animat.model.problems import Invalid, Problem
from animat.model.sampler import Recipe, recipe


def problems(spec: SubsumptionMind, model: Model, known: Known) -> Iterator[Problem]:
    try:
        circuit = Circuit(spec, known)
    except Invalid as invalid:
        yield from invalid.problems
        return
    names = {"template": model.templates, "need": model.needs}
    for part in circuit.all_parts():
        for key, each in (part.interface.state | part.interface.settings).items():
            if isinstance(each, Named) and each.default is not None and each.default not in names[each.what]:
                yield (*part.path, key), unknown(each.what, each.default, names[each.what])


def _sleepless_loop(function: Any) -> Callable[..., int]:
    """A net's modules sleep, but the net never does."""

    def subsume(s: Nets, symbols: SymbolTable, job: int, worker: int, start: int, stop: int) -> int:
        row = start
        while row < stop and queue_has_space(s, worker):
            if s.run_when[job, s.kind[row]] and s.alive[row] and may_think(s, row):
                begin_turn(s, worker, row, job)
                function(Agent(s, row, worker, symbols))
            row += 1
        return row

    return subsume


class Subsumption(Scripted):
    loop = staticmethod(_sleepless_loop)

    def __init__(self, spec: SubsumptionMind, library: Library, lookup: EntityLookup) -> None:
        self._nets = s = cast(Nets, library.state)
        kinds = [kind for kind, each in enumerate(library.model.specs) if repr(spec) in map(repr, each.minds)]
        self._circuit = Circuit(spec, library.known)
        self._layout = CellLayout(self._circuit)
        writer = NetWriter(self._layout)
        name = f"the net of {library.model.templates.order[kinds[0]]}"
        super().__init__(writer.behavior(name, self._circuit), library, lookup)
        self._callees = writer.callees
        if Eaten in self._callees:
            s.resize(metered_needs=s.sizes["needs"])
        self._inner: list[Overrulable] = []
        starts = np.array([recipe(s, start) for start in self._layout.starts], Recipe.dtype)
        s.resize(net_cells=max(s.sizes["net_cells"], len(starts)))
        s.has_net[kinds], s.arrays["cell_starts"][kinds, : len(starts)] = True, starts
        s.net_signature[kinds], self._kinds = self._layout.signature, kinds

    def prepare(self) -> None:
        if (self._nets.net_signature[self._kinds] != self._layout.signature).any():
            raise AnimatError(
                f"the modules in {self._behavior.name} had other ports or state when it was saved"
            )
        super().prepare()

    def arrangements(self) -> dict[int, Arrangement]:
        return {kind: {"cells": self._layout.spans} for kind in self._kinds}

    def after_restore(self, kind: int, rows: Array, before: Arrangement) -> None:
        """What its modules have gained since starts as it would in a newcomer."""
        s, starts = self._nets, self._layout.starts
        s.net_signature[kind] = self._layout.signature
        for name, (first, stop) in self._layout.spans.items():
            for at in () if name in before["cells"] else range(first, stop):
                s.cells[s.net[rows], at] = starts[at].first
                for row in rows.tolist() if starts[at].distribution else ():
                    restart(s, row, at, at + 1)

    def enclose(self, inner: MindRunner) -> None:
        self._inner += [inner] if isinstance(inner, Overrulable) else []

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        s, failures = self._nets, super().think(job, workers)
        for inner in self._inner:
            rows = np.flatnonzero(s.run_when[job].take(s.kind[: s.entities]) & s.alive[: s.entities])
            slots = s.net[rows]
            inner.overrule(rows[(s.cells[slots, NetCell.OVERRULED] + s.cells[slots, NetCell.RUNNING]) != 0])
        return failures

    def culprit(self, row: int) -> Behavior:
        number = int(self._nets.cells[self._nets.net[row], NetCell.RUNNING])
        return self._callees[number - 1] if 0 < number <= len(self._callees) else self._behavior

    def explain(self, row: int) -> Reasons:
        cells = self._nets.cells[self._nets.net[row]].tolist()
        failed = self.culprit(row).name if cells[NetCell.RUNNING] else None
        return explain(self._circuit, self._layout, cells, self._lookup, failed)
