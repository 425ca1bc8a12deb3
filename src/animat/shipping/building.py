"""Compiles for the baseline processor. Numba chooses its processor at import, so new processes do that."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from animat.core.batch import job_count
from animat.core.compiler import BASELINE
from animat.core.errors import AnimatError


def build(scenarios: Sequence[str], files: Sequence[Path], out: Path) -> None:
    """Put all the machine code that these scenarios can need, with these files' behaviors, into `out`."""
    count = min(job_count(), len(scenarios))
    _run([(scenarios[first::count], files) for first in range(count)], out)


def build_engine(out: Path) -> None:
    """The same for every kernel of the engine."""
    _run([((), ())], out)


def _run(shares: list[tuple[Sequence[str], Sequence[Path]]], out: Path) -> None:
    # The code is for machines with none of this one's settings or libraries.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"NUMBA_CPU_NAME": BASELINE, "NUMBA_CPU_FEATURES": "", "NUMBA_DISABLE_INTEL_SVML": "1"}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    environment["ANIMAT_JOBS"] = str(job_count() // len(shares))
    with ExitStack() as stack:
        processes = []
        for scenarios, files in shares:
            request = json.dumps([scenarios, [*map(str, files)], str(out)])
            command = [sys.executable, "-P", "-m", "animat.cli.building", request]
            processes.append(stack.enter_context(subprocess.Popen(command, env=environment)))
            stack.callback(processes[-1].kill)
        if any(process.wait() for process in processes):
            raise AnimatError("the build did not finish")
