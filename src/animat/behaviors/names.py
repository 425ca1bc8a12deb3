"""How the names in a behavior become numbers.

A behavior is compiled for its *vocabulary*: the names that it mentions, and the types of the traits
among them. What each name stands for in one world is read from a *symbols*, so the same machine code
serves every world with that vocabulary.
"""

import hashlib
from functools import cache
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from animat.core.columns import Columns, Role, Scalar
from animat.core.directory import ColumnsType
from animat.core.errors import UnknownName
from animat.core.jit import Callee, compiled, expose
from animat.model.definitions import Names
from animat.model.domains import TraitType

VIEWS = ("Handle", "Effects", "OwnTraits", "ShownTraits", "Params", "Globals", "TileLayers")


class TraitShape(NamedTuple):
    name: str
    type: TraitType
    choices: tuple[str, ...]
    least: float
    most: float
    shape: tuple[int, ...] = ()


class Vocabulary(NamedTuple):
    """`words` lists names by what they are: template, need, quality and so on.

    `params` are the numbers and flags, which a symbols holds. `constants` are the other params' values.
    """

    words: tuple[tuple[str, tuple[str, ...]], ...]
    traits: tuple[TraitShape, ...]
    params: tuple[tuple[str, type], ...]
    constants: tuple[tuple[str, Any], ...]
    layers: tuple[TraitShape, ...]
    mixins: tuple[type, ...]  # plugins' members of the handles
    live: bool
    globals: tuple[TraitShape, ...]
    on_tiles: bool  # it is a tile rule


class SymbolTable(Columns):
    """Its subclasses have a scalar for each word of a vocabulary, and the views of traits and params."""

    vocabulary: ClassVar[Vocabulary]
    mixins: ClassVar[tuple[type, ...]]
    Handle: ClassVar[Any]  # of another entity
    Effects: ClassVar[Any]
    OwnTraits: ClassVar[Any]
    ShownTraits: ClassVar[Any]
    Params: ClassVar[Any]
    Globals: ClassVar[Any]
    TileLayers: ClassVar[Any]

    def __init__(self, numbers: dict[str, Names | dict[str, Any]]) -> None:
        super().__init__()
        self.numbers = numbers
        for entry in self.scalars:
            what, _, name = entry.partition(":")
            setattr(self, entry, numbers[what][name])


def symbol_table_class(vocabulary: Vocabulary, views: SimpleNamespace) -> type[SymbolTable]:
    kinds: dict[str, type] = {f"{what}:{name}": int for what, names in vocabulary.words for name in names}
    kinds |= {f"trait:{trait.name}": int for trait in vocabulary.traits}
    kinds |= {f"global:{each.name}": int for each in vocabulary.globals}
    kinds |= {f"layer:{layer.name}": int for layer in vocabulary.layers}
    kinds |= {f"param:{name}": float for name, _ in vocabulary.params}
    scalars = {entry: Scalar(kind, entry, Role.MODEL) for entry, kind in kinds.items()}
    # Kernels are cached under the names of their argument types.
    name = f"SymbolTable{hashlib.sha256(repr(vocabulary).encode()).hexdigest()[:20]}"
    return type(
        name,
        (SymbolTable,),
        {**scalars, **vars(views), "vocabulary": vocabulary, "mixins": vocabulary.mixins},
    )


def meaning(symbols: SymbolTable, what: str, name: Any) -> Any:
    """The number that a name has in the symbols's world."""
    return symbols.numbers[what][name]


@compiled
def position(words: Any, word: str) -> int:
    for at in range(len(words)):
        if words[at] == word:
            return at
    raise ValueError("that word is not one of the choices")


@cache
def _by_spelling(symbols: type[SymbolTable], what: str) -> Callee:
    """For a name that is only known as the behavior runs."""
    names = dict(symbols.vocabulary.words)[what]
    if not names:
        raise TypingError(f"it mentions no {what} by name")
    first = symbols.slots[f"{what}:{names[0]}"]
    return Callee(lambda name: first + position(names, name))


def _type_meaning(args: Any, keywords: Any) -> Any:
    symbols, what, name = args
    if not isinstance(what, types.StringLiteral):
        return None
    if not isinstance(name, types.StringLiteral):
        _by_spelling(symbols.owner, what.literal_value).signature((name,), {})
        return types.int64(*args)
    member = symbols.member(f"{what.literal_value}:{name.literal_value}")
    if member is None:
        raise TypingError(str(UnknownName(what.literal_value, name.literal_value, ())))
    return member(*args)


def _lower_meaning(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    symbols, what, name = signature.args
    if isinstance(name, types.StringLiteral):
        entry = f"{what.literal_value}:{name.literal_value}"
        return context.get_getattr(symbols, entry)(context, builder, symbols, values[0], entry)
    finder = _by_spelling(symbols.owner, what.literal_value)
    slot = finder.lower(context, builder, finder.signature((name,), {}), values[2:])
    return builder.load(builder.gep(values[0], [slot]))


expose(meaning, _type_meaning, _lower_meaning)


@infer_getattr
class _Views(AttributeTemplate):
    key = ColumnsType

    def generic_resolve(self, symbols: ColumnsType, name: str) -> Any:
        return self.context.resolve_value_type(getattr(symbols.owner, name)) if name in VIEWS else None


for _view in VIEWS:
    lower_getattr(ColumnsType, _view)(lambda context, builder, symbols, value: context.get_dummy_value())
