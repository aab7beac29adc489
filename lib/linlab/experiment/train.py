"""The train stage: one learner on every split and training size of one data set.

It keeps each model's weights, notes and verdicts on the held-out rows, not the model itself: a
study makes hundreds, and one can take a megabyte.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from linlab.data.dataset import Dataset
from linlab.errors import LinlabError
from linlab.experiment.recorder import clocked
from linlab.experiment.splits import Splits, padded
from linlab.learners.models import Model
from linlab.learners.steps import Learner, Step, last
from linlab.seeds import stream
from linlab.store.record import Array, now

Entry = dict[str, Any]


def train(
    learner: Learner,
    data: Dataset,
    splits: Splits,
    *,
    dataset: str,
    seed: int,
    trace: bool = False,
    timings: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Array]:
    """Arrays with an entry for each recorded step: every step if `trace`, else each fit's last.

    `learner` comes from `assemble`. With `timings`, each fit is then repeated that often for its
    times alone, which are averaged.
    """
    _warm_up(learner, data)
    entries: list[Entry] = []
    odds = HeldOutOdds(splits.sizes.size, splits.test.shape[1])
    for run, sizes in enumerate(splits.sizes):
        rows, held_out = splits.run(run)
        X, t, X_test = data.X[rows], data.t[rows], data.X[held_out]
        for fraction, n in zip(splits.fractions, sizes, strict=True):
            fit = partial(_fit, learner, X[:n], t[:n], (seed, dataset, run, float(fraction)))
            steps, model = _record(fit, X_test, trace, timings)
            odds.add(model, X_test)
            entries += [{"run": run, "fraction": fraction, "n_train": n} | s for s in steps]
            progress(odds.fits, splits.sizes.size)
            del fit, model  # both hold training rows; free them before the next are gathered
        del X, X_test
    names = dict.fromkeys(name for entry in entries for name in entry)
    if not all("weights" in entry for entry in entries):
        names.pop("weights", None)
    return {name: _column([entry.get(name) for entry in entries]) for name in names} | odds.arrays


def _fit(learner: Learner, X: Array, t: Array, names: tuple[Any, ...]) -> Iterator[Step]:
    return learner(X, t, stream(*names))


def _warm_up(learner: Learner, data: Dataset) -> None:
    """Pay for imports and compilation off the clock. Only the real fits need succeed."""
    rows = np.concatenate([np.flatnonzero(data.t == k)[:20] for k in (0, 1)])
    with suppress(Exception):
        last(learner(data.X[rows], data.t[rows], stream("warm-up")))


def _record(
    fit: Callable[[], Iterator[Step]], X_test: Array, trace: bool, timings: int
) -> tuple[list[Entry], Model]:
    """One fit's entries and final model."""
    entries = []
    for ending in clocked(fit()):
        if trace:
            entries.append(_entry(*ending, X_test))
    entries = entries or [_entry(*ending, X_test)]
    entries[-1] |= {"final": True, "status": ending[0].status}
    if timings:
        times = [[seconds for _, seconds in clocked(fit())] for _ in range(timings)]
        for entry, seconds in zip(entries, np.mean(times, axis=0)[-len(entries) :], strict=True):
            entry["seconds"] = seconds
    return entries, ending[0].model


def _entry(step: Step, seconds: float, X_test: Array) -> Entry:
    entry = {"iteration": step.iteration, "seconds": seconds, "final": False, "status": ""}
    entry["decisions"] = np.packbits(step.model.predict(X_test))
    with suppress(AttributeError):
        entry["weights"] = np.array(step.model.weights)  # type: ignore[attr-defined]
    for name, deferred in step.notes.items():
        if name != "status" and (note := now(deferred)) is not None:
            if np.ndim(note) > 1 or np.asarray(note).dtype.kind not in "biufU":
                raise LinlabError(f"the note {name!r} must be a number, a string or a vector")
            entry[f"note_{name}"] = note
    return entry


def _column(values: Sequence[Any]) -> Array:
    """Stack one value from each entry. Gaps are empty text, NaN or, among bits, zero."""
    sample = next(value for value in values if value is not None)
    if np.ndim(sample) == 0:
        gap = "" if isinstance(sample, str) else np.nan
        return np.array([gap if value is None else value for value in values])
    rows = [() if value is None else value for value in values]
    return padded(rows, np.uint8(0) if np.asarray(sample).dtype == np.uint8 else np.nan)


class HeldOutOdds:
    """Each final model's log odds on its test rows; and the plug-in ones, if they differ."""

    def __init__(self, fits: int, width: int) -> None:
        self.arrays, self.fits = {"log_odds": np.zeros((fits, width), np.float32)}, 0

    def add(self, model: Model, X: Array) -> None:
        if not model.probabilistic:
            self.arrays = {}
        if self.arrays:
            odds = {"log_odds": model.log_odds(X), "plug_in": model.decision_function(X)}
            if len(self.arrays) == 1 and not np.array_equal(odds["log_odds"], odds["plug_in"]):
                self.arrays["plug_in"] = self.arrays["log_odds"].copy()
            for name, table in self.arrays.items():
                table[self.fits, : len(X)] = odds[name].clip(-1e38, 1e38)
        self.fits += 1
