"""What the commands do that write a schema, an export or a scenario's errors."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from animat.core.errors import AnimatError
from animat.world.answering import Answering


def schema(
    markdown: Annotated[bool, typer.Option("--markdown", help="Print it as a page of the manual.")] = False,
) -> None:
    """Print the JSON Schema of scenarios, with which editors complete and check them."""
    from animat.scenario.schema.derive import json_schema
    from animat.scenario.schema.page import reference_page

    print(reference_page(json_schema()) if markdown else json.dumps(json_schema(), indent=1) + "\n", end="")


def export(
    scenario: str,
    out: Path | None,
    seed: int | None,
    overrides: dict[str, Any],
    modules: list[ModuleType],
    answering: Answering,
) -> None:
    from animat.scenario.files import find
    from animat.world.loading import build_engine, set_up

    if out and out.exists() and out.samefile(find(scenario)):
        raise AnimatError(f"{out} is the file being read; choose another")
    world = set_up(build_engine(scenario, seed, overrides, 1, modules))
    answering.answer(world)
    text = world.to_xml(out)
    if not out:
        sys.stdout.buffer.write(text.encode())


@contextmanager
def errors_as_json(scenario: str) -> Iterator[None]:
    from animat.scenario.document import Finding, ScenarioError

    try:
        yield
    except AnimatError as error:
        found = (
            error.findings if isinstance(error, ScenarioError) else [Finding(scenario, None, "", str(error))]
        )
        for finding in found:
            print(json.dumps(finding._asdict()))
        print(json.dumps({"scenario": scenario, "valid": False, "errors": len(found)}))
        raise
