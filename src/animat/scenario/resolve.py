"""Resolves inheritance, named minds, overrides and parameters, leaving a tree that says it all."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from animat.core.errors import unknown
from animat.model.minds import mind_types, names_a_type
from animat.model.scenario import MOST_TEMPLATES, scenario_spec
from animat.scenario.document import (
    MOST_DEPTH,
    MOST_VALUES,
    TOO_MANY,
    Map,
    Origin,
    ScenarioError,
    Source,
    count_values,
    grow_tree,
)
from animat.scenario.implied import keep_entities
from animat.scenario.inheriting import Lookup, inherit, lay_traits
from animat.scenario.merging import without
from animat.scenario.overrides import Override
from animat.scenario.ranges import part_ranges
from animat.scenario.report import Report
from animat.scenario.retyping import is_param, with_type_of
from animat.scenario.slips import refuse_flag_words, refuse_nulls
from animat.scenario.states import gather_templates, with_state_template

MOST_NESTED = 8


class Budget:
    """Refuses a scenario that inheritance or params would blow up, before they have."""

    def __init__(self) -> None:
        self._left = MOST_VALUES

    def spend(self, value: Any, origin: Origin) -> None:
        self._left -= count_values(value, origin)
        if self._left < 0:
            raise origin.error(TOO_MANY)


def section(tree: Map, key: str) -> Map:
    found = tree.get(key)
    if found is not None and not isinstance(found, Map):
        raise tree.origin_at(key).error(f"expected keys and values, got {found!r:.60}")
    return Map(tree.origin_at(key)) if found is None else found


def _spell_out_mind(template: Map, minds: Map, done: set[int], within: tuple[str, ...] = ()) -> None:
    """A mind may be given by the name of a type, of an entry in `minds` or of a behavior."""
    name, origin = template.get("mind"), template.origin_at("mind")
    if isinstance(name, str) and name in minds:
        if name in within or len(within) > MOST_NESTED:
            raise origin.error(f"minds can't be within themselves, or nested more than {MOST_NESTED} deep")
        name, within = minds[name], (*within, name)
    if isinstance(name, str):
        template["mind"] = mind = Map(origin)
        mind.put("type", name if names_a_type(name) else "behavior", origin)
        if not names_a_type(name):
            mind.put("run", name, origin)
    elif name is not None:
        for tag, kind in mind_types().items() if id(name) not in done and isinstance(name, Map) else ():
            for entry in kind.holders(name) if name.get("type") in (None, tag) else ():
                if isinstance(entry, Map):
                    _spell_out_mind(entry, minds, done, within)
        template["mind"] = name
        done.add(id(name))


def _resolve_templates(templates: Map, minds: Map, overrides: list[Override], report: Report) -> Map:
    if len(templates) > MOST_TEMPLATES:
        raise templates.origin.error(f"a scenario may have at most {MOST_TEMPLATES:,} templates")
    resolved, budget = Map(templates.origin), Budget()

    def parent_problem(name: str, parent: Any, heirs: tuple[str, ...]) -> str | None:
        if not isinstance(parent, str) or parent not in templates:
            return unknown("template", parent, templates)
        if parent in (line := (*heirs, name)):
            return f"a cycle: {' extends '.join((*line[line.index(parent) :], parent))}"
        return f"templates extend each other more than {MOST_DEPTH} deep" if len(heirs) > MOST_DEPTH else None

    def resolve(name: str, heirs: tuple[str, ...]) -> Any:
        if name in resolved:
            return resolved[name]
        whole = templates[name]
        if whole is None or isinstance(whole, Map):
            own = Map(section(templates, name).origin, whole)
            parent = own.get("extends")
            if parent is not None and (problem := parent_problem(name, parent, heirs)):
                report.add(own.origin_at("extends"), problem)
                report.incomplete.add(name)
                parent = own["extends"] = None
            _spell_out_mind(own, minds, set())
            inherited = None if parent is None else resolve(parent, (*heirs, name))
            report.incomplete.update([name] * (parent in report.incomplete))
            budget.spend(own, own.origin)
            budget.spend(inherited, own.origin)
            lookup = partial(part, (*heirs, name))
            whole = inherit(inherited, own, lookup)
            refuse_nulls(whole, inherited, report)
            for override in overrides:
                if override.template == name:
                    before = whole.get("traits")
                    if _override(override, whole, override.steps[2:], report) and isinstance(before, Map):
                        _keep_trait_type(override, whole, before, lookup)
                    _spell_out_mind(whole, minds, set())
        resolved.put(name, whole, templates.origin_at(name))
        return whole

    def part(heirs: tuple[str, ...], name: Any, kind: str, origin: Origin) -> Map | None:
        if not (problem := parent_problem(heirs[-1], name, heirs[:-1])):
            if isinstance(found := resolve(name, heirs), Map) and found.get("kind") == kind:
                budget.spend(found, origin)
                report.incomplete.update(heirs[-1:] * (name in report.incomplete))
                return found
            problem = f"{name} is not a template of the kind {kind}"
        report.add(origin, problem)
        report.incomplete.add(heirs[-1])
        return None

    for name in sorted(templates):
        resolve(name, ())
    return resolved


def _keep_trait_type(override: Override, template: Map, before: Map, lookup: Lookup) -> None:
    """A trait that an override has changed keeps its type and limits. `before` is the traits as they were."""
    match override.steps[2:]:
        case ["traits", name]:
            template["traits"], change = Map(before.origin, before), Map(override.origin)
            change.put(name, override.value, override.origin)
            lay_traits(template["traits"], change, lookup)
            override.origin.source.flag_words.add(override.origin.path)
        case ["traits", name, "value" | "fixed"]:
            traits = template["traits"]
            traits[name] = with_type_of(before.get(name), traits[name], override.origin)


def _override(override: Override, node: Map, steps: list[str], report: Report) -> bool:
    try:
        override.apply(node, steps)
    except ScenarioError as error:
        report.findings += error.findings
        return False
    return True


def _substitute(tree: Map, report: Report) -> Map:
    """Put each param's value in place of its `$name`. Only what changes is copied."""
    params, budget = section(tree, "params"), Budget()
    places: dict[str, list[str]] = {}  # by param
    trail: list[Any] = []  # the steps to the node being visited

    def visit(node: Any, owner: Map, path: tuple[Any, ...]) -> Any:
        if isinstance(node, str):
            if not is_param(node):
                return node
            origin = owner.origin_at(path[0]).inner(*path[1:])
            if node[1:] not in params:
                report.add(origin, unknown("param", node[1:], params))
                return node
            budget.spend(params[node[1:]], origin)
            if trail[0] != "timeline" or trail[-2:] != ["params", node[1:]]:  # which only sets it back
                places.setdefault(node[1:], []).append(".".join(map(str, trail)))
            return params[node[1:]]
        changed = node
        for step, part in node.items() if type(node) is Map else enumerate(node):
            if type(part) is Map or type(part) is list or (isinstance(part, str) and part[:1] == "$"):
                trail.append(step)
                new = visit(part, node, (step,)) if type(node) is Map else visit(part, owner, (*path, step))
                trail.pop()
                if new is not part:
                    if changed is node:
                        changed = Map(node.origin, node) if type(node) is Map else list(node)
                    changed[step] = new
        return changed

    whole: Map = visit(tree, tree, ())
    if places:
        noted = section(whole, "substituted") | {name: sorted(each) for name, each in places.items()}
        whole.put("substituted", Map(whole.origin, noted), whole.origin)
    return whole


def _without_nones(node: Any) -> Any:
    """In Python, a keyword that is None is one that is not given."""
    if not isinstance(node, Map):
        return node
    return Map(node.origin, {key: _without_nones(part) for key, part in node.items() if part is not None})


def with_minds(tree: Map, minds: Mapping[str, Any]) -> Map:
    """Add minds that were built in Python. Each replaces any of the same name."""
    named = Map(section(tree, "minds").origin, section(tree, "minds"))
    for name, mind in minds.items():
        origin = Origin(Source(name), ())
        named.put(name, _without_nones(grow_tree(mind, origin)), origin)
    tree.put("minds", named, named.origin)
    return tree


def resolve(tree: Map, changes: Mapping[str, Any], report: Report) -> Map:
    overrides = [Override(path, value) for path, value in changes.items()]
    tree = with_state_template(tree, changes.get("template", tree.get("template")))
    if any(each.steps[:2] == ["world", "map"] and each.value is not None for each in overrides):
        tree.put("world", without(section(tree, "world"), "size"), tree.origin_at("world"))
    for override in overrides:
        override.check_name(tree)
        if override.template is None:
            _override(override, tree, override.steps, report)
    part_ranges(tree)  # those of a state template or an override
    gather_templates(tree)
    templates = _resolve_templates(section(tree, "templates"), section(tree, "minds"), overrides, report)
    tree.put("templates", templates, tree.origin_at("templates"))
    # These mean the same whether they are empty or left out.
    optional = {*scenario_spec().model_fields, "template"} - {"ticks"}
    for key in [key for key, value in tree.items() if (value is None and key in optional) or key == "minds"]:
        del tree[key]
    refuse_flag_words(tree, report)
    return keep_entities(_substitute(tree, report), report)
