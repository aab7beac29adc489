"""The data that the benchmarks run on: real files where present, and seeded generated inputs."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from linlab.data.loading import read_dataset
from linlab.store.record import Array

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("LINLAB_SHARED", ROOT.parent / "shared"))
FILES = {name: SHARED / "pp3data" / f"{name}.csv" for name in ("A", "B", "usps")}
FILES["adult"] = SHARED / "datasets" / "c45" / "adult.data"
SHAPES = {"tiny": (60, 4), "tall": (200_000, 100), "square": (1200, 1000), "wide": (500, 5000)}
SHAPES["heavy tails"] = (900, 700)


def available(*names: str) -> list[str]:
    return [name for name in names if name in SHAPES or FILES[name].exists()]


def generated(n: int, d: int, seed: int = 0, heavy: bool = False) -> tuple[Array, Array]:
    """Columns that share five factors, as measurements tend to, with noisy logistic labels.

    Each has a part of its own, which is Gaussian or, if `heavy`, Student's t₂.
    """
    rng = np.random.default_rng(seed)
    X = rng.standard_t(2, (n, d)) if heavy else rng.standard_normal((n, d))
    X += rng.standard_normal((n, 5)) @ rng.standard_normal((5, d)) / 2
    a = X @ rng.standard_normal(d)
    return X, (4 * a / a.std() + rng.logistic(size=n) > 0).astype(np.int64)


@cache
def data(name: str) -> tuple[Array, Array]:
    """X and t. Adult comes imputed and standardised, so that both sides solve one problem."""
    if name in SHAPES:
        seed = int(os.environ.get("LINLAB_BENCH_SEED", 0))
        return generated(*SHAPES[name], seed, heavy=name == "heavy tails")
    loaded = read_dataset(FILES[name])
    X = loaded.X
    if name == "adult":
        X = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
        X = X[:, X.std(axis=0) > 0]
        X = np.ascontiguousarray((X - X.mean(axis=0)) / X.std(axis=0))
    return X, loaded.t
