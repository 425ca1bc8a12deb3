"""The source has no import circles, and one class for each name."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import animat

SOURCE = Path(animat.__file__).parent


@pytest.fixture(scope="module")
def modules():
    """The examples are left out: each stands for a user's own project."""
    return {
        ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): list(
            ast.walk(ast.parse(file.read_text("utf-8")))
        )
        for file in SOURCE.rglob("*.py")
        if file.relative_to(SOURCE).parts[0] != "examples"
    }


def imported(nodes, modules):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            for alias in node.names:
                yield inner if (inner := f"{node.module}.{alias.name}") in modules else node.module


def test_no_files_import_each_other_in_a_circle(modules):
    """Imports inside functions and under TYPE_CHECKING count too."""
    # The front door names everything, so whoever imports from it really imports a name's own module.
    homes = {
        alias.name: f"{node.module}.{alias.name}" if node.module == "animat" else node.module
        for node in modules["animat"]
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    graph = {name: set(imported(nodes, modules)) for name, nodes in modules.items() if name != "animat"}
    for name in graph:
        doors = (
            node for node in modules[name] if isinstance(node, ast.ImportFrom) and node.module == "animat"
        )
        graph[name] |= {homes[alias.name] for node in doors for alias in node.names if alias.name in homes}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))


def test_no_two_classes_share_a_name(modules):
    homes = defaultdict(list)
    for name, nodes in modules.items():
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(name)
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


def test_the_tree_uses_only_the_documented_door(modules):
    own = [name for name in modules if name.startswith("animat.minds.tree")]
    used = {each for name in own for each in imported(modules[name], modules) if each.startswith("animat")}
    assert used <= {"animat", "animat.plugins", *own}
