"""One run of a sweep, as a worker makes it."""

import logging
import pickle
import random
import zlib
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from animat.core import cache
from animat.core.checksums import hash_cells
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.numbers import read_needs
from animat.engine.statistics import summarize
from animat.experiments.sweeps.carrying import unpack
from animat.features.links.measures import prepare_link_measures
from animat.features.links.storage import LinkColumns
from animat.features.questions.question import OpenQuestions
from animat.record.provenance import versions
from animat.registry import register, registered
from animat.scenario.bundled import behaviors_of
from animat.scenario.reader import model_with_seed
from animat.world.answering import Answering
from animat.world.loading import ready
from animat.world.measures.folder import MEASURES
from animat.world.measures.measurement import Measurement
from animat.world.measures.request import measure_request
from animat.world.world import World


class RunInputs(NamedTuple):
    """All that the runs of one setting need, so that a worker reads no file."""

    scenario: str  # resolved, as JSON
    layers: bytes  # of its map, compressed
    examples: list[str]
    plugins: list[str]  # to import
    functions: bytes
    uncompiled: list[str]  # those that the compiler has been found to refuse
    answers: dict[str, Any]
    defaults: bool
    threads: int


class RunResult(NamedTuple):
    facts: dict[str, Any]
    tables: dict[str, Path | bytes]  # Parquet files; none if the run failed


class CodeBundle(NamedTuple):
    engine: str
    entries: dict[str, bytes]


class OnceFilter(logging.Filter):
    """Every run would repeat the warnings of the first."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        fresh = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return fresh


def failure(error: str, tick: int | None = None) -> RunResult:
    return RunResult({"tick": tick, "error": error}, {})


def machine_code() -> CodeBundle:
    """All that this process has loaded."""
    return CodeBundle(cache.ENGINE, cache.export())


def adopt(code: CodeBundle) -> None:
    if code.engine == cache.ENGINE:
        cache.adopt(code.entries)


def recompile(code: CodeBundle, distinct_inputs: Iterable[RunInputs]) -> CodeBundle:
    """The same code for this machine, which may be of another kind than the one that began the sweep."""
    if code.engine == cache.ENGINE:
        return code
    for inputs in distinct_inputs:
        warm_up(_engine_for(inputs, 0))
    return machine_code()


def warm_up(engine: Engine) -> None:
    """Load the code of ticks and of measures, without running any of the user's."""
    engine.prepare()
    hash_cells.prepare(engine.state)
    scenario = engine.model.scenario
    if scenario.measure.columns or scenario.measure.tables or scenario.stop:
        summarize.prepare(engine.state)
        read_needs.prepare(engine.state)
        if isinstance(engine.state, LinkColumns):
            prepare_link_measures(engine.state)


def _engine_for(inputs: RunInputs, seed: int) -> Engine:
    for plugin in map(resolve_name, inputs.plugins):
        if plugin not in registered():
            register(plugin)
    known = behaviors_of(inputs.examples) | (given := unpack(inputs.functions))
    for name in inputs.uncompiled:
        given[name].compiled = False
    engine = Engine(model_with_seed(inputs.scenario, seed, known), known, inputs.threads, inputs.examples)
    engine.start(*pickle.loads(zlib.decompress(inputs.layers)))
    return engine


def perform(inputs: RunInputs, seed: int, spool: Path) -> RunResult:
    """Its tables are left in the folder `spool`."""
    with TemporaryDirectory(prefix="animat-run-", dir=spool) as scratch:
        outcome = _perform(inputs, seed, folder := Path(scratch))
        for file in folder.iterdir() if "digest" in outcome.facts else ():
            outcome.tables[file.stem] = file.replace(spool / f"{folder.name}.{file.name}")
    return outcome


def _perform(inputs: RunInputs, seed: int, folder: Path) -> RunResult:
    # For the sake of users' Python that draws from these.
    random.seed(seed)
    np.random.seed(divmod(seed, 2**32))
    world = None
    try:
        world = ready(_engine_for(inputs, seed))
        answering = Answering(inputs.answers, inputs.defaults)
        answering.settle(world)
        with Measurement(
            world._runner, world, measure_request(None, None, None, None), spool=folder
        ) as taken:
            while world.tick < world.ticks and not taken.stopped:
                try:
                    taken.advance(world.ticks - world.tick)
                except OpenQuestions:
                    answering.settle(world)
        return _outcome(world, taken)
    except BaseException as error:
        cause = str(error) if isinstance(error, AnimatError) else f"{type(error).__name__}: {error}"
        return failure(cause, world.tick if world else None)


def _outcome(world: World, taken: Measurement) -> RunResult:
    plan, last = world._engine.model.scenario.measure, taken.latest
    totals = {name: 0 for name, each in plan.columns.items() if each.events}
    for rows in taken._store(MEASURES).batches() if totals else ():
        totals = {name: total + int(rows[name].to_numpy().sum()) for name, total in totals.items()}
    last |= totals
    facts = {"tick": last.pop("tick"), "stopped": taken.stopped, "digest": world.digest(), "measures": last}
    return RunResult(facts | {"counts": taken._panels[MEASURES].counts, "versions": versions()}, {})
