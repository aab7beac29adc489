"""The evaluate stage: set what each model said beside the held-out labels, and judge it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linlab.data.dataset import Dataset
from linlab.errors import LinlabError
from linlab.experiment import comparisons
from linlab.experiment.deciding import deciding
from linlab.experiment.measures import MEASURES, Measure, constant_score
from linlab.experiment.performance import Fit, Performance, Point
from linlab.experiment.profile import profile
from linlab.experiment.results import Comparison, Outcome
from linlab.experiment.splits import SplitKind, Splits
from linlab.experiment.thresholds import Threshold, choose_threshold, confusion_counts
from linlab.experiment.trained import Trained
from linlab.experiment.uncertainty import Judge, Terms
from linlab.learners.base import sigmoid
from linlab.store.record import Array


def evaluate(
    trained: Mapping[str, Trained],
    data: Dataset,
    splits: Splits,
    dataset: str,
    measure: str,
    recommending: bool = False,
    threshold: float | None = None,
) -> Outcome:
    """Measure the learners on their held-out rows, and test their differences.

    A study that is `recommending` is about the models that these very rows give. Its tests leave
    other training sets aside, and its decisions are made at the threshold with which a model would
    be saved: `threshold`, or else each learner's default.
    """
    name = deciding(measure, data.t, splits)
    if not any(_applies(MEASURES[name], own.probabilistic) for own in trained.values()):
        raise LinlabError(f"{name} needs probabilities, which no learner in this study gives")
    thresholds = {
        learner: _threshold(own, data.t, name, threshold) if recommending else None
        for learner, own in trained.items()
    }
    points, baselines = [], []
    tests: list[Comparison] = []
    for at in range(len(splits.fractions)):  # one at a time, as the terms take much memory
        size = Size(splits, at, data.t, name)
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
        comparisons=comparisons.along_curves(tests, len(points)),
        as_trained=recommending,
    )


def _threshold(trained: Trained, t: Array, measure: str, asked: float | None) -> Threshold:
    if asked:
        return Threshold(asked, "as asked")
    tested = trained.splits.test >= 0
    return choose_threshold(trained.scores(-1)[tested], t[trained.splits.test[tested]], t, measure)


class Measured(NamedTuple):
    """One learner at one size."""

    values: list[dict[str, float]]  # for each run, of every measure that applies
    terms: dict[str, Terms]  # of the measures that are to be tested
    decisions: Sequence[Array]  # for each run, 0 or more where it predicts the positive class


class Size:
    """All the runs at one training fraction."""

    def __init__(self, splits: Splits, at: int, t: Array, measure: str) -> None:
        self.splits, self.at, self.name, self.measure = splits, at, measure, MEASURES[measure]
        runs = list(map(splits.run, range(len(splits.sizes))))
        self.pools, self.truths = [len(rows) for rows, _ in runs], [t[test] for _, test in runs]
        self.constants = [
            np.full(len(test), constant_score(t[train[:n]]) + splits.prior_shift)
            for (train, test), n in zip(runs, splits.sizes[:, at], strict=True)
        ]
        self.proof = self.measure.proof or measure  # by which a learner beats the baseline
        judged = ("error", measure, self.proof)
        self.judges = {name: Judge(splits, at, t, MEASURES[name]) for name in judged}

    def baselines(self) -> dict[str, float]:
        """Each measure of a constant score or, where that would win it outright, of guessing."""
        means = _means(self.measured(self.constants, self.constants, probabilistic=True).values)
        share = float(np.mean([sigmoid(scores[0]) for scores in self.constants]))
        for name in (name for name in means if MEASURES[name].proof):
            calls = ([np.full(len(t), a) for t in self.truths] for a in (1, -1))
            always = (np.nanmean(_values(MEASURES[name].by_run(self.truths, a))) for a in calls)
            means[name] = float(np.dot([share, 1 - share], list(always)))
        return means

    def measured(
        self, scores: Sequence[Array], decisions: Sequence[Array], probabilistic: bool
    ) -> Measured:
        """Apply each measure to each run's scores or, if that is what it needs, its decisions."""
        found = Measured([{} for _ in scores], {}, decisions)
        for name, measure in MEASURES.items():
            if _applies(measure, probabilistic):
                given = decisions if measure.needs == "decisions" else scores
                _enter(found.values, name, terms := measure.by_run(self.truths, given))
                if name in self.judges and any(name in own for own in found.values):
                    found.terms[name] = terms
        return found

    def judged(
        self,
        trained: Mapping[str, Trained],
        thresholds: Mapping[str, Threshold | None],
        as_trained: bool,
    ) -> tuple[dict[str, Point], list[Comparison]]:
        found = {k: self._of_learner(own, thresholds[k]) for k, own in trained.items()}
        terms = {k: own.terms[self.name] for k, own in found.items() if self.name in own.terms}
        judge, proof = self.judges[self.name], MEASURES[self.proof]
        baseline = proof.by_run(self.truths, self.constants)
        proofs = {k: found[k].terms[self.proof] for k in terms if self.proof in found[k].terms}
        against = comparisons.leads(proofs, baseline, self.judges[self.proof], proof)
        points = {k: self._point(trained[k], found[k], against.get(k, 0)) for k in trained}
        folds = self.splits.method == SplitKind.FOLDS
        return points, list(comparisons.at_one_size(terms, judge, self.at, folds, as_trained))

    def _unpadded(self, table: Array) -> list[Array]:
        return [row[: len(t)] for row, t in zip(table, self.truths, strict=True)]

    def _of_learner(self, trained: Trained, threshold: Threshold | None) -> Measured:
        decisions = self._unpadded(trained.decisions(self.at, threshold) - np.float32(0.5))
        scores = self._unpadded(trained.scores(self.at))
        found = self.measured(scores, decisions, trained.probabilistic)
        if "plug_in" in trained.arrays:
            odds = self._unpadded(trained.scores(self.at, plug_in=True))
            for name, measure in MEASURES.items():
                if measure.needs == "probabilities":
                    _enter(found.values, f"plug_in_{name}", measure.by_run(self.truths, odds))
        return found

    def _point(self, trained: Trained, found: Measured, lead: int) -> Point:
        scores = [own[self.name] for own in found.values if self.name in own]
        intervals = {name: self.judges[name].interval(own) for name, own in found.terms.items()}
        return Point(
            tuple(self._fit(trained, run, own) for run, own in enumerate(found.values)),
            float(np.mean(scores)) if scores else math.nan,
            float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan,
            intervals.get(self.name, (math.nan, math.nan)),
            intervals["error"],
            confusion_counts(np.concatenate(self.truths), np.concatenate(found.decisions) >= 0),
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
            majority_error=np.count_nonzero(t != (self.constants[run][0] >= 0)) / len(t),
            earlier=trained.earlier(run, self.at, t),
        )


def _applies(measure: Measure, probabilistic: bool) -> bool:
    return probabilistic or measure.needs != "probabilities"


def _enter(values: list[dict[str, float]], name: str, terms: Terms) -> None:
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
    """Each example that a final model got wrong, with the runs in which it did.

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
