"""Tells PyInstaller what a game needs of animat, and what it doesn't."""

from pathlib import Path

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_entry_point, copy_metadata, logger

from animat.record.provenance import PACKAGES
from animat.registry import ENTRY_POINTS
from animat.shipping.freezing import FrozenGame

game = FrozenGame(Path(CONF["main_script"]), [Path(CONF["workpath"]), Path(CONF["distpath"])])
logger.info("animat takes along: %s", ", ".join(str(file.relative_to(game.folder)) for file in game.files))
logger.info("animat leaves out: %s", ", ".join(game.unused))

# An installed plugin is found by its metadata, and may have panels and minds in files.
plugin_metadata, plugin_modules = collect_entry_point(ENTRY_POINTS)
plugin_packages = sorted({module.partition(".")[0] for module in plugin_modules})

hiddenimports = [*game.modules(), *plugin_modules]
excludedimports = game.unused
datas = [*game.data(), *(each for package in PACKAGES for each in copy_metadata(package))]
datas += [*plugin_metadata, *(each for package in plugin_packages for each in collect_data_files(package))]
