"""`<Object>`, `<Agent>`, `<Container>` and `<Intention>` become population entries and commands."""

from typing import Any

from animat.model.data import encode
from animat.model.parts import ENTITY_KINDS
from animat.scenario.document import MOST_DEPTH, TOO_DEEP
from animat.scenario.report import Report
from animat.scenario.xml.catalog import Catalog
from animat.scenario.xml.characteristics import (
    ATTRIBUTES,
    Draft,
    begin_object_state,
    read_characteristic,
    state_of,
)
from animat.scenario.xml.markup import Element, Markup, Misplaced, refuse_stray_parts, unexpected
from animat.scenario.xml.values import read_value

Entry = dict[str, Any]

THINGS = ("Object", "Agent", "Container")
OWN = (*ATTRIBUTES, "at", "facing", "id")
ALLOWED = {"Object": frozenset(OWN), "Container": frozenset(OWN), "Agent": frozenset([*OWN, "controller"])}
PARTS = ("ObjectState", "Characteristic", "Container", "Intention")
TAKEN_OVER = "taken over"


class Objects:
    """Reads the objects of one file. A faulty part is reported and passed over."""

    def __init__(self, markup: Markup, catalog: Catalog, report: Report) -> None:
        self.commands: list[dict[str, Any]] = []  # for tick 0
        self.templates: dict[str, Any] = {}  # those that the objects imply
        self.waiting: list[tuple[Element, str | int]] = []  # what says init, and whose it is
        self.intending: list[tuple[Element, str | int]] = []  # each Intention, and whose it is
        self.agents: set[str] = set()  # the templates of Agent elements
        self._markup, self._catalog, self._report = markup, catalog, report
        self._names: set[str] = set()
        self._derived: dict[Any, str] = {}
        self._sound: set[str | None] = set()  # templates that have been checked

    def complain(self, fault: Misplaced) -> None:
        self._report.note(self._markup.finding_at(*fault.args))
        element = fault.args[0]
        part = next((each for each in element.iterancestors("Characteristic")), element)
        names = (each.get("name") for each in part.iter("*") if "name" in each.attrib)
        self._report.excuse(names, self._markup.finding_at(part, ""))
        # Without its initializer or its container, an object may lack more than can be named.
        self._report.whole &= part.tag == "Characteristic" or part.getparent() is self._markup.root

    def entry(
        self, element: Element, depth: int = 0, owner: str | None = None, usual: str | None = None
    ) -> tuple[str | None, Entry]:
        """The name and the entry. An `owner`'s container is named after it, and has a `usual` template."""
        tag, attributes = str(element.tag), dict(element.items())
        if tag not in THINGS:
            raise unexpected(element, THINGS if depth else [*THINGS, "Scenario", "Layer"])
        if not ALLOWED[tag].issuperset(attributes) or element.text or element.tail:
            refuse_stray_parts(element, sorted(ALLOWED[tag]))
        if depth > MOST_DEPTH // 2:
            raise Misplaced(element, TOO_DEEP)
        name, template = attributes.pop("name", None), attributes.pop("template", usual)
        if name is not None and owner is not None:
            name = f"{owner}.{name}" if owner else None
        if name is not None:
            if name in self._names:
                raise Misplaced(element, f"duplicate name {name!r}")
            self._names.add(name)
        if template not in self._sound:
            self._sound.add(self._catalog.template(element, *ENTITY_KINDS))
        if template is None and tag != "Container" and not len(element):
            raise Misplaced(element, "it needs a template or sub-elements")
        entry: Entry = {"template": template or tag}
        if template is None and tag not in self.templates:
            self.templates[tag] = {"kind": tag.lower()}
        self._markup.written[id(entry)] = element
        if tag == "Agent" and template is not None and "controller" not in attributes:
            self.agents.add(template)
        if not (attributes or len(element)):
            return name, entry
        draft = Draft(template or tag, self._catalog.traits(template or tag), name)
        if attributes:
            self._take_attributes(element, attributes, entry, draft)
        if len(element):
            self._take_parts(element, draft, depth, entry.get("state") == "run")
        self._complete(element, entry, draft)
        return name, entry

    def _take_attributes(
        self, element: Element, attributes: dict[str, str], entry: Entry, draft: Draft
    ) -> None:
        if (state := state_of(element)) != "creation":
            entry["state"] = state
        try:
            if "at" in attributes:
                draft.placing["position"] = list(map(float, attributes["at"].replace(",", " ").split()))
            if "facing" in attributes:
                draft.placing["facing"] = float(attributes["facing"])
            if "id" in attributes:
                entry["id"] = int(attributes["id"][:30])
        except ValueError:
            raise Misplaced(element, 'expected numbers, as in at="3 4.5" facing="90" id="7"') from None
        draft.who = draft.who or entry.get("id")
        if element.tag == "Container":
            self._begin_container(element, draft)
        elif state != "run" and "initializer" in attributes:
            initializer = self._catalog.initializer(element)
            if state == "creation" or self._catalog.asks(initializer):
                draft.initializers.append(initializer)
        if (controller := attributes.get("controller")) == TAKEN_OVER:
            self._command(element, draft, take_over=True)
            draft.controlled = True
        elif controller is not None:
            mind = self._catalog.mind_called(controller)
            draft.mind = None if self._catalog.has_mind(draft.template, mind) else mind

    def _take_parts(self, element: Element, draft: Draft, depth: int, running: bool) -> None:
        for part in element:
            try:
                if (tag := part.tag) == "Characteristic":
                    read_characteristic(part, draft, self._catalog, running)
                elif element.tag == "Container" and tag in THINGS:
                    self._hold(part, draft, depth)
                elif tag == "ObjectState" and element.tag != "ObjectState":
                    self._take_parts(
                        part, draft, depth, begin_object_state(part, draft, self._catalog, running)
                    )
                elif tag == "Container":
                    self._take_container(part, draft, depth)
                elif tag == "Intention":
                    self._take_intention(part, element, draft)
                else:
                    raise unexpected(part, [*THINGS, "ObjectState"] if element.tag == "Container" else PARTS)
            except Misplaced as fault:
                self.complain(fault)

    def _hold(
        self, element: Element, draft: Draft, depth: int, owner: str | None = None, usual: str | None = None
    ) -> None:
        name, entry = self.entry(element, depth + 1, owner, usual)
        entry.update({} if name is None else {"name": name})
        draft.contents.append(entry)

    def _take_container(self, element: Element, draft: Draft, depth: int) -> None:
        """One with a name or a template is a thing that the object holds. Any other is its inside."""
        if "name" in element.attrib or "template" in element.attrib:
            usual = self._catalog.part_template(draft.template, element.get("name", ""))
            return self._hold(element, draft, depth, draft.who if isinstance(draft.who, str) else "", usual)
        refuse_stray_parts(element, ATTRIBUTES)
        self._begin_container(element, draft)
        for thing in element:
            try:
                self._hold(thing, draft, depth)
            except Misplaced as fault:
                self.complain(fault)
        return None

    def _begin_container(self, element: Element, draft: Draft) -> None:
        state, initializer = state_of(element), self._catalog.initializer(element)
        holds_init = state != "creation" and any(each.get("state") == "init" for each in element)
        if state == "run" and (initializer is not None or "template" in element.attrib):
            raise Misplaced(element, "in run, a Container has only sub-elements: no template or initializer")
        if state == "run" and holds_init:
            raise Misplaced(element, "it says run, but holds something in init")
        if state == "init" and not (holds_init if initializer is None else self._catalog.asks(initializer)):
            raise Misplaced(element, "in init, a Container needs an interface initializer, with `ask`")
        draft.initializers += [] if initializer is None else [initializer]

    def _take_intention(self, element: Element, agent: Element, draft: Draft) -> None:
        if agent.tag != "Agent" or state_of(agent) == "init":
            raise Misplaced(element, "an Intention is valid only on an Agent in the state run")
        refuse_stray_parts(element, ["name", "template", "state"])
        if state_of(element) == "init":
            raise Misplaced(element, "an Intention is never in init")
        template = self._catalog.template(element, "intention")
        actions = self._catalog.actions(template)
        parameters: dict[Any, Any] = {}
        for part in element:
            if part.tag != "Characteristic":
                raise unexpected(part, ["Characteristic"])
            refuse_stray_parts(part, ["name"])
            if len(part) != 1 or part.get("name") in (None, "action", *parameters):
                raise Misplaced(part, "a parameter of an action has a name of its own and one value")
            parameters[part.get("name")] = encode(read_value(part[0]))
        if parameters and "name" not in element.attrib:
            raise Misplaced(element, "an Intention's name is that of its action, such as go_to")
        if "name" in element.attrib and (template is None or parameters):
            actions.append({"action": element.get("name"), **parameters})
        own = draft.mind or agent.get("template")
        external = self._catalog.is_external(own) if draft.mind else self._catalog.has_mind(own, "external")
        if actions and not (external or draft.controlled):
            raise Misplaced(element, 'only an Agent with controller="external" takes an intention')
        draft.actions += actions
        self.intending += [] if draft.who is None else [(element, draft.who)]

    def _command(self, element: Element, draft: Draft, **command: Any) -> None:
        if draft.who is None:
            raise Misplaced(element, "an Agent that is controlled from outside needs a name")
        self.commands.append({"tick": 0, "who": draft.who, **command})
        self._markup.written[id(self.commands[-1])] = element

    def _complete(self, element: Element, entry: Entry, draft: Draft) -> None:
        if placing := draft.placing:
            if "facing" in placing:
                entry["facing"] = placing.pop("facing")
            if "position" in placing and len(placing) == 1:
                entry["at"] = placing["position"]
            elif placing.keys() - {"z"} == {"x", "y"}:
                entry["at"] = [placing["x"], placing["y"], placing.get("z", 0)]
            elif placing:
                raise Misplaced(element, "a place is either a position, or x and y")
        for name in (*draft.open, *draft.asked):
            # An empty value would mean nobody, for a trait that names an entity.
            if draft.values.get(name) is None:
                draft.values.pop(name, None)
        if draft.values:
            entry["traits"] = draft.values
        if draft.contents:
            entry["contents"] = draft.contents
        if draft.open:
            draft.initializers.insert(0, {"traits": {name: {"ask": True} for name in draft.open}})
        if draft.asked:
            draft.initializers.append({"traits": draft.asked})
        if draft.initializers:
            lists = (each if isinstance(each, list) else [each] for each in draft.initializers)
            entry["initializer"] = [each for several in lists for each in several]
        if draft.declared or draft.states or draft.mind:
            key = entry["template"], draft.mind, *draft.states, *draft.declared.items()
            entry["template"] = self._derived.get(key) or self._derive(key, element, entry["template"], draft)
        if draft.actions:
            self._command(element, draft, intend=draft.actions)
        if draft.waiting and draft.who is not None:
            self.waiting += [(each, draft.who) for each in draft.waiting]

    def _derive(self, key: Any, element: Element, parent: str, draft: Draft) -> str:
        """The name of a template with what an object adds to its own."""
        traits = {name: dict([declared]) for name, declared in draft.declared.items()}
        added = {"mind": draft.mind, "object_state": draft.states, "traits": traits}
        template = {"extends": parent} | {word: part for word, part in added.items() if part}
        self._derived[key] = name = self._catalog.name_for(template)
        self._markup.written[id(self.templates.setdefault(name, template))] = element
        return name
