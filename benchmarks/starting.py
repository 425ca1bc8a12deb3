"""The time to the first tick, against `import numba`: python benchmarks/starting.py --help

It always times meadow with nothing compiled. Given a wheel, it times each example from that, with an empty
cache. Given a frozen program, it times its first line of output; tests/test_shipping.py freezes one.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from animat import examples

FIRST_TICK = """
import animat, sys
world = animat.load(sys.argv[1])
if world.questions:
    world.answer_defaults()
world.step()
print("ticked", flush=True)
"""


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(command, **environment):
    """Seconds by the clock until it prints a line or ends, and of CPU in all."""
    with tempfile.TemporaryDirectory() as cache:
        began, used = time.perf_counter(), cpu_seconds()
        environment = os.environ | {"ANIMAT_CACHE": cache} | environment
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            seconds = time.perf_counter() - began
            process.stdout.read()
        if process.returncode:
            sys.exit(f"{command} failed")
        return seconds, cpu_seconds() - used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", type=Path)
    parser.add_argument("--game", type=Path)
    parser.add_argument("--no-cold", action="store_true", help="leave meadow's cold start out")
    options = parser.parse_args()
    runs = [timed([sys.executable, "-c", "import numba"]) for _ in range(7)]
    peer = [statistics.median(each) for each in zip(*runs, strict=True)]
    print(f"{'import numba':22} {peer[0]:6.2f} s, {peer[1]:.2f} s of CPU")

    def report(name, target, command, **environment):
        wall, cpu = timed(command, **environment)
        print(f"{name:22} {wall:6.2f} s {wall / peer[0]:6.1f}x (target {target}x); CPU {cpu / peer[1]:.1f}x")

    if options.game:
        headless = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        report("frozen game", 10, [options.game], **headless)
        files = [file for file in options.game.parent.rglob("*") if not file.is_symlink()]
        print(f"{'':22} {sum(file.stat().st_size for file in files if file.is_file()) / 1e6:.0f} MB")
    if options.wheel:
        with tempfile.TemporaryDirectory() as site:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, "--no-deps", "--target", site, options.wheel], check=True)
            for name in examples.names():
                report(name, 6, [sys.executable, "-c", FIRST_TICK, name], PYTHONPATH=site)
    if not options.no_cold:
        report("meadow, cold", 80, [sys.executable, "-c", FIRST_TICK, "meadow"])


if __name__ == "__main__":
    main()
