"""Brings in a scenario's state template, the built-in templates that it names and those written in place."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from animat.core.errors import unknown
from animat.model.parts import BUILT_IN
from animat.scenario.canonical import canonical
from animat.scenario.document import MOST_DEPTH, Map, Origin, Source, grow_tree
from animat.scenario.merging import merge, overlay
from animat.scenario.nodes import as_list, maps_in, own_part


def with_state_template(tree: Map, name: Any) -> Map:
    """Lay a scenario over its state template."""
    origin, states = tree.origin_at("template"), dict[str, Map]()
    given = tree.get("templates")
    known = {**_built_in(BUILT_IN if name is not None else ()), **(given if isinstance(given, dict) else {})}
    first, whole = name, tree
    while name is not None:
        if not isinstance(name, str) or not isinstance(known.get(name), Map):
            raise origin.error(unknown("template", name, known))
        if name in states or len(states) > MOST_DEPTH:
            raise origin.error(f"a cycle: {' extends '.join([*states, name])}")
        states[name] = state = known[name]
        name, origin = state.get("extends"), state.origin_at("extends")
    if states and next((each["kind"] for each in states.values() if "kind" in each), "object") != "state":
        raise tree.origin_at("template").error(f"{first} is not a template of a state")
    for state in states.values():
        base = Map(state.origin, {key: part for key, part in state.items() if key not in ("kind", "extends")})
        whole = _over_state(base, whole)
    return whole


def _over_state(state: Map, tree: Map) -> Map:
    first, then = state.get("population"), tree.get("population")
    if not (isinstance(first, Map) and isinstance(then, Map)):
        return overlay(state, tree)
    del state["population"]
    population = Map(then.origin)
    for name in first:
        if then.get(name, True) is not None:
            population.put(
                name, merge(first[name], then[name]) if name in then else first[name], first.origin_at(name)
            )
    for name in then:
        if name not in first:
            population.put(name, then[name], then.origin_at(name))
    whole = overlay(state, tree)
    whole["population"] = population
    return whole


def _built_in(names: Any) -> Map:
    return grow_tree({name: BUILT_IN[name] for name in names}, Origin(Source("built in"), ("templates",)))


def gather_templates(tree: Map) -> None:
    """Add to the templates those that are written in place, and the built-in ones that are named."""
    if not isinstance(tree.get("templates", {}), dict | None):
        return
    templates, lifted = own_part(tree, "templates", tree.origin_at("templates")), dict[str, str]()
    mentioned: set[str] = set()

    def lift(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        if isinstance(template := entry.get("template"), str):
            mentioned.add(template)
        elif isinstance(template, dict):
            entry = Map(entry.origin if isinstance(entry, Map) else tree.origin, entry)
            entry["template"] = name_in_place(
                Map(getattr(template, "origin", entry.origin), template), templates, lifted
            )
        if isinstance(contents := entry.get("contents"), list):
            inner = [lift(item) for item in contents]
            if any(new is not old for new, old in zip(inner, contents, strict=True)):
                entry = Map(entry.origin if isinstance(entry, Map) else tree.origin, entry)
                entry["contents"] = inner
        return entry

    if isinstance(population := tree.get("population"), dict):
        if changed := {name: new for name, entry in population.items() if (new := lift(entry)) is not entry}:
            own_part(tree, "population", tree.origin_at("population")).update(changed)
    mentioned.update(str(entry.get("spawn")) for entry in maps_in(tree.get("timeline")))
    mentioned.update(name for template in maps_in(templates) for name in _names_in(template))
    while wanted := sorted(mentioned & BUILT_IN.keys() - templates.keys()):
        for name, template in _built_in(wanted).items():
            templates.put(name, template, template.origin)
            mentioned.update(_names_in(template))


def _names_in(template: dict[str, Any]) -> Iterator[str]:
    names = [template.get("extends"), *as_list(template.get("object_state"))]
    names += [each.get("template") for each in maps_in(template.get("traits"))]
    return (name for name in names if isinstance(name, str))


def name_in_place(template: Map, templates: Map, lifted: dict[str, str]) -> str:
    """Equal templates share a name, which tells what they extend and add."""
    if template.keys() == {"extends"} and isinstance(template["extends"], str):
        return template["extends"]
    if (text := repr(canonical(template))) not in lifted:
        traits = sorted(template["traits"]) if isinstance(template.get("traits"), dict) else []
        parent = str(template.get("extends", "Object"))
        named = [template.get("mind"), *as_list(template.get("object_state"))]
        name = stem = "+".join([parent, *(each for each in named if isinstance(each, str)), *traits])[:100]
        numbers = count(len(lifted) + 1)
        while name in templates or name == template.get("extends"):
            name = f"{stem}~{next(numbers)}"
        templates.put(name, template, template.origin)
        lifted[text] = name
    return lifted[text]
