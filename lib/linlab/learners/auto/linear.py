"""Bayesian logistic regression that chooses its own α."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.base import Step
from linlab.learners.logistic.evidence import by_evidence
from linlab.learners.traits import declares
from linlab.learners.wrappers import (
    Scaled,
    capped_sample,
    noting_cap,
    prior_corrected,
    rescale,
    standard_scaler,
)
from linlab.options import Count, Positive
from linlab.resampling import prior_shift
from linlab.store.record import Array

MORE_WORK = 6e10  # on a table both long and wide, this learner is the one that can use many rows


@declares("blr-auto", gloss="logistic regression", linear=True, bayesian=True, prepared=True)
def blr_auto(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    tolerance: Positive = 0.01,
    max_rows: Count = 2_000_000,
) -> Iterator[Step]:
    """Fit Bayesian logistic regression with the α of greatest evidence, and w₀ nearly free.

    The fit ends when an update changes w by less than the share `tolerance` of ‖w‖. It uses at most
    `max_rows` rows, or fewer if there are very many columns. One step is yielded, with the Laplace
    approximation to the posterior and the chosen α as a note.
    """
    whole = t
    X, t = capped_sample(X, t, X.shape[1], max_rows, rng, MORE_WORK)
    centre, scale = indicator_aware_scaler(X)
    fit = by_evidence(rescale(X, centre, scale), t, tolerance)
    notes = noting_cap({"status": fit.status, "alpha": fit.alphas[0]}, len(t), len(whole), "rows")
    model = Scaled(fit.posterior, centre, scale * fit.scale)
    yield Step(fit.updates, prior_corrected(model, prior_shift(whole, t), X, t), notes)


def indicator_aware_scaler(X: Array) -> tuple[Array, Array]:
    """Return a centre and a scale that standardise each column, unless it has only two values.

    Those two values end 2 apart, as they would if they were equally common. Standardised, a rare
    indicator would be huge, and its weight all but free of the prior.
    """
    (centre, scale), low, high = standard_scaler(X), X.min(axis=0), X.max(axis=0)
    two = ((low == X) | (high == X)).all(axis=0) & (high > low)
    return centre, np.where(two, (high - low) / 2, scale)
