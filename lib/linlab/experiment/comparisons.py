"""Paired tests between learners and against the baseline, each adjusted over its own claim."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from linlab.experiment.measures import Measure
from linlab.experiment.results import Comparison
from linlab.experiment.statistics import LEVEL, holm, t_test
from linlab.experiment.uncertainty import Judge, Terms


def at_one_size(
    terms: Mapping[str, Terms], judge: Judge, at: int, folds: bool, as_trained: bool
) -> Iterator[Comparison]:
    """Every pair, adjusted together for a ranking. `folds` also get the plain paired t-test."""
    means = {name: np.array([run.mean() for run in own]) for name, own in terms.items()}
    pairs = list(combinations(terms, 2))
    estimates = [judge.difference(terms[a], terms[b], as_trained) for a, b in pairs]
    for (a, b), found, p in zip(pairs, estimates, holm([e.p for e in estimates]), strict=True):
        gaps = (means[a] - means[b])[~np.isnan(means[a])]
        plain = t_test(gaps.tolist()).p if folds and len(gaps) > 1 else None
        same = all(map(_alike, terms[a], terms[b]))
        ahead = a if judge.measure.loss(found.mean) < 0 else b
        yield Comparison(
            first=a,
            second=b,
            at=at,
            test=judge.name,
            difference=found.mean,
            low=found.low,
            high=found.high,
            p=found.p,
            p_paired_t=plain,
            identical=same,
            ahead=ahead,
            equivalent=max(abs(found.low), abs(found.high)) <= judge.measure.slight,
            p_ranking=p,
        )


def along_curves(tests: Sequence[Comparison], sizes: int) -> tuple[Comparison, ...]:
    """The tests of all the sizes in turn, with each pair's adjusted together for its curve."""
    pairs = len(tests) // sizes
    adjusted = [holm([test.p for test in tests[i::pairs]]) for i in range(pairs)]
    return tuple(
        replace(test, p_curve=adjusted[i % pairs][test.at]) for i, test in enumerate(tests)
    )


def leads(
    terms: Mapping[str, Terms], baseline: Terms, judge: Judge, measure: Measure
) -> dict[str, int]:
    """1 for each learner that is detectably better than the baseline, −1 if worse, and else 0."""
    estimates = [judge.difference(own, baseline) for own in terms.values()]
    return {
        name: 0 if p >= LEVEL else 1 if measure.loss(found.mean) < 0 else -1
        for name, found, p in zip(terms, estimates, holm([e.p for e in estimates]), strict=True)
    }


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    return np.array_equal(first, second, equal_nan=True)
