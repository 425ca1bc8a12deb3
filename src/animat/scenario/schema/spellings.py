"""The schema of each value that a function checks or spells out, by the name of that function."""

from collections.abc import Callable
from typing import Any, Protocol, get_args

from pydantic import BaseModel

from animat.features.params.ranges import ParamRange, RangedParam
from animat.model.commands import timeline_specs
from animat.model.data import DICT, SET, STR
from animat.model.declarations import Declaration
from animat.model.dice import ALONE
from animat.model.minds import any_mind, mind_types
from animat.model.parts import PARTS
from animat.model.scenario import scenario_spec
from animat.model.starts.initializers import EVERYTHING
from animat.model.values import LARGEST, Fraction, NumberSource, Positive

Schema = dict[str, Any]

DEFERRED = "Deferred"
TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "number"}, {"type": "boolean"}


class Deriving(Protocol):
    """What these functions need of the `Deriver` that calls them."""

    definitions: dict[str, Schema]
    handwritten: dict[str, Any]
    validators: dict[str, Any]

    def spec(self, spec: type[BaseModel]) -> Schema: ...


def ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def either(*ways: Schema) -> Schema:
    flat = [each for way in ways for each in (way["anyOf"] if way.keys() == {"anyOf"} else [way])]
    distinct = [way for at, way in enumerate(flat) if way not in flat[:at]]
    return {} if {} in distinct else distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def described(value: Schema, meaning: str | None = None) -> Schema:
    """A value in a mapping or a list, where null and `$name` may stand as well."""
    about = (
        {"description": f"{meaning[0].upper()}{meaning[1:].rstrip('.')}." if meaning[-1] != "?" else meaning}
        if meaning
        else {}
    )
    return about | either(value, ref(DEFERRED))


def list_of(item: Schema, least: int = 0, most: int = 0) -> Schema:
    lengths = {"minItems": least, "maxItems": most}
    return {"type": "array", "items": described(item)} | {key: n for key, n in lengths.items() if n}


def map_of(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": described(value)}


def keys(title: str = "", /, **properties: tuple[Schema, str]) -> Schema:
    listed = {key.removesuffix("_"): described(*each) for key, each in properties.items()}
    named = {"title": title} if title else {}
    return named | {"type": "object", "properties": listed, "additionalProperties": False}


def number(least: float = -LARGEST, most: float = LARGEST) -> Schema:
    return NUMBER | {
        key: end for key, end in {"minimum": least, "maximum": most}.items() if abs(end) < LARGEST
    }


def varying(least: float = -LARGEST, most: float = LARGEST) -> Schema:
    return either(number(least, most), ref("Draw"))


def title(spec: type[BaseModel]) -> str:
    return spec.__name__.removesuffix("Spec")


def one_or_several(several: Schema) -> Schema:
    return either(*(each for each in several["items"].get("anyOf", [{}]) if each != ref(DEFERRED)), several)


def shorthand(spec: type[BaseModel], full: Schema) -> Schema:
    if spec.__name__ == "AppointmentSpec":
        return either(*(ref(title(command)) for command in timeline_specs().values()))
    return either(TEXT, full) if getattr(spec, "may_be_text", spec.__name__ == "MapSpec") else full


POINT = list_of(NUMBER, 2, 3)
FIELD_VALUE = either(NUMBER, FLAG, TEXT)
ROWS = list_of(list_of(FIELD_VALUE))
WEIGHTS = either(list_of(number(0), 1), map_of(number(0)))
NAMES = either(TEXT, list_of(TEXT, 1))
DECLARED = either(FIELD_VALUE, list_of({}), ref("Declaration"), ref("Encoded"))
DRAWS = {
    "uniform": (list_of(NUMBER, 2, 2), "[low, high]"),
    "normal": (list_of(NUMBER, 2, 2), "[mean, deviation]"),
    "dice": ({"type": "string", "pattern": "[dD] *[0-9%]"}, "Dice, such as 2D6+3"),
    "choice": (either(list_of({}, 1), map_of(number(0))), "The options, or a weight for each"),
    "weights": (WEIGHTS, "The odds of each option"),
    "fixed": ({}, "This value"),
    "initializer": (TEXT, "The name of an initializer"),
}
OWN: dict[str, Schema] = {
    DEFERRED: {"type": ["null", "string"], "pattern": r"^\$[^\s$]+$"},
    "Draw": keys("Draw", **DRAWS)
    | {"type": ["object", "string"], "pattern": ALONE}
    | {"description": "A number that is drawn for each individual. Dice such as 2D6+3 may stand alone."},
    "Encoded": keys(
        "Encoded",
        **{
            SET: (list_of(FIELD_VALUE), "A set of these"),
            DICT: (list_of(list_of({}, 2, 2)), "A dict of these pairs, whose keys need not be text"),
            STR: (list_of(TEXT), "These pieces joined, for text that would read as a param"),
        },
    ),
    "TileRecipe": keys(
        "TileRecipe",
        value=(either(varying(), FLAG, TEXT, ROWS), "What each tile takes, or rows with a value for each"),
        file=(TEXT, "A CSV, PNG or .npy file with a value for each tile"),
        type=({"enum": ["bool", "float"]}, "What to read the numbers of a file or of rows as"),
        uniform=DRAWS["uniform"],
        normal=DRAWS["normal"],
        one_of=(list_of(TEXT, 1), "The words that the layer can hold"),
        choice=(list_of(FIELD_VALUE, 1), "Numbers, flags or words, of which each tile takes one"),
        weights=(list_of(number(0), 1), "The odds of each"),
        share=(number(0, 1), "The share of all tiles, drawn at random, that take the value"),
    ),
}
# Each is given the schema of what the function makes, which is None if it is the only check.
BY_NAME: dict[str, Callable[[Any], Schema]] = {
    "number": lambda _: NUMBER,
    "whole": lambda inner: inner,
    "whole_or_not": lambda _: NUMBER,
    "_order": lambda inner: inner,
    "point": lambda _: POINT,
    "region": lambda _: list_of(POINT, 2, 2),
    "listed": one_or_several,
    "one_or_more": one_or_several,
    "_several": one_or_several,
    "_contents": one_or_several,
    "_name_or_id": lambda inner: inner,
    "_color": lambda inner: inner,
    "_entry": lambda inner: either(TEXT, inner),
    "_lines": lambda inner: either(inner, list_of(FIELD_VALUE)),
    "_as_bounds": lambda inner: either(FIELD_VALUE, inner),
    "_spell_out_channel": lambda inner: either({"enum": ["sound", "scent", "pheromone"]}, inner),
    "_spell_out_emission": lambda inner: either(varying(0), inner),
    "tile_recipe": lambda _: either(FIELD_VALUE, ROWS, ref("TileRecipe")),
    "_spelled_out": lambda inner: either(FIELD_VALUE, list_of({}), inner, ref("Encoded")),
    "_item": lambda inner: either(TEXT, inner),
    "_quantity_as_written": lambda _: either(
        {"type": "integer", "minimum": 0}, DRAWS["dice"][0], ref("Draw")
    ),
    "_drawn_as_written": lambda _: varying(),
    "_prompt": lambda _: either(TEXT, FLAG),
    "_offer": lambda _: either({"enum": [EVERYTHING]}, list_of(TEXT, 1), map_of(number(0))),
    "_budget": lambda _: either(number(0), TEXT),
    "user_trait": lambda _: DECLARED,
    "entity_trait": lambda _: DECLARED,
    "_axes": lambda inner: either({"type": "integer", "minimum": 1}, inner),
}
BY_IDENTITY = {get_args(Fraction)[1].func: number(0, 1), get_args(Positive)[1].func: number(1e-6)}


def of_validator(deriver: Deriving, function: Any, annotation: Any, inner: Schema | None) -> Schema | None:
    if function in BY_IDENTITY:
        return BY_IDENTITY[function]
    if function is any_mind:
        return either(TEXT, *map(deriver.spec, mind_types().values()))
    if (name := function.__name__) != "<lambda>":
        return deriver.validators[name](inner) if name in deriver.validators else None
    # Those without a name hold a number to a range from 0, or let a flag stand for one.
    return either(inner, FLAG) if inner else {NumberSource: varying(0), float: number(0)}.get(annotation)


def complete(deriver: Deriving) -> None:
    """Add all that is gone by the time the Specs see a scenario, or that they leave to later passes."""
    definitions = deriver.definitions
    for verb, command in timeline_specs().items():
        deriver.spec(command)
        definition = definitions[title(command)]
        tick = described({"type": "integer", "minimum": 0}, "The tick on which it applies")
        definition["properties"] = {"tick": tick, **definition["properties"]}
        needed = [field.alias or key for key, field in command.model_fields.items() if field.is_required()]
        definition["required"] = list(dict.fromkeys(["tick", verb, *needed]))
    del definitions["Appointment"]
    ranged = deriver.spec(RangedParam)
    mind = definitions["Template"]["properties"]["mind"]
    definitions["Scenario"]["properties"] |= {
        "minds": described(map_of({"anyOf": mind["anyOf"]}), "Minds by name, for templates to share"),
        "extends": described(
            TEXT, "A bundled scenario's name, or a path from this file, to lay this one over"
        ),
        "include": described(either(TEXT, list_of(TEXT)), "Further files to lay this one over, in order"),
        "$schema": described(TEXT, "Tells an editor where this schema is; animat passes over it"),
    }
    is_ranged = {"required": ["value"], "anyOf": [{"required": [key]} for key in ParamRange.model_fields]}
    deriver.definitions[title(RangedParam)]["required"] = ["value", "min", "max"]
    definitions["Scenario"]["properties"]["params"] = described(
        map_of(either(ranged, {"not": {"type": "object", **is_ranged}})),
        definitions["Scenario"]["properties"]["params"]["description"],
    )
    _complete_templates(deriver)
    definitions |= deriver.handwritten


def _complete_templates(deriver: Deriving) -> None:
    parts = [deriver.spec(part) for part in PARTS.values()]
    deriver.spec(Declaration)
    scenario, template, state, group, item, initializer, declaration, characteristic = (
        deriver.definitions[name]["properties"]
        for name in (
            *("Scenario", "Template", "StateTemplate", "Group", "Item"),
            *("Initializer", "Declaration", "CharacteristicTemplate"),
        )
    )
    for key in initializer.keys() & DRAWS.keys():
        initializer[key] = described(*DRAWS[key])
    for key in ("traits", "contents"):
        initializer[key]["anyOf"][:0] = [TEXT] if key == "traits" else [ref("Initializer")]
    for each in (declaration, characteristic):
        each |= {
            key: initializer[key] for key in (*DRAWS, "ask", "shared", "default", "use") if key not in each
        }
    for each in (group, item):
        each["template"] = described(
            either(TEXT, ref("Template")), "A template's name, or one written in place"
        )
    template["object_state"] = described(NAMES, "Object states whose traits it has")
    scenario["templates"] = described(
        map_of(either(ref("Template"), *parts)), scenario["templates"]["description"]
    )
    scenario["template"] = described(TEXT, "A state template to lay this scenario over")
    deriver.definitions["StateTemplate"]["properties"] = {
        key: scenario[key] for key in (*scenario_spec().model_fields, "minds")
    } | state
    deriver.definitions["StateTemplate"]["additionalProperties"] = False
