"""A wheel with what torchlight needs, and games that are built and frozen with it."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import critters_package
import pytest
from worlds import python

import animat
from animat import examples
from animat.shipping.freezing import FrozenGame

ROOT = Path(__file__).parent.parent
AS_A_USER = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "PYTHONPATH"))}
DIGEST = """
import animat
world = animat.load("torchlight")
world.step(300)
print(world.digest(), animat.__file__)
"""
# The game itself, which says what it drew and quits after some frames.
HEADLESS = """
if __name__ == "__main__":
    game = Game()
    game.frame()
    print(len({tuple(game.screen.get_at((x, 200))) for x in range(0, 800, 8)}), flush=True)
    game.world.step(299)
    import io

    game.world.save(io.BytesIO())
    print(game.world.digest())
"""


@pytest.fixture(scope="module")
def digest():
    world = animat.load("torchlight")
    world.step(300)
    return world.digest()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a user who has installed the wheel, and has an empty cache."""
    folder = tmp_path_factory.mktemp("wheel")
    built = python(
        *("-c", f"import hatch_build; hatch_build.build_wheel({str(folder)!r})"),
        cwd=ROOT,
        env=AS_A_USER | {"ANIMAT_WHEEL_EXAMPLES": "torchlight"},
    )
    assert built.returncode == 0, built.stderr
    (wheel,) = folder.glob("*.whl")
    assert "none-any" not in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return AS_A_USER | {"PYTHONPATH": str(folder / "site"), "ANIMAT_CACHE": str(folder / "cache")}


def test_a_wheel_compiles_nothing_and_gives_the_same_digest(installed, digest):
    result = python("-c", DIGEST, env=installed)
    assert result.stdout.startswith(f"{digest} {installed['PYTHONPATH']}") and not result.stderr
    assert not Path(installed["ANIMAT_CACHE"]).exists()


def test_an_editable_install_compiles_nothing(tmp_path):
    script = (
        f"import sys, hatch_build as b; b.build_editable({str(tmp_path)!r}); print('numba' in sys.modules)"
    )
    assert python("-c", script, cwd=ROOT).stdout == "False\n"


def test_a_built_game_finds_its_code_but_a_scenario_brings_none(installed, tmp_path):
    game, moved = tmp_path / "game", tmp_path / "moved"
    shutil.copytree(examples.FOLDER / "torchlight", game)
    source = (game / "behaviors.py").read_text().replace("19 - 11", "TORCH.reach - 11")
    source += "import typing\nclass Torch(typing.NamedTuple):\n    reach: int\nTORCH = Torch(20)\n"
    (game / "behaviors.py").write_text(source)
    command = "-m", "animat", "build", game / "scenario.yaml", "--with", game / "behaviors.py", "--out", game
    result = python(*command, env=installed | {"ANIMAT_CACHE": str(tmp_path / "builder")})
    assert result.returncode == 0 and "__animat__" in result.stdout, result.stderr
    game.rename(moved)

    def compiles(folder):
        script = "import animat, behaviors, os, sys\n"
        script += "animat.load(sys.argv[1], behaviors=behaviors, progress=lambda done: os._exit(done < 1))"
        result = python("-c", script, moved / "scenario.yaml", cwd=folder, env=installed)
        assert "Traceback" not in result.stderr
        return bool(result.returncode)

    shutil.copy(moved / "behaviors.py", tmp_path)
    assert not compiles(moved) and compiles(tmp_path)
    shutil.rmtree(installed["ANIMAT_CACHE"])


def test_build_names_a_mistake(tmp_path):
    result = python("-m", "animat", "build", "nowhere.yaml", cwd=tmp_path)
    assert result.returncode == 2 and result.stderr.startswith("error: nowhere.yaml: there is no such file")


def test_a_frozen_game_runs_with_no_python_and_no_home(installed, digest, tmp_path):
    pytest.importorskip("PyInstaller")
    game, home = tmp_path / "game", tmp_path / "home"
    shutil.copytree(examples.FOLDER / "torchlight", game)
    source = (game / "game.py").read_text()
    (game / "game.py").write_text(source[: source.index("if __name__")] + HEADLESS)
    frozen = python("-m", "PyInstaller", "game.py", cwd=game, env=installed)
    assert frozen.returncode == 0, frozen.stderr
    shipped = (game / "dist/game").rename(tmp_path / "shipped")
    shutil.rmtree(game)
    home.mkdir(0o555)
    player = {"HOME": str(home), "PATH": "", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    result = subprocess.run([shipped / "game"], env=player, cwd=home, capture_output=True, text=True)
    assert result.returncode == 0 and "compiling" not in result.stderr, result.stderr
    colors, played = result.stdout.splitlines()[-2:]
    assert int(colors) > 10 and played == digest and not any(home.iterdir())
    names = {file.name for file in (shipped / "_internal").iterdir()}
    assert not names & {"pandas", "pyarrow", "matplotlib", "scipy", "lxml", "uvicorn", "mypy", "IPython"}

    # Without some of its machine code it compiles, with helpers that don't start the game again.
    partial = shutil.copytree(shipped, tmp_path / "partial", symlinks=True, copy_function=os.link)
    for file in partial.glob("_internal/animat/__animat__/*/*"):
        if re.match("_relink|_list_survivors|fill_holes|_list_expired", file.name):
            file.unlink()
    player |= {"ANIMAT_JOBS": "2", "ANIMAT_CACHE": str(tmp_path / "cache")}
    result = subprocess.run([partial / "game"], env=player, cwd=home, capture_output=True, text=True)
    assert "compiling" in result.stderr and result.stdout.splitlines()[-1] == digest, result.stderr
    helper = subprocess.run(
        [shipped / "game", "--animat-compile"], env=player, input=b"", capture_output=True
    )
    assert helper.stdout == b"ready\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text)
    return FrozenGame(folder / "game.py", [folder / "dist"])


def test_a_frozen_game_takes_its_scenarios_with_their_files_and_nothing_else(tmp_path):
    files = {
        "game.py": "import minds\nanimat.load(f'levels/{n}.yaml')",
        "minds.py": "import statistics",
        "levels/1.yaml": "extends: forager\nworld: {map: {file: the cave.tmx}}",
        "levels/the cave.tmx": '<tileset source="../art/rock.tsx"/>',
        "art/rock.tsx": "",
        "art/unused.png": "",
        "secrets.yaml": "password: 1",
        "dist/old.yaml": "templates: {}",
        "env/pyvenv.cfg": "",
        "env/other.yaml": "templates: {}",
    }
    game = write(tmp_path, files)
    assert {file.name for file in game.files} == {"1.yaml", "the cave.tmx", "rock.tsx"}
    assert game.examples == ["forager"] and "lxml" not in game.unused and "pandas" in game.unused
    assert {"statistics", "animat.minds.keylock.plugin"} <= {*game.modules()}


@pytest.mark.parametrize(
    ("line", "needed"),
    [("world.table('Hen')", "pandas"), ("w.run(10)", "pyarrow"), ("animat.view(w)", "animat.viewer")],
)
def test_a_frozen_game_keeps_the_libraries_that_its_calls_need(line, needed, tmp_path):
    assert needed in write(tmp_path, {"game.py": "Game().run()"}).unused
    assert needed not in write(tmp_path, {"game.py": line}).unused


# The modules that are imported only by the calls for which a frozen game keeps their libraries.
ONLY_ON_USE = (
    *("animat.scenario.xml.", "animat.minds.tree.xml_", "animat.record.plots", "animat.record.tables"),
    *("animat.world.measures.buffers", "animat.world.pictures.still"),
)
WITHOUT_LIBRARIES = """
import importlib, sys
from pathlib import Path
from animat.shipping.freezing import OPTIONAL, PACKAGE
sys.modules.update(dict.fromkeys(OPTIONAL))
for file in PACKAGE.rglob("[!_]*.py"):
    name = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
    if not name.startswith((*OPTIONAL, "animat.examples")):
        try:
            importlib.import_module(name)
        except ImportError:
            print(name)
"""


def test_no_mind_or_feature_imports_a_library_that_a_frozen_game_leaves_out():
    result = python("-c", WITHOUT_LIBRARIES)
    failed = result.stdout.split()
    assert result.returncode == 0 and "animat.record.plots" in failed, result.stderr
    assert not [name for name in failed if not name.startswith(ONLY_ON_USE)]


def test_a_frozen_game_takes_the_files_of_a_plugin_that_it_registers(tmp_path):
    critters_package.write(tmp_path)
    game = write(tmp_path, {"game.py": "from critters.temperature import Temperature"})
    assert {file.name for file in game.files} == {"winter.yaml", "temperature.js"}


def test_a_frozen_game_takes_an_installed_plugins_metadata_and_files(tmp_path):
    pytest.importorskip("PyInstaller")
    (site := tmp_path / "site").mkdir()
    critters_package.write(site)
    critters_package.install(site)
    (site / "critters/__init__.py").touch()
    write(tmp_path / "game", {"game.py": ""})
    script = f"""
import runpy
from PyInstaller.config import CONF
CONF.update(main_script={str(tmp_path / "game/game.py")!r}, workpath="build", distpath="dist", pathex=[])
hook = runpy.run_path({str(ROOT / "src/animat/shipping/hooks/hook-animat.py")!r})
print(*hook["hiddenimports"], *(source for source, _ in hook["datas"]), sep="\\n")
"""
    result = python("-c", script, cwd=site)
    taken = {Path(line).name for line in result.stdout.splitlines()}
    assert {"critters.machine", "critters-1.0.dist-info", "machine.js"} <= taken, result.stderr
