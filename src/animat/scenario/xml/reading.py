"""`<State>`: an XML file as one layer of a scenario."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.features.questions.outline import outline
from animat.features.questions.plugin import Questions
from animat.scenario.document import (
    MOST_BYTES,
    Map,
    Origin,
    ScenarioError,
    Source,
    grow_tree,
    parse,
    scenario_tree,
)
from animat.scenario.report import Report
from animat.scenario.xml.catalog import Catalog
from animat.scenario.xml.characteristics import state_of
from animat.scenario.xml.layers import read_layer
from animat.scenario.xml.markup import Element, Markup, Misplaced, refuse_stray_parts
from animat.scenario.xml.objects import Entry, Objects

USUAL_SIDE = 100


class StateFile:
    """Its `tree` begins as what its `<Scenario>` says. The objects follow once all templates are known."""

    def __init__(self, content: bytes, name: str, file: Path | None, report: Report) -> None:
        self._markup, self._report = Markup(content, name, file), report
        self._origin = Origin(self._markup, ())
        self.tree = Map(self._origin)
        self.layers: dict[str, Array] = {}
        self.examples: list[str] = []
        self.complete = False  # nothing beside it is needed, so template.json is left alone
        root = self._markup.root
        try:
            if root.tag != "State":
                raise Misplaced(root, f"expected <State> as the root, got <{root.tag!s:.60}>")
            refuse_stray_parts(root, ["name", "template", "state"])
            self._state = state_of(root)
            for at, element in enumerate(root.iterchildren("Scenario")):
                if at:
                    raise Misplaced(element, "a State has one Scenario")
                self._take_scenario(element)
        except Misplaced as fault:
            raise ScenarioError([self._markup.finding_at(*fault.args)]) from None
        if "template" in root.attrib:
            self.tree.put("template", root.get("template"), self._origin.inner("template"))

    def _take_scenario(self, element: Element) -> None:
        refuse_stray_parts(element, ["complete", "examples"], text=True)
        text = element.text or ""
        if len(element) or len(text) > MOST_BYTES:
            raise Misplaced(
                element, f"a Scenario holds up to {MOST_BYTES // 10**6} MB of YAML or JSON, and no elements"
            )
        self.complete, self.examples = element.get("complete") == "true", element.get("examples", "").split()
        source = Source(self._markup.name, text, self._markup.file, self._markup.line(element) - 1)
        data = parse(source, as_json=self.complete, findings=self._report.findings)
        self.tree = scenario_tree({} if data is None else data, source)

    def read_objects(self, catalog: Catalog, taken: set[str]) -> None:
        """Add them to the tree's population. `taken` has the keys that they may not use, and gains theirs."""
        self._objects = objects = Objects(self._markup, catalog, self._report)
        entries: list[tuple[str | None, Entry]] = []
        for element in self._markup.root:
            try:
                if (tag := element.tag) == "Layer":
                    self.layers.update([read_layer(element)])
                elif tag != "Scenario":
                    entries.append(objects.entry(element))
            except Misplaced as fault:
                objects.complain(fault)
        if any("id" in entry for _, entry in entries):
            entries = sorted(self._flattened(entries), key=lambda each: each[1].get("id", float("inf")))
        own = self.tree.get("population")
        population = Map(self._origin.inner("population"))
        for key in own if isinstance(own, Map) else ():
            population.put(key, own[key], own.origin_at(key))  # type: ignore[index, union-attr]
        for name, entry in entries:
            if name is None:
                entry["count"], element = 1, self._markup.written[id(entry)]
                name = f"{element.get('template', element.tag)!s:.150} ({len(taken) + 1})"
            if name in taken or name in population:
                objects.complain(Misplaced(self._markup.written[id(entry)], f"the name {name!r} is taken"))
            taken.add(name)
            population[name] = entry
        if isinstance(own, Map | None):
            self.tree.put("population", population, population.origin)
        self._markup.parts = {"population": dict(population), "timeline": objects.commands}
        self._markup.parts["templates"] = objects.templates

    def _flattened(self, entries: list[tuple[str | None, Entry]]) -> Iterator[tuple[str | None, Entry]]:
        """Each entry on its own, so that they can be created in order of id."""
        for name, entry in entries:
            yield name, entry
            holder = entry.get("id", name)
            if holder is not None:
                contents = [(each.pop("name", None), each) for each in entry.pop("contents", ())]
                for _, each in contents:
                    if "id" in each and each["id"] < entry.get("id", 0):
                        self._objects.commands.append({"tick": 0, "who": each["id"], "put_in": holder})
                    else:
                        each["inside"] = holder
                yield from self._flattened(contents)

    def complete_tree(self, tree: Map, catalog: Catalog) -> None:
        """Give the whole scenario what this file implies: commands, templates and their kinds, a size."""
        if self._objects.commands and isinstance(timeline := tree.get("timeline") or [], list):
            origin = self._origin.inner("timeline")
            commands = [Map(origin.inner(at), each) for at, each in enumerate(self._objects.commands)]
            tree.put("timeline", [*commands, *timeline], tree.origin_at("timeline"))
        for name, template in self._objects.templates.items():
            self._imply(tree, "templates", name, template)
        if catalog.has_turns(tree):
            for name in sorted(self._objects.agents):
                if not (catalog.inherited(name, "kind") or catalog.inherited(name, "mind")):
                    self._imply(tree, "templates", name, {})
                    self._imply(tree["templates"], name, "kind", "agent")
        world = catalog.world
        if world.get("size") is None and world.get("map") is None:
            self._imply(tree, "world", "size", self._extent())

    def _imply(self, tree: Map, section: str, key: str, value: Any) -> None:
        if tree.get(section) is None:
            tree.put(section, Map(self._origin.inner(section)), self._origin)
        if isinstance(tree[section], Map) and key not in tree[section]:
            origin = self._origin.inner(section, key)
            tree[section].put(key, grow_tree(value, origin), origin)

    def _extent(self) -> list[int]:
        """That of its terrain, or else the usual one, stretched to take in every place."""
        for values in self.layers.values():
            return list(values.shape[::-1])
        extent = [USUAL_SIDE, USUAL_SIDE]
        entries = self._markup.parts["population"].values()
        for place in [entry["at"] for entry in entries if isinstance(entry, dict) and "at" in entry]:
            for axis, part in enumerate(place[:2] if isinstance(place, list) else ()):
                if isinstance(part, (int, float)) and extent[axis] <= part < 1e9:
                    extent[axis] = int(part) + 1
        return extent

    def check_states(self, engine: Engine) -> None:
        """Compare each `state` that no earlier pass could judge with what came of it."""
        waits = Questions.of(engine).stage == "init"
        if self._state == ("run" if waits else "init"):
            actual = "it has open questions" if waits else "it has no open question"
            self._report.note(
                self._markup.finding_at(self._markup.root, f"it says {self._state}, but {actual}")
            )
        stages = Questions.of(engine).stages()
        for element, who in self._objects.intending if stages else ():
            if stages.get(engine.lookup.id_of(who)) == "init":
                cause = (
                    "an Intention is valid only on an Agent in the state run, and this one has open questions"
                )
                self._report.note(self._markup.finding_at(element, cause))
        entities = {each["id"]: each for each in outline(engine)} if self._objects.waiting else {}
        for element, who in self._objects.waiting:
            try:
                traits = entities[engine.lookup.id_of(who)]["traits"]
            except (AnimatError, KeyError):
                continue  # the timeline has removed it
            names = (
                [element.get("name") or element.get("template")]
                if element.tag == "Characteristic"
                else traits
            )
            if not any(traits[name]["state"] == "init" for name in names if name in traits):
                self._report.note(self._markup.finding_at(element, "it says init, but has no open question"))
