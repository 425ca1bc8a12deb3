"""Folds `world.map` into a scenario: its size and its entities go in the tree, its layers beside it."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.domains import TraitType
from animat.model.maps import Entry, MapSpec
from animat.model.model import Model
from animat.model.problems import Invalid, validate
from animat.model.scenario import scenario_spec
from animat.scenario.canonical import canonical
from animat.scenario.document import Map, Origin, grow_tree, origin_of

if TYPE_CHECKING:
    from animat.scenario.maps import MapObject

log = logging.getLogger("animat")

NOT_TEXT = (TraitType.NUMBER, TraitType.WHOLE, TraitType.FLAG)


def unfold_map(tree: Map) -> dict[str, Array]:
    """Replace the map by what it says, so that nothing later needs its files, and return its layers."""
    world = tree.get("world")
    if not isinstance(world, Map) or world.get("map") is None:
        return {}
    from animat.scenario.maps import read_map
    from animat.scenario.maps.doors import take_doors

    try:
        spec = validate(MapSpec, canonical(world["map"], "map"))
    except Invalid as invalid:
        raise Invalid((("world", "map", *path), cause) for path, cause in invalid.problems) from None
    path = ("world", "map", "file") if isinstance(world["map"], Map) and spec.file else ("world", "map")
    origin = origin_of(tree, path)
    templates = list(map(str, given)) if isinstance(given := tree.get("templates"), Map) else []
    try:
        found = read_map(spec, origin.source.file.parent if origin.source.file else Path(), templates)
        doors = take_doors(found.layers)
    except AnimatError as error:
        raise Invalid([(path, str(error))]) from None
    if world.get("size", [*found.size]) != [*found.size]:
        raise Invalid([(("world", "size"), "the map is {} by {}; leave the size out".format(*found.size))])
    objects, skipped = _with_traits(found.objects, tree, found.size)
    if skipped := found.skipped + skipped:
        log.warning("%s: skipped what the scenario has no use for:\n  %s", spec.file, "\n  ".join(skipped))
    world.put("size", [*found.size], origin)
    del world["map"]
    if objects and isinstance(listed := tree.get("population", Map(origin)), Map):
        tree.put("population", _with_objects(listed, objects, origin), listed.origin)
    if doors and isinstance(listed := tree.get("doors") or Map(origin), Map):
        tree.put("doors", _with_doors(listed, doors, origin), listed.origin)
    return found.layers


def _with_doors(listed: Map, doors: dict[str, dict[str, Any]], origin: Origin) -> Map:
    """What the scenario says of a door overrides the map, and its tiles add to the map's."""
    for name, door in doors.items():
        if listed.get(name) is None:
            listed.put(name, Map(origin), origin)
        if isinstance(given := listed[name], Map):
            if isinstance(more := given.get("at"), list):
                door["at"] += more if all(isinstance(each, list) for each in more) else [more]
                del given["at"]
            for key in door.keys() - given.keys() - ({"open_at"} if "open" in given else set()):
                given.put(key, grow_tree(door[key], origin), origin)
    return listed


def _with_traits(
    objects: list["MapObject"], tree: Map, size: tuple[int, int]
) -> tuple[list["MapObject"], list[str]]:
    """The objects with only those properties that their templates take, and why each other was left out."""
    if not any(each.properties for each in objects):
        return objects, []
    from animat.scenario.maps.tiled.meanings import parsed

    data = {key: canonical(part, key) for key, part in tree.items() if key != "population"}
    model = Model(validate(scenario_spec(), data | {"world": {"size": size}}), data)
    skipped: dict[tuple[str, str], str] = {}

    def traits(thing: "MapObject") -> Entry:
        kept: Entry = {}
        for name, value in thing.properties.items():
            try:
                _, domain = model.domain(model.templates[thing.template], name)
                given = parsed(value) if domain.type in NOT_TEXT else value
                domain.check(given)
                kept[name] = given
            except (ValueError, AnimatError) as error:
                skipped.setdefault(
                    (thing.template, name), f"the property {name!r} of {thing.template}: {error}"
                )
        return kept

    return [replace(each, properties=traits(each)) for each in objects], list(skipped.values())


def _with_objects(listed: Map, objects: list["MapObject"], origin: Origin) -> Map:
    """The map's entities come first, so that `one_per_tile` avoids them. A name that repeats is dropped."""
    uses = Counter(each.name for each in objects)
    groups: dict[str, dict[str, Any]] = {}
    keys: dict[Any, str] = {}
    for each in objects:
        group: dict[str, Any] = {"template": each.template, "traits": each.properties}
        if each.name is not None and uses[each.name] == 1:
            groups[each.name] = group | {"at": each.at}
        else:
            key = keys.setdefault(repr(group), f"{each.template} on the map ({len(keys) + 1})")
            group = groups.setdefault(key, group | {"count": 0, "places": []})
            group["count"] += 1
            group["places"].append(each.at)
    population = Map(listed.origin)
    for name, group in groups.items():
        population.put(name, grow_tree(group, origin.inner(name)), origin)
    for name, group in listed.items():
        if name in population:
            raise listed.origin_at(name).error("the map already has an entity of this name")
        population.put(name, group, listed.origin_at(name))
    return population
