"""The commands that make and cut links, and the checks of what they are given."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, InstanceOf

from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown
from animat.features.links.spec import NO_LINKS, kind_number, kinds_of, trait_domains
from animat.model.commands import Command, Order, Who
from animat.model.model import Model
from animat.model.problems import Problem
from animat.model.values import Name


class BadLink(AnimatError):
    """One of many links is at fault. Its arguments are the cause and the link's place among them."""

    def __str__(self) -> str:
        return str(self.args[0])


def trait_values(model: Model, kind: str, count: int, given: Mapping[str, Sequence[Any]]) -> Array:
    """A row for each link, from a list for each trait. None becomes NaN."""
    kind_number(model, kind)
    declared, columns = kinds_of(model)[kind].traits, list(trait_domains(model))
    values = np.full((count, len(columns)), np.nan)
    for name, listed in given.items():
        if name not in declared:
            at = next((at for at, value in enumerate(listed) if value is not None), 0)
            raise BadLink(unknown(f"trait of {kind} links", name, declared), at)
        domain, stored = declared[name].domain, values[:, columns.index(name)]
        for at, value in enumerate(listed):
            try:
                stored[at] = np.nan if value is None else domain.stored(domain.check(value))[0]
            except ValueError as error:
                raise BadLink(f"{name}: {error}", at) from None
    return values


class _OfTwo(Order):
    unhandled, needs_components = NO_LINKS, False
    entity_keys: ClassVar[tuple[str, ...]] = ("who", "to")

    to: Who = Field(description="The other end.")


class MakeLink(_OfTwo):
    link: Name = Field(description="The kind of link to make.")
    traits: dict[Name, Any] = Field({}, description="Values for the link's traits.")

    def values(self, model: Model) -> Array:
        return trait_values(model, self.link, 1, {name: [value] for name, value in self.traits.items()})

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        yield from super().problems(model, names)
        if self.who == self.to:
            yield ("to",), f"{self.who} can't be linked to itself"
        try:
            self.values(model)
        except AnimatError as error:
            yield ("traits" if isinstance(error, BadLink) else "link",), str(error)


class CutLink(_OfTwo):
    unlink: Name = Field(description="The kind of link to cut.")

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        yield from super().problems(model, names)
        try:
            kind_number(model, self.unlink)
        except AnimatError as error:
            yield ("unlink",), str(error)


class AddLinks(Command):
    """The arrays are those of `Edges`. `names` are given to the ids that stand for a graph's nodes."""

    unhandled, needs_components = NO_LINKS, False

    kind: Name
    sources: InstanceOf[np.ndarray]
    targets: InstanceOf[np.ndarray]
    values: InstanceOf[np.ndarray]
    names: dict[Name, int] = {}
