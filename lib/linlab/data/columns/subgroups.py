"""Divide the rows of a table into subgroups by one column, as `linlab validate --by` does."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from linlab.data.columns.calendar import date_feature, date_values
from linlab.data.columns.encoding import level_codes, levels_of
from linlab.data.columns.roles import decide
from linlab.data.dataset import Feature
from linlab.data.table import Column
from linlab.store.record import Array
from linlab.wording import as_date

FEW_NUMBERS = 10  # a column with no more distinct numbers has a subgroup for each
MOST_LEVELS = 20  # beyond which the rarer ones share a subgroup


def subgroups(column: Column, feature: Feature | None = None) -> dict[str, Array]:
    """Return a mask of rows for each subgroup, by name. Every row is in exactly one.

    Numbers and dates are cut at their quartiles. `feature` says how a model reads the column, if it
    does.
    """
    name, role = column.name, feature.role if feature else decide(column).role
    values = np.where(np.isfinite(column.values), column.values, np.nan)
    values[np.isin(values, feature.sentinels if feature else ())] = np.nan
    if role == "date":
        days = date_values(column, (feature or date_feature(column)).day_first) // 86_400
        names, codes = _quartiles(name, days, lambda day: as_date(86_400 * day))
    elif role == "number" or (role != "category" and not column.strays.any()):
        names, codes = _by_number(name, values)
    else:
        levels = levels_of(column) if column.known else ()
        codes = level_codes(column, levels) if levels else np.full(len(column), -1)
        names, codes = _commonest(name, levels, codes)
    masks = {own: codes == k for k, own in enumerate(names)} | {f"{name} unknown": codes < 0}
    return {own: mask for own, mask in masks.items() if mask.any()}


def _by_number(name: str, values: Array) -> tuple[list[str], Array]:
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) > FEW_NUMBERS:
        return _quartiles(name, values, "{:.15g}".format)
    codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values))
    return [f"{name}={value!r}".removesuffix(".0") for value in distinct.tolist()], codes


def _quartiles(name: str, values: Array, text: Callable[[float], str]) -> tuple[list[str], Array]:
    """Return the names of up to four ranges, and each row's range, or −1 if it is unknown."""
    if not len(known := values[~np.isnan(values)]):
        return [], np.full(len(values), -1)
    cuts = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="lower"))
    cuts = np.unique([_shortest(cut, known) for cut in cuts.tolist()])
    ends = list(map(text, cuts.tolist()))
    middle = [f"{low} < {name} ≤ {high}" for low, high in pairwise(ends)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return [f"{name} ≤ {ends[0]}", *middle, f"{name} > {ends[-1]}"], codes


def _shortest(cut: float, known: Array) -> float:
    """Return the cut with as few decimals as leave the same values on either side of it."""
    below = np.sum(known <= cut)
    rounded = (float(np.ceil(cut * 10**digits)) / 10**digits for digits in range(12))
    return next((own for own in rounded if np.sum(known <= own) == below), cut)


def _commonest(name: str, levels: Sequence[str], codes: Array) -> tuple[list[str], Array]:
    """Return the names of the commonest levels and of the rest, and each row's place among them."""
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    places = np.full(len(levels) + 1, len(kept))
    places[kept], places[-1] = np.arange(len(kept)), -1
    names = [f"{name}={levels[k]}" if levels[k] else f"{name} blank" for k in kept]
    return [*names, f"{name}: all others"], places[np.maximum(codes, -1)]
