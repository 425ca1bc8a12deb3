"""The bundled scenarios, a folder each. Listing them imports nothing heavy."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SCENARIO = "scenario.yaml"
BEHAVIORS = "behaviors.py"


def names() -> list[str]:
    return sorted(file.parent.name for file in FOLDER.glob(f"*/{SCENARIO}"))


def summary(name: str) -> str:
    """The comment on a scenario's first line."""
    return (FOLDER / name / SCENARIO).read_text("utf-8").partition("\n")[0].lstrip("# ")
