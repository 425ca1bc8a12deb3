"""Tells the user's code from libraries, and from animat's own."""

import os
import site
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
# What the file of a function that animat wrote starts with.
COMPOSED = "<animat: "
# As code objects name it, which in a frozen program is a relative path.
_ANIMAT = f"{Path(sys._getframe().f_code.co_filename).parent.parent}{os.sep}"


def package_of(value: FunctionType | ModuleType | type) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
    return module if module.startswith("animat.examples") else module.partition(".")[0]


def is_generated(code: CodeType) -> bool:
    """Such as the `__init__` of a dataclass."""
    return code.co_filename == "<string>" and code.co_name.startswith("__")


def is_animats_file(file: str) -> bool:
    return file.startswith((_ANIMAT, COMPOSED)) and not file.startswith(f"{_ANIMAT}examples{os.sep}")


def is_engines_anywhere(file: str) -> bool:
    """Cached machine code names the engine's files where the installation that compiled it has them."""
    _, found, inner = file.rpartition(f"{os.sep}animat{os.sep}")
    return bool(found) and is_animats_file(own := f"{_ANIMAT}{inner}") and Path(own).is_file()


def is_bundled(code: CodeType) -> bool:
    """Whether it comes with animat, as the examples do."""
    return code.co_filename.startswith(_ANIMAT)


def is_users_file(file: str) -> bool:
    return not is_animats_file(file) and (
        file.startswith(_ANIMAT) or not file.startswith((*INSTALLED, "<frozen"))
    )


def is_users(value: FunctionType | ModuleType | type, home: str) -> bool:
    """`home` is the package of a behavior, which counts as the user's even if it is installed."""
    package = package_of(value)
    file: str | None
    if isinstance(value, FunctionType):
        file = value.__code__.co_filename
    else:
        module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
        file = getattr(module, "__dict__", {}).get("__file__")
    if package in ("animat", "numpy", "numba"):
        return False
    if not file or file.startswith("<frozen") or hasattr(sys, "frozen"):
        return package not in sys.stdlib_module_names
    return package == home or is_users_file(file)


def is_followed(value: FunctionType | ModuleType, home: str) -> bool:
    """Whether it is compiled along with a behavior, and so is part of that machine code's key."""
    return is_users(value, home) or package_of(value) not in (
        "animat",
        "numpy",
        "numba",
        *sys.stdlib_module_names,
    )
