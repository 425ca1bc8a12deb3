"""Refuses writes that would be lost: to the attributes of a handle, and into copies of a world's state."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, wraps
from inspect import get_annotations
from typing import Any, ClassVar, Never, TypeVar, cast

import numpy as np

from animat.core.errors import AnimatError

T = TypeVar("T")
C = TypeVar("C", bound=type)


class ReadOnlyError(AnimatError, AttributeError, TypeError):
    """Also each of the errors that Python raises for such a write."""


class Frozen:
    """A list, dict or set that refuses changes. Copies of it, and the results of operators, are plain."""

    plain: ClassVar[type]
    origin: tuple[str, str]  # what it is a copy of, and how to change that

    def __new__(cls, *args: Any, **keywords: Any) -> Any:
        """Code such as `dataclasses.asdict` makes its copies by calling the type."""
        return cls.plain(*args, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.plain, (self.plain(self),)

    def __repr__(self) -> str:
        return repr(self.plain(self))

    def _refuse(self, *_: Any, **__: Any) -> Never:
        what, fix = self.origin
        raise ReadOnlyError(f"{what} is read-only; {fix}. For data of your own, take a copy.deepcopy of it")

    def _new_object(self, _: Any) -> Any:
        """Python then falls back on the plain operator, so `+=` rebinds, as it does for a tuple."""
        return NotImplemented

    __setattr__ = __setitem__ = __delitem__ = clear = pop = _refuse
    __ior__ = __iand__ = __ixor__ = __isub__ = _new_object


class FrozenList(Frozen, list[Any]):
    plain = list
    append = extend = insert = remove = reverse = sort = Frozen._refuse

    def __iadd__(self, more: Any) -> Any:  # type: ignore[misc]
        return [*self, *more]

    def __imul__(self, times: Any) -> Any:  # type: ignore[misc]
        return self * times


class FrozenDict(Frozen, dict[Any, Any]):
    plain = dict
    popitem = setdefault = update = Frozen._refuse


class FrozenSet(Frozen, set[Any]):
    plain = set
    add = discard = remove = update = Frozen._refuse
    difference_update = intersection_update = symmetric_difference_update = Frozen._refuse


FROZEN: dict[type, Any] = {each.plain: each for each in (FrozenList, FrozenDict, FrozenSet)}


def frozen(value: T, what: str, fix: str, *, deep: bool = True) -> T:
    """A read-only copy of a list, dict or set and, if `deep`, of those in it. Other values are kept."""
    if not isinstance(value, (list, dict, set)):
        return value
    kind: Any = next(each for each in FROZEN if isinstance(value, each))
    items: Any = value
    if deep and kind is dict:
        items = {key: frozen(item, what, fix) for key, item in items.items()}
    elif deep and kind is list:
        items = [frozen(item, what, fix) for item in items]
    made = kind.__new__(FROZEN[kind])
    kind.__init__(made, items)
    vars(made)["origin"] = what, fix
    return made


class FrozenArray(np.ndarray):
    """An array that says how to make the change that it refuses. What is computed from it is plain."""

    origin = "", ""

    def __array_finalize__(self, source: Any) -> None:
        self.origin = getattr(source, "origin", self.origin)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return result[()] if return_scalar else result.view(np.ndarray)

    def __setitem__(self, at: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ReadOnlyError(
                "{} is read-only; {}. For data of your own, take its .copy()".format(*self.origin)
            )
        super().__setitem__(at, value)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def frozen_array(numbers: Any, what: str, fix: str) -> FrozenArray:
    """A read-only view of an array, or one made of nested lists."""
    made = np.asarray(numbers).view(FrozenArray)
    made.origin, made.flags.writeable = (what, fix), False
    return made


@cache
def _read_only_class(cls: type, fix: str) -> type:
    def refuse(_: Any, name: str, value: Any) -> Never:
        raise ReadOnlyError(f"can't assign to {name}, which is part of a copy; {fix}")

    def reduce(self: Any, protocol: int) -> tuple[Any, ...]:
        return object.__new__, (cls,), object.__getstate__(self)

    return type(cls.__name__, (cls,), {"__slots__": (), "__setattr__": refuse, "__reduce_ex__": reduce})


def read_only_copy(copy: T, fix: str) -> T:
    """Make a new object with slots, such as a Vec, refuse assignments. Copies of it are plain again."""
    copy.__class__ = _read_only_class(cast(Any, type(copy)), fix)
    return copy


def read_only_maker(cls: Callable[..., T], fix: str) -> Callable[..., T]:
    """What makes such copies, from the arguments of their class."""
    refusing = _read_only_class(cast(Any, cls), fix)

    def make(*args: Any) -> T:
        made = cls(*args)
        made.__class__ = refusing
        return made

    return make


def thawed(value: Any) -> Any:
    """A plain copy of what `frozen` gave. Other values are kept."""
    if isinstance(value, FrozenDict):
        return {key: thawed(item) for key, item in value.items()}
    return value.plain(map(thawed, value)) if isinstance(value, FrozenList | FrozenSet) else value


def read_only(fix: str, fixes: Mapping[str, str] = {}, *, writable: Collection[str] = ()) -> Callable[[C], C]:
    """Make a class refuse assignments to public attributes, with their entry in `fixes` or else with `fix`.

    A fix may have a place for the attribute's `{name}`. The properties among `fixes` give frozen copies.
    Private attributes, those with setters and the `writable` can be set, and annotated ones can be set once.
    """

    def decorate(cls: C) -> C:
        fields = {name for base in cls.__mro__ for name in get_annotations(base)}

        def assign(self: Any, name: str, value: Any) -> None:
            if not (name.startswith("_") or name in writable or (name in fields and name not in vars(self))):
                member = getattr(type(self), name, None)
                replaces_method = callable(member) and callable(value)
                if not (replaces_method or getattr(member, "fset", None)):
                    advice = fixes.get(name, fix).replace("{name}", name)
                    raise ReadOnlyError(f"can't assign to {name}; {advice}")
            object.__setattr__(self, name, value)

        cls.__setattr__ = assign  # type: ignore[assignment, method-assign]
        for name, advice in fixes.items():
            if isinstance(member := getattr(cls, name, None), property) and _may_give_data(member):
                setattr(cls, name, member.getter(_freezing(member.fget, name, advice)))
        return cls

    return decorate


def _may_give_data(member: property) -> bool:
    returns = member.fget.__annotations__.get("return", Any)
    return returns is Any or not isinstance(returns, type) or issubclass(returns, (*FROZEN,))


def _freezing(read: Any, what: str, fix: str) -> Callable[[Any], Any]:
    return wraps(read)(lambda self: frozen(read(self), what, fix))
