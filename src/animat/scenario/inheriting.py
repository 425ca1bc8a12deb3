"""Lays a template over its parent and its object states, so that a trait keeps its type and limits."""

from collections.abc import Callable
from typing import Any

from animat.scenario.document import Map, Origin
from animat.scenario.merging import merge, without_used_nulls
from animat.scenario.nodes import as_list
from animat.scenario.retyping import over_declaration, over_trait

Lookup = Callable[[Any, str, Origin], Map | None]


def inherit(parent: Any, own: Map, lookup: Lookup) -> Any:
    """A template over its object states and then its parent. `lookup` resolves a name of some kind."""
    parent = parent if isinstance(parent, Map) else Map(own.origin)
    if own.get("kind", parent.get("kind")) == "characteristic":
        return over_declaration(parent, own)
    whole = merge(parent, own)
    whole.pop("object_state", None)
    if "initializer" in own and own["initializer"] is not None:
        whole["initializer"] = without_used_nulls(own["initializer"])
    states = [
        lookup(name, "object_state", own.origin_at("object_state"))
        for name in as_list(own.get("object_state"))
    ]
    layers = [
        each["traits"] for each in (parent, *states, own) if each and isinstance(each.get("traits"), dict)
    ]
    if layers and isinstance(own.get("traits", {}), dict):
        traits = Map(own.origin_at("traits"))
        for layer in layers:
            lay_traits(traits, layer if isinstance(layer, Map) else Map(traits.origin, layer), lookup)
        whole.put("traits", traits, traits.origin)
    return whole


def lay_traits(traits: Map, layer: Map, lookup: Lookup) -> None:
    for name, declared in layer.items():
        origin = layer.origin_at(name)
        if layer.removes(name, traits):
            traits.pop(name, None)
            continue
        if isinstance(declared, dict) and "template" in declared:
            shared = lookup(declared["template"], "characteristic", origin) or {"value": 0}
            declared = over_declaration(Map(origin, shared), Map(origin, declared))
            for key in ("template", "kind", "extends"):
                declared.pop(key, None)
        if name in traits:
            declared = over_trait(traits[name], declared, origin)
        traits.put(name, without_used_nulls(declared), origin)
