"""A recommendation as tables and CSV files, for the workflow and for `linlab compare` alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np

from linlab.data.dataset import Dataset
from linlab.experiment.inference import NORMAL_QUANTILE
from linlab.experiment.records import Outcome
from linlab.experiment.thresholds import Rates
from linlab.recommend import advice
from linlab.recommend.recommendation import Recommendation
from linlab.store.rows import Row, write_rows, write_table
from linlab.wording import as_date


def learner_rows(outcome: Outcome, found: Recommendation) -> Iterator[Row]:
    """Yield a row for each learner at the largest size, best first, and then the baseline's."""
    thresholds = {k: own.threshold.value for k, own in outcome.scored.items() if own.threshold}
    moved = any(value != 0.5 for value in thresholds.values())  # then the error depends on it
    for learner in outcome.ranked():
        point = outcome.learners[learner].curve[-1]
        low, high = found.intervals[learner]
        yield {
            "learner": learner,
            outcome.measure_name: point.score,
            "low": low,
            "high": high,
            **_other_measures(outcome, point.mean),
            **({"threshold": thresholds[learner]} if moved else {}),
            "verdict": advice.standing(outcome, found, learner),
        }
    baseline = outcome.baselines[-1]
    row: Row = {
        "learner": "baseline",
        outcome.measure_name: outcome.baseline(),
        "low": None,
        "high": None,
    }
    row |= _other_measures(outcome, baseline.get)
    yield row | ({"threshold": None} if moved else {}) | {"verdict": None}


def _other_measures(outcome: Outcome, value: Callable[[str], float | None]) -> Row:
    """Return the measures that are shown beside the one that decides."""
    row = {name: value(name) for name in ("auc", "error", "log_loss")}
    if outcome.data.many:
        row = {"accuracy": 1 - (row.pop("error") or 0), **row}
    return {name: own for name, own in row.items() if name != outcome.measure_name}


def recommendation(outcome: Outcome, found: Recommendation) -> Iterator[Row]:
    """Yield the one row that sums up the advice. `learner` is None if none beats the baseline."""
    row = {
        "learner": found.best,
        "measure": outcome.measure_name,
        "score": outcome.score(found.leader),
        "low": found.interval[0],
        "high": found.interval[1],
        "tied": "; ".join(found.tied),
        "simplest": found.best and found.simplest,
        "leader": found.leader,
        "baseline": outcome.baseline(),
        "rising": found.growth and {True: 1, False: 0, None: None}[found.growth.rising],
    }
    expected = {e.factor: asdict(e) for e in found.growth.expected} if found.growth else {}
    for factor in (2, 4):
        row |= {f"{k}_{factor}x": expected.get(factor, {}).get(k) for k in ("score", "low", "high")}
    row |= {field.name: getattr(found.rates, field.name, None) for field in fields(Rates)}
    costs = advice.expected_costs(outcome, found) or (None,) * 3
    row |= dict(zip(("cost", "cost_flagging_all", "cost_flagging_none"), costs, strict=True))
    yield row | {f"latest_{k}": getattr(found.latest, k, None) for k in ("score", "low", "high")}


def importance(_: Outcome, found: Recommendation) -> Iterator[Row]:
    """Yield a row for each feature's permutation importance."""
    for one in found.importance:
        yield asdict(one) | {"shuffled_with": "; ".join(one.shuffled_with)}


def shapes(_: Outcome, found: Recommendation) -> Iterator[Row]:
    """Yield a row for each point of each feature's additive effect, with its 95% interval."""
    for shape in found.shapes:
        for i in np.unique(shape.values, return_index=True)[1]:
            effect, margin = float(shape.effect[i]), NORMAL_QUANTILE * float(shape.std[i])
            value = as_date(shape.values[i]) if shape.dated else float(shape.values[i])
            row = {"feature": shape.feature, "value": value, "log_odds": effect}
            yield row | {"low": effect - margin, "high": effect + margin, "outcome": shape.outcome}


def classes(outcome: Outcome, found: Recommendation) -> Iterator[Row]:
    """Yield a row for each class, with the leader's held-out recall and precision for it."""
    point = outcome.learners[found.leader].curve[-1]
    for k, name in enumerate(outcome.data.encoding.classes):
        own = point.class_rates(k)
        row = {"class": name, "rows": outcome.data.counts[k], "recall": own["sensitivity"]}
        yield row | {"precision": own["precision"]}


def _listing(part: str) -> Callable[[Outcome, Recommendation], Iterator[Row]]:
    """Return a table function that yields a row for each item of the field `part`."""
    return lambda _, found: map(asdict, getattr(found, part))


TABLES = {  # in the order of linlab.store.paths.ANSWER_TABLES
    "recommendation": recommendation,
    "importance": importance,
    "odds": _listing("odds"),
    "shapes": shapes,
    "words": _listing("words"),
    "classes": classes,
    "thresholds": _listing("other_rates"),
}


def write_predictions(path: Path, data: Dataset, found: Recommendation) -> None:
    """Write each held-out example's name, true class, probabilities and predicted class as CSV."""
    p, names = found.probabilities.reshape(len(data.t), -1), np.array(data.encoding.classes, object)
    p = p[rows := np.flatnonzero(~np.isnan(p[:, 0]))]
    predicted = np.full(len(rows), "", object)
    if found.best:
        predicted = names.take(
            p[:, 0] >= found.rates.threshold if found.rates else p.argmax(axis=1)
        )
    columns = [data.names(rows.tolist()), names[data.t[rows]], *p.T.tolist(), predicted]
    with path.open("w", encoding="utf-8", newline="") as file:
        header = ("example", "class", *data.encoding.probability_columns, "predicted")
        write_rows(file, header, zip(*columns, strict=True))


def write_answer_tables(
    paths: Sequence[Path], answers: Sequence[tuple[Outcome, Recommendation]]
) -> None:
    """Write each of `TABLES` to its path, with the rows of all the data sets in `answers`."""
    for path, table in zip(paths, TABLES.values(), strict=True):
        rows = [{"dataset": o.dataset} | row for o, found in answers for row in table(o, found)]
        write_table(path, rows, ["dataset"])
