"""Size caps, and the note that tells the report when one took effect."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linlab.learners.holdout import hold_out
from linlab.store.record import Array


def at_most(cap: int, t: Array, rng: np.random.Generator) -> Array:
    """All the rows or, beyond `cap`, that many at random, with classes in proportion."""
    return np.arange(len(t)) if len(t) <= cap else hold_out(t, 1 - cap / len(t), rng)[0]


def noting_cap(notes: Mapping[str, Any], used: int, wanted: int, things: str) -> dict[str, Any]:
    """`notes`, with a phrase such as "300 exemplars, not 2,930" added to "capped" if it is so."""
    if used >= wanted:
        return dict(notes)
    earlier = f"{notes['capped']}; " if "capped" in notes else ""
    return {**notes, "capped": f"{earlier}{used:,} {things}, not {wanted:,}"}
