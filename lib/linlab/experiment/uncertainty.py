"""How sure a held-out score is, and a difference between two, from each test row's term."""

from collections.abc import Sequence

import numpy as np

from linlab.experiment.measures import Measure
from linlab.experiment.splits import Splits
from linlab.experiment.statistics import Estimate, t_test, wilson
from linlab.store.record import Array

Terms = Sequence[Array]  # for each run, `measure.terms` on its test rows


class Judge:
    """Intervals and tests for one measure, on the runs of `splits` at `fractions[at]`.

    Runs whose rows leave the measure undefined are passed over; at least one must remain.
    """

    def __init__(self, splits: Splits, at: int, t: Array, measure: Measure) -> None:
        self.measure = measure
        self.overlap = np.count_nonzero(splits.test >= 0) / np.count_nonzero(splits.train >= 0)
        self.name = "corrected resampled t"

    def interval(self, terms: Terms) -> tuple[float, float]:
        """The 95% interval of one learner's mean over the runs."""
        mean, low, high, _ = self._test(terms)
        least, most = self.measure.range
        floor = wilson(mean, len(terms[0])) if len(terms) == 1 and most == 1 else (mean, mean)
        return max(min(low, floor[0]), least), min(max(high, floor[1]), most)

    def difference(self, first: Terms, second: Terms) -> Estimate:
        """The first learner's mean less the second's."""
        return self._test([a - b for a, b in zip(first, second, strict=True)])

    def _test(self, terms: Terms) -> Estimate:
        defined = [run for run in terms if not np.isnan(run[0])]
        if len(defined) == 1:
            return t_test(defined[0].tolist())
        return t_test([run.mean() for run in defined], self.overlap)
