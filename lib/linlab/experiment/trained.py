"""Reading what the train stage left: arrays with an entry for each recorded step, or each fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linlab.experiment.performance import Moment, Weights
from linlab.experiment.splits import Splits
from linlab.experiment.thresholds import Threshold
from linlab.store.record import Array


class Trained:
    """A fit is found by its run and its place `at` among the fractions."""

    def __init__(self, arrays: Mapping[str, Array], splits: Splits) -> None:
        self.arrays, self.splits = arrays, splits
        self.probabilistic = "log_odds" in arrays
        self.ends = np.flatnonzero(arrays["final"]).reshape(splits.sizes.shape)
        self.starts = np.append(0, self.ends.ravel()[:-1] + 1).reshape(self.ends.shape)
        self.columns = {name: a.tolist() for name, a in arrays.items() if a.ndim == 1}
        self.noted = [name for name in self.columns if name.startswith("note_")]

    def scores(self, at: int, plug_in: bool = False) -> Array:
        """A row for each run."""
        name = "plug_in" if plug_in else "log_odds" if self.probabilistic else "scores"
        return self.arrays[name].reshape(*self.ends.shape, -1)[:, at]

    def decisions(self, at: int, threshold: Threshold | None) -> Array:
        """A row for each run, true for the positive class: at `threshold`, or the models' own."""
        scores = self.scores(at)
        if threshold:
            return scores >= threshold.log_odds
        bits = self.arrays["decisions"][self.ends[:, at]]
        return np.unpackbits(bits, axis=1, count=scores.shape[1]).view(bool)

    def wrong(self, step: int, t_test: Array) -> Array:
        return np.unpackbits(self.arrays["decisions"][step], count=len(t_test)) != t_test

    def notes(self, step: int) -> dict[str, Any]:
        found = ((name.removeprefix("note_"), self.columns[name][step]) for name in self.noted)
        return {name: note for name, note in found if note == note and note != ""}

    def earlier(self, run: int, at: int, t_test: Array) -> tuple[Moment, ...]:
        """The steps that were recorded before a fit's last."""
        return tuple(
            Moment(
                self.columns["iteration"][step],
                self.columns["seconds"][step],
                int(np.count_nonzero(self.wrong(step, t_test))),
                self.columns["score"][step],
                self.notes(step),
            )
            for step in range(self.starts[run, at], self.ends[run, at])
        )

    def vectors(self) -> dict[str, Array]:
        """At the largest size."""
        return {
            name.removeprefix("note_"): array[self.ends[:, -1]]
            for name, array in self.arrays.items()
            if name.startswith("note_") and array.ndim == 2
        }

    def first_intercept(self) -> float | None:
        weights = self.arrays.get("weights")
        return None if weights is None else float(np.median(weights[self.ends[:, 0], 0]))

    def weights(self, n: int) -> Weights | None:
        """At the largest size, with the posterior's uncertainty or else the jackknife's.

        Fits to m of n rows vary about their mean less than a fit varies between data sets, by the
        factor (n − m)/m in variance. A posterior knows nothing of groups, so there the wider holds.
        """
        if "weights" not in self.arrays:
            return None
        table, m = self.arrays["weights"][self.ends[:, -1]], self.splits.sizes[:, -1].mean()
        resampled = table.std(axis=0) * np.sqrt(m / (n - m))
        if len({np.sort(rows).tobytes() for rows in self.splits.test[:2]}) == 1:
            resampled = None  # one split shows no variation
        if "weights_std" not in self.arrays:
            return Weights(table.mean(axis=0), resampled, from_posterior=False)
        posterior = np.sqrt(np.nanmean(self.arrays["weights_std"][self.ends[:, -1]] ** 2, axis=0))
        if resampled is not None and self.splits.units is not None and not self.splits.copies:
            posterior = np.maximum(posterior, resampled)
        return Weights(table.mean(axis=0), posterior, from_posterior=True)
