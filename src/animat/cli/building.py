"""`animat build`. Run as a module, it is one of the processes that the command starts."""

import json
import sys
from pathlib import Path

from animat.cli.inputs import import_files
from animat.core.cache import PREBUILT
from animat.core.errors import AnimatError, file_errors
from animat.shipping import building, prebuilding


def build(scenarios: list[str], files: list[Path], out: Path | None) -> None:
    out = out or (files[0].parent if files else Path())
    with file_errors(f"{out}: could not write"):
        out.mkdir(parents=True, exist_ok=True)
    building.build(scenarios, files, out)
    size = sum(file.stat().st_size for folder in (out / PREBUILT).iterdir() for file in folder.glob("*"))
    print(f"Wrote {out / PREBUILT}, {size / 1e6:.1f} MB. Keep it beside your program or its behaviors.")


def _work(scenarios: list[str], files: list[str], out: str) -> None:
    if scenarios:
        prebuilding.compile_scenarios(scenarios, import_files([*map(Path, files)]))
    else:
        prebuilding.compile_engine()
    prebuilding.save(Path(out))


if __name__ == "__main__":
    try:
        _work(*json.loads(sys.argv[1]))
    except AnimatError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(1)
