"""How often new rows get a remark on changed data: `python benchmarks/shift.py [FILE …]`.

Each table is halved at random, by groups if it has them. One half is summarised, and batches come
from the other. A batch as it is should get no remark. With the units of one numeric column changed,
it should get a remark that names the column. Three generated tables come before the files.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from linlab import outliers
from linlab.data.columns import shift
from linlab.data.dataset import Dataset, Encoding, Feature, FeatureTable
from linlab.data.loading import load
from linlab.store.record import Array

SIZES = (1, 10, 100, 5000)  # rows in a batch, or as many as there are
FACTORS = (2.2, 1 / 2.54, 88.4, 1 / 18)  # kg to lb, cm to inches, creatinine and glucose
HALVINGS, BATCHES = 20, 3
rng = np.random.default_rng(0)


def generated() -> Iterator[tuple[str, Dataset]]:
    groups = np.arange(2000) // 20
    tables = {
        "wide": (rng.lognormal(3, 0.3, (200, 1000)), None),
        "heavy tails": (
            np.hstack([rng.pareto(1, (2000, 10)), rng.standard_t(2, (2000, 10))]),
            None,
        ),
        "grouped": (rng.normal(20, 3, (100, 20))[groups] + rng.normal(0, 1, (2000, 20)), groups),
    }
    for name, (X, own) in tables.items():
        features = tuple(Feature(f"x{j}") for j in range(X.shape[1]))
        yield name, Dataset(X, np.zeros(len(X)), Encoding(features, "t", ("0", "1")), groups=own)


def remarked(table: FeatureTable, seen: list[Array], groups: Array | None) -> bool:
    """Say whether there is any remark. Levels that training lacked become unknown, as in a file."""
    new = False
    for j, feature in enumerate(table.encoding.features):
        own = table.values[:, j]
        if feature.levels and (rows := ~np.isnan(own) & ~np.isin(own, seen[j])).any():
            own[rows] = np.nan
            new |= not shift.new_levels_expected(table, j, int(rows.sum()), groups)
        new |= bool(np.isnan(own).all()) and not shift.all_unknown_expected(table, j, groups)
    return new or bool(shift.changes(table, groups))


def rates(data: Dataset) -> Array:
    """Return the shares of false remarks and of changed units that are caught, for each size."""
    features, X = data.encoding.features, data.values
    units = np.arange(len(X)) if data.groups is None else data.groups
    measured = [j for j, f in enumerate(features) if f.role == "number" and len(set(X[:, j])) > 20]
    found = np.zeros((2, len(SIZES)))
    for _ in range(HALVINGS):
        old = (rng.permutation(units.max() + 1) % 2 == 0)[units]
        summary = shift.summarise(X[old], features, None if data.groups is None else units[old])
        ranges = tuple(zip(*outliers.ranges(X[old]), strict=True))
        encoding = replace(data.encoding, ranges=ranges, summary=summary)
        seen = [np.unique(column) for column in X[old].T]
        for k, size in list(enumerate(SIZES)) * BATCHES:
            order = np.argsort(rng.permutation(units.max() + 1)[units[~old]])
            rows = np.flatnonzero(~old)[order[:size]]
            groups = None if data.groups is None else units[rows]
            table = FeatureTable(encoding, X[rows])
            found[0, k] += remarked(table, seen, groups)
            if measured:
                table.values[:, j := rng.choice(measured)] *= rng.choice(FACTORS)
                found[1, k] += features[j].name in [c.column for c in shift.changes(table, groups)]
    return found / (HALVINGS * BATCHES)


if __name__ == "__main__":
    print(f"False remarks, and then changed units caught, in batches of {SIZES} rows")
    results = []
    for name, data in [*generated(), *((Path(file).name, load(file)) for file in sys.argv[1:])]:
        results.append(rates(data))
        print(f"{name:22}", *(f"{rate:5.0%}" for rate in results[-1].ravel()), flush=True)
    print(f"{'mean':22}", *(f"{rate:5.1%}" for rate in np.mean(results, axis=0).ravel()))
