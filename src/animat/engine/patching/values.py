"""Carries the values of traits, globals and links' traits from one declaration to another."""

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import GONE, NameChanges, counted, is_identity
from animat.model.domains import NUMERIC, Domain, TraitType


def described(domain: Domain) -> str:
    return f"an array of shape {domain.shape}" if domain.shape else domain.type.value


def retyping(old: Domain, new: Domain) -> str | None:
    """In words, a change of type that the old values can't follow."""
    if (old.type, old.shape) == (new.type, new.shape):
        return None
    if (old.type, new.type) == (TraitType.WHOLE, TraitType.NUMBER):
        return None
    return f"it was {described(old)}, and is now {described(new)}"


def converted(
    names: NameChanges, path: str, cells: Array, old: Domain, new: Domain, counting: Array | bool = True
) -> tuple[Array, Array]:
    """One value in each row, as the new declaration stores it, and which rows it has no place for.

    Only the rows that are `counting` would be a loss.
    """
    unfit = np.zeros(len(cells), np.bool_)
    if new.type is TraitType.CATEGORY:
        if not is_identity(forward := names.numbers(path, old.choices, new.choices)):
            choices = cells[:, 0].astype(np.intp)
            unfit = forward[choices] == GONE
            for choice, count in enumerate(np.bincount(choices[unfit & counting]).tolist()):
                if count:
                    what = f"the choice is gone, and {counted(count, 'saved value')} would start afresh"
                    names.lose(f"{path}.{old.choices[choice]}", what)
            cells = forward[choices].clip(0)[:, None].astype(np.float64)
    elif new.type in NUMERIC and (new.least > old.least or new.most < old.most):
        unfit = (cells[:, 0] < new.least) | (cells[:, 0] > new.most)
        if count := np.count_nonzero(unfit & counting):
            names.lose(
                path, f"its limits have changed, and {counted(count, 'saved value')} would start afresh"
            )
    return cells, unfit
