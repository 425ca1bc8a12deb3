"""What the objects of an XML file need to know of the templates and initializers around them."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from animat.core.errors import unknown
from animat.model.dice import is_dice
from animat.model.parts import BUILT_IN, KINDS
from animat.model.values import listed
from animat.scenario.canonical import canonical
from animat.scenario.document import MOST_DEPTH, Map, Origin, ScenarioError, Source, grow_tree, parse
from animat.scenario.states import name_in_place
from animat.scenario.xml.markup import Element, Misplaced

IN_PLACE = "(one in place is written like {fixed: 3}, {choice: [a, b]} or {ask: true})"


def _mapping(node: Any, key: str) -> dict[str, Any]:
    found = node.get(key) if isinstance(node, dict) else None
    return found if isinstance(found, dict) else {}


class Catalog:
    """It reads templates as they were written, and passes over their faults, which later passes report."""

    def __init__(self, tree: Map) -> None:
        self._templates = Map(tree.origin, BUILT_IN | _mapping(tree, "templates"))
        self._initializers, self._minds = _mapping(tree, "initializers"), _mapping(tree, "minds")
        self.world = _mapping(tree, "world")
        self._context = tree
        self._lifted: dict[str, str] = {}
        self._entered: set[str | None] = set()
        self.traits = cache(self._traits)
        self.inherited = cache(self._inherited)
        self.has_mind = cache(self._has_mind)
        self._spelled = cache(self._spell_out)

    def _lineage(self, name: Any) -> Iterator[dict[str, Any]]:
        for _ in range(MOST_DEPTH):
            if isinstance(name, str) and isinstance(template := self._templates.get(name), dict):
                yield template
                name = template.get("extends")
            else:
                return

    def _inherited(self, template: str | None, key: str) -> Any:
        return next((each[key] for each in self._lineage(template) if key in each), None)

    def _traits(self, template: str | None) -> frozenset[str]:
        """The names of its own traits and of its needs."""
        if template in self._entered or len(self._entered) > MOST_DEPTH:
            return frozenset()
        self._entered.add(template)
        declared: dict[str, Any] = {}
        for each in reversed(list(self._lineage(template))):
            states = listed(each.get("object_state"))
            for state in states if isinstance(states, list) else ():
                declared |= dict.fromkeys(self.traits(str(state)), True)
            declared |= _mapping(each, "traits") | _mapping(each, "needs")
        self._entered.remove(template)
        return frozenset(name for name, value in declared.items() if value is not None)

    def template(self, element: Element, *kinds: str) -> str | None:
        """The name in an element's `template`, which must be of one of these kinds."""
        if (name := element.get("template")) is None:
            return None
        if name not in self._templates:
            raise Misplaced(element, unknown("template", name, self._templates))
        if (kind := self.inherited(name, "kind") or "object") not in kinds and kind in KINDS:
            raise Misplaced(element, f"the template {name!r} is of the kind {kind}, and not {kinds[0]}")
        return name

    def has_turns(self, tree: Map) -> bool:
        """Whether the scenario says so, or has an entity with an AgentOrder once `tree` is laid over it."""
        entries = (_mapping(self._context, "population") | _mapping(tree, "population")).values()
        names = (each.get("template") for each in entries if isinstance(each, dict))
        used = {name for name in names if isinstance(name, str)}
        return self._context.get("turns") is not None or any(
            "AgentOrder" in self.traits(name) for name in used
        )

    def part_template(self, template: str | None, name: str) -> str | None:
        """The template of what a template's contents call `name`."""
        contents = self.inherited(template, "contents")
        for item in contents if isinstance(contents, list) else ():
            if isinstance(item, dict) and item.get("name") == name and isinstance(item.get("template"), str):
                return str(item["template"])
        return None

    def name_for(self, template: dict[str, Any]) -> str:
        """A name for a template that an object implies. Equal ones share it."""
        return name_in_place(grow_tree(template, self._templates.origin), self._templates, self._lifted)

    def actions(self, template: str | None) -> list[Any]:
        actions = self.inherited(template, "actions")
        return canonical(actions) if isinstance(actions, list) else []

    def mind_called(self, controller: str) -> str:
        return "external" if controller == "player" and controller not in self._minds else controller

    def is_external(self, mind: str | None) -> bool:
        named = self._minds.get(mind or "", mind)
        return (named.get("type") if isinstance(named, dict) else named) == "external"

    def _has_mind(self, template: str | None, name: str) -> bool:
        """Whether a template's mind goes by this name, as an entry of `minds`, a type or a behavior."""
        own = self.inherited(template, "mind")
        mind = self._minds.get(own, own) if isinstance(own, str) else own
        return name in (own, mind, *([mind.get("run", mind.get("type"))] if isinstance(mind, dict) else []))

    def initializer(self, element: Element) -> Any:
        """An element's `initializer`: a name, or one written in place as in YAML."""
        if (text := element.get("initializer")) is None:
            return None
        if text in self._initializers:
            return text
        if is_dice(text):
            return {"dice": text}
        if not text.lstrip().startswith(("{", "[")):
            raise Misplaced(element, f"{unknown('initializer', text, self._initializers)} {IN_PLACE}")
        try:
            return self._spelled(text)
        except ScenarioError as error:
            raise Misplaced(element, f"initializer: {error.findings[0].cause}") from None

    @staticmethod
    def _spell_out(text: str) -> Any:
        source = Source("initializer", text)
        return canonical(grow_tree(parse(source), Origin(source, ())))

    def asks(self, initializer: Any) -> bool:
        """Whether it is an interface initializer, or holds one."""
        waiting, seen = [initializer], set()
        while waiting:
            each = waiting.pop()
            if isinstance(each, dict):
                if each.get("ask"):
                    return True
                waiting += [each[key] for key in ("traits", "contents", "initializer", "use") if key in each]
                waiting += [*_mapping(each, "traits").values(), *_mapping(each, "pick").values()]
            elif isinstance(each, list):
                waiting += each
            elif isinstance(each, str) and each not in seen:
                seen.add(each)
                waiting.append(self._initializers.get(each))
        return False
