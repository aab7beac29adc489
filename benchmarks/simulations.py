"""How often are `linlab.compare`'s verdicts right, on simulated tables whose truth is known?

`python benchmarks/simulations.py [groups] [leaks] [gaps] [odds] [--trials N]` prints a table each.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

import linlab
from linlab.data.dataset import Dataset
from linlab.data.loading import load_xy
from linlab.experiment.measures import MEASURES
from linlab.learners.base import Learner, Step
from linlab.recommend.effects import FirthRegression
from linlab.seeds import stream
from linlab.store.record import Array

Generator = np.random.Generator
auc = MEASURES["auc"].value


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def percent(hits: Sequence[object]) -> str:
    return f"{100 * np.mean(np.array(hits, bool)):.1f}" if len(hits) else ""


def subjects(rng: Generator, count: int, shift: float = 0) -> Dataset:
    """Ten rows for each subject, of one class and correlated at 0.8. `shift` parts the classes."""
    groups = np.repeat(np.arange(count), 10)
    own, common = rng.standard_normal((2, len(groups), 5))
    X = 0.8**0.5 * common[groups] + 0.2**0.5 * own + shift / 5**0.5 * (groups % 2)[:, None]
    return replace(load_xy(X, groups % 2, keep_numbers=True), groups=groups)


def groups(trials: int) -> None:
    header("Groups", "Noise is recommended", "A true AUC of 0.98 is recommended")
    for count in (4, 6, 8, 10, 12, 14, 16, 20, 30, 60):
        tables = partial(subjects, stream("groups", count), count)
        noise = [linlab.compare(tables()).best for _ in range(trials)]
        signal = [linlab.compare(tables(shift=3)).best for _ in range(trials // 4)]
        row(count, percent(noise), percent(signal))


def leaky(kind: str, rng: Generator) -> object:
    """A data frame of noise, in which a random split would find much."""
    import pandas as pd  # type: ignore[import-untyped]

    frame = pd.DataFrame(rng.standard_normal((320, 4)), columns=[*"abcd"])
    if kind == "Oversampled rows":
        return frame.assign(label=frame.index >= 300).iloc[np.r_[:300, np.tile(np.r_[300:320], 15)]]
    if kind == "Visits under the heading MRN":
        who = rng.permutation(320) // 8
        return (frame.iloc[who].to_numpy() + frame / 3).assign(MRN=who, label=who % 2)
    if kind == "Drifting series in date order":
        *features, level = lfilter([1], [1, -0.98], rng.standard_normal((5, 600)))
        days = pd.date_range("2020-01-01", periods=600)
        frame = pd.DataFrame(np.transpose(features), columns=[*"abcd"])
        return frame.assign(day=days, label=level > np.median(level))
    if kind == "Codes, text and dates":
        words = [" ".join(f"w{k}" for k in rng.zipf(1.3, 12) % 500) for _ in range(320)]
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=320), "D")
        codes = [f"c{k}" for k in rng.integers(80, size=320)]
        return frame.assign(code=codes, note=words, day=days, label=rng.random(320) < 0.5)
    return frame.assign(label=rng.random(320) < (0.5 if kind == "Independent rows" else 0.08))


def leaks(trials: int) -> None:
    header("Noise", "Recommended")
    kinds = ["Independent rows", "Independent rows, 8% positive", "Oversampled rows"]
    kinds += ["Visits under the heading MRN", "Drifting series in date order"]
    for kind in [*kinds, "Codes, text and dates"]:
        rng = stream("leaks", kind)
        row(kind, percent([linlab.compare(leaky(kind, rng)).best for _ in range(trials)]))


def curved(rng: Generator, n: int, bend: float, interaction: float) -> tuple[Array, Array]:
    """Eight columns, of which four act in a straight line; with so much of a U and of a product."""
    X = rng.standard_normal((n, 8))
    a = X[:, :4] @ [1, 0.7, 0.5, 0.3] + bend * (X[:, 0] ** 2 - 1) + interaction * X[:, 1] * X[:, 2]
    return X, (rng.random(n) < expit(a)).astype(int)


def _scored(name: str, size: int, fresh: tuple[Array, Array], scores: list[float]) -> Learner:
    """The default learner of that name, which notes the true AUC of its fits at the full size."""

    def learn(X: Array, t: Array, rng: Generator) -> Iterator[Step]:
        model = linlab.fit(name, X, t, seed=int(rng.integers(2**31))).model
        if len(t) > size:
            scores.append(auc(fresh[1], model.log_odds(fresh[0])))
        yield Step(1, model)

    return learn


def gaps(trials: int) -> None:
    """The truth is the mean AUC of the five folds' models on 10,000 fresh rows."""
    header("Rows", "U", "Product", "Largest true gap", "Gaps of 0.02 found", "False verdicts")
    shapes = [(0, 0), (0.55, 0), (1, 0), (0.45, 0.45), (0, 0.65)]
    for n, shape in product((2000, 300), shapes):
        rng, largest, found, false = stream("gaps", n, shape), [], [], []
        fresh = curved(rng, 10_000, *shape)
        for _ in range(trials):
            scores: dict[str, list[float]] = {k: [] for k in ("blr-auto", "additive", "gp")}
            learners = {k: _scored(k, n // 2, fresh, own) for k, own in scores.items()}
            advice = linlab.compare(*curved(rng, n, *shape), learners=learners).recommendation
            truth = {k: float(np.mean(own[:5])) for k, own in scores.items()}
            behind = {k: truth[advice.leader] - truth[k] for k in truth}
            said = {k: (advice.verdicts[k], gap) for k, gap in behind.items()}
            largest.append(np.ptp(list(truth.values())))
            close = (k for k in truth if 0.018 <= max(truth.values()) - truth[k] <= 0.022)
            found += [advice.verdicts[k] == "worse" for k in close]
            false.append(
                any(
                    (verdict == "worse" and gap <= 0)
                    or (verdict == "equivalent" and abs(gap) > 0.02)
                    for verdict, gap in said.values()
                )
            )
        count = f"{percent(found)} ({len(found)})" if found else ""
        row(f"{n:,}", *shape, f"{np.mean(largest):.3f}", count, percent(false))


def covers(rng: Generator, n: int, d: int, correlation: float, count: int, binary: bool) -> bool:
    """Whether the interval holds the first column's true odds ratio of 3; the others have none.

    With a `count` of groups, each group has its own odds ratio about 3, and its own mean of X.
    """
    own, common = rng.standard_normal((n, d)), rng.standard_normal((n, 1))
    X = (1 - correlation) ** 0.5 * own + correlation**0.5 * common
    units, slopes = None, np.full(n, np.log(3))
    if count:
        units = np.arange(n) % count
        X = (X + rng.standard_normal((count, d))[units]) / 2**0.5
        slopes += 0.2 * rng.standard_normal(count)[units]
    if binary:
        X[:, 0] = (X[:, 0] > 0) - 0.5
    t = (rng.random(n) < expit(slopes * X[:, 0])).astype(int)
    mean, margin, _ = FirthRegression(X, t, np.arange(d), units).contrast(np.eye(d)[0])
    return bool(abs(mean - np.log(3)) <= margin)


def odds(trials: int) -> None:
    sizes = (100, 300, 1000, 5000)
    header("Columns", "Correlation", "Groups", *(f"{n:,} rows" for n in sizes))
    for d, correlation, count in product((2, 10, 50), (0, 0.8), (0, 10)):
        rng = stream("odds", d, correlation, count)
        hits = (
            [covers(rng, n, d, correlation, count, bool(i % 2)) for i in range(5 * trials)]
            for n in sizes
        )
        row(d, correlation, count or "", *map(percent, hits))


def main() -> None:
    tables: dict[str, Callable[[int], None]] = {f.__name__: f for f in (groups, leaks, gaps, odds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--trials", type=int, default=200, help="for each setting")
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](arguments.trials)


if __name__ == "__main__":
    main()
