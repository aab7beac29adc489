"""The blend stage: a study's blend, made from its other learners' held-out scores.

Nothing is trained again. A run's weights are fitted only to rows that the run trains on, as scored
by the runs that held them out, so no row has a say in the weights that score it.
"""

from collections.abc import Mapping

import numpy as np

from linlab.errors import LinlabError
from linlab.experiment.splitting import SplitKind, Splits, row_means
from linlab.experiment.training import packed_decisions
from linlab.learners.base import Status
from linlab.learners.blend import blended, fit_weights, formula, prior_weights
from linlab.scoring import class_count, constant_score
from linlab.store.record import Array

MOST_SCORES = 50_000  # of each member, on which a few weights are fitted


def combine(
    trained: Mapping[str, Mapping[str, Array]],
    complexities: Mapping[str, int],
    t: Array,
    splits: Splits,
) -> dict[str, Array]:
    """Return the blend's arrays, as the train stage would, from those of the other learners.

    Its members are those that give probabilities.
    """
    if not (names := [name for name, arrays in trained.items() if "log_odds" in arrays]):
        raise LinlabError("no other learner in the study gives probabilities to blend")
    runs, sizes = splits.sizes.shape
    odds = np.array([trained[name]["log_odds"] for name in names])
    odds = odds.reshape(len(names), runs, sizes, *odds.shape[2:])
    prior = prior_weights([complexities[name] for name in names])
    scores, notes = np.zeros_like(odds[0]), np.empty((runs, sizes), object)
    for at in range(sizes):
        held_out = held_out_odds(odds[:, :, at], splits, len(t))
        for run in range(runs):
            rows = splits.run(run)[0]
            base = constant_score(t[rows], class_count(t)) + splits.prior_shift
            if splits.prior_shift:  # its training rows are thinned, so their classes would mislead
                earlier = splits.test[: run if splits.method == SplitKind.FORWARD else runs]
                rows = np.setdiff1d(earlier, np.append(splits.test[run], -1))
            weights = weights_on(rows, held_out, t, prior)
            scores[run, at] = blended(odds[:, run, at], weights, base)
            notes[run, at] = formula(names, weights)
    flat, first = scores.reshape(runs * sizes, *scores.shape[2:]), trained[names[0]]
    return {
        **{key: first[key] for key in ("run", "fraction", "n_train", "final")},
        "iteration": np.ones(len(flat), int),
        "seconds": np.sum([trained[name]["seconds"] for name in names], axis=0),
        "status": np.full(len(flat), str(Status.CONVERGED)),
        "decisions": np.array(list(map(packed_decisions, flat))),
        "note_members": notes.ravel().astype(str),
        "log_odds": flat,
    }


def held_out_odds(scores: Array, splits: Splits, n: int) -> Array:
    """Return each learner's mean held-out log odds for each of the n rows; NaN if it is untested.

    `scores` has an axis of learners, and then one of runs.
    """
    return np.array([row_means(own, splits.test, n) for own in scores])


def weights_on(rows: Array, held_out: Array, t: Array, prior: Array) -> Array:
    """Return the blend's weights, fitted to those of the `rows` that have `held_out` log odds."""
    rows = rows[~np.isnan(held_out[0].reshape(len(t), -1)[rows, 0])]
    rows = rows[:: 1 + len(rows) * held_out[0, 0].size // MOST_SCORES]
    return fit_weights(held_out[:, rows], t[rows], prior)
