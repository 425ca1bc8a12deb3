"""Runs every example in the README and the manual, page by page, in an empty folder.

A block marked `needs="MODULE"` has a test of its own, which is skipped where that module is absent.
"""

import re
import shlex
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from worlds import python

import animat

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: title=\"(.+?)\")?\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_COMMENT = re.compile(r"# (\S+\.(?:py|yaml|json))\n")


def run_commands(block):
    """Lines of output shown under a command must be among those that it prints."""
    for command, shown in re.findall(r"^\$ animat (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        result = python("-m", "animat", *shlex.split(command, comments=True))
        printed = (result.stdout + result.stderr).splitlines()
        assert result.returncode == (2 if shown.startswith("error:") else 0), result.stderr
        for line in shown.splitlines():
            assert any(each.startswith(line.removesuffix("...").rstrip()) for each in printed), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, own_plugins):
    text, namespace, modules = page.read_text("utf-8"), {"__name__": "example"}, set(sys.modules)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for language, title, block in BLOCK.findall(text):
        named = FILE_COMMENT.match(block)
        if title or named:
            Path(title or named[1]).parent.mkdir(exist_ok=True)
            Path(title or named[1]).write_text(block, "utf-8")
        if language == "python" and "/" not in title:  # a package's modules run when they are imported
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "yaml" and not (title or named):
            behaviors = [each for each in namespace.values() if type(each).__name__ == "Behavior"]
            scenario = YAML(typ="safe").load(block)
            animat.load(
                scenario if "extends" in scenario else {"world": {"size": [100, 100]}, **scenario},
                behaviors=behaviors,
            ).step(3)
        elif language == "console":
            run_commands(block)
    for name in set(sys.modules) - modules:
        if str(tmp_path) in str(getattr(sys.modules[name], "__file__", "")):
            del sys.modules[name]
