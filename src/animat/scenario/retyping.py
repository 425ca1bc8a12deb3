"""Keeps the type of a trait, a param or a layer when a parent's or a lower file's value is replaced."""

from typing import Any

from animat.model.declarations import is_initializer, spelled_out, user_trait
from animat.model.dice import is_dice
from animat.model.domains import NUMERIC, WORDS, TraitType
from animat.model.values import flag, is_flag_word
from animat.scenario.canonical import canonical
from animat.scenario.document import Map, Origin

CONSTRAINTS = ("type", "shape", "one_of", "min", "max", "template")


def is_param(given: Any) -> bool:
    return isinstance(given, str) and given.startswith("$") and given[1:].isidentifier()


def like(old: Any, new: Any, origin: Origin) -> Any:
    """A new value for a param or a layer. Text in place of a flag or a number would count as true."""
    if isinstance(old, Map) and isinstance(new, Map):
        kept = Map(new.origin, new)
        kept.update({key: like(old[key], new[key], new.origin_at(key)) for key in new if key in old})
        return kept
    if not isinstance(new, str | int | float) or is_param(new):
        return new
    if isinstance(old, bool):
        try:
            return flag(bool(new) if new in (0, 1) else new)
        except ValueError as error:
            raise origin.error(str(error)) from None
    if isinstance(old, int | float) and isinstance(new, str) and not (is_dice(new) or new == "forever"):
        raise origin.error(f"expected a number, got {new!r:.60}")
    return new


def over_trait(base: Any, declared: Any, origin: Origin) -> Any:
    """A trait's declaration over an earlier one, whose type and limits it keeps."""
    if _type_of(base) is TraitType.FLAG and isinstance(declared, int | float) and declared in (0, 1):
        declared = bool(declared)
    if isinstance(base, dict) and not base.keys().isdisjoint(CONSTRAINTS):
        spelled = declared if isinstance(declared, Map) and not is_initializer(declared) else None
        return over_declaration(
            Map(origin, base), Map(spelled.origin if spelled else origin, spelled_out(declared))
        )
    return with_type_of(base, declared, origin)


def with_type_of(base: Any, declared: Any, origin: Origin) -> Any:
    """Spell out the type that `base` has without saying so, if `declared` would seem to have another."""
    kept, spelled = _type_of(base), spelled_out(declared)
    if kept is None or not spelled.keys().isdisjoint(("type", "one_of", "template")):
        return declared
    seems_other = kept in (*NUMERIC, TraitType.FLAG) and _type_of(declared) not in (kept, None)
    if seems_other or (kept is TraitType.TEXT and is_flag_word(spelled.get("value"))):
        return Map(origin, {"type": WORDS[kept], **spelled})
    return declared


def _type_of(declared: Any) -> TraitType | None:
    if declared is None or is_param(spelled_out(declared).get("value")):
        return None
    try:
        return user_trait(canonical(declared)).type
    except ValueError:
        return None


def over_declaration(base: Map, over: Map) -> Map:
    """A value or an initializer replaces the inherited one, and keeps its type and limits."""
    below, above = (Map(each.origin, spelled_out(each, ("kind", "extends"))) for each in (base, over))
    removed = [key for key in above if above.removes(key, [*below, "value", "initializer"])]
    if "type" in below and above.get("type", below["type"]) != below["type"]:
        below = Map(below.origin, {key: below[key] for key in ("kind",) if key in below})
    if above.get("value") is not None or above.get("initializer") is not None:
        below.pop("value", None)
        below.pop("initializer", None)
    return Map(over.origin, {key: part for key, part in {**below, **above}.items() if key not in removed})
