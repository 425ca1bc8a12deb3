"""Finds where a behavior would draw random numbers that the world neither seeds nor saves."""

import random
import sys
from collections.abc import Iterator
from importlib import import_module
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any

import numpy as np

from animat.behaviors.functions import Behavior
from animat.behaviors.inspection import Use
from animat.behaviors.origins import package_of
from animat.behaviors.reach import Reach, reading_of, references

INSTEAD = {
    "me.random()": "random rand random_sample ranf",
    "me.uniform(low, high)": "uniform",
    "me.normal(mean, deviation)": "gauss normal normalvariate randn standard_normal",
    "me.randint(low, high), which includes `high`": "randint randrange integers",
    "me.choice(options)": "choice",
    "me.choice(options, weights), once for each": "choices",
    "me.sample(options, k)": "sample",
    "me.shuffled(options), which gives a new list": "shuffle permutation",
}
ANY_OTHER = "me.random() and its kin, or np.random.default_rng(me.randint(0, 2**32)) inside the behavior"
# Called with a seed, these give the same numbers in every run.
SEEDABLE = ("Random", "default_rng", "RandomState", "Generator", "PCG64", "Philox", "SeedSequence")
MODULES = ("random", "numpy.random", "secrets")


def _is_generator(value: Any) -> bool:
    # NumPy imports its module `random` on first use, which is slow.
    numpys = (np.random.Generator, np.random.RandomState) if "numpy.random" in sys.modules else ()
    return isinstance(value, (random.Random, *numpys))


def _draws(value: Any, use: Use) -> str | None:
    """The name of the random function that a use of a global comes to."""
    for at, name in enumerate((*use.path[1:], "")):
        if _is_generator(value):
            return name or "random"
        if isinstance(value, BuiltinMethodType | MethodType) and _is_generator(value.__self__):
            return value.__name__
        if isinstance(value, ModuleType) and value.__name__ in MODULES:
            is_seeded = name in SEEDABLE and not use.called_bare and at == len(use.path) - 2
            return None if is_seeded else name or "random"
        if use.called_bare and not name and getattr(value, "__name__", None) in SEEDABLE:
            return value.__name__ if package_of(value) in ("random", "numpy") else None
        value = np.random if value is np and name == "random" else getattr(value, "__dict__", {}).get(name)
    return None


def unseeded_draws(behavior: Behavior) -> Iterator[tuple[str, str]]:
    """Where, and what to say."""
    return iter(()) if behavior.is_seeded else draws_in(Reach([behavior]))


def draws_in(reach: Reach) -> Iterator[tuple[str, str]]:
    for function in reach.functions:
        named = dict(references(function))
        for use in reading_of(function).uses:
            root = use.path[0]
            value = import_module(root) if use.imported and root in (*MODULES, "numpy") else named.get(root)
            if name := _draws(value, use):
                yield f"{function.__code__.co_filename}:{use.line}", _advice(".".join(use.path), name)
    for name, value, user in reach.values.values():
        if _is_generator(value):
            yield f"{user.__code__.co_filename}:{user.__code__.co_firstlineno}", _advice(name, "")


def _advice(spelled: str, name: str) -> str:
    call = next((call for call, names in INSTEAD.items() if name in names.split()), ANY_OTHER)
    return f"it draws from {spelled}, which the world neither seeds nor saves; use {call}"
