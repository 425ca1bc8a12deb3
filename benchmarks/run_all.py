"""Every benchmark beside its peer, each in a fresh process: python benchmarks/run_all.py [SCRIPT ...]

It takes about 45 minutes, and wants the machine to itself.
"""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# The first two are no benchmarks, the next two redraw the manual's pictures, and the last needs PyTorch.
LEFT_OUT = {"run_all", "mesa_models", "validation", "pedestrians", "ppo"}

if __name__ == "__main__":
    names = sys.argv[1:] or sorted({script.stem for script in FOLDER.glob("*.py")} - LEFT_OUT)
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        if subprocess.call([sys.executable, FOLDER / f"{name}.py"]):
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
