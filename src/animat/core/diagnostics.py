"""The user's line and the reason, out of the hundreds of lines that Numba has to say about a failure."""

import re
from collections.abc import Callable
from pathlib import Path
from types import CodeType

import numba

from animat.core.annotations import REFUSAL
from animat.core.columns import Columns
from animat.core.errors import AnimatError, unknown

LIBRARIES = {Path(__file__).resolve().parents[1], Path(numba.__file__).resolve().parent}
COLOR = re.compile(r"\x1b\[[0-9;]*m")
PLACE = re.compile(r"During: .* at (.+) \((\d+)\)")
EXCERPT = re.compile(r'File "(.+)", line (\d+)')
# Numba nests the error of a function that is called within that of the call.
NESTED = re.compile(r"raised a specific error:\s+\w+: Failed in nopython mode")
MISSING = (
    r"Unknown attribute '(?P<name>\w+)' of type (?:OptionalType\()?(?P<owner>\w+)",
    r"Cannot resolve setattr: \((?P<owner>\w+).*\)\.(?P<name>\w+)",
)
# Python's names for Numba's types, by how those start. A handle's class keeps its own.
TYPES = {
    r"Literal\[(\w+)\]": r"\1",
    r"u?int\d+": "int",
    r"float\d+": "float",
    r"bool": "bool",
    r"unicode_type": "str",
    r"none": "None",
    r"\(\)|(Named)?(Uni)?Tuple": "tuple",
    r"(reflected )?list|LiteralList|Numbers|Rows|Ragged": "list",
    r"(reflected )?set|Members": "set",
    r"Dict|LiteralStrKey|Table|MixedDict": "dict",
    r"(readonly )?array": "array",
    r"range": "range",
    r"slice": "slice",
    r"(Bound)?Function|type\(CPU": "function",
    r"(OwnTraits|ShownTraits)": "traits",
    r"([A-Z][a-z]+)\(": r"\1",
}
OPERATORS = {
    **{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "neg": "-"},
    **{"and_": "&", "or_": "|", "xor": "^", "lshift": "<<", "rshift": ">>", "invert": "~", "not_": "not"},
    **{"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=", "contains": "`in`"},
    **dict.fromkeys(("getitem", "setitem", "static_getitem", "static_setitem"), "indexing"),
    "_are_one": "`is`",
    "getiter": "a loop",
}


def type_name(spelled: str) -> str:
    spelled = re.sub(r"^\w+=", "", spelled.strip())
    if spelled.startswith("OptionalType("):
        return f"{type_name(spelled.partition('(')[2])} or None"
    found = (match.expand(name) for pattern, name in TYPES.items() if (match := re.match(pattern, spelled)))
    return next(found, "another type")


def _types(spelled: str) -> str:
    """From Numba's list of types, which have lists of their own in brackets."""
    parts, depth = [""], 0
    for letter in spelled:
        depth += (letter in "([<") - (letter in ")]>")
        parts[-1] += letter
        if letter == "," and not depth:
            parts.append("")
    return " and ".join(map(type_name, parts))


def _operation(name: str, types: str) -> str:
    symbol = OPERATORS.get(name) or OPERATORS.get(name[1:] if name[0] == "i" else "", name.strip("_"))
    if symbol.isidentifier() and "_" in symbol:  # a function of Numba's, such as array_mean
        symbol = symbol.rpartition("_")[2]
    if symbol in ("Literal", "array") or "Identical" in types:
        return "`is` doesn't compile here; use ==" if "Identical" in types else "this call doesn't compile"
    return f"{symbol} doesn't compile for {_types(types)}"


# The first of these that is found says it best.
REASONS: dict[str, Callable[..., str]] = {
    r">>> \w+\(MixedDict\(|of type MixedDict\(": lambda: (
        "a dict whose values differ in type compiles if it is only read, by keys that are written out"
    ),
    r"'(\w+)' is read-only": lambda name: f"it sets {name}, which is read-only here",
    MISSING[0]: lambda name, owner: f"{name} doesn't compile as an attribute of {type_name(owner + '(')}",
    MISSING[1]: lambda owner, name: f"it sets {name}, which is read-only here",
    r"Cannot unify (.*?) and (.*) for '([^']*)'": lambda one, other, name: (
        f"{re.split('[.~@]', name)[0] if name[0] != '$' else 'a value'} is {type_name(one)} in one place "
        f"and {type_name(other)} in another"
    ),
    r"NRT required but not enabled|Only accept returning of array": lambda: (
        "it allocates; keep the values in a column"
    ),
    r"NameError: (name '\w+' is not defined)": str,
    r"Untyped global name '(\w+)'": lambda name: f"it uses {name}, which is no constant, and not @compiled",
    r"No conversion from none to \w+ for '\$\w*return": lambda: (
        "it can end without returning the number that its annotation promises"
    ),
    r"Can't unify return type": lambda: "it returns different types in different places",
    r"Cannot infer the type|imprecise": lambda: (
        "it has an empty list or dict, and nothing says what goes in it"
    ),
    r"No implementation of function[^\n]*\n\s+>>> (\S+?)\((.*)\)": _operation,
    r"Cannot cast (.*) to (\w+)": lambda given, wanted: (
        f"it has {type_name(given)} where {type_name(wanted)} is needed"
    ),
    r"Invalid use of (?:BoundFunction\(.*?\.)?(\w+).* with (?:parameters|argument.*?:) \((.*)\)": _operation,
    r"(missing a required argument: '\w+'|too many positional arguments|unexpected keyword .*)": str,
    r"(unknown \w+ '.*|it mentions no \w+ by name)": str,
}


def reason_in(text: str) -> str | None:
    found = (say(*match.groups()) for pattern, say in REASONS.items() if (match := re.search(pattern, text)))
    return next(found, None)


def missing_in(text: str) -> tuple[str, str]:
    """The class and the name of an attribute that was not found, if any."""
    found = next(filter(None, (re.search(pattern, text) for pattern in MISSING)), None)
    return (found["owner"], found["name"]) if found else ("", "")


def _innermost(code: CodeType, error: Exception) -> tuple[str, str]:
    """The deepest line outside the libraries at which `code` failed, and what Numba said there."""
    whole = COLOR.sub("", str(error))
    places = sorted([*PLACE.finditer(whole), *EXCERPT.finditer(whole)], key=re.Match.start)
    own = next((each for each in places if LIBRARIES.isdisjoint(Path(each[1]).resolve().parents)), None)
    line = getattr(getattr(error, "loc", None), "line", code.co_firstlineno)
    where = f"{own[1]}:{own[2]}" if own else f"{code.co_filename}:{line}"
    return where, NESTED.split(whole[: own.start()] if own else whole)[-1]


def _missing_column(text: str, state: type[Columns]) -> str | None:
    owner, name = missing_in(text)
    is_struct = re.search(rf"(of type |setattr: \(){owner}\(", text)
    if is_struct or owner not in (each.__name__ for each in state.__mro__):
        return None
    if state.core and (name in state.slots or owner == state.core.__name__):
        fix = "if it is a plugin's, annotate the state with the class that declares it"
        return f"{unknown('column', name, state.core.slots)} ({fix})"
    return unknown("column", name, state.slots)


def _plugins_mistake(text: str, state: type[Columns]) -> str | None:
    return refusal[0] if (refusal := REFUSAL.search(text)) else _missing_column(text, state)


def member_mistake(code: CodeType, state: type[Columns], error: Exception) -> tuple[str, str] | None:
    """Where a plugin's member of `me` lacks a column or belies an annotation, and what to say."""
    where, text = _innermost(code, error)
    return (where, reason) if (reason := _plugins_mistake(text, state)) else None


def kernel_error(code: CodeType, state: type[Columns], error: Exception) -> AnimatError:
    """For a plugin's kernel that doesn't compile. The mistake may be in a function that it calls."""
    where, text = _innermost(code, error)
    reason = _plugins_mistake(text, state) or reason_in(text) or "this line does not compile"
    return AnimatError(f"{where}: in the kernel {code.co_name}: {reason}")


def bounds_error(code: CodeType, declared: type[Columns], s: Columns) -> AnimatError:
    """For a plugin's kernel that met an index out of bounds. `declared` is the class that it annotates."""
    engines = s.core.columns if s.core else ()
    shapes = {name: s.arrays[name].shape for name in declared.columns if name not in engines}
    listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
    cause = "an index is negative or out of bounds" + f"; its columns' shapes are {listed}" * bool(shapes)
    for size in (size for name in shapes for size in declared.columns[name].shape):
        if isinstance(size, str) and not s.sizes[size]:
            cause = f"an index is out of bounds, and {size!r} has size 0; call s.resize({size}=...) first"
    return AnimatError(f"{code.co_filename}:{code.co_firstlineno}: in the kernel {code.co_name}: {cause}")
