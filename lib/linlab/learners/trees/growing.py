"""Grow boosted trees with LightGBM, and copy them into an `Ensemble`."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from linlab.arrays import padded
from linlab.errors import LinlabError
from linlab.imports import NEEDS_LIGHTGBM
from linlab.learners.base import Status
from linlab.learners.trees.ensemble import Ensemble
from linlab.store.record import Array

FIXED = {
    "objective": "binary",
    "num_threads": 1,
    "deterministic": True,
    "force_row_wise": True,
    "verbosity": -1,
}


def grow(
    settings: Mapping[str, Any], parts: Iterator[tuple[Array, Array]], rounds: int, patience: int
) -> tuple[Ensemble, Status]:
    """Boost with early stopping, and return the trees and how the fit ended.

    `parts` yields X and t to train on, and then those to validate on. The best round on a few rows
    tends to come early, so half of the trees that follow it are kept too.
    """
    lightgbm, settings = import_lightgbm(), {**FIXED, **settings}
    training = lightgbm.Dataset(*next(parts), params=settings)
    booster = lightgbm.Booster(settings, training)
    booster.add_valid(training.create_valid(*next(parts), params=settings), "validation")
    status, least, best = Status.CAP, np.inf, 0
    for done in range(1, rounds + 1):
        booster.update()
        if (loss := booster.eval_valid()[0][2]) < least:
            least, best = loss, done
        if done - best >= patience:
            status = Status.STOPPED_EARLY
            break
    return parse_trees(booster.model_to_string(num_iteration=best + patience // 2)), status


@cache
def import_lightgbm() -> Any:
    """Return the module `lightgbm`, or raise an error that says what to install.

    It would spend a second on importing scikit-learn and pandas, which are not needed here, so they
    are hidden from it. Its modules are then forgotten, so that a user's own import gets them whole.
    """
    fresh = "lightgbm" not in sys.modules
    hidden = [name for name in ("sklearn", "pandas") if fresh and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import lightgbm
    except (ImportError, OSError):
        raise LinlabError(NEEDS_LIGHTGBM) from None
    finally:
        # The module that loads the compiled library stays, and shows a receipt that it was used.
        own = [name for name in sys.modules if re.fullmatch(r"lightgbm(?!\.libpath)(\..+)?", name)]
        for name in hidden + own if hidden else ():
            del sys.modules[name]
    return lightgbm


def parse_trees(text: str) -> Ensemble:
    """Return the trees in the text of a LightGBM model.

    There, split i of a tree comes after its parent, and a child c < 0 is the leaf ~c.
    """

    def field(name: str, gap: float) -> Array:
        lines = re.findall(rf"\n{name}=(.*)", text)
        return padded([np.fromstring(line, type(gap), sep=" ") for line in lines], gap)

    columns, values = field("split_feature", -1), field("leaf_value", 0.0)
    left, right = field("left_child", -1), field("right_child", -1)
    count, splits = columns.shape
    tree, real = np.arange(count), columns >= 0

    # These have the splits and then the leaves in reverse, so that a child indexes them as it is.
    sizes, starts = np.ones((count, 2 * splits + 1), int), np.zeros((count, 2 * splits + 1), int)
    for i in reversed(range(splits)):
        sizes[:, i] = sizes[tree, left[:, i]] + sizes[tree, right[:, i]]
    for i in range(splits):
        own = np.flatnonzero(real[:, i])
        starts[own, left[own, i]] = starts[own, i]
        starts[own, right[own, i]] = starts[own, i] + sizes[own, left[own, i]]
    leaves, grown = np.zeros_like(values), np.arange(splits + 1) <= real.sum(axis=1)[:, None]
    leaves[np.nonzero(grown)[0], starts[:, splits:][:, ::-1][grown]] = values[grown]
    first = starts[:, :splits]
    middle = np.where(real, first + np.take_along_axis(sizes, left, axis=1), first)
    unknown_left = field("decision_type", 0) & 2 > 0
    return Ensemble(
        columns.astype(np.int32),
        field("threshold", 0.0),
        unknown_left,
        first.astype(np.int8),
        middle.astype(np.int8),
        leaves,
        int(field("num_tree_per_iteration", 1)[0, 0]),
    )
