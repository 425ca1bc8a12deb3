"""Makes `other is mate` mean what it says, though each look at an entity or a tile gives a new handle."""

from enum import Enum
from types import CodeType
from typing import Any

from numba import types

from animat.behaviors.ground import Tile
from animat.behaviors.inspection import CONSTANTS
from animat.behaviors.other import Other
from animat.core.jit import Callee, expose
from animat.core.structs import StructType, struct


def _are_one(one: Any, other: Any) -> bool:
    kind = Other if isinstance(one, Other) else Tile
    return one == other if isinstance(one, kind) and isinstance(other, kind) else one is other


def _equal(one: Any | None, other: Any | None) -> bool:
    return one == other


_compare = Callee(_equal, inline=True)


def _type_comparison(args: Any, keywords: Any) -> Any:
    kinds = [each.type if isinstance(each, types.Optional) else each for each in args]
    classes = [
        each.cls if isinstance(each, StructType) else getattr(each, "instance_class", object)
        for each in kinds
    ]
    is_by_value = any(all(issubclass(each, kind) for each in classes) for kind in (Other, Tile, Enum))
    return _compare.signature(args, keywords) if is_by_value else None


expose(_are_one, _type_comparison, _compare.lower)


@struct
class Identical:
    """`a is b` becomes `(a, b) in Identical()`, which needs no call and so suits every version's bytecode."""

    def __contains__(self, pair: Any) -> bool:
        return _are_one(pair[0], pair[1])

    def __repr__(self) -> str:
        return "Identical()"


def with_identity(code: CodeType) -> CodeType:
    from bytecode import Bytecode, Instr

    steps, rewritten = Bytecode.from_code(code), list[Any]()
    for step in steps:
        name = getattr(step, "name", "")
        if name == "LOAD_CONST" and isinstance(step.arg, CodeType):  # type: ignore[union-attr]
            step.arg = with_identity(step.arg)  # type: ignore[union-attr]
        if (
            isinstance(step, Instr)
            and name == "IS_OP"
            and getattr(rewritten[-1], "name", "") not in CONSTANTS
        ):
            parts = ("BUILD_TUPLE", 2), ("LOAD_CONST", Identical()), ("CONTAINS_OP", step.arg)
            rewritten += (Instr(*part, location=step.location) for part in parts)
        else:
            rewritten.append(step)
    steps[:] = rewritten
    return steps.to_code()
