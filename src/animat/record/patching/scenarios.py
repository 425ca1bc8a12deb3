"""The scenario of a patched world: one that is given, or the saved one with overrides."""

import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from animat.behaviors.functions import Behaviors
from animat.engine.engine import Engine
from animat.features.turns.system import SYSTEM
from animat.model.model import Model
from animat.scenario.document import Map
from animat.scenario.files import Files
from animat.scenario.reader import Successor, found

log = logging.getLogger("animat")

MISSING = object()


def empty_successor(
    old: Model,
    header: dict[str, Any],
    read: Callable[[Files], Map] | None,
    overrides: Mapping[str, Any],
    given: Behaviors,
    workers: int,
) -> Engine:
    """A world with the new rules and nobody in it. With no `read`, its scenario is the saved one."""
    source, templates = old.source, old.source.get("templates", {})
    parents = {name: each["extends"] for name, each in templates.items() if (each or {}).get("extends")}
    is_saved = read is None
    if read is None:
        _warn_of_params(header, overrides)
        unresolved, overrides = _unresolved(source), _with_heirs(templates, parents, overrides)

        def read(files: Files) -> Map:
            return files.from_dict(unresolved)

    def adjust(data: dict[str, Any]) -> None:
        now = data.setdefault("templates", {})
        for name in parents.keys() & now.keys() if is_saved else ():
            now[name] = {"extends": parents[name]} | now[name]
        if SYSTEM in templates:  # a world adds it for itself, and puts it last
            data.setdefault("turns", {})
            now.setdefault(SYSTEM, templates[SYSTEM])
        if header["format"] < 2:  # it kept all keys in the order written, and minds' cells follow that
            now |= {name: each for name, each in templates.items() if now.get(name) == each}
        _keep_order(data, source)
        if isinstance(world := data["world"], dict) and world.get("seed", 0) != old.scenario.world.seed:
            world["seed"] = old.scenario.world.seed
        data["founder_ids"] = _founder_ids(old, data, header["plugins"]["spawning"]["names"])

    return found(read, overrides, given, workers, Successor(header["examples"], adjust))


def _keep_order(data: dict[str, Any], saved: dict[str, Any]) -> None:
    """Names are numbered in order, and a saved scenario's are not always sorted."""
    owners = [(data, saved, key) for key in ("templates", "stimuli")]
    for name, template in data["templates"].items():
        if isinstance(template, dict):
            owners += [
                (template, saved.get("templates", {}).get(name) or {}, key) for key in ("needs", "traits")
            ]
    for new, old, key in owners:
        if isinstance(new.get(key), dict) and new[key].keys() == (old.get(key) or {}).keys():
            new[key] = {name: new[key][name] for name in old.get(key) or ()}


def _founder_ids(old: Model, data: dict[str, Any], names: Mapping[str, int]) -> dict[str, int]:
    """The saved ids of those whom the new scenario may name."""
    if "founders" in vars(old):  # a name may have passed to another since
        names = {**names, **{name: who for name, (who, _) in old.founders.items() if who}}
    mentioned = {*(data.get("population") or ()), *_words(data["templates"])}
    return {name: who for name, who in names.items() if name in mentioned}


def _words(node: Any) -> Iterator[str]:
    if isinstance(node, dict | list):
        for part in node.values() if isinstance(node, dict) else node:
            yield from _words(part)
    elif isinstance(node, str):
        yield node


def _unresolved(source: dict[str, Any]) -> dict[str, Any]:
    """With each `$name` back in its places, and no `extends`, since all has been inherited."""
    tree: Any = {key: part for key, part in source.items() if key != "substituted"}
    for name, places in source.get("substituted", {}).items():
        for place in places:
            tree = _replaced(tree, place, source.get("params", {}).get(name, MISSING), f"${name}")
    if "templates" in tree:
        tree["templates"] = {
            name: {key: part for key, part in (each or {}).items() if key != "extends"}
            for name, each in tree["templates"].items()
        }
    return dict(tree)


def _step(node: Any, path: str) -> tuple[Any, str] | None:
    """The key or position that a path starts with, which may have dots in it, and the rest of the path."""
    steps = path.split(".")
    for count in range(1, len(steps) + 1):
        key, rest = ".".join(steps[:count]), ".".join(steps[count:])
        if isinstance(node, dict) and key in node:
            return key, rest
        if isinstance(node, list) and key.isdecimal() and int(key) < len(node):
            return int(key), rest
    return None


def _at(node: Any, path: str) -> Any:
    if not path:
        return node
    step = _step(node, path)
    return _at(node[step[0]], step[1]) if step else MISSING


def _replaced(node: Any, path: str, old: Any, new: Any) -> Any:
    """A copy of all along the path, if `old` is at its end."""
    if not path:
        return new if node == old else node
    if step := _step(node, path):
        node = node.copy()
        node[step[0]] = _replaced(node[step[0]], step[1], old, new)
    return node


def _with_heirs(
    templates: dict[str, Any], parents: dict[str, str], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """An override of a template also reaches those that extend it and have the same there."""
    every: dict[str, Any] = {}

    def inherit(parent: str, inner: str, value: Any) -> None:
        for heir in (name for name in parents if parents[name] == parent):
            own, theirs = (_at(templates[each], inner) for each in (heir, parent))
            is_another_mind = (
                inner.startswith("mind.")
                and len({repr(_at(templates[each], "mind.type")) for each in (heir, parent)}) > 1
            )
            if own == theirs and not is_another_mind:
                every.setdefault(f"templates.{heir}.{inner}", value)
                inherit(heir, inner, value)

    for path, value in overrides.items():
        every[path] = value
        match path.split(".", 2) if isinstance(path, str) else ():
            case ["templates", name, inner] if name in templates and inner != "extends":
                inherit(name, inner, value)
    return every


def _warn_of_params(header: dict[str, Any], overrides: Mapping[str, Any]) -> None:
    for path in overrides if header["format"] < 3 else ():
        if str(path).startswith("params."):
            log.warning(
                "%s: a snapshot of format %d doesn't say where $%s stood, so only code will see the change; "
                "give the scenario as the patch too",
                path,
                header["format"],
                path.split(".")[1],
            )


def warn_of_population(old: Model, new: Model) -> None:
    before, now = (each.source.get("population", {}) for each in (old, new))
    if more := [key for key in now if key not in before or now[key].get("count") != before[key].get("count")]:
        log.warning(
            "population.%s%s: a patch adds and removes nobody, since that only says how a world begins",
            more[0],
            f" and {len(more) - 1:,} more" if more[1:] else "",
        )
