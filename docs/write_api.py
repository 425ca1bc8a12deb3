"""Writes api.md from the signatures and docstrings of the public names: `python docs/write_api.py`."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

import animat
from animat import plugins
from animat.registry import registered

PAGE = Path(__file__).with_name("api.md")
OPENING = """\
# API reference

Every public name, as `python docs/write_api.py` finds it in the source. What is neither here nor elsewhere in
the manual may change in any release. [From Python](python.md) is the guide.

In a signature, a `Who` is an entity, a name or an id, and a `Place` or a `VecLike` is a `Vec` or two or three
numbers. An `Array` is NumPy's, a `WorldSenses` is a `SenseScape`, an `AnyWorld` is a `World`, and a
`Scenario` is whatever `load` takes. Classes without a module in their title are returned by others, and need
no import. "Agent: links" and the like list the members that a feature adds to `me`.
"""
RETURNED = """
    world.why:Explanation  behaviors.agent:Outcome  knowledge.views:Memory  knowledge.views:Belief
    senses.views:Sensation  engine.timeline:Appointment  space.terrain:Terrain  space.paths:Path
    world.initializing:Initializer  world.players:AgentOrder  world.players:Courses
    behaviors.senses:Sound  behaviors.recollection:Recollection  minds.deliberative.advice:Option
    world.pictures.scenery:Scenery  features.links.handles:Link  world.doors:Doors  features.doors.plugin:Door
    features.params.ranges:Slider
""".split()  # noqa: SIM905
ANCHOR = str.maketrans(" ", "-", ".:")
CONSTRUCTED = {"Action", "ArrayEnv", "Mind", "Net", "SenseScape"}

# Aliases have no docstring, and that of a base of specs would describe its subclasses in the schema.
FOR_SPECS = {
    "AnyMind": "The base of a mind's spec.",
    "Fraction": "The type of a field that takes a number from 0 to 1.",
    "MindSpec": "The type of a field that takes a mind of any type.",
    "Name": "The type of a field that takes a name.",
    "Number": "The type of a field that takes a finite number.",
    "Order": "A `Command` for one entity, which is its `who`.",
    "Spec": "A frozen pydantic model that refuses unknown keys.",
    "Ticks": "The type of a field that takes a whole number of ticks.",
}


class Entry(NamedTuple):
    spelling: str
    doc: str | None


class Section(NamedTuple):
    title: str
    doc: str | None
    fields: list[str]
    entries: list[Entry]


@cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(sys.modules[module])).body


def _syntax(thing: Any) -> Any:
    """Unlike a signature, the source keeps aliases as written and reads the same in every Python."""
    return [node for node in _statements(thing.__module__) if getattr(node, "name", "") == thing.__name__][-1]


def _code(node: ast.AST) -> str:
    return ast.unparse(node).replace("'", '"')


def _spelling(name: str, function: ast.FunctionDef) -> str:
    returns = _code(function.returns).strip('"') if function.returns else "None"
    if any("property" in _code(each) for each in function.decorator_list):
        return f"{name}: {returns}"
    parameters = (
        _code(function.args).removeprefix("self").removeprefix("cls").removeprefix(", ").replace("=", " = ")
    )
    return f"{name}({parameters})" + ("" if returns == "None" else f" -> {returns}")


def _class(title: str, cls: type) -> Section:
    """Its own members in the order written, then those that it inherits."""
    fields, entries = {}, {}
    for base in cls.__mro__:
        for node in _syntax(base).body if base.__module__.startswith("animat.") else ():
            if isinstance(node, ast.AnnAssign) and not (name := _code(node.target)).startswith("_"):
                fields.setdefault(name, name + ": " + _code(node.annotation).strip('"'))
            elif isinstance(node, ast.FunctionDef) and not (name := node.name).startswith("_"):
                entries.setdefault(name, Entry(_spelling(name, node), inspect.getdoc(getattr(cls, name))))
            elif getattr(node, "name", "") == "__init__" and base.__name__ in CONSTRUCTED:
                entries.setdefault("__init__", Entry(_spelling(cls.__name__, node), "Makes one."))
    return Section(title, ast.get_docstring(_syntax(cls)), list(fields.values()), list(entries.values()))


def _entry(name: str, thing: Any) -> Entry:
    if inspect.isfunction(thing):
        return Entry(_spelling(name, _syntax(thing)), inspect.getdoc(thing))
    if inspect.isclass(thing):
        return Entry(name, f"Makes an `{thing.__name__}`.")
    return Entry(name, thing.__doc__ if callable(thing) else f"Is {thing:,}.")


def _module(module: ModuleType) -> Iterator[Section]:
    things = {name: getattr(module, name) for name in sorted(module.__all__)}
    modules = {name for name, thing in things.items() if inspect.ismodule(thing)}
    classes = {name for name, thing in things.items() if inspect.isclass(thing) and thing.__name__ == name}
    entries = [_entry(name, thing) for name, thing in things.items() if name not in modules | classes]
    yield Section(module.__name__, module.__doc__, [], entries)
    for name in sorted(classes):
        yield _class(f"{module.__name__}.{name}", things[name])
    for name in sorted(modules):
        yield from _module(things[name])


def _added_members() -> Iterator[Section]:
    """What the built-in plugins add to `me`."""
    for plugin in registered():
        if (members := plugin.members) and members.__module__.startswith("animat."):
            section = _class(f"Agent: {plugin.name}", members)
            own = [each for each in section.entries if re.split(r"\W", each.spelling)[0] in vars(members)]
            yield section._replace(entries=own)


def _plugin_entry(name: str) -> Entry:
    thing = getattr(plugins, name)
    if name in FOR_SPECS:
        return Entry(name, FOR_SPECS[name])
    if inspect.isclass(thing):
        return Entry(name, ast.get_docstring(_syntax(thing)))
    return _entry(name, inspect.unwrap(thing) if hasattr(thing, "cache_clear") else thing)


def _for_plugins() -> Iterator[Section]:
    """Most of its classes get one line, since only the members that the manual names are public."""
    whole = ("Plugin", "System")
    entries = [_plugin_entry(name) for name in plugins.__all__ if name not in whole]
    yield Section(plugins.__name__, plugins.__doc__, [], entries)
    yield from (_class(f"{plugins.__name__}.{name}", getattr(plugins, name)) for name in whole)


def sections() -> list[Section]:
    returned = [resolve_name(f"animat.{path}") for path in RETURNED]
    public = list(_module(animat))
    after = [each.title for each in public].index("animat.Agent") + 1
    public[after:after] = _added_members()
    return [*public, *_for_plugins(), *(_class(cls.__name__, cls) for cls in returned)]


def _line(doc: str | None) -> str:
    return " ".join((doc or "").split())


def page() -> str:
    listed = sections()
    links = (f"[{each.title}](#{each.title.translate(ANCHOR).lower()})" for each in listed)
    parts = [OPENING, " · ".join(links) + "\n"]
    for title, doc, fields, entries in listed:
        parts.append(f"## {title}\n\n{_line(doc)}\n")
        if fields:
            parts.append(f"Has {', '.join(f'`{field}`' for field in fields)}.\n")
        if entries:
            parts.append("".join(f"- `{each.spelling}`<br>{_line(each.doc)}\n" for each in entries))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
