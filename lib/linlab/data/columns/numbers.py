"""Check the numeric features of a training table for sentinels, wild values and rounding noise."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linlab import outliers
from linlab.data.dataset import Feature
from linlab.data.files.limits import Source
from linlab.data.overrides import hint
from linlab.store.record import Array
from linlab.wording import counted, joined, listed


class Checked(NamedTuple):
    """The features with their sentinels, their ranges without those, and cautions for the user."""

    features: tuple[Feature, ...]
    ranges: tuple[tuple[float, float], ...]
    cautions: list[str]


def check_values(
    path: Source, values: Array, features: Sequence[Feature], find_sentinels: bool
) -> Checked:
    """Replace sentinels in `values` by NaN and remove rounding noise, and say what was found."""
    found, whole = list(features), outliers.ranges(values)
    for i in np.flatnonzero(whole.constant & (whole.high > whole.low)).tolist():
        values[~np.isnan(values[:, i]), i] = whole.high[i] = whole.low[i]
    marked, wild = [], []
    for i in (i for i in outliers.suspects(values, whole) if found[i].role == "number"):
        name, column = found[i].name, values[:, i : i + 1]
        if find_sentinels and (sentinels := outliers.sentinels(column[:, 0])):
            found[i], rows = replace(found[i], sentinels=sentinels), np.isin(column, sentinels)
            column[rows] = np.nan
            spelled = joined(f"{value:.12g}" for value in sentinels)
            marked.append(f"{spelled} in {name} ({counted(int(rows.sum()), 'row')})")
        (whole.low[i],), (whole.high[i],) = own = outliers.ranges(column)
        (low,), (high,) = outliers.usual_ranges(column, own, outliers.WIDE_GAP)
        if (low, high) != (whole.low[i], whole.high[i]):
            extreme = whole.high[i] if whole.high[i] > high else whole.low[i]
            wild.append(f"{name} ({extreme:,.7g} beside {low:,.7g} to {high:,.7g})")

    cautions = []
    if marked:
        cautions.append(
            f"These values lie far from the rest, and are read as unknown: {listed(marked, 5)}. If "
            f"they are real, {hint(path, missing='NA')}."
        )
    if wild:
        cautions.append(
            f"A few values lie far from the rest, so check them for mistakes: {listed(wild, 5)}. "
            "The default learners and the odds ratios treat them as just beyond the usual range."
        )
    ranges = tuple(zip(whole.low.tolist(), whole.high.tolist(), strict=True))
    return Checked(tuple(found), ranges, cautions)
