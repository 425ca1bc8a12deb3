"""Writes a world's objects as XML that reads back equal."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from lxml import etree

from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.features.players.plugin import Players
from animat.features.questions.outline import outline
from animat.features.questions.plugin import Questions
from animat.model.traits import SHARED
from animat.model.values import Distribution
from animat.scenario.xml.layers import write_layers
from animat.scenario.xml.markup import MOST_BYTES, MOST_TAGS, Element
from animat.scenario.xml.objects import TAKEN_OVER
from animat.scenario.xml.setting import setting
from animat.scenario.xml.values import write_value

Outline = dict[str, Any]

TAGS = {"vector": "list", "array": "list", "entity": "str"}


def to_xml(engine: Engine) -> bytes:
    entities = outline(engine)
    for each in entities:
        for name in (name for name, trait in each["traits"].items() if trait["state"] == "creation"):
            raise AnimatError(
                f"{engine.lookup.label(each['id'])} has neither a value nor a question for {name!r}"
            )
    root = etree.Element("State", state=Questions.of(engine).stage)
    try:
        scenario = etree.SubElement(root, "Scenario", complete="true")
        scenario.attrib.update({"examples": " ".join(engine.examples)} if engine.examples else {})
        spelled = json.dumps(setting(engine, entities), indent=1).replace("\n", "\n    ")
        scenario.text = f"\n    {spelled}\n  "
        write_layers(root, engine.state)
        XmlWriter(engine, entities).write(root)
    except ValueError as error:
        raise AnimatError(f"a name can't be written in XML: {error}") from None
    content = etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
    if len(content) > MOST_BYTES or content.count(b"<") > MOST_TAGS:
        raise AnimatError("this world is too large for an XML file to be read back; save a snapshot")
    return content


class XmlWriter:
    def __init__(self, engine: Engine, entities: list[Outline]) -> None:
        self._engine, self._model = engine, engine.model
        self._names = {each["id"]: each["name"] for each in entities}
        self._contents: dict[int | None, list[Outline]] = defaultdict(list)
        self._numbers = _own_numbers(engine)
        for each in entities:
            self._contents[each["holder"]].append(each)
        # Reading numbers objects as it meets them, so ids are written only where that would change them.
        self._numbered = list(self._depth_first(None)) != list(range(1, len(entities) + 1))

    def _depth_first(self, holder: int | None) -> Iterator[int]:
        for each in self._contents.get(holder, ()):
            yield each["id"]
            yield from self._depth_first(each["id"])

    def write(self, parent: Element, holder: int | None = None) -> None:
        for each in self._contents.get(holder, ()):
            self._object(parent, each)

    def _object(self, parent: Element, entity: Outline) -> None:
        spec, who = self._model.scenario.templates[entity["template"]], entity["id"]
        players, row = Players.of(self._engine), self._engine.lookup.row(who)
        taken_over, actions = players.is_taken(row), players.steps_of(row)
        offers = [each for each in entity["initializers"] if self._is_offer(each)]
        mind = str(getattr(spec.mind, "run", None) or spec.mind.type) if spec.mind else None
        attributes = {
            "name": entity["name"],
            "id": str(who)
            if self._numbered or (entity["name"] is None and (taken_over or actions))
            else None,
            "template": entity["template"],
            "controller": TAKEN_OVER if taken_over else mind,
            "initializer": _spelled([each for each in entity["initializers"] if each not in offers]),
            "state": entity["state"],
        }
        is_agent = spec.kind == "agent" or spec.mind or taken_over
        element = _add(parent, "Agent" if is_agent else "Object", attributes)
        self._object_state(element, entity, spec.traits)
        if offers or who in self._contents:
            waits = offers or any(each["state"] == "init" for each in self._contents[who])
            state = {"initializer": _spelled(offers), "state": "init" if waits else "run"}
            self.write(_add(element, "Container", state), who)
        for action, numbers in actions:
            intention = etree.SubElement(element, "Intention", name=action)
            for name, value in self._engine.actions[action].type.decode(list(numbers)).items():
                write_value(etree.SubElement(intention, "Characteristic", name=name), value)

    def _is_offer(self, initializer: Any) -> bool:
        named = self._model.source.get("initializers", {})
        return "offer" in (named[initializer] if isinstance(initializer, str) else initializer)

    def _object_state(self, parent: Element, entity: Outline, own: Collection[str]) -> None:
        traits = entity["traits"]
        waits = any(each["state"] == "init" for each in traits.values())
        element = etree.SubElement(parent, "ObjectState", state="init" if waits else "run")
        place = list(entity["at"][: 3 if entity["at"][2] else 2])
        values = {"position": place} | ({"facing": round(entity["facing"], 10)} if entity["facing"] else {})
        values = {} if entity["holder"] else values
        for name in sorted(values.keys() & {*own, *entity["needs"]}):
            value = values.pop(name)
            parent.set(*(("at", " ".join(map(repr, value))) if name == "position" else (name, repr(value))))
        numbers = self._numbers.get(entity["id"], {})
        values |= {name: value for name, value in numbers.items() if name not in traits}
        for name, value in (values | entity["needs"]).items():
            write_value(etree.SubElement(element, "Characteristic", name=name, state="run"), value)
        for name, trait in traits.items():
            if trait["type"] == "agent_order":
                continue
            initializer = _spelled([] if trait["initializer"] is None else [trait["initializer"]])
            attributes = {"name": name, "initializer": initializer, "state": trait["state"]}
            characteristic = _add(element, "Characteristic", attributes)
            if trait["value"] is None:
                etree.SubElement(characteristic, TAGS.get(trait["type"], trait["type"]))
            elif trait["type"] == "entity":
                alive = trait["value"] in self._names
                write_value(
                    characteristic, self._names[trait["value"]] or trait["value"] if alive else "nobody"
                )
            else:
                write_value(characteristic, trait["value"])


def _own_numbers(engine: Engine) -> dict[int, dict[str, float]]:
    """By id, the built-in numbers that an entity's template would not give it again."""
    s, model = engine.state, engine.model
    rows, found = rows_by_id(s), defaultdict[int, dict[str, float]](dict)
    for name, info in model.traits.items():
        if info.index < model.first_user_trait and (slot := s.trait_slot[info.index]) != SHARED:
            kinds, own = s.kind[rows], s.own[rows, slot]
            recipes = s.arrays["recipes"][kinds, info.index]
            differs = (recipes["distribution"] != Distribution.FIXED) | (recipes["first"] != own)
            differs &= np.isin(kinds, list(info.holders))
            for who, value in zip(s.id[rows[differs]].tolist(), own[differs].tolist(), strict=True):
                found[who][name] = value
    return found


def _add(parent: Element, tag: str, attributes: dict[str, Any]) -> Element:
    return etree.SubElement(
        parent, tag, {name: each for name, each in attributes.items() if each is not None}
    )


def _spelled(initializers: list[Any]) -> str | None:
    if not initializers:
        return None
    only = initializers[0] if len(initializers) == 1 else initializers
    return only if isinstance(only, str) else json.dumps(only)
