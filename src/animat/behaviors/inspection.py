"""What one function's bytecode says: its hash, the globals that it reads and the names that it mentions."""

import dis
import hashlib
from collections.abc import Iterator
from enum import EnumType
from functools import lru_cache
from itertools import pairwise, takewhile
from types import CodeType
from typing import Any, NamedTuple

# What the first argument of each of these methods names. For any other, it is an "argument of" the method.
TAKES_NAME = {
    **dict.fromkeys(("seen", "nearest", "is_a", "held", "here", "all", "spawn"), "template"),
    **dict.fromkeys(("need", "change_need"), "need"),
    **dict.fromkeys(("smell", "gradient", "hear", "emit", "is_of"), "stimulus"),
    "diffuse": "layer of numbers",
    **dict.fromkeys(("linked", "links", "link_with", "link", "unlink"), "kind of link"),
}
HAS_ATTRIBUTES = {"layers": "tile layer", "traits": "trait", "params": "param", "globals": "global"}
# What an attribute of the first parameter is, which in a behavior is the handle.
MEMBER = "member of Agent"
# A vector of the engine's, of which the code sets a part, as in `me.traits.course.x = 1`.
PART = "part of a vector"
# An attribute that the code sets on the handle itself, as in `me.speed = 2`.
ASSIGNED = "assigned member"
# An attribute that the code sets on anything else, as in `tile.cost = 3`.
SET = "attribute that is set"
# A method of the handle whose result the code uses, as in `if me.do(buy)`.
ASKED = "result of a member"
# A global that the code sets, or sets items of.
SET_GLOBAL = "global that is set"
# A layer that it sets on a tile that it was given, or on one that it found.
SET_LAYER, SET_FOUND_LAYER = "layer that is set", "layer that is set on another tile"
# The template in a call of `spawn`, or "" if that is not written out.
SPAWNED = "template that is spawned"
MADE_UP = "signal or refusal that is an f-string"
CONSTANTS = ("LOAD_CONST", "LOAD_COMMON_CONSTANT")
ASSIGNING = ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_DEREF")
# How the instructions start that make use of a value, rather than drop it or pass it on.
TAKE_VALUES = ("POP_JUMP", "JUMP_IF", "TO_BOOL", "UNARY", "STORE", "COPY", "BINARY", "COMPARE", "LOAD_ATTR")


class Mention(NamedTuple):
    what: str
    name: str
    file: str
    line: int


class Use(NamedTuple):
    """A name from outside the function with the attributes that follow it, such as `np.random.rand`."""

    path: tuple[str, ...]
    line: int
    called_bare: bool  # with no arguments but None
    imported: bool  # by the function itself, so the path starts with a module


class Reading(NamedTuple):
    digest: bytes
    lines: tuple[int, ...]
    layout: bytes  # which of `lines` each instruction is on
    uses: tuple[Use, ...]
    assigns: frozenset[str]  # globals, and variables of functions around it
    assigns_parts: frozenset[tuple[str, str]]  # attributes of those, as in `settings.speed = 2`
    compares_identity: bool
    globals: tuple[str, ...]
    words: frozenset[str]
    mentions: tuple[Mention, ...]


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def strings_in(constant: Any) -> Iterator[str]:
    if isinstance(constant, str):
        yield str.__str__(constant)
    elif isinstance(constant, EnumType):
        yield from strings_in([each.value for each in constant])  # type: ignore[var-annotated]
    elif isinstance(constant, tuple | frozenset | list | set | dict):
        for each in constant:
            yield from strings_in(each)


def _spelled(constant: Any) -> Any:
    """A constant in a form whose `repr` is the same in every process."""
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return constant.co_name if isinstance(constant, CodeType) else constant


def _is_word(step: dis.Instruction) -> bool:
    return step.opname == "LOAD_CONST" and isinstance(step.argval, str)


def _compared_with(steps: list[dis.Instruction]) -> list[str]:
    """The words in `== "well"` or `in ("well", "sick")`, if that is what two steps say."""
    names = [step.opname for step in steps]
    if names == ["LOAD_CONST", "COMPARE_OP"] or (
        names == ["LOAD_CONST", "CONTAINS_OP"] and not _is_word(steps[0])
    ):
        return sorted(strings_in(steps[0].argval))
    return []


def _named_at(steps: list[dis.Instruction], at: int, me: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """What the attribute read at one step says is in the world, such as `traits` in `me.traits.age`."""
    if (
        steps[at].opname not in ("LOAD_ATTR", "LOAD_METHOD")
        or at < 2
        or steps[at - 1].opname == "LOAD_GLOBAL"
    ):
        return
    attribute, (earlier, owner), (after, *later) = (
        steps[at].argval,
        steps[at - 2 : at],
        steps[at + 1 : at + 4],
    )
    if local_read(owner) in me:
        yield MEMBER, attribute
    if _is_word(after):
        yield TAKES_NAME.get(attribute, f"argument of {attribute}"), after.argval
    if attribute == "spawn":
        yield SPAWNED, after.argval if _is_word(after) else ""
    if attribute in ("believes", "tell") and after.opname.startswith("LOAD_FAST") and _is_word(later[0]):
        yield "quality", later[0].argval
    if attribute in HAS_ATTRIBUTES and after.opname in ("LOAD_ATTR", "STORE_ATTR"):
        yield HAS_ATTRIBUTES[attribute], after.argval
        choice = f"choice of {'' if attribute == 'traits' else HAS_ATTRIBUTES[attribute] + ' '}{after.argval}"
        if after.opname == "STORE_ATTR" and _is_word(earlier):
            yield choice, earlier.argval
        elif after.opname == "LOAD_ATTR":
            yield from ((choice, word) for word in _compared_with(later))
    if attribute == "outcome" and after.opname == "LOAD_ATTR":
        yield from ((f"outcome {after.argval}", word) for word in _compared_with(later))
    if attribute in ("signal", "refuse"):
        arguments = takewhile(lambda step: not step.opname.startswith("CALL"), steps[at:])
        if any(step.opname.startswith("FORMAT_") for step in arguments):
            yield MADE_UP, attribute


def _line(step: dis.Instruction, code: CodeType) -> int:
    return (step.positions and step.positions.lineno) or code.co_firstlineno


def local_read(step: dis.Instruction) -> str | None:
    """The variable that an instruction leaves on top of the stack. One may read two, or set one first."""
    if "LOAD_FAST" not in step.opname and step.opname != "LOAD_DEREF":
        return None
    return step.argval[-1] if isinstance(step.argval, tuple) else step.argval


def _attribute_set(steps: list[dis.Instruction], at: int) -> str | None:
    """The attribute that is set on what the step before `at` gave. `+=` copies that, and then reads."""
    step, *rest = steps[at : at + 2] or [steps[-1]]
    if step.opname == "COPY" and step.arg == 1 and rest[0].opname == "LOAD_ATTR":
        return rest[0].argval
    return step.argval if step.opname == "STORE_ATTR" else None


def _consumer(steps: list[dis.Instruction], at: int) -> str:
    """What takes the result of calling the attribute that is read at one step."""
    places, depth = {step.offset: place for place, step in enumerate(steps)}, 1
    for _ in steps:
        step = steps[at]
        jumps = step.opname in ("JUMP_FORWARD", "FOR_ITER")
        depth += dis.stack_effect(step.opcode, step.arg, jump=jumps)
        at = places.get(step.argval, len(steps)) if jumps else at + 1
        if at >= len(steps) or depth < 1:
            break
        if depth == 1 and step.opname.startswith("CALL"):
            return steps[at].opname
    return ""


def _sets_item(steps: list[dis.Instruction], at: int) -> bool:
    """Whether the attribute that is read at one step has an item set, as in `history[0][1:] += 1`."""
    depth = 1
    for step, after in pairwise(steps[at + 1 :]):
        is_index = step.opname in ("COPY", "SWAP") and (step.arg or 0) > depth
        is_used_up = depth < 1 or (depth == 1 and (_is_attribute(step) or "STORE_FAST" in step.opname))
        if is_index or is_used_up or step.opcode in dis.hasjrel:
            break
        # `+=` first copies the array and its index.
        copied = step.arg if step.opname == after.opname == "COPY" and step.arg != 1 else None
        if depth == {"STORE_SUBSCR": 2, "STORE_SLICE": 3}.get(step.opname, copied):
            return True
        depth += dis.stack_effect(step.opcode, step.arg)
    return False


def _shared_writes(steps: list[dis.Instruction]) -> Iterator[tuple[str, str, dis.Instruction]]:
    """To globals and to tiles."""
    found = {
        step.argval[0] if isinstance(step.argval, tuple) else step.argval
        for before, step in pairwise(steps)
        if step.opname.startswith(("STORE_FAST", "STORE_DEREF")) and not local_read(before)
    }
    for at, (owner, step) in enumerate(pairwise(steps), 1):
        if step.opname != "LOAD_ATTR" or owner.opname == "LOAD_GLOBAL":
            continue
        name, after = _attribute_set(steps, at + 1), steps[at + 1]
        if step.argval == "globals" and (name or (after.opname == "LOAD_ATTR" and _sets_item(steps, at + 1))):
            yield SET_GLOBAL, name or after.argval, step
        elif step.argval == "layers" and name:
            is_given = local_read(owner) not in (None, *found)
            yield SET_LAYER if is_given else SET_FOUND_LAYER, name, step


def _misuses(steps: list[dis.Instruction], me: tuple[str, ...]) -> Iterator[tuple[str, str, dis.Instruction]]:
    for at, (owner, step) in enumerate(pairwise(steps), 1):
        if step.opname == "LOAD_ATTR" and _attribute_set(steps, at + 1) in ("x", "y", "z"):
            is_trait = (owner.opname, owner.argval) == ("LOAD_ATTR", "traits")
            if is_trait or (local_read(owner) and step.argval in ("position", "velocity", "heading")):
                yield PART, f"{local_read(owner) or 'traits'}.{step.argval}", step
        if (name := _attribute_set(steps, at)) and owner.argval not in (*HAS_ATTRIBUTES, "globals"):
            yield SET, name, step
        if local_read(owner) in me:
            if name := _attribute_set(steps, at):
                yield ASSIGNED, name, step
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and _consumer(steps, at).startswith(TAKE_VALUES):
                yield ASKED, step.argval, step


def _uses(steps: list[dis.Instruction], code: CodeType) -> Iterator[Use]:
    steps = [step for step in steps if step.opname not in ("PUSH_NULL", "PRECALL")]
    imported: dict[str, tuple[str, ...]] = {}
    module = path = tuple[str, ...]()
    for at, step in enumerate(steps):
        if step.opname in ("IMPORT_NAME", "IMPORT_FROM"):
            is_module = step.opname == "IMPORT_NAME"
            module = tuple(step.argval.split(".")) if is_module else module
            path = module[:1] if is_module else (*module, step.argval)
        elif step.opname.startswith("STORE_") and path:  # one instruction may also read a variable
            imported[step.argval[0] if isinstance(step.argval, tuple) else step.argval], path = path, ()
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") or local_read(step) in imported:
            name = local_read(step) or step.argval
            names = [each.argval for each in takewhile(_is_attribute, steps[at + 1 :])]
            rest = (each for each in steps[at + 1 + len(names) :] if not _is_no_argument(each))
            is_bare = next(rest).opname in ("CALL", "CALL_KW")
            yield Use((*imported.get(name, [name]), *names), _line(step, code), is_bare, name in imported)


def _is_no_argument(step: dis.Instruction) -> bool:
    """None, or the names of keywords."""
    return step.opname == "KW_NAMES" or (
        step.opname == "LOAD_CONST" and isinstance(step.argval, tuple | None)
    )


def _is_attribute(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_ATTR", "LOAD_METHOD")


def _mentions(
    steps: list[dis.Instruction], code: CodeType, file: str, me: tuple[str, ...]
) -> Iterator[Mention]:
    handles = (*me, *{"me"} & {*code.co_varnames[: code.co_argcount], *code.co_freevars})
    yield from (Mention(what, name, file, _line(step, code)) for what, name, step in _misuses(steps, handles))
    steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
    yield from (Mention(what, name, file, _line(step, code)) for what, name, step in _shared_writes(steps))
    steps = [step for step in steps if step.opname != "COPY"]
    for at, step in enumerate(steps):
        yield from (Mention(*named, file, _line(step, code)) for named in _named_at(steps, at, me))


@lru_cache(maxsize=512)
def read_code(function_code: CodeType, file: str) -> Reading:
    digest, words = hashlib.sha256(), set[str]()
    steps, lines, uses, mentions = list[dis.Instruction](), list[int](), list[Use](), list[Mention]()
    for code in nested(function_code):
        shape = code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, code.co_kwonlyargcount
        digest.update(
            code.co_code + code.co_exceptiontable + repr((shape, [*map(_spelled, code.co_consts)])).encode()
        )
        words.update(code.co_names, strings_in(code.co_consts))
        own = list(dis.get_instructions(code))
        me = code.co_varnames[:1] if code is function_code and code.co_argcount else ()
        mentions += _mentions(own, code, file, me)
        own = [step for step in own if step.opname != "EXTENDED_ARG"]
        steps += own
        lines += (_line(step, code) for step in own)
        uses += _uses(own, code)
    ranks = {line: rank for rank, line in enumerate(sorted(set(lines)))}
    outside = [at for at, step in enumerate(steps) if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")]
    return Reading(
        digest=digest.digest(),
        lines=tuple(ranks),
        layout=repr([ranks[line] for line in lines]).encode(),
        uses=tuple(uses),
        assigns=frozenset(step.argval for step in steps if step.opname in ASSIGNING),
        assigns_parts=frozenset(
            (steps[at].argval, name) for at in outside if (name := _attribute_set(steps, at + 1))
        ),
        compares_identity=any(
            step.opname == "IS_OP" and before.opname not in CONSTANTS for before, step in pairwise(steps)
        ),
        globals=tuple({step.argval: None for step in steps if step.opname.endswith("_GLOBAL")}),
        words=frozenset(words),
        mentions=tuple(mentions),
    )
