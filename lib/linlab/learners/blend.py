"""A weighted sum of other learners' log odds, with weights fitted to their held-out predictions.

This is stacking (Wolpert, 1992) with non-negative weights (Breiman, 1996). In a study the members
are the study's other learners, and `linlab.experiment.blending` reuses their fits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.learners.auto.additive import additive
from linlab.learners.auto.gp import gp
from linlab.learners.auto.linear import blr_auto
from linlab.learners.base import Learner, Model, Step, last
from linlab.learners.calibration import Averaged
from linlab.learners.traits import declares, traits_of
from linlab.learners.trees import trees
from linlab.learners.wrappers import guarded
from linlab.options import Several
from linlab.resampling import inner_folds, subset
from linlab.scoring import constant_score, log_softmax, sigmoid
from linlab.store.record import Array

MEMBERS: dict[str, Learner] = {"blr-auto": blr_auto, "additive": additive, "gp": gp, "trees": trees}
PRECISION = 15.0  # of the prior on each weight
LEAST_WEIGHT = 0.05  # a member with less is dropped, which saves fitting and scoring it
SUREST = 20.0  # log odds, beyond which a member's confidence counts for no more


@dataclass(frozen=True, eq=False)
class Blend(Averaged):
    """a = b + Σₖ wₖ(aₖ − b), for the log odds aₖ of the `members` and the base rate's, b."""

    shares: Array  # the weights wₖ
    base: float | Array

    def decision_function(self, X: Any) -> Array:
        odds = np.stack([member.log_odds(X) for member in self.members])
        return blended(odds, self.shares, self.base)


def blended(odds: Array, weights: Array, base: float | Array) -> Array:
    """Return the blend's log odds, given those of each member along the first axis."""
    return base + np.einsum("k,k...->...", weights, _bounded(odds) - base)


def _bounded(odds: Array) -> Array:
    return (odds if odds.ndim == 2 else log_softmax(odds)).clip(-SUREST, SUREST)


def prior_weights(complexities: Sequence[int]) -> Array:
    """Return the weights to expect before any row is seen. They favour the flexible members."""
    sizes = np.array(complexities) ** 3 + 1e-3
    return sizes / sizes.sum()


def fit_weights(odds: Array, t: Array, prior: Array) -> Array:
    """Return the non-negative weights of least log-loss, under a Gaussian prior around `prior`.

    `odds` holds the members' log odds for rows that they did not train on, whose classes are t.
    """
    from scipy.optimize import minimize

    base, truth = constant_score(t, odds.shape[2] if odds.ndim > 2 else 2), (np.arange(len(t)), t)
    Z = _bounded(odds) - base

    def objective(w: Array) -> tuple[float, Array]:
        a, pull = base + np.tensordot(w, Z, 1), PRECISION * (w - prior)
        if a.ndim == 1:
            loss, residuals = np.logaddexp(0, a).sum() - a @ t, sigmoid(a) - t
        else:
            loss, residuals = -(logs := log_softmax(a))[truth].sum(), np.exp(logs)
            residuals[truth] -= 1
        return loss + pull @ (w - prior) / 2, np.tensordot(Z, residuals, a.ndim) + pull

    bounds = [(0, None)] * len(prior)
    w = minimize(objective, prior, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-7).x
    kept = w >= LEAST_WEIGHT
    if not kept.any():  # no member helps, yet the rows must still be ranked
        return np.where(prior == prior.max(), LEAST_WEIGHT, 0)
    return np.where(kept, w * w.sum() / w[kept].sum(), 0)


def formula(names: Sequence[str], weights: Array) -> str:
    """Return the weights in words, the largest first.

    >>> formula(["additive", "gp", "trees"], np.array([0.3, 0, 0.72]))
    '0.72 trees + 0.30 additive'
    """
    return " + ".join(f"{weights[k]:.2f} {names[k]}" for k in np.argsort(-weights) if weights[k])


@declares(
    "blend",
    gloss="a weighted sum of the others",
    groups=True,
    prepared=True,
    unknowns=True,
    classes=True,
    combines=True,
)
def blend(
    X: Array, t: Array, rng: np.random.Generator, groups: Array | None = None, *, folds: Several = 5
) -> Iterator[Step]:
    """Fit a blend of `blr-auto`, `additive`, `gp` and `trees`, weighted by cross-validation.

    One step is yielded, whose note "members" gives the weights that `folds` folds have chosen.
    """
    pairs, traits = inner_folds(t, groups, folds, rng), list(map(traits_of, MEMBERS.values()))

    def fitted(k: int, rows: Array | slice) -> Model:
        learner = guarded(list(MEMBERS.values())[k])
        return last(learner(X[rows], t[rows], rng, subset(groups, rows))).model

    models = [[fitted(k, train) for train, _ in pairs] for k in range(len(MEMBERS))]
    odds = [
        [m.log_odds(X[held]) for m, (_, held) in zip(own, pairs, strict=True)] for own in models
    ]
    tested, base = np.concatenate([held for _, held in pairs]), constant_score(t)
    prior = prior_weights([own.complexity for own in traits])
    weights = fit_weights(np.array(list(map(np.concatenate, odds))), t[tested], prior)
    members = tuple(
        Averaged(tuple(models[k])) if traits[k].averaged else fitted(k, slice(None))
        for k in np.flatnonzero(weights).tolist()
    )
    notes = {"members": formula(list(MEMBERS), weights)}
    yield Step(1, Blend(members, weights[weights > 0], base), notes)
