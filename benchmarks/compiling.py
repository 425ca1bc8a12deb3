"""How long a new behavior takes to compile, with the engine already cached: python benchmarks/compiling.py"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from animat import examples

LOAD = """
import time, animat, edited
animat.load("flocking")
began = time.perf_counter()
animat.load("flocking", behaviors=edited)
print(time.perf_counter() - began)
"""


def import_numba():
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import numba"], check=True)
    return time.perf_counter() - began


def main():
    peer = statistics.median(import_numba() for _ in range(7))
    source = (examples.FOLDER / "flocking" / examples.BEHAVIORS).read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "edited.py").write_text(f"{source}    me.sleep(me.tick // {time.time_ns()})\n", "utf-8")
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join([folder, *sys.path])}
        for case in ("new", "cached"):
            seconds = float(subprocess.check_output([sys.executable, "-B", "-c", LOAD], env=environment))
            print(f"{case:6} {seconds:6.3f} s  {seconds / peer:5.2f}x import numba (target 10x)")


if __name__ == "__main__":
    main()
