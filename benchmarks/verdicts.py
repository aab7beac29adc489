"""How often intervals and verdicts are right: `python benchmarks/verdicts.py [--trials N]`.

Each trial draws a data set, splits it with linlab's splitters, and judges five learners both as
linlab does and by Nadeau and Bengio's corrected t. The truth is their scores on fresh rows.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from linlab.experiment.inference import LEVEL, Estimate, Inference, Terms, holm, t_estimate, wilson
from linlab.experiment.measures import MEASURES
from linlab.experiment.splitting import Splits, Structure, split
from linlab.resampling import most_folds
from linlab.seeds import stream
from linlab.store.record import Array
from worlds import LEARNERS, World, scores


class Design(NamedTuple):
    method: str
    options: dict[str, Any]
    alike: int = 1  # rows in a group, on average; with `timed`, neighbours, which nobody declares
    timed: bool = False
    fractions: tuple[float, ...] = (0.1, 0.3, 0.6, 1.0)


DESIGNS = {
    "30 holdouts": Design("holdout", {}),
    "3 holdouts": Design("holdout", {"repeats": 3}),
    "2 folds": Design("folds", {"folds": 2}),
    "3 folds": Design("folds", {"folds": 3}),
    "10 folds": Design("folds", {}),
    "10 holdouts, groups": Design("holdout", {"repeats": 10}, 6),
    "5 folds, groups": Design("folds", {"folds": 5}, 6),
    "5 holdouts, time": Design("holdout", {"repeats": 5}, 2, timed=True),
    "10 forward blocks": Design("forward", {}, 2, timed=True),
    "1 split": Design("holdout", {"repeats": 1}, fractions=(1.0,)),
}
ROWS = (60, 300, 2000)
WORLDS = {
    World(0.0, 0.5): ("error", "auc"),
    World(0.5, 0.5): ("error", "auc"),
    World(0.0, 0.15): ("auc",),
    World(0.7, 0.15): ("auc",),
}
PAIRS = list(combinations(range(len(LEARNERS)), 2))
METHODS = ("linlab", "corrected t")
COVERED, FALSE = ("score", "unstable", "gap"), ("ranking", "curve")
REAL = 0.05  # power is for true gaps of this or more


class Corrected:
    """The variance of a mean of J runs is (1/J + n_test/n_pool)·s², with Wilson's as a floor."""

    def __init__(self, splits: Splits, n: int) -> None:
        self.n, self.overlap = n, np.sum(splits.test >= 0) / np.sum(splits.train >= 0)

    def interval(self, terms: Terms) -> tuple[float, float]:
        mean, low, high, _ = self._test(np.array([run.mean() for run in terms]))
        least, most = wilson(min(max(mean, 0), 1), self.n)
        return min(low, least), max(high, most)

    def difference(self, first: Terms, second: Terms) -> Estimate:
        return self._test(np.array([(a - b).mean() for a, b in zip(first, second, strict=True)]))

    def _test(self, values: Array) -> Estimate:
        values = values[~np.isnan(values)]
        if (runs := len(values)) == 1:
            return Estimate(values[0], -1.0, 1.0, 1.0)
        return t_estimate(values.mean(), (1 / runs + self.overlap) * values.var(ddof=1), runs - 1)


def trial(design: Design, world: World, n: int, number: int) -> Iterator[tuple[Any, Any]]:
    """For each measure and fraction: the scores on fresh rows, and what each method says."""
    rng = stream("verdicts", design, world, n, number)
    while True:
        X, t, groups = world.draw(rng, n, design.alike)
        if most_folds(t, groups) < 3:
            continue
        grouped = design.alike > 1 and not design.timed
        roles = Structure(t, groups if grouped else None, np.arange(n) if design.timed else None)
        splits = split(roles, "verdicts", number, design.method, design.fractions, design.options)
        runs = [splits.run(i) for i in range(len(splits.test))]
        if any(np.ptp(t[test]) for _, test in runs):
            break
    for at in range(len(design.fractions)):
        sets = [train[:size] for (train, _), size in zip(runs, splits.sizes[:, at], strict=True)]
        tests = [test for _, test in runs]
        held = [(t[b], scores(X[a], t[a], X[b])) for a, b in zip(sets, tests, strict=True)]
        fresh = []
        for i in rng.permutation(len(runs))[:3]:
            X_new, t_new, _ = world.draw(rng, 10 * n if len(runs) == 1 else 500, 1)
            fresh.append((t_new, scores(X[sets[i]], t[sets[i]], X_new)))
        for name in WORLDS[world]:
            measure = MEASURES[name]
            truth = [[measure.value(y, row) for row in a] for y, a in fresh]
            yield (name, "truth"), np.mean(truth, axis=0)
            terms = [[measure.terms(y, a[k]) for y, a in held] for k in range(len(LEARNERS))]
            judges: list[Inference | Corrected] = [
                Inference(splits, at, t, measure),
                Corrected(splits, n),
            ]
            for method, judge in zip(METHODS, judges, strict=True):
                yield (name, method, "scores"), [judge.interval(own) for own in terms[:-1]]
                yield (
                    (name, method, "gaps"),
                    [judge.difference(terms[a], terms[b]) for a, b in PAIRS],
                )


def rates(truth: Array, intervals: Array, gaps: Array) -> dict[str, Array]:
    """Each rate at each fraction. The arguments' first two axes are trials and fractions."""
    true = np.stack([truth[..., a] - truth[..., b] for a, b in PAIRS], axis=-1)
    mean, low, high, p = np.moveaxis(gaps, -1, 0)
    ranking, curve = (
        np.apply_along_axis(lambda ps: holm(list(ps)), axis, p) < LEVEL for axis in (2, 1)
    )
    wrong, own = mean * true <= 0, truth[..., :-1]
    real = np.broadcast_to(abs(true) >= REAL, p.shape)
    equal = (true == 0).all(axis=(0, 1))
    covered = (intervals[..., 0] <= own) & (own <= intervals[..., 1])
    return {
        "score": covered.mean(axis=(0, 2)),
        "unstable": covered[..., LEARNERS.index("neighbour")].mean(axis=0),
        "gap": ((low <= true) & (true <= high)).mean(axis=(0, 2)),
        "ranking": (ranking & wrong).any(axis=2).mean(axis=0),
        "curve": np.array([curve[..., equal].any(axis=1).mean()] if equal.any() else []),
        "width": np.median(high - low, axis=(0, 2)),
        "power": (ranking & ~wrong)[real],
        "full power": (ranking & ~wrong)[:, -1][real[:, -1]],
    }


def setting(design: Design, world: World, n: int, trials: int) -> Iterator[tuple[str, str, Any]]:
    """The rates for each measure and method."""
    lists = defaultdict(list)
    for number in range(trials):
        for key, value in trial(design, world, n, number):
            lists[key].append(value)
    seen = {key: np.array(np.split(np.array(values), trials)) for key, values in lists.items()}
    for name, method in product(WORLDS[world], METHODS):
        truth = seen[name, "truth"]
        if design.options.get("repeats") != 1:  # else it is each trained model's own
            truth = truth.mean(axis=0, keepdims=True)
            truth[..., :2] = truth[..., :2].mean(axis=-1, keepdims=True)
        if not world.shift:
            truth = np.full_like(truth, 0.5)
        yield name, method, rates(truth, seen[name, method, "scores"], seen[name, method, "gaps"])


def cells(settings: list[dict[str, Array]]) -> Iterator[str]:
    """Each rate over all the settings and, in brackets, in the worst of them."""
    for key in (*COVERED, *FALSE):
        worst = min if key in COVERED else max
        values = 100 * np.concatenate([one[key] for one in settings])
        yield f"{values.mean():.1f} ({worst(values):.0f})"
    for key in ("width", "power", "full power"):
        yield f"{100 * np.concatenate([one[key] for one in settings]).mean():.0f}"


def missed(one: dict[str, Array]) -> list[str]:
    short = [key for key in COVERED if np.any(one[key] < 0.93)]
    over = [key for key in FALSE if np.any(one[key] > 0.06)]
    return [f"{key} {one[key].round(3)}" for key in short + over]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50, help="data sets for each setting")
    parser.add_argument("--only", default="", help="just the designs whose name has this text")
    parser.add_argument("--misses", action="store_true", help="list the settings that miss")
    arguments = parser.parse_args()
    print("| Splits | Test | Score | Unstable | Gap | False ranking | False curve ", end="")
    print("| Width | Power | At fraction 1 |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    misses = []
    for title in (title for title in DESIGNS if arguments.only in title):
        found = defaultdict(list)
        for world, n in product(WORLDS, ROWS):
            for name, method, one in setting(DESIGNS[title], world, n, arguments.trials):
                found[method].append(one)
                if method == "linlab":
                    misses += [f"{title}, {n} rows, {world}, {name}: {x}" for x in missed(one)]
        if DESIGNS[title].options.get("repeats") == 1:
            del found["corrected t"]  # it needs two runs
        for method, settings in found.items():
            print("|", " | ".join([title, method, *cells(settings)]), "|", flush=True)
    if arguments.misses:
        print("", *misses, sep="\n")


if __name__ == "__main__":
    main()
