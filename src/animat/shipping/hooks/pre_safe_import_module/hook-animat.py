"""Leaves out parts of animat's libraries that their own hooks would bring in, as `--exclude-module` does."""

from pathlib import Path
from typing import Any

from PyInstaller.config import CONF

from animat.shipping.freezing import FrozenGame


def pre_safe_import_module(api: Any) -> None:
    game = FrozenGame(Path(CONF["main_script"]), [Path(CONF["workpath"]), Path(CONF["distpath"])])
    api.module_graph.lazynodes.update(dict.fromkeys(game.unused_parts))
