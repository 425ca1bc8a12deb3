"""Finds the source of a function. Text counts only if it compiles to the very code that runs."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

from animat.behaviors.identity import with_identity
from animat.behaviors.inspection import nested, read_code

Definition = ast.FunctionDef | ast.Lambda


class NoSource(Exception):
    """Its message says why."""


@dataclass(frozen=True, eq=False)
class FunctionSource:
    code: CodeType
    lines: tuple[str, ...]  # of the whole file
    ordinal: int  # among those of its name that start on its line
    is_alone: bool  # its top-level statement was compiled by itself, as in a notebook
    is_rewritten: bool  # by `with_identity`

    def parse(self) -> tuple[ast.Module, Definition]:
        """A fresh tree of what was compiled, and the function in it."""
        module, line = ast.parse("".join(self.lines)), self.code.co_firstlineno
        if self.is_alone:
            module.body = [each for each in module.body if first_line(each) <= line <= (each.end_lineno or 0)]
        found = [
            node
            for node in ast.walk(module)
            if isinstance(node, Definition)
            and (getattr(node, "name", "<lambda>"), first_line(node)) == (self.code.co_name, line)
        ]
        return module, sorted(found, key=lambda node: node.col_offset)[self.ordinal]

    def compile(self, module: ast.Module) -> CodeType:
        """The function's code in such a tree."""
        whole = compile(module, self.code.co_filename, "exec", dont_inherit=True)
        start = self.code.co_name, self.code.co_firstlineno
        code = [each for each in nested(whole) if (each.co_name, each.co_firstlineno) == start][self.ordinal]
        return with_identity(code) if self.is_rewritten else code

    def text(self, node: Any) -> str:
        """As it was written, if that is on one line."""
        if node.lineno != node.end_lineno:
            return ast.unparse(node)
        return self.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()


def first_line(node: Any) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def quietly() -> Any:
    """Python warned of the source when it first compiled it."""
    return warnings.catch_warnings(action="ignore")


def _essence(code: CodeType) -> tuple[Any, ...]:
    return read_code(code, code.co_filename).digest, [[*each.co_positions()] for each in nested(code)]


def _candidates(code: CodeType, lines: tuple[str, ...]) -> Iterator[FunctionSource]:
    namesakes = "".join(lines[code.co_firstlineno - 1 : code.co_firstlineno]).count("lambda")
    for ordinal in range(namesakes if code.co_name == "<lambda>" else 1):
        for is_alone in (False, True):
            yield from (
                FunctionSource(code, lines, ordinal, is_alone, rewritten) for rewritten in (False, True)
            )


@lru_cache(maxsize=512)
def _match(code: CodeType, file: str, lines: tuple[str, ...]) -> FunctionSource | None:
    """Code objects of different files can be equal, so `file` is part of the cache's key."""
    for source in _candidates(code, lines):
        try:
            with quietly():
                if _essence(source.compile(source.parse()[0])) == _essence(code):
                    return source
        except (SyntaxError, ValueError, IndexError):
            continue
    return None


def source_of(code: CodeType) -> FunctionSource:
    """By the file as it is now."""
    linecache.checkcache(code.co_filename)
    if not (lines := linecache.getlines(code.co_filename)):
        raise NoSource(f"the source of {code.co_name} is missing")
    if not (source := _match(code, code.co_filename, tuple(lines))):
        raise NoSource(f"the source of {code.co_name} has changed since it was loaded")
    return source


@lru_cache(maxsize=512)
def definition(source: FunctionSource) -> Definition:
    """The function's tree, to be read and not changed."""
    with quietly():
        return source.parse()[1]
