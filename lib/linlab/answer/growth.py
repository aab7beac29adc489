"""How much data: what the last doubling of the rows gained, and what the next two may."""

import numpy as np

from linlab.answer.records import Expected, Growth
from linlab.experiment.results import Outcome
from linlab.experiment.statistics import LEVEL, t_test

EXPONENT = 0.8  # the loss is taken to fall as a + b·n^(−EXPONENT)
MOST_CLOSED = 0.3  # of the distance to a perfect score, by four times the rows
FEWEST = 20  # rows of the rarer class, below which a curve is mostly noise


def growth(outcome: Outcome, learner: str, interval: tuple[float, float]) -> Growth | None:
    """`interval` is that of the learner's score at the largest size."""
    if len(outcome.sizes) < 2:
        return None
    curve, measure = outcome.learners[learner].curve, outcome.measure
    half = int(np.abs(np.array(outcome.sizes[:-1]) - outcome.sizes[-1] / 2).argmin())
    pairs = zip(curve[half].fits, curve[-1].fits, strict=True)
    gains = [gain for a, b in pairs if not np.isnan(gain := measure.loss(a.score - b.score))]
    gain = float(np.mean(gains))
    rising = gain > 0 and t_test(gains).p < 2 * LEVEL if len(gains) > 1 else None  # one-sided
    data, capped = outcome.data, outcome.learners[learner].capped
    able = len(curve) > 2 and min(data.positives, data.n - data.positives) >= FEWEST
    whole = outcome.fractions[-1] == 1 and not (data.encoding.time or outcome.sampled or capped)
    expected = (
        _expected(outcome, learner, interval, k) for k in ((2, 4) if able and whole else ())
    )
    return Growth(outcome.sizes[half], gain, rising, tuple(expected))


def _expected(
    outcome: Outcome, learner: str, interval: tuple[float, float], factor: int
) -> Expected:
    """A power law through the curve. The interval runs from no gain at all to twice the gain."""
    measure, sizes = outcome.measure, np.array(outcome.sizes) / outcome.sizes[-1]
    losses = np.array([measure.loss(point.score) for point in outcome.learners[learner].curve])
    slope = max(np.polyfit(sizes**-EXPONENT, losses, 1, w=sizes)[0], 0)
    room = losses[-1] - min(map(measure.loss, measure.range))
    most = MOST_CLOSED * room / (1 - 4**-EXPONENT)
    step = -measure.loss(float(min(slope, most) * (1 - factor**-EXPONENT)))  # towards the better
    low, high = np.clip(np.add(interval, sorted((0, 2 * step))), *measure.range).tolist()
    return Expected(factor, outcome.score(learner) + step, low, high)
