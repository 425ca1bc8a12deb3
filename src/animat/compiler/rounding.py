"""`round`, as behaviors have it."""

from typing import Any

import numpy as np


def round_exactly(number: Any, ndigits: int | None = None) -> Any:
    """NumPy's floats round less exactly than Python's, and compiled code can't tell the two apart."""
    return round(float(number) if type(number) is np.float64 else number, ndigits)
