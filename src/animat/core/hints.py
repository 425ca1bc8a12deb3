"""Hints to the optimizer, which change no result."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config

from animat.core.jit import expose


@contextmanager
def pairing_operations() -> Iterator[None]:
    """Within this, LLVM does like operations, such as those on a vector's x and y, in one instruction."""
    before, config.SLP_VECTORIZE = config.SLP_VECTORIZE, 1
    try:
        yield
    finally:
        config.SLP_VECTORIZE = before


def emit_rarely(builder: Any) -> None:
    nothing = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(ir.VoidType(), []), "llvm.sideeffect"
    )
    set.add(builder.call(nothing, []).attributes, "cold")  # llvmlite's own `add` doesn't know it


def rarely() -> None:
    """Marks a branch that is seldom taken, so that the usual path is straight and keeps the registers."""


def _lower_rarely(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    emit_rarely(builder)
    return context.get_dummy_value()


expose(rarely, lambda args, keywords: types.none(), _lower_rarely)
