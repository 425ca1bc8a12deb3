"""`animat.sweep`."""

import json
import logging
import os
import shutil
import tempfile
import time
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from animat.behaviors.functions import Behaviors
from animat.core.errors import AnimatError
from animat.core.memory import processors
from animat.experiments.sweeps import pools
from animat.experiments.sweeps.archive import Archive
from animat.experiments.sweeps.design import Setting, differences, key_of, seeds_given, seeds_of, settings_of
from animat.experiments.sweeps.preparing import Prepared, SettingLoader, values_at
from animat.experiments.sweeps.results import Run, Sweep
from animat.experiments.sweeps.trial import OnceFilter
from animat.record.provenance import versions
from animat.world.arguments import thread_count, whole_number
from animat.world.measures.folder import destination
from animat.world.measures.request import Columns, Stop, Tables, measure_request
from animat.world.patching import Scenario
from animat.world.progress import ProgressBar

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("animat")

MOST_WORKERS, MOST_NAMED = 1024, 3
# results.csv is brought up to date as often as leaves this share of the time to other things.
SHARE_SPENT_ON_RESULTS = 0.02


def sweep(
    scenario: Scenario,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    settings: "Iterable[Mapping[str, Any]] | pd.DataFrame | None" = None,
    seeds: int | Iterable[int] = 1,
    seed: int | None = None,
    ticks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    behaviors: Behaviors = (),
    answers: Mapping[str, Any] | None = None,
    defaults: bool = False,
    measure: Columns | None = None,
    every: int | None = None,
    tables: Tables | None = None,
    stop: Stop | None = None,
    out: str | os.PathLike[str] | None = None,
    format: str = "parquet",
    workers: int | None = None,
    threads: int = 1,
    scheduler: Any = None,
    retry: bool = False,
    progress: bool | Callable[[dict[str, Any]], object] = True,
) -> Sweep:
    """Run each of the `settings`, at each point of the grid `vary`, with so many `seeds` or those listed.

    Runs are made by `workers` local processes, or on the Dask cluster of a `scheduler` (an address or a
    client). They are kept in the folder `out`, and those found there are not made again, unless they failed
    and `retry` is set. `progress` shows a bar, or is called with the row of each run that finishes.
    """
    folder = destination(out, format)
    if scheduler is not None and workers is not None:
        raise AnimatError("a cluster has its own workers, so give either workers or a scheduler")
    threads, replicates = thread_count(threads), seeds_given(seeds)
    workers = max(processors() // threads, 1) if workers is None else workers
    workers = whole_number("workers", workers, 1, MOST_WORKERS)
    grid, request = settings_of(vary, settings, replicates), measure_request(measure, every, tables, stop)
    request.overrides.update({p: v for p, v in (("world.seed", seed), ("ticks", ticks)) if v is not None})
    loader = SettingLoader(scenario, overrides, behaviors, request, answers, defaults, threads)
    paths = list(dict.fromkeys(path for setting in grid for path in setting))

    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(pools.connect(scheduler))
        stack.enter_context(_warning_once())
        loader.check_paths(paths)
        with ProgressBar("settings", len(grid), progress is True and len(grid) > 1) as bar:
            prepared = []
            for setting in grid:
                prepared.append(loader.prepare(setting, paths))
                bar.show(len(prepared))
        archive = Archive(folder) if folder else _temporary_archive()
        names = list(dict.fromkeys(name for each in prepared for name in each.tables))
        stack.enter_context(archive.held(names))
        _refuse_changes(archive, dict(zip(map(key_of, grid), prepared, strict=True)), loader)
        runs = _enroll(archive, grid, prepared, replicates)
        result = Sweep(archive, [each.values for each in prepared], runs, names)
        pending = [run for run in runs if not run.facts or (retry and run.facts.get("error"))]
        result.reused = len(runs) - len(pending)
        whole = None if out is None else _with_earlier(archive, grid, prepared, runs)
        if pending:
            distinct_inputs = [each.inputs for at, each in enumerate(prepared) if each.brings_code or not at]
            workers = min(workers, len(pending))
            with (
                pools.cluster(client, distinct_inputs)
                if client
                else pools.local(workers, archive.spool) as pool
            ):
                _make(pool, pending, prepared, result, progress, whole)
        if whole:
            whole._write_all(format)
    return result


@contextmanager
def _warning_once() -> Iterator[None]:
    once = OnceFilter()
    log.addFilter(once)
    try:
        yield
    finally:
        log.removeFilter(once)


def _temporary_archive() -> Archive:
    archive = Archive(Path(tempfile.mkdtemp(prefix="animat-sweep-")))
    weakref.finalize(archive, shutil.rmtree, archive.folder, ignore_errors=True)
    return archive


def _refuse_changes(archive: Archive, prepared: dict[str, Prepared], loader: SettingLoader) -> None:
    """If no earlier setting is asked for again, one is loaded all the same, to see if it has changed."""
    earlier = archive.settings()
    for key in [key for key in earlier if key in prepared] or earlier[:1]:
        setting, then, scenario = archive.setting(key)
        try:
            now = prepared.get(key) or loader.prepare(setting, [])
        except AnimatError:
            changed = ["the scenario"]
        else:
            changed = [what for what in then if then[what] != now.made_from.get(what, then[what])]
            if paths := ", ".join(islice(differences(scenario, json.loads(now.inputs.scenario)), MOST_NAMED)):
                changed = [f"{what} ({paths})" if what == "the scenario" else what for what in changed]
        if changed:
            raise AnimatError(
                f"{archive.folder} holds runs from before a change to {' and '.join(changed)}. "
                "Old and new results are never mixed: undo the change, or choose another folder"
            )


def _enroll(
    archive: Archive, grid: list[Setting], prepared: list[Prepared], seeds: int | list[int]
) -> list[Run]:
    used, earlier = versions(), set(archive.settings())
    settings = {key_of(each): each for each in grid}
    settings |= {key: archive.setting(key)[0] for key in sorted(earlier - settings.keys())}
    archive.begin({"seeds": seeds, "versions": used, "settings": settings})
    runs: list[Run] = []
    for at, (setting, ready) in enumerate(zip(grid, prepared, strict=True)):
        if (key := key_of(setting)) not in earlier:
            archive.add_setting(
                setting, ready.made_from, versions=used, scenario=json.loads(ready.inputs.scenario)
            )
        for replicate, seed in enumerate(seeds_of(setting, seeds, ready.seed)):
            name = f"{key}-{seed}"
            runs.append(
                Run(len(runs), at, replicate, seed, name, (key in earlier and archive.run(name)) or {})
            )
    return runs


def _with_earlier(archive: Archive, grid: list[Setting], prepared: list[Prepared], asked: list[Run]) -> Sweep:
    """All that the folder holds: the runs that were asked for, and then those of earlier commands."""
    names = sorted(archive.runs() - {run.name for run in asked})
    others = {name: facts for name in names if (facts := archive.run(name))}
    known = {key_of(s): (s, json.loads(each.inputs.scenario)) for s, each in zip(grid, prepared, strict=True)}
    unasked = {name.partition("-")[0] for name in others} - known.keys()
    known |= {key: archive.setting(key)[::2] for key in sorted(unasked)}
    places, replicates = {key: at for at, key in enumerate(known)}, Counter(run.setting for run in asked)
    runs = list(asked)
    for at, _, name in sorted(
        (places[name.partition("-")[0]], facts["replicate"], name) for name, facts in others.items()
    ):
        runs.append(Run(len(runs), at, replicates[at], others[name]["seed"], name, others[name]))
        replicates[at] += 1
    paths = list(dict.fromkeys(path for setting, _ in known.values() for path in setting))
    tables = (name for _, source in known.values() for name in source.get("measure", {}).get("tables", ()))
    return Sweep(
        archive, [values_at(paths, *each) for each in known.values()], runs, [*dict.fromkeys(tables)]
    )


def _make(
    pool: pools.Pool,
    pending: list[Run],
    prepared: list[Prepared],
    result: Sweep,
    progress: Any,
    whole: Sweep | None,
) -> None:
    """`whole` is what results.csv shows, if the folder lasts."""
    # Replicate by replicate, so that a sweep that is cut short has something on every setting.
    order = sorted(pending, key=lambda run: run.replicate)
    outcomes, due = pool.outcomes((run, prepared[run.setting].inputs, run.seed) for run in order), 0.0
    try:
        with ProgressBar("runs", result.reused + len(pending), progress is True, result.reused) as bar:
            for done, (run, outcome) in enumerate(outcomes, result.reused + 1):
                run.facts = {"seed": run.seed, "replicate": run.replicate, **outcome.facts}
                result._archive.add_run(run.name, outcome._replace(facts=run.facts))
                bar.show(done)
                if callable(progress):
                    progress(result._row(run))
                if whole and (began := time.monotonic()) >= due:
                    whole._write_results()
                    due = began + (time.monotonic() - began) / SHARE_SPENT_ON_RESULTS
    except KeyboardInterrupt:
        if whole:
            whole._write_results()
        raise
