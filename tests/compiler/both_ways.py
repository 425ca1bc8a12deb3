"""Runs small functions compiled and in the interpreter, which is the oracle."""

import bisect
import heapq
import itertools
import math
import statistics
import textwrap
import warnings
from collections import Counter, defaultdict, deque
from operator import itemgetter

import numba
import numpy as np

import animat
import animat.behaviors.keys
from animat.behaviors.freezing import bind_globals
from animat.behaviors.program import Program
from animat.compiler.overloads import is_whole, overloaded

SCOPE = {"math": math, "np": np, "heapq": heapq, "statistics": statistics, "Vec": animat.Vec}
SCOPE |= {"itertools": itertools, "deque": deque, "Counter": Counter, "defaultdict": defaultdict}
SCOPE |= {"bisect": bisect, "itemgetter": itemgetter}


def define(body, **scope):
    """A function of `a` and `b`, from an expression or from statements."""
    body = textwrap.dedent(body).strip()
    source = "def case(a, b):\n" + textwrap.indent(body if "return" in body else f"return {body}", "    ")
    exec(compile(source, "cases.py", "exec"), scope := {**SCOPE, **scope})
    return scope["case"]


def _whole(value: int):
    return True, value, 0.0


def _fraction(value: float):
    return False, 0, value


_boxed = overloaded("boxed", lambda kind: _whole if is_whole(kind) else _fraction)


def program_of(function):
    return Program(bind_globals({"case": animat.behavior(function)})["case"])


def compile_together(functions, kinds):
    """One function of `(which, a, b)`, since most of the time to compile goes to each entry from Python."""
    programs = [program_of(each) for each in functions]
    assert not [each.obstacles for each in programs if each.obstacles]
    scope = {f"case{at}": each.compilable() for at, each in enumerate(programs)} | {"boxed": _boxed}
    lines = [f"    if which == {at}: return boxed(case{at}(a, b))" for at in range(len(functions))]
    exec("\n".join(["def run(which, a, b):", *lines, "    return False, 0, 0.0"]), scope)
    run = numba.njit((numba.int64, *map(numba.typeof, kinds)))(scope["run"])

    def call(which, a, b):
        is_int, whole, fraction = run(which, a, b)
        return whole if is_int else fraction

    return call


def attempt(function, *args):
    try:
        with warnings.catch_warnings(action="ignore"):
            return function(*args)
    except Exception as error:
        return error


def agree(compiled, python, may_overflow=False):
    if isinstance(compiled, OverflowError) and may_overflow:
        return True
    if isinstance(python, Exception | complex):
        return isinstance(compiled, ValueError if isinstance(python, complex) else type(python))
    if isinstance(compiled, Exception):
        return False
    if isinstance(python, int | np.integer | np.bool_):
        return compiled == python
    return math.isclose(compiled, python, rel_tol=1e-14) or (math.isnan(compiled) and math.isnan(python))


def disagreements(bodies, inputs, may_overflow=lambda body, a, b, python: False, **scope):
    functions = [define(body, **scope) for body in bodies]
    run, found = compile_together(functions, inputs[0]), {}
    for which, (body, function) in enumerate(zip(bodies, functions, strict=True)):
        for a, b in inputs:
            compiled, python = attempt(run, which, a, b), attempt(function, a, b)
            if not agree(compiled, python, may_overflow(body, a, b, python)):
                found.setdefault(body, f"for {a!r}, {b!r}: compiled {compiled!r}, Python {python!r}")
    return found
