"""The JSON Schema of the values that `spec` checks with functions."""

from collections.abc import Callable
from typing import Any

from animat.minds.keylock.spec import COMPARISONS
from animat.scenario.schema.spellings import (
    FIELD_VALUE,
    NAMES,
    TEXT,
    Schema,
    either,
    keys,
    list_of,
    map_of,
    ref,
)

DEFINITIONS = {
    "When": keys(
        "When",
        all=(list_of(either(TEXT, ref("When"), list_of({})), 1), "All of these are met"),
        any=(list_of(either(TEXT, ref("When"), list_of({})), 1), "One of these is met"),
        not_=(either(TEXT, ref("When"), list_of({})), "This is not met"),
        key=(TEXT, "Such a key is held"),
        where=(
            map_of(either(FIELD_VALUE, keys(**dict.fromkeys(COMPARISONS, (FIELD_VALUE, ""))))),
            "Tests on the fields of that key",
        ),
        test=(TEXT, "A behavior that must be true of that key"),
    ),
}
VALIDATORS: dict[str, Callable[[Any], Schema]] = {
    "condition": lambda _: either(TEXT, ref("When"), list_of(either(TEXT, ref("When"), list_of({})), 1)),
    "step": lambda _: either(NAMES, keys(all=(NAMES, "Done when all are"), any=(NAMES, "Done when one is"))),
    "lifetime": lambda _: either({"type": "integer", "minimum": 1}, {"enum": ["forever"]}),
    "field_value": lambda _: FIELD_VALUE,
    "_fields": lambda _: either(NAMES, map_of(either({"enum": ["number"]}, list_of(TEXT)))),
}
