"""Works out what a frozen game needs, from the words in its code and its scenarios."""

import ast
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from animat import examples
from animat.core.cache import PREBUILT
from animat.scenario.files import TEMPLATES

PACKAGE = examples.FOLDER.parent
MOST_DEPTH = 4
SCENARIO_SUFFIXES = {".yaml", ".yml", ".json", ".xml"}
SCENARIO_KEYS = re.compile(r'^(templates|population|extends) *:|"(templates|population)" *:|<State\b', re.M)
PLUGIN_FILES = re.compile(r"^\s+(panels|stock_minds) *=", re.M)
# The files that may name further ones.
TEXT_SUFFIXES = {*SCENARIO_SUFFIXES, ".tmj", ".tmx", ".tsj", ".tsx", ".tj", ".tx"}

MEASURES = r"\.(measure|record|replay|resume|sweep|table)\(|\.run\((?!\))|world\.run\("
VIEWER = r"animat\.view\b|import .*\bview\b"
PICTURES = rf"picture|scenery|\bPIL\b|\.plot|\.(webp|avif)\b|{VIEWER}"
# Tools for developers, and a second back end that is for PyPy.
NEVER_USED = (
    *("numba.pycc", "numba.tests", "zstandard.backend_cffi"),
    *("pydantic.mypy", "pydantic.v1.mypy", "pydantic.v1._hypothesis_plugin"),
)
# Numba, Rich and Pillow use these if they are installed, and they bring Matplotlib and much else.
NOTEBOOKS = ("IPython", "ipywidgets")
# Most of Pillow's size. Colors and maps need none of it.
PICTURE_CODECS = ("PIL._avif", "PIL._imagingcms", "PIL._imagingft", "PIL._imagingtk", "PIL._webp")
# What animat imports only for some uses, each with the words that show such a use.
OPTIONAL = {
    "animat.cli": r"animat\.cli",
    "animat.experiments": r"\b(sweep\(|animat\.rl\b)|import .*\brl\b",
    "animat.rl": r"\banimat\.rl\b|import .*\brl\b",
    "animat.shipping": r"animat\.cli",
    "animat.viewer": rf"{VIEWER}|animat\.cli",
    "lxml": r"\.(xml|tmx|tsx|tx)\b|_xml\(",
    "matplotlib": r"\.plot\w*\(",
    "networkx": r"graph\(|\bnetworkx\b|\bnetwork\W*:",
    "pandas": rf"{MEASURES}|{VIEWER}",
    "pyarrow": rf"{MEASURES}|{VIEWER}",
    "PIL": rf"colou?r|#[0-9a-fA-F]{{6}}|\.(png|gif|bmp|jpe?g)\b|{PICTURES}",
}


class FrozenGame:
    """`skipped` are folders that are no part of the game, such as those of an earlier build."""

    def __init__(self, script: Path, skipped: Sequence[Path] = ()) -> None:
        self.folder = script.parent
        nearby = sorted(_walk(self.folder, {*skipped}))
        self._code = _reached([script], [file for file in nearby if file.suffix == ".py"])
        data = [file for file in nearby if file.suffix != ".py"]
        text = "\n".join(map(_text, self._code))
        run_by_path = [file for file in self._code[1:] if file.name in text]
        plugins = [file for file in self._code if PLUGIN_FILES.search(_text(file))]
        reached = _reached([*plugins, *filter(_is_scenario, data)], data)
        self.files = [*run_by_path, *reached[len(plugins) :]]
        text += "".join(f"\n{file.name}\n{_text(file)}" for file in self.files)
        # A bundled example is used by its name, and may extend another.
        self.examples: list[str] = []
        while named := [n for n in examples.names() if n not in self.examples and _names_example(text, n)]:
            self.examples += named
            for file in (file for name in named for file in (examples.FOLDER / name).iterdir()):
                text += f"\n{file.name}\n{_text(file)}"
        self.unused = [module for module, words in OPTIONAL.items() if not re.search(words, text, re.I)]
        self.unused_parts = NEVER_USED + (() if re.search(PICTURES, text) else PICTURE_CODECS)
        self.unused_parts += tuple(module for module in NOTEBOOKS if module not in text)

    def modules(self) -> Iterator[str]:
        """Those that are imported by name, or by a file that is run by its path."""
        for file in self._animats_files():
            parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
            if file.suffix == ".py" and parts[-1] != "__main__":
                yield ".".join(parts).removesuffix(".__init__")
        for file in self._code:
            yield from _imports(file)

    def data(self) -> Iterator[tuple[str, str]]:
        """Each file or folder, with the folder that it goes into. animat's source is part of its keys."""
        for file in self._animats_files():
            yield str(file), str(file.parent.relative_to(PACKAGE.parent))
        for file in self.files:
            yield str(file), str(file.parent.relative_to(self.folder))
        for prebuilt in filter(Path.is_dir, {file.with_name(PREBUILT) for file in self._code}):
            yield str(prebuilt), str(prebuilt.relative_to(self.folder))

    def _animats_files(self) -> Iterator[Path]:
        unused = {module.removeprefix("animat.") for module in self.unused}
        for file in sorted(filter(Path.is_file, PACKAGE.rglob("*"))):
            part, *inner = file.relative_to(PACKAGE).parts
            if part == "examples" and inner[1:] and (inner[0] not in self.examples or file.stem == "game"):
                continue
            if part.removesuffix(".py") not in unused and not {"__pycache__", "hooks"} & {part, *inner}:
                yield file


def _walk(root: Path, skipped: set[Path]) -> Iterator[Path]:
    for name, folders, files in os.walk(root):
        folder = Path(name)
        is_foreign = folder in skipped or "pyvenv.cfg" in files or "conda-meta" in folders
        if folder != root and (is_foreign or folder.name.startswith((".", "_"))):
            folders.clear()
            continue
        if len(folder.relative_to(root).parts) == MOST_DEPTH:
            folders.clear()
        yield from (folder / file for file in files if not file.startswith("."))


def _text(file: Path) -> str:
    if file.suffix.lower() in {*TEXT_SUFFIXES, ".py"}:
        with suppress(OSError):
            stored = file.read_bytes()
            is_wide = stored.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
            return stored.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return ""


def _is_scenario(file: Path) -> bool:
    has_keys = file.suffix.lower() in SCENARIO_SUFFIXES and SCENARIO_KEYS.search(_text(file))
    return bool(has_keys) or file.name == TEMPLATES


def _name(file: Path) -> str:
    """How another file would refer to it."""
    if file.suffix != ".py":
        return file.name
    return file.parent.name if file.stem == "__init__" else file.stem


def _reached(first: list[Path], others: list[Path]) -> list[Path]:
    """These files, and those of the others whose names occur in them, and so on."""
    reached = [*first]
    for file in reached:
        text = _text(file)
        for other in others:
            name = _name(other)
            if name in text and other not in reached and re.search(rf"\b{re.escape(name)}\b", text):
                reached.append(other)
    return reached


def _names_example(text: str, name: str) -> bool:
    return bool(re.search(rf"""["']{name}["']|(examples\.|(extends|include)\W+){name}\b""", text))


def _imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module
