"""The user's line and the reason, out of the hundreds of lines that Numba has to say about a failure."""

import re
from collections.abc import Callable

from animat.behaviors.inspection import MEMBER
from animat.behaviors.program import Program

COLOR = re.compile(r"\x1b\[[0-9;]*m")
PLACE = re.compile(r"During: .* at (.+) \((\d+)\)")
OWNERS = {"OwnTraits": "trait", "ShownTraits": "trait", "Params": "param", "Agent": MEMBER}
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
    r"(reflected )?list|LiteralList|Numbers|Rows": "list",
    r"(reflected )?set|Members": "set",
    r"Dict|LiteralStrKey|Table": "dict",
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


def _type(spelled: str) -> str:
    spelled = re.sub(r"^\w+=", "", spelled.strip())
    if spelled.startswith("OptionalType("):
        return f"{_type(spelled.partition('(')[2])} or None"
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
    return " and ".join(map(_type, parts))


def _operation(name: str, types: str) -> str:
    symbol = OPERATORS.get(name) or OPERATORS.get(name[1:] if name[0] == "i" else "", name.strip("_"))
    if symbol.isidentifier() and "_" in symbol:  # a function of Numba's, such as array_mean
        symbol = symbol.rpartition("_")[2]
    if symbol in ("Literal", "array") or "Identical" in types:
        return "`is` doesn't compile here; use ==" if "Identical" in types else "this call doesn't compile"
    return f"{symbol} doesn't compile for {_types(types)}"


# The first of these that is found says it best.
REASONS: dict[str, Callable[..., str]] = {
    r"'(\w+)' is read-only": lambda name: f"it sets {name}, which is read-only here",
    MISSING[0]: lambda name, owner: f"{name} doesn't compile as an attribute of {_type(owner + '(')}",
    MISSING[1]: lambda owner, name: f"it sets {name}, which is read-only here",
    r"Cannot unify (.*?) and (.*) for '([^']*)'": lambda one, other, name: (
        f"{re.split('[.~@]', name)[0] if name[0] != '$' else 'a value'} is {_type(one)} in one place "
        f"and {_type(other)} in another"
    ),
    r"Can't unify return type": lambda: "it returns different types in different places",
    r"Cannot infer the type|imprecise": lambda: (
        "it has an empty list or dict, and nothing says what goes in it"
    ),
    r"No implementation of function[^\n]*\n\s+>>> (\S+?)\((.*)\)": _operation,
    r"Cannot cast (.*) to (\w+)": lambda given, wanted: (
        f"it has {_type(given)} where {_type(wanted)} is needed"
    ),
    r"Invalid use of (?:BoundFunction\(.*?\.)?(\w+).* with (?:parameters|argument.*?:) \((.*)\)": _operation,
    r"(missing a required argument: '\w+'|too many positional arguments|unexpected keyword .*)": str,
    r"(unknown \w+ '.*|it mentions no \w+ by name)": str,
}


def obstacle(program: Program, error: Exception) -> tuple[str, str, tuple[str, str]]:
    """Where the failure is and why, and the kind and spelling of the name that it couldn't find, if any."""
    # An error within the user's own function says more than the errors of the calls that led to it.
    code, cause = program.first_failure() or (program.behavior.code, error)
    text = COLOR.sub("", str(cause))
    location = getattr(cause, "loc", None)
    lines = [line for file, line in PLACE.findall(text) if file == code.co_filename]
    lines += [location.line] if location and location.filename == code.co_filename else []
    found = (say(*match.groups()) for pattern, say in REASONS.items() if (match := re.search(pattern, text)))
    reason = getattr(cause, "reason", None) or next(found, "this line runs only in the interpreter")
    missing = next(filter(None, (re.search(pattern, text) for pattern in MISSING)), None)
    name = (OWNERS.get(missing["owner"], ""), missing["name"]) if missing else ("", "")
    return f"{code.co_filename}:{lines[0] if lines else code.co_firstlineno}", reason, name


def cause_of(error: BaseException) -> str:
    """A failure at run time."""
    if wanted := re.fullmatch(r"expected (.*), got None", str(error), re.DOTALL):
        return f"TypeError: None was used where {_type(wanted[1])} is needed"
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
