"""Resolves inheritance, named minds, overrides and parameters, leaving a tree that says it all."""

from collections.abc import Mapping
from typing import Any

from animat.core.errors import unknown
from animat.model.templates import MIND_TYPES
from animat.scenario.document import MOST_DEPTH, Map, Origin, Source, grow_tree

MOST_NESTED = 8
INITIALIZERS = {"uniform", "normal"}
# Under these keys, an override must name something that exists.
NAMED = {"templates": "template", "population": "population entry", "minds": "mind", "params": "param"}


def merge(base: Any, over: Any, key: str = "") -> Any:
    """`over` laid on `base`. Maps merge, null removes a key, and all else replaces."""
    if key == "beliefs" and isinstance(base, list) and isinstance(over, list):
        return _merge_beliefs(base, over)
    if not isinstance(over, Map):
        return over
    other_mind = (
        key == "mind" and isinstance(base, Map) and over.get("type", base.get("type")) != base.get("type")
    )
    if not isinstance(base, Map) or other_mind or INITIALIZERS & (over.keys() | base.keys()):
        base = Map(over.origin)
    merged = Map(over.origin)
    for name in {**base, **over}:
        if name not in over:
            merged.put(name, merge(None, base[name]), base.origins[name])
        elif over[name] is not None or (key == "templates" and name not in base):
            # Within a scenario that extends none, a template's nulls still have its parent to act on.
            kept = key == "templates" and name not in base
            merged.put(
                name, over[name] if kept else merge(base.get(name), over[name], name), over.origins[name]
            )
    return merged


def _merge_beliefs(base: list[Any], over: list[Any]) -> list[Any]:
    def claim(belief: Any) -> Any:
        return [belief.get(key) for key in ("about", "that", "of")] if isinstance(belief, Map) else object()

    claims = [claim(belief) for belief in base]
    merged = [merge(None, belief) for belief in base]
    for belief in over:
        if claim(belief) in claims:
            at = claims.index(claim(belief))
            merged[at] = merge(merged[at], belief)
        else:
            merged.append(belief)
    return merged


class Override:
    def __init__(self, path: str, value: Any) -> None:
        self.steps = str(path).split(".")
        self.origin = Origin(Source("override"), tuple(self.steps))
        self.value = grow_tree(value, self.origin)

    @property
    def template(self) -> str | None:
        """The template that it changes once that has inherited."""
        inside = self.steps[0] == "templates" and len(self.steps) > 2 and self.steps[2] != "extends"
        return self.steps[1] if inside else None

    def apply(self, node: Any, steps: list[str]) -> None:
        step, rest = steps[0], steps[1:]
        if isinstance(node, list):
            if not step.isdecimal() or int(step) >= len(node):
                raise self.origin.error(f"{step!r} is not a position in a list of {len(node)}")
            if rest:
                self.apply(node[int(step)], rest)
            else:
                node[int(step) : int(step) + 1] = [] if self.value is None else [self.value]
        elif not isinstance(node, Map):
            raise self.origin.error(f"it can't reach {step!r} inside {node!r:.60}")
        elif step == "mutation" and len(rest) > 1:
            self.apply(node, [step, ".".join(rest)])
        elif rest:
            inner = node.get(step)
            node.put(
                step,
                Map(self.origin) if inner is None else _copied(inner),
                node.origins.get(step, self.origin),
            )
            self.apply(node[step], rest)
        elif self.value is None:
            if step not in node:
                raise self.origin.error(unknown("key", step, node))
            del node[step]
        else:
            node.put(step, self.value, self.origin)

    def check_name(self, tree: Map) -> None:
        section, *inner = self.steps
        names = tree.get(section) or {}
        if section in NAMED and len(inner) > (section != "params") and inner[0] not in names:
            raise self.origin.error(unknown(NAMED[section], inner[0], map(str, names)))


def _copied(node: Any) -> Any:
    """A shallow copy, so that changing what a template inherited leaves its parent alone."""
    if not isinstance(node, Map):
        return list(node) if isinstance(node, list) else node
    copy = Map(node.origin)
    copy.update(node)
    copy.origins.update(node.origins)
    return copy


def _section(tree: Map, key: str) -> Map:
    section = tree.get(key)
    if section is not None and not isinstance(section, Map):
        raise tree.origins[key].error(f"expected keys and values, got {section!r:.60}")
    return Map(tree.origin) if section is None else section


def _spell_out_mind(template: Map, minds: Map, within: tuple[str, ...] = ()) -> None:
    """A mind may be given by the name of a type, of an entry in `minds` or of a behavior."""
    name, origin = template.get("mind"), template.origins.get("mind", template.origin)
    if isinstance(name, str) and name in minds:
        if name in within or len(within) > MOST_NESTED:
            raise origin.error(f"minds can't be within themselves, or nested more than {MOST_NESTED} deep")
        template["mind"], name, within = minds[name], minds[name], (*within, name)
    if isinstance(name, str):
        template["mind"] = mind = Map(origin)
        mind.put("type", name if name in MIND_TYPES else "behavior", origin)
        if name not in MIND_TYPES:
            mind.put("run", name, origin)
    for layer in _parts(template.get("mind"), "layers"):
        for module in _parts(layer, "modules"):
            _spell_out_mind(module, minds, within)


def _parts(node: Any, key: str) -> list[Map]:
    section = node.get(key) if isinstance(node, Map) else None
    return [each for each in section.values() if isinstance(each, Map)] if isinstance(section, Map) else []


def _resolve_templates(templates: Map, minds: Map, overrides: list[Override]) -> Map:
    resolved = Map(templates.origin)

    def resolve(name: str, heirs: tuple[str, ...]) -> Map:
        if name not in resolved:
            own = _copied(_section(templates, name))
            parent = own.get("extends")
            if parent is not None and (not isinstance(parent, str) or parent not in templates):
                raise own.origins["extends"].error(unknown("template", parent, templates))
            if parent in (*heirs, name):
                raise own.origins["extends"].error(f"a cycle: {' extends '.join((*heirs, name, parent))}")
            if len(heirs) > MOST_DEPTH:
                raise own.origin.error(f"templates extend each other more than {MOST_DEPTH} deep")
            _spell_out_mind(own, minds)
            whole = merge(resolve(parent, (*heirs, name)) if parent else None, own)
            for override in overrides:
                if override.template == name:
                    override.apply(whole, override.steps[2:])
                    _spell_out_mind(whole, minds)
            resolved.put(name, whole, templates.origins[name])
        return resolved[name]

    ordered = Map(templates.origin)
    for name in templates:
        ordered.put(name, resolve(name, ()), templates.origins[name])
    return ordered


def _substituted(node: Any, params: Map, origin: Origin) -> Any:
    if isinstance(node, Map):
        copy = Map(node.origin)
        for key, value in node.items():
            copy.put(key, _substituted(value, params, node.origins[key]), node.origins[key])
        return copy
    if isinstance(node, list):
        return [_substituted(item, params, origin) for item in node]
    if isinstance(node, str) and node.startswith("$") and node[1:].isidentifier():
        if node[1:] not in params:
            raise origin.error(unknown("param", node[1:], params))
        return params[node[1:]]
    return node


def with_minds(tree: Map, minds: Mapping[str, Any]) -> Map:
    """Add minds that were built in Python. Each replaces any of the same name."""
    section = _copied(_section(tree, "minds"))
    for name, mind in minds.items():
        origin = Origin(Source(name), ())
        section.put(name, grow_tree(mind, origin), origin)
    tree.put("minds", section, section.origin)
    return tree


def resolve(tree: Map, changes: Mapping[str, Any]) -> Map:
    overrides = [Override(path, value) for path, value in changes.items()]
    for override in overrides:
        override.check_name(tree)
        if override.template is None:
            override.apply(tree, override.steps)
    templates = _resolve_templates(_section(tree, "templates"), _section(tree, "minds"), overrides)
    tree.put("templates", templates, tree.origins.get("templates", tree.origin))
    for key in [key for key, value in tree.items() if value is None or key == "minds"]:
        del tree[key]
    return _substituted(tree, _section(tree, "params"), tree.origin)
