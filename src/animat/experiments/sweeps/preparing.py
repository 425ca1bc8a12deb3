"""Loads each setting once, before any run, to check it and to pack what its runs will need."""

import json
import os
import pickle
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from animat.behaviors.functions import Behavior, Behaviors, collect, unpack
from animat.behaviors.inspection import strings_in
from animat.core import cache
from animat.core.errors import AnimatError, unknown
from animat.engine.engine import Engine
from animat.experiments.sweeps import carrying
from animat.experiments.sweeps.design import Setting, describe, identity
from animat.experiments.sweeps.trial import RunInputs, warm_up
from animat.features.scripts.plugin import script_of
from animat.record.provenance import release
from animat.registry import BUILT_IN, registered
from animat.runtime.plugin import Plugin
from animat.world.answering import Answering
from animat.world.loading import build_engine
from animat.world.measures.request import MeasureRequest
from animat.world.patching import Scenario
from animat.world.world import World

ANSWER = "answers."  # how a path begins that varies the answer to a question
# An override may add a name under these keys, so a slip of the pen would vary nothing that matters.
OPEN_ENDED = {"traits": "trait", "needs": "need", "layers": "layer", "stimuli": "stimulus"}
OPEN_ENDED |= {"globals": "global"}


class Prepared(NamedTuple):
    inputs: RunInputs
    made_from: dict[str, str]  # a hash of each thing whose change would change its runs
    seed: int
    tables: list[str]
    values: Setting  # at every path that the sweep varies
    brings_code: bool  # whether it loaded machine code that no earlier setting did


class SettingLoader:
    def __init__(
        self,
        scenario: Scenario,
        overrides: Mapping[str, Any] | None,
        behaviors: Behaviors,
        request: MeasureRequest,
        answers: Mapping[str, Any] | None,
        defaults: bool,
        threads: int,
    ) -> None:
        if not isinstance(overrides, Mapping | None):
            raise AnimatError(f"overrides must be a dict from paths to values, got {overrides!r:.60}")
        if not isinstance(scenario, str | os.PathLike | Mapping):
            raise AnimatError(f"sweep takes a bundled name, a path or a dict, got {scenario!r:.60}")
        if not isinstance(answers, Mapping | None):
            raise AnimatError(f"answers must be a dict from questions' ids to values, got {answers!r:.60}")
        self._scenario, self._threads = scenario, threads
        self._answers, self._defaults = dict(answers or {}), bool(defaults)
        self._overrides = {**(overrides or {}), **request.overrides}
        self._given = [*unpack(behaviors), *request.functions.values()]
        self._functions = collect(self._given)
        self._packed: dict[tuple[str, ...], tuple[bytes, dict[str, str]]] = {}
        self._layers: dict[str, bytes] = {}

    def _build(self, setting: Setting) -> Engine:
        # The setting comes last, even where it repeats a path.
        kept = {path: value for path, value in self._overrides.items() if path not in setting}
        kept |= {path: value for path, value in setting.items() if not path.startswith(ANSWER)}
        engine = build_engine(self._scenario, None, kept, 1, self._given)
        if not engine.drawn:
            raise AnimatError(f"{self._scenario}: a snapshot has its seed already, so it can't be swept")
        return engine

    def check_paths(self, paths: list[str]) -> None:
        suspects = [path for path in paths if not OPEN_ENDED.keys().isdisjoint(path.split("."))]
        if not suspects:
            return
        try:
            model = self._build({}).model
        except AnimatError:  # it may need the varied values to be whole
            return
        for path in suspects:
            owners: Sequence[object]
            match path.split("."):
                case ["templates", _, section, name, *_] if section in OPEN_ENDED:
                    owners = model.specs
                case [section, name, *_] if section in OPEN_ENDED:
                    owners = [model.scenario]
                case _:
                    continue
            known = [each for owner in owners for each in getattr(owner, section, ())]
            if name not in known:
                raise AnimatError(f"{path}: {unknown(OPEN_ENDED[section], name, known)}")

    def prepare(self, setting: Setting, paths: list[str]) -> Prepared:
        loaded = len(cache.export())
        varied = {path.removeprefix(ANSWER): setting[path] for path in setting if path.startswith(ANSWER)}
        answers = self._answers | varied
        try:
            engine = self._build(setting)
            layers, map_digest = self._pack_layers(engine)
            warm_up(engine)
            if not script_of(engine, "setup"):  # which is left to the runs, and may open questions
                Answering(answers, self._defaults).settle(World(engine))
        except AnimatError as error:
            raise AnimatError(f"with {describe(setting)}:\n{error}" if setting else str(error)) from None
        model, source = engine.model, engine.model.source
        used = tuple(sorted(self._functions.keys() & set(_words(source))))
        if used not in self._packed:
            self._packed[used] = carrying.pack({name: self._functions[name] for name in used})
        functions, digests = self._packed[used]
        refused: set[Behavior] = engine.phase_table.library.refused
        uncompiled = [name for name in used if self._functions[name] in refused]
        made_from = {"the release": release(), "the scenario": identity(source), "the map": map_digest}
        made_from |= {"the answers": carrying.CodeHasher().digest([sorted(answers.items()), self._defaults])}
        made_from |= {f"the function {name}": digest for name, digest in digests.items()}
        plugins = _outside_plugins(engine)
        for plugin in plugins.values():
            made_from[f"the plugin {plugin.name}"] = carrying.CodeHasher().digest_plugin(plugin)
        return Prepared(
            RunInputs(
                json.dumps(source),
                layers,
                engine.examples,
                list(plugins),
                functions,
                uncompiled,
                answers,
                self._defaults,
                self._threads,
            ),
            made_from,
            model.scenario.world.seed,
            list(model.scenario.measure.tables),
            values_at(paths, setting, source),
            len(cache.export()) > loaded,
        )

    def _pack_layers(self, engine: Engine) -> tuple[bytes, str]:
        digest = carrying.CodeHasher().digest(engine.drawn)
        if digest not in self._layers:
            self._layers[digest] = zlib.compress(pickle.dumps(engine.drawn))
        return self._layers[digest], digest


def _outside_plugins(engine: Engine) -> dict[str, type[Plugin]]:
    """Those that a world needs beyond the built-in ones, by the path that workers import."""
    words, found = {*_words(engine.model.source)}, {}
    for plugin in registered()[len(BUILT_IN) :]:
        if plugin.name in engine.plugins or words & {*plugin.stock_minds, *(a.name for a in plugin.actions)}:
            if not (path := carrying.import_path(plugin)):
                raise AnimatError(
                    f"a sweep's workers can't import the plugin {plugin.name}: "
                    "define it at the top level of a module other than the script, and import it from there"
                )
            found[path] = plugin
    return found


def _words(node: Any) -> list[str]:
    """Every key and every string in a scenario, among which are the names of the functions that it uses."""
    if isinstance(node, dict):
        return [*node, *_words(list(node.values()))]
    return [word for item in node for word in _words(item)] if isinstance(node, list) else [*strings_in(node)]


def values_at(paths: list[str], setting: Setting, scenario: dict[str, Any]) -> Setting:
    return {path: setting[path] if path in setting else _look_up(scenario, path) for path in paths}


def _look_up(node: Any, path: str) -> Any:
    try:
        for step in path.split("."):
            node = node[int(step) if isinstance(node, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return node
