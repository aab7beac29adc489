"""The train stage: one learner on every split and training size of one data set.

The stage keeps each model's weights, its notes and its scores for the held-out rows, but not the
model itself: a study makes hundreds, and one can take a megabyte. `clocked` is the one place where
a fit is timed.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linlab.arrays import padded
from linlab.data.dataset import Dataset, FeatureTable
from linlab.errors import LinlabError
from linlab.experiment.splitting import Splits, structure_of
from linlab.learners.assembly import Assembled, fit
from linlab.learners.base import Learner, Model, Step, last, layers
from linlab.learners.wrappers import prior_corrected
from linlab.scoring import class_count, decided
from linlab.seeds import stream
from linlab.store.record import Array, now

if TYPE_CHECKING:
    from linlab.experiment.measures import Measure


Entry = dict[str, Any]


# --------------------------------------------------------------------------------------------------
# Training
# --------------------------------------------------------------------------------------------------


def train(learner: Assembled, data: Dataset, splits: Splits, **settings: Any) -> dict[str, Array]:
    """Fit a learner in every run at every size, and return arrays with an entry per recorded step.

    The `settings` are those of `run_tasks`.
    """
    return gathered((task() for task in run_tasks(learner, data, splits, **settings)), splits)


class TrainedRun(NamedTuple):
    """What is kept of one run's fits, from the smallest size to the largest."""

    entries: list[Entry]
    scores: list["Scores"]
    model: Model | None  # the last, if it was asked for


def run_tasks(
    learner: Assembled,
    data: Dataset,
    splits: Splits,
    *,
    dataset: str,
    seed: int,
    trace: bool = False,
    measure: str = "auto",
    timings: int = 0,
    keep_models: bool = False,
) -> list[Callable[[], TrainedRun]]:
    """Return a task for each run, which fits the learner at every size. They are independent.

    Every step is recorded if `trace` is set, and otherwise only each fit's last. A traced step is
    scored by `measure` at once, which saves keeping its scores. With `timings`, each fit is then
    repeated that often for its times alone, which are averaged.
    """
    features, own = learner.inputs(data), partial(learner, classes=class_count(data.t))
    _warm_up(learner, features, data.t)
    trace_measure = None
    if trace:  # imported late, so that a change to the measures retrains only traced fits
        from linlab.experiment.measures import MEASURES, deciding

        trace_measure = MEASURES[deciding(measure, data.t, splits)]

    def task(run: int) -> TrainedRun:
        (rows, held_out), sizes = splits.run(run), splits.sizes[run]
        X, t, X_test = features[rows], data.t[rows], features[held_out]
        score = partial(_score, trace_measure, data.t[held_out]) if trace_measure else None
        entries, every = [], []
        for fraction, n in zip(splits.fractions, sizes, strict=True):
            model = None  # It may hold its training rows, so it goes before the next is fitted.
            names = (seed, dataset, run, float(fraction))
            start = partial(_fit, own, splits, rows[:n], X[:n], t[:n], names)
            steps, model, scores = _record(start, X_test, score, timings)
            every.append(scores)
            if n == sizes[-1] and (std := getattr(model, "weights_std", None)) is not None:
                steps[-1]["weights_std"] = std
            entries += [{"run": run, "fraction": fraction, "n_train": n} | s for s in steps]
        return TrainedRun(entries, every, model if keep_models else None)

    return [partial(task, run) for run in range(len(splits.sizes))]


def gathered(runs: Iterable[TrainedRun], splits: Splits) -> dict[str, Array]:
    """Return the train stage's arrays, from the results of all the `run_tasks` in order."""
    entries: list[Entry] = []
    kept = HeldOutScores(splits.sizes.size, splits.test.shape[1])
    for run in runs:
        entries += run.entries
        for scores in run.scores:
            kept.add(scores)
    columns = dict.fromkeys(name for entry in entries for name in entry)
    if not all("weights" in entry for entry in entries):
        columns.pop("weights", None)
    return {k: _column([entry.get(k) for entry in entries]) for k in columns} | kept.named()


def fit_all_rows(learner: Assembled, data: Dataset, seed: int) -> Step:
    """Fit a learner to a whole data set, and return its last step.

    Where labels could leak through coders or early stopping, copies of a row count as a group.
    """
    X = learner.inputs(data)
    exposed = learner.traits.prepared or isinstance(X, FeatureTable)
    return fit(learner, X, data.t, seed, structure_of(data).groups if exposed else data.groups)


def refitted(
    learner: Assembled, data: Dataset, splits: Splits, dataset: str, seed: int
) -> Iterator[Model]:
    """Refit and yield each run's final model at the largest size, exactly as `train` made it."""
    features, own = learner.inputs(data), partial(learner, classes=class_count(data.t))
    for run, n in enumerate(splits.sizes[:, -1]):
        rows, names = splits.run(run)[0][:n], (seed, dataset, run, float(splits.fractions[-1]))
        yield last(_fit(own, splits, rows, features[rows], data.t[rows], names)).model


def _fit(
    learner: Learner, splits: Splits, rows: Array, X: Array, t: Array, names: tuple[Any, ...]
) -> Iterator[Step]:
    """Start a fit on X and t, which are these `rows` of the data set."""
    grouping = () if splits.groups is None else (splits.groups[rows],)
    steps = learner(X, t, stream(*names), *grouping)
    if not (shift := splits.prior_shift):
        return steps
    return (step._replace(model=prior_corrected(step.model, shift, X, t)) for step in steps)


def _warm_up(learner: Learner, X: Array, t: Array) -> None:
    """Fit a few rows, so that imports and compilation are not timed. A failure here is ignored."""
    classes = class_count(t)
    rows = np.concatenate([np.flatnonzero(t == k)[: max(40 // classes, 3)] for k in range(classes)])
    with suppress(Exception):
        last(learner(X[rows], t[rows], stream("warm-up")))


def clocked(steps: Iterator[Step]) -> Iterator[tuple[Step, float]]:
    """Yield each step with the seconds spent inside the learner so far, excluding the caller's."""
    seconds, start = 0.0, perf_counter()
    for step in steps:
        seconds += perf_counter() - start
        yield step, seconds
        start = perf_counter()


# --------------------------------------------------------------------------------------------------
# Recording the steps
# --------------------------------------------------------------------------------------------------


class Scores(NamedTuple):
    """A model's scores for the test rows."""

    log_odds: Array  # or plain scores, if it gives no probabilities
    decision: Array  # its decision function, which for most models is the same array
    probabilistic: bool
    moderated: bool


def _scores(model: Model, X: Array) -> Scores:
    *_, inner = layers(model)
    odds, differs = model.log_odds(X), type(inner).log_odds is not Model.log_odds
    decision = model.decision_function(X) if differs and model.probabilistic else odds
    return Scores(odds, decision, model.probabilistic, model.moderated)


def _score(measure: "Measure", t: Array, scores: Scores) -> float:
    return measure.value(t, scores.decision if measure.needs == "decisions" else scores.log_odds)


def _record(
    start: Callable[[], Iterator[Step]],
    X_test: Array,
    score: Callable[[Scores], float] | None,
    timings: int,
) -> tuple[list[Entry], Model, Scores]:
    """Run one fit, and return its entries, its final model and that model's scores.

    With `score`, every step gets an entry. Otherwise only the last one does.
    """
    entries = []
    for step, seconds in clocked(start()) if score else deque(clocked(start()), maxlen=1):
        scores = _scores(step.model, X_test)
        entries.append(_entry(step, seconds, scores) | ({"score": score(scores)} if score else {}))
    entries[-1] |= {"final": True, "status": step.status}
    if timings:
        times = [[seconds for _, seconds in clocked(start())] for _ in range(timings)]
        for entry, seconds in zip(entries, np.mean(times, axis=0)[-len(entries) :], strict=True):
            entry["seconds"] = seconds
    return entries, step.model, scores


def packed_decisions(scores: Array) -> Array:
    """Return the predicted classes as bytes: a bit for each row or, with more classes, a byte."""
    return np.packbits(scores >= 0) if scores.ndim == 1 else decided(scores).astype(np.uint8)


def _entry(step: Step, seconds: float, scores: Scores) -> Entry:
    """Return what is kept of one step: its time, decisions, weights and notes."""
    entry = {"iteration": step.iteration, "seconds": seconds, "final": False, "status": ""}
    entry["decisions"] = packed_decisions(scores.decision)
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


class HeldOutScores:
    """Each final model's scores for its test rows, and its plug-in scores if it moderates them."""

    def __init__(self, fits: int, width: int) -> None:
        self.scores, self.fits, self.probabilistic = np.zeros((fits, width), np.float32), 0, True
        self.plug_in: Array | None = None

    def add(self, scores: Scores) -> None:
        """Store the next fit's scores."""
        if scores.log_odds.ndim == self.scores.ndim:  # The first fit shows the axis of classes.
            self.scores = np.zeros((*self.scores.shape, scores.log_odds.shape[1]), np.float32)
        self.probabilistic &= scores.probabilistic
        if scores.moderated and self.plug_in is None:
            self.plug_in = self.scores.copy()
        self.scores[self.fits, : len(scores.log_odds)] = scores.log_odds.clip(-1e38, 1e38)
        if self.plug_in is not None:
            plain = scores.decision if scores.moderated else scores.log_odds
            self.plug_in[self.fits, : len(plain)] = plain.clip(-1e38, 1e38)
        self.fits += 1

    def named(self) -> dict[str, Array]:
        """Return the stored arrays, under the names by which the evaluate stage reads them."""
        if not self.probabilistic:
            return {"scores": self.scores}
        return {"log_odds": self.scores} | (
            {} if self.plug_in is None else {"plug_in": self.plug_in}
        )
