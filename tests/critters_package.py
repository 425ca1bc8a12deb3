"""The package that the manual's page on plugins builds."""

import importlib
import re
import sys
import tempfile
import tomllib
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs/plugins.md"
FILE = re.compile(r"^```\w+ title=\"(.+?)\"\n(.*?)^```", re.DOTALL | re.MULTILINE)


def write(folder):
    for name, text in FILE.findall(PAGE.read_text("utf-8")):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def register():
    """For a script. Tests use the fixture `critters`, which cleans up."""
    from animat import plugins

    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        sys.path.append(folder)
        importlib.import_module("hares")
        plugins.register(importlib.import_module("critters.machine").StateMachine)
        plugins.register(importlib.import_module("critters.temperature").Temperature)


def install(folder):
    """Write the metadata that pip would, for a process that has `folder` on its path."""
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    ((group, entries),) = project["entry-points"].items()
    (info := folder / "critters-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: critters\nVersion: 1.0\n")
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
