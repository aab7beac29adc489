"""How to use it: held-out probabilities, and what each threshold on them gives."""

from dataclasses import dataclass

import numpy as np

from linlab.answer.records import Cut
from linlab.experiment.measures import RARE
from linlab.experiment.results import Outcome
from linlab.learners.assembly import assemble, fit
from linlab.learners.logistic import blr
from linlab.learners.models import Model, Transformed, sigmoid
from linlab.store.record import Array


@dataclass(frozen=True, eq=False)
class Calibrated(Transformed):
    """`model` turns the scores of `scorer` into log odds (Platt, 1999)."""

    scorer: Model

    def transform(self, X: Array) -> Array:
        return self.scorer.decision_function(X)[:, None]

    @property
    def status(self) -> str:
        return self.scorer.status  # type: ignore[attr-defined]


def held_out(outcome: Outcome, learner: str) -> tuple[Array, Model | None]:
    """Each row's mean probability when held out; and the calibration, if the scores needed one."""
    own, tested = outcome.learners[learner], outcome.test >= 0
    rows, scores, calibration = outcome.test[tested], own.scores[tested].astype(float), None
    if not own.probabilistic:
        platt = assemble({"use": blr, "options": {}, "base": None})
        calibration = fit(platt, scores[:, None], outcome.t[rows], seed=0).model
        scores = calibration.log_odds(scores[:, None])
    sums, counts = (np.bincount(rows, w, len(outcome.t)) for w in (sigmoid(scores), None))
    return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0), calibration


def default(t: Array) -> tuple[float, str]:
    """A threshold, and why. At ½, a rare class would hardly ever be called."""
    share = float(t.mean())
    if RARE <= share <= 1 - RARE:
        return 0.5, "the likelier class wins"
    rounded = float(f"{min(share, 1 - share):.2g}")
    why = "the positives' share, so that the rare class is found"
    return (rounded if share < 0.5 else 1 - rounded), why


def cut(probabilities: Array, t: Array, threshold: float) -> Cut:
    tested = ~np.isnan(probabilities)
    cells = 2 * t[tested] + (probabilities[tested] >= threshold)
    cleared, alarms, missed, found = np.bincount(cells, minlength=4).tolist()
    precision = found / (found + alarms) if found + alarms else None
    return Cut(
        threshold, found / max(found + missed, 1), cleared / max(cleared + alarms, 1), precision
    )
