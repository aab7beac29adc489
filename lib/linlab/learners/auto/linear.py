"""Bayesian logistic regression that chooses its own α."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.caps import at_most, noting_cap
from linlab.learners.logistic.evidence import by_evidence
from linlab.learners.scaling import Scaled, rescale, standard
from linlab.learners.steps import Step
from linlab.learners.traits import declares
from linlab.options import Count
from linlab.store.record import Array


@declares("blr-auto", gloss="logistic regression", linear=True, bayesian=True)
def blr_auto(
    X: Array, t: Array, rng: np.random.Generator, *, max_rows: Count = 200_000
) -> Iterator[Step]:
    """`blr` on standardised columns, with the α of greatest evidence and w₀ nearly free."""
    used = at_most(max_rows, t, rng)
    centre, scale = standard(X[used])
    fit = by_evidence(rescale(X[used], centre, scale), t[used])
    notes = noting_cap({"status": fit.status, "alpha": fit.alpha}, len(used), len(t), "rows")
    yield Step(fit.updates, Scaled(fit.model.model, centre, scale * fit.model.scale), notes)
