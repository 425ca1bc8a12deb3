"""The build backend: Hatchling, with a hook that puts machine code into a wheel, unless it is editable.

ANIMAT_WHEEL_EXAMPLES, a list of names with commas, limits that code to what those examples need.
"""

import os
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import *  # noqa: F403
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    """Compiling runs animat. Hatchling's own setting for that would slow an editable install too."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return [*build.get_requires_for_build_wheel(config_settings), *project["dependencies"]]


class MachineCodeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        self._scratch = tempfile.TemporaryDirectory()
        out = Path(self._scratch.name)
        os.environ.setdefault("ANIMAT_CACHE", str(out / "cache"))
        sys.path.insert(0, str(ROOT / "src"))
        from animat import examples
        from animat.core.cache import PREBUILT
        from animat.shipping import building

        if not (chosen := os.environ.get("ANIMAT_WHEEL_EXAMPLES")):
            building.build_engine(out)
        names = chosen.split(",") if chosen else examples.names()
        building.build([str(examples.file(name)) for name in names], [], out)
        build_data["force_include"][str(out / PREBUILT)] = f"animat/{PREBUILT}"
        build_data.update(pure_python=False, infer_tag=True)
