"""Brings the contents of an older format up to date.

Most changes need nothing here, since restoring goes by name: a column, a record's field or a scalar may be
added (it starts as zero), dropped, moved, retyped or made wider. Anything else, such as a new name,
meaning or default, is a step below, under `if header["format"] < N`, where N is the first format to have it.
"""

from typing import Any

import numpy as np

from animat.engine.state import State
from animat.record.contents import Arrays
from animat.senses.fields import has_weights


def upgrade_header(header: dict[str, Any]) -> None:
    """Before the scenario is read."""
    if header["format"] < 2:
        header["layouts"] = {}


def upgrade_columns(header: dict[str, Any], columns: Arrays, s: State) -> None:
    """Once `s` has the scenario's tables, and before anybody is in it. Stored arrays are read-only."""
    if "chunk_level" in columns and "chunk_weight" not in columns:
        _weigh_fields(columns)


def _weigh_fields(columns: Arrays) -> None:
    """Before fields had weights, every tile lost the whole decay, which is what a weight of 1 means."""
    if has_weights(columns["field_channel"].view(np.recarray)).any():
        columns["chunk_weight"] = (columns["chunk_level"][:, None] > 0).astype(np.float32)
