"""The bundled scenarios, a folder each. Listing them imports nothing heavy."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SCENARIO = "scenario.yaml"
SPELLINGS = (SCENARIO, "scenario.xml", "scenario.json")
BEHAVIORS = "behaviors.py"


def scenario_in(folder: Path) -> Path | None:
    return next((folder / name for name in SPELLINGS if (folder / name).is_file()), None)


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(folder.name for folder in FOLDER.iterdir() if scenario_in(folder)))


@cache
def file(name: str) -> Path:
    return scenario_in(FOLDER / name) or FOLDER / name / SCENARIO


def summary(name: str) -> str:
    """The comment on a scenario's first line."""
    first = file(name).read_text("utf-8").partition("\n")[0]
    return first.removeprefix("<!--").removesuffix("-->").lstrip("#").strip()
