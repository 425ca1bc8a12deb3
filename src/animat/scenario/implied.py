"""Leaves only the templates of entities, once all have inherited, and spells out what they imply."""

from collections.abc import Callable
from typing import Any

from animat.core.errors import unknown
from animat.model.dice import is_dice
from animat.model.parts import ENTITY_KINDS, KINDS, PARTS
from animat.model.problems import Invalid, validate
from animat.model.templates import MOST_BULK
from animat.scenario.canonical import canonical
from animat.scenario.document import MOST_DEPTH, Map, Origin, origin_of
from animat.scenario.nodes import as_list, maps_in, own_part
from animat.scenario.report import Report


def keep_entities(tree: Map, report: Report) -> Map:
    """Check the templates of parts and leave them out, and spell out what the rest imply."""
    tree.pop("template", None)
    templates = own_part(tree, "templates", tree.origin_at("templates"))
    named = tree["initializers"] if isinstance(tree.get("initializers"), dict) else {}
    parts = {}
    for name, template in list(templates.items()):
        if not isinstance(template, Map):
            continue
        kind = template.get("kind", "object")
        if "initializer" in repr(template):
            templates[name] = template = _with_initializers(template, named, report)
        if kind in ENTITY_KINDS:
            continue
        del templates[name]
        if not isinstance(kind, str) or kind not in PARTS:
            report.add(template.origin_at("kind"), unknown("kind", kind, KINDS))
            report.excuse([name])
            continue
        parts[name] = kind
        if kind == "intention" and isinstance(actions := template.get("actions", []), list):
            own_part(tree, "intentions", template.origin)[name] = actions
        try:
            validate(PARTS[kind], canonical(template))
        except Invalid as invalid:
            for path, cause in invalid.problems:
                report.add(origin_of(template, path), cause)
    population = tree["population"] if parts and isinstance(tree.get("population"), dict) else {}
    for name, entry in population.items():
        if (
            isinstance(entry, dict)
            and isinstance(template := entry.get("template"), str)
            and template in parts
        ):
            origin = origin_of(tree, ("population", name, "template"))
            report.add(
                origin, f"{template} is a template of the kind {parts[template]}, so it makes no entity"
            )
    _make_room(tree, templates, named)
    _take_turns(tree, templates)
    return tree


def _with_initializers(template: Map, named: dict[str, Any], report: Report) -> Map:
    """Put each initializer that a trait or a number names in its place, where it shows the trait's type."""

    def declaration(node: Any) -> Any:
        if not isinstance(node, Map) or "initializer" not in node:
            return node
        copy = Map(node.origin, node)
        copy["initializer"] = _looked_up(node["initializer"], named, node.origin_at("initializer"), report)
        return copy

    def number(node: Any) -> Any:
        if isinstance(node, list):
            return [*map(number, node)]
        if isinstance(node, Map) and node.keys() == {"initializer"}:
            return declaration(node)["initializer"]
        return each_of(node, number)

    def each_of(node: Any, change: Callable[[Any], Any], but: tuple[str, ...] = ()) -> Any:
        if not isinstance(node, Map):
            return node
        copy = Map(node.origin, node)
        copy.update({key: change(part) for key, part in node.items() if key not in but})
        return copy

    if (kind := template.get("kind")) in ("characteristic", "state"):
        return declaration(template) if kind == "characteristic" else template
    whole = each_of(template, number, but=("traits", "contents", "initializer"))
    if "traits" in whole:
        whole["traits"] = each_of(whole["traits"], declaration)
    return whole


def _looked_up(given: Any, named: dict[str, Any], origin: Origin, report: Report) -> Any:
    for _ in range(MOST_DEPTH):
        if not isinstance(name := given.get("use") if isinstance(given, dict) else given, str):
            return given
        if name not in named and is_dice(given):
            return Map(origin, {"dice": given})
        if name not in named:
            report.add(origin, unknown("initializer", name, named))
            return {"ask": True}
        own = {key: part for key, part in given.items() if key != "use"} if isinstance(given, dict) else {}
        base = {"dice": named[name]} if is_dice(named[name]) else named[name]
        given = Map(
            origin,
            (base if isinstance(base, dict) else {"use" if isinstance(base, str) else "fixed": base}) | own,
        )
    report.add(origin, "initializers use each other in a cycle")
    return {"ask": True}


def _make_room(tree: Map, templates: Map, named: dict[str, Any]) -> None:
    """Unless they say otherwise, contents get a bulk, and their holders and all agents a capacity."""
    held: set[str] = set()
    holding = {
        name for name, each in templates.items() if isinstance(each, dict) and each.get("kind") == "container"
    }
    stocks: dict[str, bool] = {}

    def fills(node: Any, depth: int = 0) -> bool:
        """Whether an object or an initializer puts things in a container."""
        if isinstance(node, str) and node in named and node not in stocks and depth < 4 * MOST_DEPTH:
            stocks[node] = False
            stocks[node] = fills(named[node], depth + 1)
        if not isinstance(node, dict):
            return isinstance(node, str) and stocks.get(node, False)
        offer, contents = node.get("offer"), node.get("contents")
        held.update(
            each for each in (offer if isinstance(offer, list | dict) else ()) if isinstance(each, str)
        )
        for item in contents if isinstance(contents, list) else ():
            note(item.get("template") if isinstance(item, dict) else item, item, True, depth + 1)
        picks = node["pick"].values() if isinstance(node.get("pick"), dict) else ()
        nested = [*as_list(node.get("initializer")), *as_list(node.get("use")), *picks]
        nested += [contents] if isinstance(contents, str | dict) else []
        return any([offer, contents, *(fills(each, depth + 1) for each in nested)])

    def note(template: Any, entry: Any, is_held: bool, depth: int = 0) -> None:
        if isinstance(template, str):
            held.update([template] * is_held)
            holding.update([template] * (isinstance(entry, dict) and fills(entry, depth)))

    for name in named:
        fills(name)
    for name, template in templates.items():
        note(name, template, False)
    population = tree["population"] if isinstance(tree.get("population"), dict) else {}
    for entry in (*maps_in(population), *maps_in(tree.get("timeline"))):
        if "contents" in entry or "initializer" in entry or "inside" in entry:
            note(entry.get("template", entry.get("spawn")), entry, "inside" in entry)
        if isinstance(inside := entry.get("inside"), str) and isinstance(population.get(inside), dict):
            holding.add(str(population[inside].get("template")))
    if held:
        holding.update(
            name for name, each in templates.items() if isinstance(each, dict) and each.get("kind") == "agent"
        )
    for names, key, size in ((held, "bulk", 1), (holding, "capacity", MOST_BULK)):
        for name in names:
            if isinstance(templates.get(name), Map) and key not in templates[name]:
                own_part(templates, name, templates.origin)[key] = size


def _take_turns(tree: Map, templates: Map) -> None:
    """A system object's AgentOrder shows the order of turns, so a world that has one takes turns."""
    for template in maps_in(templates):
        for trait in maps_in(template.get("traits")):
            if trait.get("type") == "agent_order":
                turns = own_part(tree, "turns", tree.origin_at("turns"))
                if trait.get("value"):
                    turns.setdefault("order", trait["value"])
