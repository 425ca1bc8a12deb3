"""The plugins that this process knows. They come from Python or from entry points, never from a data file."""

import inspect
import logging
import traceback
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar, get_args

from animat.core.errors import AnimatError
from animat.runtime.plugin import Plugin

log = logging.getLogger("animat")

P = TypeVar("P", bound=type[Plugin])

# Their instances are made, and their systems are run within a stage, in this order.
BUILT_IN = (
    "animat.engine.systems:CorePlugin",
    "animat.engine.timeline:TimelinePlugin",
    "animat.features.terrain.plugin:TerrainPlugin",
    "animat.features.doors.plugin:DoorsPlugin",
    "animat.features.senses.plugin:SensesPlugin",
    "animat.features.inventory.plugin:Inventory",
    "animat.features.sharing.plugin:Sharing",
    "animat.features.social.plugin:SocialPlugin",
    "animat.features.physics.plugin:Physics",
    "animat.features.bodies.plugin:BodiesPlugin",
    "animat.features.spawning.plugin:Spawning",
    "animat.features.links.plugin:LinksPlugin",
    "animat.features.questions.plugin:Questions",
    "animat.features.globals.plugin:Globals",
    "animat.features.tracing.plugin:Tracing",
    "animat.features.rules.plugin:RulesPlugin",
    "animat.features.params.plugin:Params",
    "animat.features.rng.plugin:Rng",
    "animat.features.scripts.plugin:Scripts",
    "animat.features.orders.plugin:Orders",
    "animat.features.players.plugin:Players",
    "animat.features.ordering.plugin:OrderedPhases",
    "animat.features.exclusive.plugin:Exclusive",
    "animat.features.turns.plugin:TurnsPlugin",
    "animat.minds.behavior:BehaviorPlugin",
    "animat.minds.deliberative.plugin:DeliberativePlugin",
    "animat.minds.deliberative.plans.plugin:PlansPlugin",
    "animat.minds.deliberative.company:CompanyPlugin",
    "animat.minds.keylock.plugin:KeyLockPlugin",
    "animat.minds.subsumption.plugin:SubsumptionPlugin",
    "animat.minds.tree.plugin:TreePlugin",
    "animat.features.players.mind:ExternalPlugin",
)
ENTRY_POINTS = "animat.plugins"


_given: dict[str, type[Plugin]] = {}
_left_out: dict[str, str] = {}  # by entry point, the cause


@cache
def _built_in() -> dict[str, type[Plugin]]:
    return {plugin.name: plugin for plugin in map(resolve_name, BUILT_IN)}


@cache
def _installed() -> dict[str, type[Plugin]]:
    plugins: dict[str, type[Plugin]] = {}
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            _add(plugins, entry.load())
        except Exception as error:  # worlds that don't use it must still load
            _left_out[entry.value] = cause = _cause(error)
            log.warning("the plugin %s is left out: %s", entry.value, cause)
    return plugins


def _cause(error: Exception) -> str:
    """With the innermost line of a module that was being imported, if any."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.name == "<module>"]
    where = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
    return str(error) if isinstance(error, AnimatError) else f"{error} ({type(error).__name__}{where})"


def absences() -> str:
    """What to add to an error about an unknown name, which a plugin that failed to load may define."""
    _installed()
    return "".join(f"; the plugin {entry} is left out: {cause}" for entry, cause in _left_out.items())


def _add(plugins: dict[str, type[Plugin]], plugin: Any) -> None:
    if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and hasattr(plugin, "name")):
        raise AnimatError(f"a plugin is a subclass of Plugin that has a `name`, got {plugin!r:.60}")
    if repr(other := (_built_in() | plugins).get(plugin.name, plugin)) != repr(plugin):
        raise AnimatError(f"two plugins are named {plugin.name!r}: {other} and {plugin}")
    if fault := next(_faults(plugin), None):
        raise AnimatError(f"the plugin {plugin.name}: {fault}")
    for name, hook in _misspellings(plugin):
        log.warning("the plugin %s: animat doesn't use `%s`; did you mean `%s`?", plugin.name, name, hook)
    plugins[plugin.name] = plugin


def _misspellings(plugin: type[Plugin]) -> Iterator[tuple[str, str]]:
    """Each member of its own whose name is nearly that of a hook which it leaves out."""
    own = {name for base in plugin.__mro__ if base not in Plugin.__mro__ for name in vars(base)}
    hooks = [name for name in vars(Plugin) if name not in own and not name.startswith("_")]
    for name in sorted(own - vars(Plugin).keys()):
        if not name.startswith("_"):
            yield from ((name, hook) for hook in get_close_matches(name, hooks, 1, 0.9))


def _faults(plugin: type[Plugin]) -> Iterator[str]:
    for keys in filter(None, (plugin.scenario_keys, plugin.template_keys)):
        yield from (f"the key {k!r} needs a default" for k, f in keys.model_fields.items() if f.is_required())
    if plugin.mind and get_args(plugin.mind.model_fields["type"].annotation) != (plugin.name,):
        yield f'its mind needs `type: Literal["{plugin.name}"]`'
    for file in (*plugin.panels.values(), *plugin.stock_minds.values()):
        if not Path(file).is_file():
            yield f"there is no file {file}"
    for verb, spec in plugin.command_specs.items():
        if verb not in spec.model_fields:
            yield f"{spec.__name__} needs a field {verb!r}, which is its verb"
    for name, declared in plugin.columns.columns.items() if plugin.columns else ():
        if not declared.shape:
            yield f'the column {name} needs a dimension, such as "entities"; one number is a `scalar`'
        if declared.dtype.kind in "OSU":
            yield f"the column {name} must hold numbers or flags; keep other things in the plugin's `save`"
    if plugin.members and "_s" not in vars(plugin.members).get("__dataclass_fields__", ()):
        yield f"{plugin.members.__name__} must be marked @struct, and extend Agent"
    if plugin.save is not Plugin.save and plugin.restore is Plugin.restore:
        yield "it has `save`, so it needs `restore`"
    for name, method in inspect.getmembers(Plugin, inspect.isroutine):
        if not name.startswith("_"):
            wanted = [*inspect.signature(method).parameters]
            try:
                inspect.signature(getattr(plugin, name)).bind(*wanted)
            except TypeError:
                kind = "be a @classmethod that takes" if inspect.ismethod(method) else "take"
                yield f"`{name}` must {kind} ({', '.join(wanted)})"


def register(plugin: P) -> P:
    """Make a plugin known to this process. A class that is defined anew replaces its earlier self."""
    _add(_given, plugin)
    registered.cache_clear()
    return plugin


@cache
def registered() -> Sequence[type[Plugin]]:
    """The built-in plugins, and then the others by name, so that the order of imports changes no world."""
    return tuple((_built_in() | dict(sorted((_installed() | _given).items()))).values())
