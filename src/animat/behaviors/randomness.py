"""Finds where a behavior would draw random numbers that the world neither seeds nor saves."""

import functools
import random
import sys
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from animat.behaviors.freezing import reading_of, references
from animat.behaviors.functions import Behavior
from animat.behaviors.inspection import Use
from animat.behaviors.origins import is_users, package_of

INSTEAD = {
    "me.random()": "random rand random_sample ranf",
    "me.uniform(low, high)": "uniform",
    "me.normal(mean, deviation)": "gauss normal normalvariate randn standard_normal",
    "me.randint(low, high), which includes `high`": "randint randrange integers",
    "me.choice(options)": "choice",
    "sorted(items, key=lambda _: me.random())": "shuffle permutation sample",
}
ANY_OTHER = "me.random() and its kin, or np.random.default_rng(me.randint(0, 2**32)) inside the behavior"
# Called with a seed, these give the same numbers in every run.
SEEDABLE = ("Random", "default_rng", "RandomState", "Generator", "PCG64", "Philox", "SeedSequence")
MODULES = ("random", "numpy.random", "secrets")
MOST_ITEMS = 256


def _is_generator(value: Any) -> bool:
    # NumPy imports its module `random` on first use, which is slow.
    numpys = (np.random.Generator, np.random.RandomState) if "numpy.random" in sys.modules else ()
    return isinstance(value, (random.Random, *numpys))


def _draws(value: Any, use: Use) -> str | None:
    """The name of the random function that a use of a global comes to."""
    for at, name in enumerate((*use.path[1:], "")):
        if _is_generator(value):
            return name or "random"
        if _is_generator(getattr(value, "__self__", None)):
            return value.__name__
        if isinstance(value, ModuleType) and value.__name__ in MODULES:
            is_seeded = name in SEEDABLE and not use.called_bare and at == len(use.path) - 2
            return None if is_seeded else name or "random"
        if use.called_bare and not name and getattr(value, "__name__", None) in SEEDABLE:
            return value.__name__ if package_of(value) in ("random", "numpy") else None
        value = np.random if value is np and name == "random" else getattr(value, "__dict__", {}).get(name)
    return None


def _inside(value: Any, home: str) -> list[Any]:
    """What else may run, or be drawn from, when code has this value."""
    if isinstance(value, Behavior):
        return [value.function]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, dict | list | tuple):
        return list(value.values() if isinstance(value, dict) else value) if len(value) <= MOST_ITEMS else []
    return [
        getattr(value, name) for name in ("py_func", "__wrapped__") if name in getattr(value, "__dict__", ())
    ]


def unseeded_draws(behavior: Behavior) -> Iterator[tuple[str, str]]:
    """Where, and what to say."""
    home, seen = package_of(behavior.function), set[int]()
    # Each value comes with the names that the code which reached it mentions, and the place of that code.
    waiting: list[tuple[Any, frozenset[str], str]] = [(behavior.function, frozenset(), "")]
    while waiting:
        value, words, where = waiting.pop()
        if _is_generator(value) or _is_generator(getattr(value, "__self__", None)):
            yield where, _advice("a generator of its own", next(iter(sorted(words & _known())), ""))
        elif isinstance(value, FunctionType):
            if id(value) not in seen and (value is behavior.function or is_users(value, home)):
                seen.add(id(value))
                reading, named = reading_of(value), dict(references(value))
                file, first = value.__code__.co_filename, value.__code__.co_firstlineno
                for use in reading.uses:
                    root = sys.modules.get(use.path[0]) if use.imported else named.get(use.path[0])
                    if name := _draws(root or (use.imported and use.path[0] in MODULES and random), use):
                        yield f"{file}:{use.line}", _advice(".".join(use.path), name)
                waiting += ((each, reading.words | words, f"{file}:{first}") for each in named.values())
        elif id(value) not in seen and type(value) not in (int, float, str, np.ndarray):
            owner = value if isinstance(value, type | ModuleType) else type(value)
            seen.update(() if isinstance(value, ModuleType) and where else [id(value)])
            inner = _inside(value, home)
            if is_users(owner, home) or owner.__name__ == "SimpleNamespace":
                members = {
                    name: each for base in getattr(owner, "__mro__", ()) for name, each in vars(base).items()
                }
                members |= getattr(value, "__dict__", {})
                inner += [
                    each
                    for name, each in members.items()
                    if name in words and not isinstance(each, ModuleType)
                ]
            waiting += ((each, words, where) for each in inner)


def _known() -> set[str]:
    return {name for names in INSTEAD.values() for name in names.split()}


def _advice(spelled: str, name: str) -> str:
    call = next((call for call, names in INSTEAD.items() if name in names.split()), ANY_OTHER)
    return f"it draws from {spelled}, which the world neither seeds nor saves; use {call}"
