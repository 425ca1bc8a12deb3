"""Runs users' Python files, and runs them again once they have been edited."""

import ast
import importlib
import importlib.util
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import animat
from animat.core.errors import AnimatError
from animat.scenario.file_log import note_file

# A module's globals, which its functions keep even after it has been replaced.
Namespace = Mapping[str, Any]


def run_file(file: Path) -> ModuleType:
    """Run a file as a module that can import its neighbors."""
    module = ModuleType(f"animat_with_{file.stem}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    folder = str(file.parent.resolve())
    sys.path[:] = [folder, *(each for each in sys.path if each != folder)]
    with _running(file):
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


@contextmanager
def _running(file: Path) -> Iterator[None]:
    """An error is placed on the last of the user's own lines that led to it."""
    # Python's own cache goes by size and by time to the second, which can miss a quick edit.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    except (Exception, SystemExit) as error:
        places = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
        cause: object = "the file ends the program" if isinstance(error, SystemExit) else error
        if isinstance(error, SyntaxError) and error.filename:
            places, cause = [*places, (error.filename, error.lineno)], error.msg
        if isinstance(error, ModuleNotFoundError):
            note_file(file.parent / f"{error.name}.py")
        own = [(name, line) for name, line in places if name == str(file) or _is_users(name)]
        for name, _ in own:
            note_file(Path(name))
        place = "{}:{}".format(*own[-1]) if own else file
        raise AnimatError(f"{place}: {type(error).__name__}: {cause}") from None
    finally:
        sys.dont_write_bytecode = writes_bytecode


@cache
def _libraries() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(each).resolve() for each in (*folders, *animat.__path__)]


def _is_users(name: str) -> bool:
    """Whether a file or a folder is outside Python, its installed packages and animat."""
    path = Path(name).resolve()
    return (path.is_dir() or (path.suffix == ".py" and path.is_file())) and not any(
        map(path.is_relative_to, _libraries())
    )


def _can_rerun(module: Namespace) -> bool:
    place = module.get("__file__") or next(iter(module.get("__path__", ())), None)
    return bool(place) and module["__name__"] != "__main__" and _is_users(str(place))


def _imports(module: Namespace) -> Iterator[str]:
    """The names that its file may import, with the packages above them."""
    # Running a file that can't be read or parsed will say so.
    with suppress(OSError, SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(Path(module.get("__file__") or "").read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names]
                if isinstance(node, ast.ImportFrom):
                    relative = "." * node.level + (node.module or "")
                    base = importlib.util.resolve_name(relative, module["__package__"])
                    names = [f"{base}.{name}" for name in names]
                for steps in (name.split(".") for name in names):
                    yield from (".".join(steps[:count]) for count in range(1, len(steps) + 1))


def _reached(roots: Iterable[Namespace]) -> dict[str, Namespace]:
    """These modules and the user's own that they import, by name."""
    found, waiting = dict[str, Namespace](), list(roots)
    while waiting:
        if (module := waiting.pop())["__name__"] not in found and _can_rerun(module):
            found[module["__name__"]] = module
            waiting += [vars(sys.modules[name]) for name in _imports(module) if sys.modules.get(name)]
    return found


def _home(given: Any) -> Namespace | None:
    """A module of the user's, or the one that defines a function at its top level."""
    if isinstance(given, ModuleType):
        return vars(given) if _can_rerun(vars(given)) else None
    module = getattr(getattr(given, "function", None), "__globals__", {})
    return module if module.get(getattr(given, "name", None)) is given and _can_rerun(module) else None


def _listed(behaviors: Any) -> list[Any]:
    return [*behaviors] if isinstance(behaviors, Iterable) else [behaviors]


def files_of(behaviors: Any) -> set[Path]:
    modules = _reached(filter(None, map(_home, _listed(behaviors)))).values()
    return {Path(each["__file__"]).absolute() for each in modules if each.get("__file__")}


def rerun(behaviors: Any, *, imported: bool) -> list[Any]:
    """The same modules and functions, as their files now have them. A function that is gone is left out.

    Without `imported`, only the files that `run_file` ran are run again, with what they import.
    """
    behaviors = _listed(behaviors)
    homes = [
        home if (home := _home(each)) and (imported or not home["__spec__"]) else None for each in behaviors
    ]
    roots = {home["__name__"]: home for home in homes if home}
    stale = {name: sys.modules.pop(name) for name in _reached(roots.values()) if name in sys.modules}
    for cached in filter(None, (getattr(module, "__cached__", None) for module in stale.values())):
        with suppress(OSError):
            Path(cached).unlink()
    importlib.invalidate_caches()
    try:
        fresh = {name: _run_again(home) for name, home in roots.items()}
    except AnimatError:
        sys.modules.update(stale)
        raise

    def successor(given: Any, home: Namespace | None) -> Any:
        if home is None:
            return given
        module = fresh[home["__name__"]]
        return module if isinstance(given, ModuleType) else getattr(module, given.name, None)

    return [each for each in map(successor, behaviors, homes) if each is not None]


def _run_again(module: Namespace) -> ModuleType:
    file = Path(module["__file__"])
    if not module["__spec__"]:
        return run_file(file)
    with _running(file):
        return importlib.import_module(module["__name__"])
