"""Tells PyInstaller what a game needs of animat, and what it doesn't."""

from pathlib import Path

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import copy_metadata, logger

from animat.record.provenance import PACKAGES
from animat.shipping.freezing import FrozenGame

game = FrozenGame(Path(CONF["main_script"]), [Path(CONF["workpath"]), Path(CONF["distpath"])])
logger.info("animat takes along: %s", ", ".join(str(file.relative_to(game.folder)) for file in game.files))
logger.info("animat leaves out: %s", ", ".join(game.unused))

hiddenimports = [*game.modules()]
excludedimports = game.unused
datas = [*game.data(), *(each for package in PACKAGES for each in copy_metadata(package))]
