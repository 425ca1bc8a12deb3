"""What is wrong with some data, in plain words and by path."""

from collections.abc import Collection, Iterable, Iterator, Sized
from contextlib import contextmanager
from itertools import groupby
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from animat.core.errors import AnimatError, Fault, Message, unknown, unknown_key

S = TypeVar("S", bound=BaseModel)
Path = tuple[str | int, ...]
Problem = tuple[Path, str]

MOST_EXPLAINED = 1000
# What people who know other engines call our keys.
SYNONYMS = {
    "traits": ("characteristics", "attributes", "properties"),
    "extends": ("inherits", "parent", "base"),
    "mind": ("controller",),
    "kind": ("type",),
    "ask": ("interface", "prompt", "question"),
    "fixed": ("value",),
    "choice": ("options", "weighted", "weighted_choice"),
    "contents": ("container", "inventory", "items"),
    "population": ("objects", "agents", "entities"),
}
# By pydantic's name for a type, with which the name of such an error begins.
EXPECTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "keys and values",
    "model": "keys and values",
    "dataclass": "keys and values",
}
BOUNDS = {"ge": "at least", "le": "at most", "gt": "above", "lt": "below"}
# How pydantic's locations name the members of a union of single values.
MEMBERS = ("bool", "int", "float", "str", "constrained-str")


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


class Invalid(AnimatError):
    """Data was refused. Its `problems` are each a path and a cause."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = [(path, Message.of(cause)) for path, cause in problems]
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(f"{dotted(path)}: {cause}" if path else cause for path, cause in self.problems)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except AnimatError as error:
        raise Invalid([(path, str(error))]) from None


def validate(spec: type[S], given: Any) -> S:
    """Check data against a spec. Raises `Invalid`."""
    try:
        return spec.model_validate(given)
    except ValidationError as error:
        details = error.errors(include_url=False)[:MOST_EXPLAINED]
    strays = [_problem(spec, each) for each in details if each["type"] == "extra_forbidden"]
    # A key that was misspelled is also missing, which needs no second complaint.
    meant = {(path[:-1], Message.of(cause).guess) for path, cause in strays}
    rest = (
        each
        for each in details
        if each["type"] != "missing" or (each["loc"][:-1], each["loc"][-1]) not in meant
    )
    raise Invalid(_problem(spec, each) for each in _unions_joined(rest))


def _unions_joined(details: Iterable[ErrorDetails]) -> Iterator[ErrorDetails]:
    """A value that fits no member of a union has an error for each, which become one."""

    def union(detail: ErrorDetails) -> Any:
        is_member = detail["loc"] and detail["loc"][-1] in MEMBERS and _expected(detail)
        return (detail["loc"][:-1], id(detail["input"])) if is_member else object()

    for _, group in groupby(details, union):
        first, *others = members = list(group)
        if others:
            expected = ", or ".join(str(_expected(each)) for each in members)
            cause = f"expected {expected}, got {first['input']!r:.60}"
            first = {**first, "loc": first["loc"][:-1], "type": "value_error", "ctx": {"error": cause}}
        yield first


def _specs_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield from annotation.variants() if hasattr(annotation, "variants") else [annotation]
    for argument in get_args(annotation):
        yield from _specs_in(argument)


def _keys(spec: type[BaseModel]) -> dict[str, Any]:
    """The annotation of each key."""
    spec.model_rebuild()  # one that is only ever nested has not resolved its forward references
    return {field.alias or name: field.annotation for name, field in spec.model_fields.items()}


def _is_keyed(annotation: Any) -> bool:
    return getattr(annotation, "__origin__", None) in (dict, list, tuple)


def _follow(spec: type[BaseModel], location: Path) -> tuple[Path, list[type[BaseModel]]]:
    """Pydantic's location without the tags of unions, and the specs on the way there, outermost first."""
    path: list[str | int] = []
    specs, keyed, passed = [spec], False, list[type[BaseModel]]()
    for step in location:
        if len(specs) > 1 and not keyed:
            specs = [each for each in specs if step in get_args(each.model_fields["type"].annotation)]
            continue
        path.append(step)
        if keyed or not specs:
            keyed = False
            continue
        passed.append(specs[0])
        annotation = _keys(specs[0]).get(str(step))
        specs, keyed = list(_specs_in(annotation)), _is_keyed(annotation)
    return tuple(step for step in path if step != "[key]"), passed


def _homes(key: str, spec: type[BaseModel]) -> Iterator[str]:
    """Where a key would be allowed, one level down."""
    for name, annotation in _keys(spec).items():
        if any(key in _keys(inner) for inner in _specs_in(annotation)):
            yield f"an entry of `{name}`" if _is_keyed(annotation) else f"`{name}`"


def _stray(key: str, passed: list[type[BaseModel]], value: Any) -> str:
    allowed = [name for spec in passed[-1:] for name in (*_keys(spec), *getattr(spec, "shorthands", ()))]
    if meant := [each for each, others in SYNONYMS.items() if each in allowed and key.casefold() in others]:
        return Message(
            f"unknown key {key!r}; did you mean {meant[0]!r}?", Fault.UNKNOWN_KEY, key, guess=meant[0]
        )
    message = unknown_key(key, allowed)
    if message.guess:
        return message
    if key == "type" and "dice" in allowed:
        return message + " (an initializer's key says which it is, as in {dice: 2D6} or {fixed: 3})"
    if homes := [home for spec in passed[-1:] for home in _homes(key, spec)]:
        return unknown_key(key, ()) + f" (it goes under {' or '.join(homes)})"
    if any(key in _keys(outer) for outer in passed[-2:-1]):
        return message + " (is it indented too far?)"
    if "templates" in allowed and isinstance(value, dict):
        return message + " (a template goes under `templates`)"
    return message + " (a trait goes under `traits`)" if "traits" in allowed else message


def _problem(spec: type[BaseModel], detail: ErrorDetails) -> Problem:
    path, passed = _follow(spec, detail["loc"])
    match detail["type"]:
        case "extra_forbidden":
            return path, _stray(str(path[-1]), passed, detail["input"])
        case "missing":
            return path[:-1], explain(detail)
        case "union_tag_invalid":
            return (*path, "type"), explain(detail)
    cause = explain(detail)
    return path, cause if isinstance(cause, Message) else Message(cause, Fault.BAD_VALUE, detail["input"])


def missing_key(key: object) -> Message:
    return Message(f"the key {key!r} is missing", Fault.UNDEFINED, key)


def _expected(detail: ErrorDetails) -> str | None:
    return EXPECTED.get(detail["type"].partition("_")[0])


def explain(detail: ErrorDetails) -> str:
    """The cause of one of pydantic's errors, in the words that the rest of animat uses."""
    context, given = detail.get("ctx", {}), detail["input"]
    shown = f"{given!r:.60}" if not isinstance(given, int) or given.bit_length() < 256 else "a vast number"
    match kind := detail["type"]:
        case "value_error" | "assertion_error":
            return str(context["error"])
        case "extra_forbidden":
            return f"unknown key {detail['loc'][-1]!r}"
        case "missing" if isinstance(detail["loc"][-1], str):
            return missing_key(detail["loc"][-1])
        case "missing":
            return f"expected more elements, got {shown}"
        case "union_tag_not_found":
            return missing_key(context["discriminator"].strip("'"))
        case "union_tag_invalid":
            return unknown(
                context["discriminator"].strip("'"), context["tag"], context["expected_tags"].split("'")[1::2]
            )
        case "literal_error":
            return f"expected {context['expected'].replace('True', 'true')}, got {shown}"
        case "greater_than" | "greater_than_equal" | "less_than" | "less_than_equal":
            ((bound, limit),) = context.items()
            return f"must be {BOUNDS[bound]} {f'{limit:,}'.removesuffix('.0')}, got {shown}"
        case "too_short" | "too_long" | "string_too_short" | "string_too_long":
            bound, limit = (
                ("least", context["min_length"]) if "short" in kind else ("most", context["max_length"])
            )
            one, several = ("character", "characters") if "string" in kind else ("entry", "entries")
            count = f"{len(given):,}" if isinstance(given, Sized) else "more"
            return f"must have at {bound} {limit:,} {one if limit == 1 else several}, and has {count}"
        case "string_unicode":
            return f"expected text that UTF-8 can hold, got {shown}"
        case "invalid-json-value":
            return f"expected a number, true or false, text, a list or keys and values, got {shown}"
        case "invalid_key":
            return f"a key must be text, got {shown}"
        case "json_invalid":
            return "it is not valid JSON"
        case "recursion_loop":
            return "it is nested too deep"
    if expected := _expected(detail):
        fix = "; put it in quotes" * (kind == "string_type" and isinstance(given, int | float))
        return f"expected {expected}, got {shown}{fix}"
    return f"it can't be {shown}"


def if_unknown(path: Path, what: str, name: Any, names: Collection[str], hint: str = "") -> Iterator[Problem]:
    """The problem with a name that is given, and is not among `names`."""
    if name is not None and name not in names:
        yield path, unknown(what, name, names) + hint
