"""Derives the schema from the Specs that check a scenario.

They see it resolved. As written, any value may be a `$param`, and outside lists any key may be null or left
to a parent or another file. Shorthands are known by the validators that spell them out.
"""

import inspect
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, PlainValidator
from pydantic.fields import FieldInfo

from animat.model.scenario import scenario_spec
from animat.model.values import LARGEST, NumberSource
from animat.registry import registered
from animat.scenario.document import Source, parse
from animat.scenario.schema import spellings
from animat.scenario.schema.spellings import Schema, either, ref

MEANINGS = Path(__file__).with_name("meanings.yaml")
TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}


def json_schema() -> Schema:
    return Deriver().schema()


class Deriver:
    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        self.unspelled = set[str]()  # validators that `spellings` lacks, which are taken to accept anything
        self._meanings = parse(Source(MEANINGS.name, MEANINGS.read_text("utf-8")))
        self._names: dict[type[BaseModel], str] = {}
        # By a validator's name, what makes its schema; and the definitions that those refer to.
        self.validators, self.handwritten = dict(spellings.BY_NAME), dict(spellings.OWN)
        for plugin in registered():
            plugin.extend_schema(self)

    def schema(self) -> Schema:
        self.spec(scenario_spec())
        spellings.complete(self)
        return {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            **self.definitions.pop("Scenario"),
            "title": "animat scenario",
            "$defs": self.definitions,
        }

    def spec(self, spec: type[BaseModel]) -> Schema:
        """A reference to a Spec's definition."""
        if spec not in self._names:
            name = spellings.title(spec)
            taken = name in self.definitions
            self._names[spec] = name = (
                f"{spec.__module__.rpartition('.')[2].title()}{name}" if taken else name
            )
            definition = self.definitions[name] = dict[str, Any](title=name, type="object")
            spec.model_rebuild()
            if about := self._meanings.get(spec.__name__, {}).get("about this") or spec.__doc__:
                definition["description"] = " ".join(inspect.cleandoc(about).split())
            fields = {field.alias or key: field for key, field in spec.model_fields.items()}
            definition["properties"] = {
                key: self._property(spec, key, field) for key, field in fields.items()
            }
            definition["additionalProperties"] = spec.model_config.get("extra") == "allow"
        return spellings.shorthand(spec, ref(self._names[spec]))

    def _property(self, spec: type[BaseModel], key: str, field: FieldInfo) -> Schema:
        default = field.default
        if isinstance(default, NumberSource):
            value, default = spellings.varying(default.least, default.most), default.first
        else:
            value = self.of(field.annotation, field.metadata)
        meanings = (self._meanings.get(each.__name__, {}).get(key) for each in spec.__mro__)
        schema = spellings.described(value, next(filter(None, meanings), field.description))
        if isinstance(default, str | bool) or (isinstance(default, int | float) and abs(default) < 2**31):
            schema["default"] = (
                int(default) if isinstance(default, float) and default.is_integer() else default
            )
        return schema

    def of(self, annotation: Any, metadata: Iterable[Any] = ()) -> Schema:
        if get_origin(annotation) is Annotated:
            inner, *own = get_args(annotation)
            return self.of(inner, [*own, *metadata])
        notes = [
            note for each in metadata for note in (each.metadata if isinstance(each, FieldInfo) else [each])
        ]
        plain = next((note for note in notes if isinstance(note, PlainValidator)), None)
        schema = self._spelled(plain, annotation, None) if plain else self._bare(annotation)
        for note in notes:
            if isinstance(note, BeforeValidator):
                schema = self._spelled(note, annotation, schema)
            elif not isinstance(note, PlainValidator):
                schema = _bounded(schema, note)
        return schema

    def _spelled(self, validator: Any, annotation: Any, inner: Schema | None) -> Schema:
        if (schema := spellings.of_validator(self, validator.func, annotation, inner)) is None:
            self.unspelled.add(f"{validator.func.__module__}.{validator.func.__qualname__}")
        return schema or {}

    def _bare(self, annotation: Any) -> Schema:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if annotation in TYPES:
            return {"type": TYPES[annotation]}
        if isinstance(annotation, type) and origin is None and issubclass(annotation, BaseModel):
            return self.spec(annotation)
        if origin is Literal:
            return {"enum": list(arguments)}
        if origin in (Union, UnionType):
            return either(*(self.of(each) for each in arguments if each is not NoneType))
        if origin is dict:
            return {"type": "object", "additionalProperties": spellings.described(self.of(arguments[1]))}
        if origin is tuple and Ellipsis not in arguments:
            return spellings.list_of(self.of(arguments[0]), len(arguments), len(arguments))
        if origin in (list, tuple):
            return spellings.list_of(self._item(arguments[0]))
        return {}

    def _item(self, annotation: Any) -> Schema:
        """Nothing in a list is inherited in part, so there the keys without a default are required."""
        schema, fields = self.of(annotation), getattr(annotation, "model_fields", {})
        required = [field.alias or key for key, field in fields.items() if field.is_required()]
        return schema | {"required": required} if required else schema


def _bounded(schema: Schema, note: Any) -> Schema:
    bounds = {word: getattr(note, name) for name, word in BOUNDS.items() if hasattr(note, name)}
    for end in ("min", "max") if schema.get("type") in LENGTHS else ():
        if hasattr(note, f"{end}_length"):
            bounds[f"{end}{LENGTHS[schema['type']]}"] = getattr(note, f"{end}_length")
    return schema | {word: bound for word, bound in bounds.items() if abs(bound) < LARGEST}
