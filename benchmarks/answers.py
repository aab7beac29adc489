"""Are `linlab.compare`'s interval and forecast right? `python benchmarks/answers.py [TABLE ...]`.

It is shown a part of a larger table, and the hidden rows tell the truth.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import linlab
from inputs import FILES, SHARED
from linlab.experiment.measures import MEASURES
from linlab.store.record import Array

SUITE = SHARED / "datasets" / "suite"
LARGER = [SUITE / f"{name}.csv" for name in ("kc1", "page_blocks0", "winequality_red_4", "yeast3")]
LARGER += [SHARED / "datasets" / "tables" / f"{name}.csv" for name in ("bikes", "caravan")]
MOST_SHOWN = 600  # rows
auc = MEASURES["auc"].value


def trials(path: Path, count: int) -> Iterator[dict[str, float]]:
    """A random quarter of the table is shown or, of a large one, a quarter of a random part."""
    data = linlab.load(path)
    _, rows = np.unique(np.nan_to_num(data.X), axis=0, return_index=True)  # copies would leak
    for seed in range(count):
        order = np.random.default_rng(seed).permutation(rows)
        n = min(len(order) // 4, MOST_SHOWN)
        shown, hidden = order[:n], order[n:][:10_000]
        result = linlab.compare(data.X[shown], data.t[shown], seed=seed)
        if not (result.best and result.model):
            yield {"recommended": 0}
            continue
        found, score = result.recommendation, result.outcome.score(result.best)
        fresh = auc(data.t[hidden], result.model.log_odds(data.X[hidden]))
        low, high = found.interval
        trial = {"recommended": 1, "covered": low <= fresh <= high, "width": high - low}
        if found.growth and found.growth.expected:
            ahead = found.growth.expected[-1]
            truth = _cross_validated(result.best, data.X[order[: 4 * n]], data.t[order[: 4 * n]])
            trial["forecast covered"] = ahead.low <= truth <= ahead.high
            trial["forecast error"] = abs(ahead.score - truth)
            trial["no-change error"] = abs(score - truth)
        yield trial


def _cross_validated(learner: str, X: Array, t: Array) -> float:
    fold = np.empty(len(t), int)
    fold[np.argsort(t, kind="stable")] = np.arange(len(t)) % 5
    models = (linlab.fit(learner, X[fold != k], t[fold != k]) for k in range(5))
    return float(
        np.mean([auc(t[fold == k], m.log_odds(X[fold == k])) for k, m in enumerate(models)])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, default=[*LARGER, FILES["adult"]])
    parser.add_argument("--trials", type=int, default=15, help="for each table")
    arguments = parser.parse_args()
    columns = ["recommended", "covered", "width", "forecast covered", "forecast error"]
    columns.append("no-change error")

    def show(name: str, found: list[dict[str, float]]) -> None:
        values = ([one[column] for one in found if column in one] for column in columns)
        cells = (f"{np.mean(own):.3f} ({len(own)})" if own else "" for own in values)
        print("|", " | ".join([name, *cells]), "|", flush=True)

    print("|", " | ".join(["Table", *columns]), "|\n|---" + "|--:" * len(columns) + "|")
    everything: list[dict[str, float]] = []
    for path in arguments.tables:
        show(path.stem, found := list(trials(path, arguments.trials)))
        everything += found
    show("All", everything)


if __name__ == "__main__":
    main()
