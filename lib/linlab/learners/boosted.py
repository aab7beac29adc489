"""AdaBoost (Bishop 14.3) over any learner, by resampling."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linlab.learners.base import Learner, Model, Step, last
from linlab.learners.perceptron import perceptron
from linlab.learners.traits import declares
from linlab.learners.wrappers import guarded, noting_cap, prior_corrected
from linlab.options import Count
from linlab.resampling import at_most, prior_shift, subset
from linlab.store.record import Array


@dataclass(frozen=True, eq=False)
class Committee(Model):
    """a = Σₘ αₘ yₘ(x), where member m votes yₘ(x) = ±1 (14.19)."""

    members: tuple[Model, ...]
    alphas: Array

    def decision_function(self, X: Array) -> Array:
        return self.alphas @ np.array([2 * member.predict(X) - 1 for member in self.members])


@declares("boosted", groups=True)
def boosted(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    base: Learner = perceptron,
    rounds: Count = 20,
    max_rows: Count = 5000,
) -> Iterator[Step]:
    """Fit a committee of up to `rounds` models of `base` by AdaBoost.

    Each round trains `base` on at most `max_rows` rows, drawn in proportion to their weights, which
    are at first all equal. With ε its weighted error (14.16), α = ln (1 − ε)/ε (14.17), and the
    rows that it gets wrong weigh eᵅ times more (14.18). A member no better than chance is dropped,
    and one with no errors decides alone.

    One step is yielded, with the committee and the notes of the first round.
    """
    n, size = len(t), min(len(t), max_rows)
    weights = np.full(n, 1 / n)
    members, alphas = [], []
    for count in range(1, rounds + 1):
        rows = rng.choice(n, size, p=weights) if count > 1 else at_most(size, t, rng)
        step = last(guarded(base)(X[rows], t[rows], rng, subset(groups, rows)))
        if count == 1:
            model = prior_corrected(step.model, prior_shift(t, t[rows]), X[rows], t[rows])
            first = step = step._replace(model=model)
        wrong = step.model.predict(X) != t
        error = weights[wrong].sum()
        if error == 0:
            members, alphas = [step.model], [1.0]
            break
        if error < 0.5:
            members.append(step.model)
            alphas.append(np.log((1 - error) / error))
            weights /= np.where(wrong, 2 * error, 2 * (1 - error))  # (14.18), summing to 1
    model = Committee(tuple(members or [first.model]), np.array(alphas or [1.0]))
    yield Step(count, model, noting_cap(first.notes, size, n, "rows a round"))
