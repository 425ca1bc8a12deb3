"""Says in words which of a scenario's numbers a path leads to."""

from typing import Any

# Keys that say nothing which the words after them don't.
IMPLIED = frozenset(
    {"needs", "senses", "traits", "mind", "beliefs", "executables", "keys", "layers", "modules", "settings"}
    | {"root", "do", "initializer", "fixed"}
)
ENDS = {"uniform": ("low", "high"), "normal": ("mean", "deviation"), "between": ("from", "to")}


def label(source: dict[str, Any], path: str) -> str:
    """A template's number is named within its template, as in "Wolf is dangerous: confidence"."""
    section, *steps = path.split(".")
    if section == "globals" and len(steps) == 1:
        return f"{steps[0]} at start"
    if section == "population":
        return " ".join(steps)
    node, words, key = source.get(section, {}), list[str](), ""
    for step in steps:
        if isinstance(node, list):
            word, node = _item_name(key, node, int(step)), node[int(step)]
            words = words[:-1] if key in ENDS else words
        else:
            word, node = _key_name(step, steps) if words else step, node.get(step, {})
        words += [word] if word and word not in words[-1:] else []
        key = step
    return " ".join(words[section == "templates" :]).replace("_", " ") or steps[-1]


def _key_name(key: str, steps: list[str]) -> str:
    if key == "value" and ("needs" in steps or "traits" in steps):
        return "at start"
    return "" if key in IMPLIED else key


def _item_name(key: str, items: list[Any], at: int) -> str:
    item = items[at]
    if key in ENDS and len(items) == 2:
        return ENDS[key][at]
    if isinstance(item, dict) and {"about", "that"} <= item.keys():
        return f"{item['about']} is {item['that']}:"
    if isinstance(item, dict) and (names := [each for each in item.values() if isinstance(each, str)]):
        return f"{item.get('name', names[0])}:"
    if len(items) in (2, 3) and key not in ("choice", "weights") and isinstance(item, int | float):
        return "xyz"[at]
    return f"#{at + 1}" * (len(items) > 1)
