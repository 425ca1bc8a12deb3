"""Lays one tree over another: a file over those that it includes, or a template over its parent."""

from typing import Any

from animat.model import values
from animat.model.declarations import is_initializer
from animat.model.minds import mind_types
from animat.scenario.document import Map
from animat.scenario.retyping import like, over_trait

DRAWS = frozenset({*values.DRAWS, "ask"})
# Under these keys, such words are only names.
NAMES = (
    "traits",
    "params",
    "ranges",
    "initializers",
    "templates",
    "population",
    "needs",
    "minds",
    "stimuli",
    "emits",
    "hears",
    "smells",
    "layers",
    "globals",
    "mutation",
)
# The sections in which a value's type is that of the value that it replaces.
TYPED_BY_VALUE = ("params", "layers")


def overlay(base: Map, over: Map) -> Map:
    """One file over another. Inside templates a null is kept, since it has a parent still to act on."""
    whole = Map(over.origin)
    for key in {**base, **over}:
        if key not in over or key not in base:
            source = base if key in base else over
            whole.put(key, source[key], source.origin_at(key))
        elif key == "templates" and isinstance(base[key], Map) and isinstance(over[key], Map):
            templates = merge(base[key], over[key], key, keep_nulls=True)
            for name in [name for name in base[key] if over[key].get(name, True) is None]:
                del templates[name]
            for name in base[key].keys() & templates.keys() & over[key].keys():
                versions = base[key][name], over[key][name], templates[name]
                _keep_types(*(each.get("traits") if isinstance(each, Map) else None for each in versions))
            whole.put(key, templates, over.origin_at(key))
        elif over[key] is not None:
            new = like(base[key], over[key], over.origin_at(key)) if key in TYPED_BY_VALUE else over[key]
            whole.put(key, merge(base[key], new, key), over.origin_at(key))
            if key == "globals":
                _keep_types(base[key], new, whole[key])
    return whole


def _keep_types(below: Any, above: Any, merged: Any) -> None:
    """Given traits or globals in a lower file, in a higher one and merged, redo those that were replaced."""
    if isinstance(below, Map) and isinstance(above, Map) and isinstance(merged, Map):
        for name, declared in above.items():
            is_value = declared is not None and (not isinstance(declared, Map) or is_initializer(declared))
            if is_value and name in below:
                merged[name] = over_trait(below[name], declared, above.origin_at(name))


def merge(base: Any, over: Any, key: str = "", *, keep_nulls: bool = False) -> Any:
    """`over` laid on `base`, changing neither. Maps merge, null removes a key, and all else replaces.

    A null with nothing to remove stays, for a later check to refuse.
    """
    if key == "beliefs" and isinstance(base, list) and isinstance(over, list):
        return _merge_beliefs(base, over)
    if not isinstance(over, Map):
        return over
    if type(base) is dict:
        base = Map(over.origin, base)
    inherited = base if isinstance(base, Map) else {}
    other_mind = (
        key == "mind" and isinstance(base, Map) and over.get("type", base.get("type")) != base.get("type")
    )
    if not isinstance(base, Map) or other_mind or ((_draws(base) or _draws(over)) and not _holds_names(key)):
        base = Map(over.origin)
    if key == "world" and over.get("map") is not None:  # a map brings its own size
        base = without(base, "size")
    if kind := mind_types().get(str(base.get("type"))):
        for path in kind.superseded(over):
            base = without(base, *path)
    merged = Map(over.origin)
    for name in {**base, **over}:
        if name not in over:
            merged.put(name, base[name], base.origin_at(name))
        elif over.removes(name, inherited):
            if keep_nulls:
                merged.put(name, None, over.origin_at(name)._replace(has_removed=True))
        else:
            inner = merge(base.get(name), over[name], name, keep_nulls=keep_nulls)
            merged.put(name, inner, over.origin_at(name))
    return merged


def without(node: Any, key: str, *rest: str) -> Any:
    """A copy that lacks what lies at a path."""
    if isinstance(node, Map) and key in node:
        node = Map(node.origin, node)
        if rest:
            node[key] = without(node[key], *rest)
        else:
            del node[key]
    return node


def without_used_nulls(node: Any) -> Any:
    """A part of a template without the nulls that have removed a key of a lower file."""
    return merge(None, node)


def _holds_names(key: str) -> bool:
    return key in NAMES or any(key in mind.sections for mind in mind_types().values())


def _draws(node: Map) -> bool:
    """An initializer replaces what it is laid over, and is replaced whole."""
    return not DRAWS.isdisjoint(node)


def _merge_beliefs(base: list[Any], over: list[Any]) -> list[Any]:
    def claim(belief: Any) -> str | None:
        return repr([belief.get(key) for key in ("about", "that", "of")]) if isinstance(belief, Map) else None

    places = {claim(belief): at for at, belief in enumerate(base) if isinstance(belief, Map)}
    merged = list(base)
    for belief in over:
        if (at := places.get(claim(belief))) is None:
            merged.append(belief)
        else:
            merged[at] = merge(merged[at], belief)
    return merged
