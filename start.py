"""Runs animat from this checkout with nothing but Python, setting up `.venv` when it has to.

python start.py run forager    any `animat` command
python start.py test           the tests; further arguments go to pytest
"""

import compileall
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    requirements = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    receipt = ENVIRONMENT / f"installed{extras}"
    if receipt.exists() and receipt.read_bytes() == requirements:
        return
    print(f"Installing animat into {ENVIRONMENT} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; see pip's message above.")
    receipt.write_bytes(requirements)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[dev]")
        # Hundreds of tests start Python, and under PYTHONDONTWRITEBYTECODE each would compile the package.
        compileall.compile_dir(ROOT / "src", quiet=2)
        on_all_cores = ["--numprocesses=auto", "--dist=loadfile"]  # a file's tests share compiled behaviors
        return subprocess.call([PYTHON, "-m", "pytest", *on_all_cores, *arguments[1:]], cwd=ROOT)
    install("")
    with subprocess.Popen([PYTHON, "-m", "animat", *arguments]) as command:
        try:
            return command.wait()
        except KeyboardInterrupt:  # the command got it too, and is finishing its tick
            return command.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
