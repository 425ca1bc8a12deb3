"""Values that code gives to many newcomers at once: an array with a row for each."""

from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.data import encode
from animat.model.domains import DATA, Domain, TraitType


def rows_of(name: str, given: Any, domain: Domain, count: int) -> Array | None:
    """The array that `given` is if it has a value for each newcomer, or None if it is one value for all."""
    if domain.type in DATA and domain.type is not TraitType.TEXT:
        if getattr(getattr(given, "dtype", None), "kind", "") != "O":  # a list is a value of such a trait
            return None
        rows = np.asarray(given)
    else:
        try:
            rows = np.asarray(given)
        except ValueError:
            raise AnimatError(f"{name}: its rows are not all the same length") from None
        if rows.ndim <= (1 if domain.type is TraitType.VECTOR else len(domain.shape)):
            return None
        if rows.dtype.kind == "U" and not isinstance(given, np.ndarray):  # NumPy makes text of [1, "a"]
            rows = np.array(given, object)
    if len(rows) != count:
        raise AnimatError(f"{name}: expected one value, or one for each of {count:,}, got {len(rows):,}")
    if rows.dtype.kind == "O" and rows.ndim == 1 and {*map(type, rows)} == {str}:
        return rows if domain.type is TraitType.TEXT else rows.astype(str)
    return rows


def checked(name: str, rows: Array, domain: Domain) -> Array | list[Any]:
    """The numbers that these values are stored as or, if they are not numbers, a list of checked values."""
    if not len(rows):
        return []
    _check(name, rows, 0, domain)  # which settles the type and shape of all
    if domain.type in DATA or rows.dtype.kind not in ("U" if domain.choices else "biuf"):
        return [_check(name, rows, at, domain) for at in range(len(rows))]
    if domain.type is TraitType.CATEGORY:
        order = np.argsort(choices := np.array(domain.choices))
        numbers = order.take(np.searchsorted(choices, rows, sorter=order), mode="clip")
        fits = choices[numbers] == rows
    else:
        numbers = rows.astype(np.float64)
        fits = (domain.least <= numbers) & (numbers <= domain.most)
        if domain.type in (TraitType.WHOLE, TraitType.ENTITY):
            fits &= numbers == np.floor(numbers)
    for at in np.flatnonzero(~fits.reshape(len(rows), -1).all(axis=1))[:1]:
        _check(name, rows, at, domain)
    return np.pad(numbers, ((0, 0), (0, 3 - rows.shape[1]))) if domain.type is TraitType.VECTOR else numbers


def _check(name: str, rows: Array, at: int, domain: Domain) -> Any:
    try:
        return domain.check(encode(rows[at]))
    except ValueError as error:
        raise AnimatError(f"{name}[{at}]: {error}") from None
