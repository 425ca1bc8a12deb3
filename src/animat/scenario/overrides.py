"""Changes to a scenario by path, from `--set` or `overrides=`."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from animat.core.errors import MOST_COMPARED, unknown
from animat.model.minds import mind_types
from animat.model.scenario import scenario_spec
from animat.scenario.document import MOST_DEPTH, TOO_DEEP, Map, Origin, Source, grow_tree
from animat.scenario.merging import TYPED_BY_VALUE
from animat.scenario.nodes import maps_in
from animat.scenario.retyping import like, over_trait

# Under these keys any name is valid and defines something, so no later check would notice a misspelled one.
SECTIONS = {
    "templates": "template",
    "population": "population entry",
    "minds": "mind",
    "initializers": "initializer",
    "layers": "layer",
    "globals": "global",
    "stimuli": "stimulus",
}
OF_TEMPLATES = {"traits": "trait", "needs": "need"}
NESTED = {"layers": "layer", "columns": "column", "tables": "table"}
# The same, but here a name may be in use without being listed.
UNLISTED = {"legend": "symbol"}
# How alike two names are, by difflib's ratio, if one is a slip for the other.
ALIKE, LOOSELY_ALIKE = 0.75, 0.6
NUMBERING = re.compile(r"[ _-]?\d+")


class Override:
    def __init__(self, path: Any, value: Any) -> None:
        source = Source("override")
        if not isinstance(path, str):
            raise Origin(source, ()).error(f"a path must be text, not a {type(path).__name__}")
        self.steps = path.split(".")
        self.origin = Origin(source, tuple(self.steps))
        if len(self.steps) > MOST_DEPTH:
            raise Origin(source, ()).error(TOO_DEEP)
        self.value = grow_tree(value, self.origin)
        self._elsewhere: list[str] = []  # the traits or needs that any template has

    @property
    def template(self) -> str | None:
        """The template that it changes once that has inherited."""
        inside = self.steps[0] == "templates" and len(self.steps) > 2 and self.steps[2] != "extends"
        return self.steps[1] if inside else None

    def apply(self, node: Any, steps: list[str]) -> None:
        """Change `node`, copying each part of it on the way, since others may share that."""
        step, rest = steps[0], steps[1:]
        if isinstance(node, Map) and step not in node:
            self._check_new_name(len(self.steps) - len(steps), node)
        if isinstance(node, list):
            if not step.isdecimal() or len(step) > 9 or int(step) >= len(node):
                raise self.origin.error(f"{step!r} is not a position in a list of {len(node)}")
            if rest:
                node[int(step)] = _copied(node[int(step)], self.origin)
                self.apply(node[int(step)], rest)
            else:
                at = int(step)
                node[at : at + 1] = [] if self.value is None else [self._replacing(node[at])]
        elif not isinstance(node, Map):
            raise self.origin.error(f"it can't reach {step!r} inside {node!r:.60}")
        elif step == "mutation" and len(rest) > 1:
            self.apply(node, [step, ".".join(rest)])
        elif rest:
            origin = node.origin_at(step) if step in node else self.origin
            node.put(step, Map(origin) if node.get(step) is None else _copied(node[step], origin), origin)
            self.apply(node[step], rest)
        elif self.value is None:
            if step not in node:
                raise self.origin.error(unknown("key", step, node))
            del node[step]
        else:
            node.put(step, self._replacing(node.get(step)), self.origin)

    def _replacing(self, old: Any) -> Any:
        if self.steps[0] == "globals" and len(self.steps) == 2 and old is not None:
            return over_trait(old, self.value, self.origin)
        is_typed = self.steps[0] in TYPED_BY_VALUE or self.steps[:3] == ["world", "map", "legend"]
        return like(old, self.value, self.origin) if is_typed else self.value

    def _check_new_name(self, at: int, node: Map) -> None:
        """An override may add something whole, under a name that is no near miss of another."""
        name, section, known = self.steps[at], self.steps[at - 1], [*node]
        if at and self.steps[0] == "params":
            raise self.origin.error(unknown("param" if at == 1 else "key", name, known))
        nested, unlisted = dict(NESTED), dict(UNLISTED)
        for mind in mind_types().values():
            nested, unlisted = nested | mind.sections, unlisted | mind.open_sections
        if at == 3 and self.template and section in OF_TEMPLATES:
            what, known = OF_TEMPLATES[section], [*known, *self._elsewhere]
        else:
            what = (SECTIONS if at == 1 else nested | unlisted if at else {}).get(section, "")
        if not what or name in known:
            return
        is_whole = at == len(self.steps) - 1
        if is_whole and what == "trait" and isinstance(self.value, Map) and "type" in self.value:
            return
        is_bare = what == "trait" and not isinstance(self.value, Map)
        if near := _near_miss(name, known, LOOSELY_ALIKE if is_bare else ALIKE):
            how = "give its type, as in {type: float, value: 1}" if what == "trait" else "write it in a file"
            raise self.origin.error(f"unknown {what} {name!r}; did you mean {near!r}? (to add it, {how})")
        if not is_whole and section not in unlisted:
            path = ".".join(self.steps[: at + 1])
            raise self.origin.error(f"{unknown(what, name, known)} (to add it, set all of {path})")

    def check_name(self, tree: Map) -> None:
        section, *inner = self.steps
        templates, params = tree.get("templates") or {}, tree.get("params")
        if section not in scenario_spec().model_fields and isinstance(params, dict) and section in params:
            raise self.origin.error(f"unknown key {section!r}; did you mean 'params.{section}'?")
        if self.template is not None and isinstance(templates, dict):
            if self.template not in templates:
                raise self.origin.error(unknown("template", self.template, templates))
            parts = (each.get(inner[1]) for each in maps_in(templates))
            self._elsewhere = [
                name for part in parts if isinstance(part, dict) for name in part if part[name] is not None
            ]


def _near_miss(name: str, known: Iterable[str], alike: float) -> str | None:
    """The known name that this is most likely a slip for."""
    scores = {other: _likeness(name.casefold(), other.casefold()) for other in islice(known, MOST_COMPARED)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and len(name) > 1 and scores[best] >= alike else None


def _likeness(a: str, b: str) -> float:
    """From 0 to 1. Names that are only numbered differently, as herd and herd_2 are, are not alike."""
    if a != b and NUMBERING.sub("", a) == NUMBERING.sub("", b):
        return 0
    return 1 if sorted(a) == sorted(b) else SequenceMatcher(None, a, b).ratio()


def _copied(node: Any, origin: Origin) -> Any:
    if isinstance(node, dict):
        return Map(node.origin if isinstance(node, Map) else origin, node)
    return list(node) if isinstance(node, list) else node
