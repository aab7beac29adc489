"""The evaluate stage: set what each model said beside the held-out labels."""

from collections.abc import Iterator, Mapping

import numpy as np

from linlab.data.dataset import Dataset
from linlab.experiment.splits import Splits
from linlab.learners.models import sigmoid
from linlab.store.record import Array
from linlab.store.tables import Row

SUREST = 36.0  # log odds are clipped here, where float64 rounds a probability to 1
MISTAKE_COLUMNS = ("learner", "fraction", "row", "example", "missed_in")


def scores(log_odds: Array, t: Array) -> tuple[float, float]:
    """Mean log-loss in nats, and Brier score."""
    against = log_odds.astype(float).clip(-SUREST, SUREST) * (1 - 2 * t)
    return float(np.log1p(np.exp(against)).mean()), float(np.mean(sigmoid(against) ** 2))


def _wrong(trained: Mapping[str, Array], step: int, t_test: Array) -> Array:
    return np.unpackbits(trained["decisions"][step], count=len(t_test)) != t_test


def errors(trained: Mapping[str, Array], t: Array, splits: Splits) -> Iterator[Row]:
    """A row for each recorded step."""
    notes = [name for name in trained if name.startswith("note_") and trained[name].ndim == 1]
    fit_of_step = np.cumsum(trained["final"]) - trained["final"]
    for run in range(len(splits.sizes)):
        train, test = splits.run(run)
        t_test, positives = t[test], np.cumsum(t[train])
        for step in np.flatnonzero(trained["run"] == run).tolist():
            row = {name: trained[name][step].item() for name in ("run", "fraction", "n_train")}
            row |= {"n_pool": len(train), "n_test": len(test), "split": splits.method}
            row |= {n: trained[n][step].item() for n in ("iteration", "seconds", "final", "status")}
            row["final"] = int(row["final"])
            row["mistakes"] = int(np.count_nonzero(_wrong(trained, step, t_test)))
            row["error"] = row["mistakes"] / len(test)
            majority = 2 * positives[row["n_train"] - 1] >= row["n_train"]
            row["majority_error"] = np.count_nonzero(t_test != majority) / len(test)
            for name, prefix in (("log_odds", ""), ("plug_in", "plug_in_")):
                if row["final"] and name in trained:
                    odds = trained[name][fit_of_step[step], : len(test)]
                    row[f"{prefix}log_loss"], row[f"{prefix}brier"] = scores(odds, t_test)
            for name in notes:
                row.setdefault(name.removeprefix("note_"), trained[name][step].item())
            yield row


def mistakes(trained: Mapping[str, Array], data: Dataset, splits: Splits) -> Iterator[Row]:
    """Each example that a final model got wrong, with the runs in which it did.

    A study of many runs lists them at its largest training size only.
    """
    for fraction in splits.fractions[-1:] if len(splits.sizes) > 1 else splits.fractions:
        missed: dict[int, str] = {}
        for step in np.flatnonzero(trained["final"] & (trained["fraction"] == fraction)).tolist():
            run = int(trained["run"][step])
            _, test = splits.run(run)
            for row in test[_wrong(trained, step, data.t[test])].tolist():
                missed[row] = f"{missed.get(row, '')} {run}"
        rows = sorted(missed)
        for row, name in zip(rows, data.names(rows), strict=True):
            yield {"fraction": fraction, "row": row, "example": name, "missed_in": missed[row][1:]}
