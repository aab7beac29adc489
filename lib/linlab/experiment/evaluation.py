"""The evaluate stage: score each model on its held-out rows, and test the learners' differences.

`evaluate` reads the train stage's arrays through `Trained`, and sets each model's predictions
beside the held-out labels, in a `SizeEvaluation` for each training size. Paired tests compare the
learners with each other and with the baseline. Their p-values are adjusted by Holm's method, each
over the family of tests behind one claim: a ranking at one size, or one pair's learning curves.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from linlab.data.dataset import Dataset
from linlab.errors import LinlabError
from linlab.experiment.inference import LEVEL, Inference, Terms, holm, t_test
from linlab.experiment.measures import MEASURES, Measure, deciding, measures_for
from linlab.experiment.records import (
    Comparison,
    CurvePoint,
    Fit,
    Outcome,
    Performance,
    RecordedStep,
    Weights,
    profile,
)
from linlab.experiment.splitting import SplitKind, Splits
from linlab.experiment.thresholds import (
    Threshold,
    asked_threshold,
    choose_threshold,
    confusion_matrix,
)
from linlab.scoring import class_count, constant_score, constant_scores, decided, sigmoid
from linlab.store.record import Array


def evaluate(
    trained: Mapping[str, "Trained"],
    data: Dataset,
    splits: Splits,
    dataset: str,
    measure: str,
    recommending: bool = False,
    threshold: float | None = None,
    cost: float | None = None,
) -> Outcome:
    """Measure the learners on their held-out rows, test their differences, and return the outcome.

    A study that is `recommending` is about the models that these very rows give. Its tests leave
    other training sets aside, and its decisions are made at the threshold with which a model would
    be saved: `threshold`, or the one of least expected cost if a missed positive costs as much as
    `cost` false alarms, or else each learner's default.
    """
    name = deciding(measure, data.t, splits, recommending)
    if not any(_applies(MEASURES[name], own.probabilistic) for own in trained.values()):
        raise LinlabError(f"{name} needs probabilities, which no learner in this study gives")
    asked = asked_threshold(threshold, cost, class_count(data.t))
    thresholds = {
        learner: asked or _default_threshold(own, data.t, name) if recommending else None
        for learner, own in trained.items()
    }
    points, baselines = [], []
    tests: list[Comparison] = []
    for at in range(len(splits.fractions)):  # one at a time, as the terms take much memory
        size = SizeEvaluation(splits, at, data.t, name)
        found, compared = size.judged(trained, thresholds, as_trained=recommending)
        points.append(found)
        baselines.append(size.baselines())
        tests += compared
    learners = {
        learner: Performance(
            tuple(found[learner] for found in points),
            own.probabilistic,
            own.scores(-1),
            own.scores(-1, plug_in=True) if "plug_in" in own.arrays else None,
            own.vectors(),
            own.weights(splits.sampled or len(data.t)),
            own.first_intercept(),
            thresholds[learner],
        )
        for learner, own in trained.items()
    }
    return Outcome(
        dataset=dataset,
        data=profile(data),
        measure_name=name,
        method=splits.method,
        noun=splits.noun,
        description=splits.description,
        together=splits.together,
        copies=splits.copies,
        sampled=splits.sampled,
        thinned=bool(splits.prior_shift),
        fractions=tuple(splits.fractions.tolist()),
        sizes=tuple(round(size) for size in splits.sizes.mean(axis=0)),
        test=splits.test,
        t=data.t,
        units=splits.units,
        baselines=tuple(baselines),
        learners=learners,
        comparisons=adjust_over_sizes(tests, len(points)),
        as_trained=recommending,
        cost=cost,
    )


# --------------------------------------------------------------------------------------------------
# Reading the train stage's arrays
# --------------------------------------------------------------------------------------------------


class Trained:
    """One learner's arrays from the train stage, with an entry for each recorded step or each fit.

    A fit is identified by its run and by `at`, its index among the training fractions.
    """

    def __init__(self, arrays: Mapping[str, Array], splits: Splits) -> None:
        self.arrays, self.splits = arrays, splits
        self.probabilistic = "log_odds" in arrays
        self.many = arrays["log_odds" if self.probabilistic else "scores"].ndim > 2  # classes
        self.ends = np.flatnonzero(arrays["final"]).reshape(splits.sizes.shape)
        self.starts = np.append(0, self.ends.ravel()[:-1] + 1).reshape(self.ends.shape)
        self.columns = {name: a.tolist() for name, a in arrays.items() if a.ndim == 1}
        self.noted = [name for name in self.columns if name.startswith("note_")]

    def scores(self, at: int, plug_in: bool = False) -> Array:
        """Return the test rows' scores, a row for each run. They are log odds if there are any.

        With `plug_in`, they are the log odds without moderation.
        """
        name = "plug_in" if plug_in else "log_odds" if self.probabilistic else "scores"
        return self.arrays[name].reshape(*self.ends.shape, *self.arrays[name].shape[1:])[:, at]

    def decisions(self, at: int, threshold: Threshold | None) -> Array:
        """Return the test rows' predictions, a row for each run.

        They are made at `threshold` or, if that is None, are the models' own.
        """
        scores = self.scores(at)
        if threshold:
            return decided(scores, 2) if self.many else scores >= threshold.log_odds
        return self._unpacked(self.ends[:, at], scores.shape[1])

    def _unpacked(self, steps: Array | int, count: int) -> Array:
        stored = self.arrays["decisions"][steps]
        return stored[..., :count] if self.many else np.unpackbits(stored, axis=-1, count=count)

    def wrong(self, step: int, t_test: Array) -> Array:
        """Say, for each test row, whether the model at this step misclassified it."""
        return self._unpacked(step, len(t_test)) != t_test

    def notes(self, step: int) -> dict[str, Any]:
        """Return a step's notes that are numbers or strings, without the missing ones."""
        found = ((name.removeprefix("note_"), self.columns[name][step]) for name in self.noted)
        return {name: note for name, note in found if note == note and note != ""}

    def earlier(self, run: int, at: int, t_test: Array) -> tuple[RecordedStep, ...]:
        """Return the steps that were recorded before a fit's last."""
        return tuple(
            RecordedStep(
                self.columns["iteration"][step],
                self.columns["seconds"][step],
                int(np.count_nonzero(self.wrong(step, t_test))),
                self.columns["score"][step],
                self.notes(step),
            )
            for step in range(self.starts[run, at], self.ends[run, at])
        )

    def vectors(self) -> dict[str, Array]:
        """Return the notes that are vectors, with a row for each run at the largest size."""
        return {
            name.removeprefix("note_"): array[self.ends[:, -1]]
            for name, array in self.arrays.items()
            if name.startswith("note_") and array.ndim == 2
        }

    def first_intercept(self) -> float | None:
        """Return the median w₀ at the smallest training size, or None if there are no weights."""
        weights = self.arrays.get("weights")
        return None if weights is None else float(np.median(weights[self.ends[:, 0], 0]))

    def weights(self, n: int) -> Weights | None:
        """Return the mean weights at the largest training size, or None if there are no weights.

        Their uncertainty is the posterior's if there is one, and otherwise the jackknife's. Fits to
        m of n rows vary about their mean less than a fit varies between data sets, by the factor
        (n − m)/m in variance. A posterior knows nothing of groups, so with groups the larger of the
        two uncertainties is used.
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


# --------------------------------------------------------------------------------------------------
# Measuring the learners
# --------------------------------------------------------------------------------------------------


def _default_threshold(trained: Trained, t: Array, measure: str) -> Threshold:
    if trained.many:
        return Threshold(0.5, "the likeliest class wins")
    tested = trained.splits.test >= 0
    return choose_threshold(trained.scores(-1)[tested], t[trained.splits.test[tested]], t, measure)


class Measured(NamedTuple):
    """One learner's measures at one training size."""

    values: list[dict[str, float]]  # for each run, of every measure that applies
    terms: dict[str, Terms]  # of the measures that are to be tested
    decisions: Sequence[Array]  # for each run, scores that give its predictions


class SizeEvaluation:
    """The evaluation of all the runs at one training fraction, `splits.fractions[at]`."""

    def __init__(self, splits: Splits, at: int, t: Array, measure: str) -> None:
        self.splits, self.at, self.name, self.classes = splits, at, measure, class_count(t)
        self.measures = measures_for(self.classes)
        self.measure = self.measures[measure]
        runs = list(map(splits.run, range(len(splits.sizes))))
        self.pools, self.truths = [len(rows) for rows, _ in runs], [t[test] for _, test in runs]
        self.constants = [
            constant_scores(
                constant_score(t[train[:n]], self.classes) + splits.prior_shift, len(test)
            )
            for (train, test), n in zip(runs, splits.sizes[:, at], strict=True)
        ]
        # A learner must beat the baseline by this measure.
        self.skill_measure = self.measure.skill_measure or measure
        tested = ("error", measure, self.skill_measure)
        self.inferences = {name: Inference(splits, at, t, self.measures[name]) for name in tested}

    def baselines(self) -> dict[str, float]:
        """Return each measure's mean for a classifier that ignores the features.

        That is a constant score or, where a constant would win the measure outright, guessing each
        class as often as it occurs.
        """
        means = _means(self.measured(self.constants, self.constants, probabilistic=True).values)
        share = float(np.mean([sigmoid(scores[0]) for scores in self.constants]))
        for name in (name for name in means if MEASURES[name].skill_measure):
            extremes = ([np.full(len(t), a) for t in self.truths] for a in (1, -1))
            always = (np.nanmean(_values(MEASURES[name].by_run(self.truths, a))) for a in extremes)
            means[name] = float(np.dot([share, 1 - share], list(always)))
        return means

    def measured(
        self, scores: Sequence[Array], decisions: Sequence[Array], probabilistic: bool
    ) -> Measured:
        """Apply each measure to each run's scores or, if that is what it needs, its decisions."""
        found = Measured([{} for _ in scores], {}, decisions)
        for name, measure in self.measures.items():
            if _applies(measure, probabilistic):
                given = decisions if measure.needs == "decisions" else scores
                _store_values(found.values, name, terms := measure.by_run(self.truths, given))
                if name in self.inferences and any(name in own for own in found.values):
                    found.terms[name] = terms
        return found

    def judged(
        self,
        trained: Mapping[str, Trained],
        thresholds: Mapping[str, Threshold | None],
        as_trained: bool,
    ) -> tuple[dict[str, CurvePoint], list[Comparison]]:
        """Return each learner's point on its curve, and the comparison of each pair of learners."""
        found = {k: self._of_learner(own, thresholds[k]) for k, own in trained.items()}
        terms = {k: own.terms[self.name] for k, own in found.items() if self.name in own.terms}
        inference, proof = self.inferences[self.name], MEASURES[self.skill_measure]
        baseline = proof.by_run(self.truths, self.constants)
        proofs = {
            k: found[k].terms[self.skill_measure]
            for k in terms
            if self.skill_measure in found[k].terms
        }
        lead_of = versus_baseline(proofs, baseline, self.inferences[self.skill_measure], proof)
        points = {k: self._point(trained[k], found[k], lead_of.get(k, 0)) for k in trained}
        folds = self.splits.method == SplitKind.FOLDS
        return points, list(pairwise_tests(terms, inference, self.at, folds, as_trained))

    def _unpadded(self, table: Array) -> list[Array]:
        return [row[: len(t)] for row, t in zip(table, self.truths, strict=True)]

    def _of_learner(self, trained: Trained, threshold: Threshold | None) -> Measured:
        # Scores that give these very decisions.
        signs = np.eye(self.classes) if trained.many else np.array([-0.5, 0.5], np.float32)
        decisions = self._unpadded(signs.take(trained.decisions(self.at, threshold), axis=0))
        scores = self._unpadded(trained.scores(self.at))
        found = self.measured(scores, decisions, trained.probabilistic)
        if "plug_in" in trained.arrays:
            odds = self._unpadded(trained.scores(self.at, plug_in=True))
            for name, measure in MEASURES.items():
                if measure.needs == "probabilities":
                    _store_values(
                        found.values, f"plug_in_{name}", measure.by_run(self.truths, odds)
                    )
        return found

    def _point(self, trained: Trained, found: Measured, lead: int) -> CurvePoint:
        scores = [own[self.name] for own in found.values if self.name in own]
        intervals = {name: self.inferences[name].interval(own) for name, own in found.terms.items()}
        return CurvePoint(
            tuple(self._fit(trained, run, own) for run, own in enumerate(found.values)),
            float(np.mean(scores)) if scores else math.nan,
            float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan,
            intervals.get(self.name, (math.nan, math.nan)),
            intervals["error"],
            confusion_matrix(
                np.concatenate(self.truths), decided(np.concatenate(found.decisions)), self.classes
            ),
            lead,
        )

    def _fit(self, trained: Trained, run: int, values: dict[str, float]) -> Fit:
        step, t = int(trained.ends[run, self.at]), self.truths[run]
        return Fit(
            iteration=trained.columns["iteration"][step],
            seconds=trained.columns["seconds"][step],
            mistakes=round(values["error"] * len(t)),
            score=values.get(self.name, math.nan),
            notes=trained.notes(step),
            status=trained.columns["status"][step],
            run=run,
            n_train=trained.columns["n_train"][step],
            n_pool=self.pools[run],
            n_test=len(t),
            values=values,
            majority_error=np.count_nonzero(t != decided(self.constants[run][:1])) / len(t),
            earlier=trained.earlier(run, self.at, t),
        )


def _applies(measure: Measure, probabilistic: bool) -> bool:
    return probabilistic or measure.needs != "probabilities"


def _store_values(values: list[dict[str, float]], name: str, terms: Terms) -> None:
    """Store each run's mean term in its dictionary under `name`, unless the mean is NaN."""
    for own, value in zip(values, _values(terms), strict=True):
        if not math.isnan(value):
            own[name] = value


def _values(terms: Terms) -> list[float]:
    return [float(run.sum()) / len(run) for run in terms]


def _means(values: list[dict[str, float]]) -> dict[str, float]:
    columns = {name: [own[name] for own in values if name in own] for name in MEASURES}
    return {name: sum(column) / len(column) for name, column in columns.items() if column}


def mistakes(
    trained: Trained, data: Dataset, splits: Splits, threshold: Threshold | None = None
) -> Iterator[dict[str, Any]]:
    """Yield a table row for each example that a final model got wrong, with the runs that did.

    A study of many runs lists them at its largest training size only.
    """
    places = range(len(splits.fractions))
    for at in places[-1:] if len(splits.sizes) > 1 else places:
        missed: dict[int, list[str]] = {}
        for run, decisions in enumerate(trained.decisions(at, threshold)):
            _, test = splits.run(run)
            for row in test[decisions[: len(test)] != data.t[test]].tolist():
                missed.setdefault(row, []).append(str(run))
        rows, fraction = sorted(missed), float(splits.fractions[at])
        for row, name in zip(rows, data.names(rows), strict=True):
            runs = " ".join(missed[row])
            yield {"fraction": fraction, "row": row, "example": name, "missed_in": runs}


# --------------------------------------------------------------------------------------------------
# Paired tests
# --------------------------------------------------------------------------------------------------


def pairwise_tests(
    terms: Mapping[str, Terms], inference: Inference, at: int, folds: bool, as_trained: bool
) -> Iterator[Comparison]:
    """Yield the comparison of every pair of learners, with p-values adjusted over all the pairs.

    If the runs are `folds`, each comparison also gets the plain paired t-test.
    """
    means = {name: np.array([run.mean() for run in own]) for name, own in terms.items()}
    pairs = list(combinations(terms, 2))
    estimates = [inference.difference(terms[a], terms[b], as_trained) for a, b in pairs]
    for (a, b), found, p in zip(pairs, estimates, holm([e.p for e in estimates]), strict=True):
        gaps = (means[a] - means[b])[~np.isnan(means[a])]
        plain = t_test(gaps.tolist()).p if folds and len(gaps) > 1 else None
        same = all(map(_identical, terms[a], terms[b]))
        ahead = a if inference.measure.loss(found.mean) < 0 else b
        yield Comparison(
            first=a,
            second=b,
            at=at,
            test=inference.name,
            difference=found.mean,
            low=found.low,
            high=found.high,
            p=found.p,
            p_paired_t=plain,
            identical=same,
            ahead=ahead,
            equivalent=max(abs(found.low), abs(found.high)) <= inference.measure.equivalence_margin,
            p_ranking=p,
        )


def adjust_over_sizes(tests: Sequence[Comparison], sizes: int) -> tuple[Comparison, ...]:
    """Return the `tests` with each pair's p-values adjusted over its training sizes, as `p_curve`.

    `tests` holds all the pairs at the first size, then all at the second, and so on.
    """
    pairs = len(tests) // sizes
    adjusted = [holm([test.p for test in tests[i::pairs]]) for i in range(pairs)]
    return tuple(
        replace(test, p_curve=adjusted[i % pairs][test.at]) for i, test in enumerate(tests)
    )


def versus_baseline(
    terms: Mapping[str, Terms], baseline: Terms, inference: Inference, measure: Measure
) -> dict[str, int]:
    """Return 1 for each learner significantly better than the baseline, −1 if worse, or else 0."""
    estimates = [inference.difference(own, baseline) for own in terms.values()]
    return {
        name: 0 if p >= LEVEL else 1 if measure.loss(found.mean) < 0 else -1
        for name, found, p in zip(terms, estimates, holm([e.p for e in estimates]), strict=True)
    }


def _identical(first: np.ndarray, second: np.ndarray) -> bool:
    return np.array_equal(first, second, equal_nan=True)
