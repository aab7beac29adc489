"""Model selection inside the training rows: the best of several candidates, or of all epochs."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.base import Learner, Model, Status, Step, last
from linlab.learners.wrappers import rescale
from linlab.store.record import Array, Deferred

# --------------------------------------------------------------------------------------------------
# Choosing among candidates by how they do on rows set aside from the training rows.
# --------------------------------------------------------------------------------------------------

Merit = Callable[[Model, Array, Array], float]  # of a model on X and t; more is better


class Trial(NamedTuple):
    learner: Learner
    train: tuple[Array, Array]
    held: tuple[Array, Array]


class Choice(NamedTuple):
    winner: int
    step: Step  # from the winner's last trial
    merits: Array  # each candidate's mean on its held rows


def choose(candidates: Iterable[Iterable[Trial]], merit: Merit, rng: np.random.Generator) -> Choice:
    """A tie goes to the best on the training rows of its last trial, and then to the latest."""
    merits, record = [], (-np.inf, -np.inf)
    for index, trials in enumerate(candidates):
        held = []
        for trial in trials:
            step = last(trial.learner(*trial.train, rng))
            held.append(merit(step.model, *trial.held))
        merits.append(float(np.mean(held)))
        if merits[-1] >= record[0]:
            score = merits[-1], merit(step.model, *trial.train)
            if score >= record:
                record, winner, best = score, index, step
    return Choice(winner, best, np.array(merits))


def accuracy(model: Model, X: Array, t: Array) -> float:
    return float(np.mean(model.predict(X) == t))


# --------------------------------------------------------------------------------------------------
# Early stopping, for any learner that trains in epochs.
# --------------------------------------------------------------------------------------------------

Part = tuple[Array, Array]  # some rows of X, and of t
Scores = Callable[[Array, Array], Array]  # k states, n rows ↦ k × n scores


def standardised(
    X: Array, t: Array, rows: Array, centre: Array, scale: Array, zeros: int = 0
) -> Part:
    """These rows, in single precision, which halves what every epoch must read.

    Each is followed by so many `zeros`.
    """
    d = X.shape[1]
    Z = np.empty((len(rows), d + zeros), np.float32)
    for block in row_blocks(*Z.shape):
        part = X.take(rows[block], axis=0)
        Z[block, :d], Z[block, d:] = rescale(part, centre, scale, out=part), 0
    return Z, t[rows].astype(np.float32)


def stop_early(
    stretches: Iterable[Array], scores: Scores, train: Part, tune: Part, epochs: int, patience: int
) -> tuple[Array, dict[str, Any]]:
    """The state with the least tuning error, the latest of equals, and notes on the run.

    A stretch holds the states after a few consecutive epochs, one to a row. The run ends with the
    stretches, after `epochs`, or after `patience` epochs without a new low in tuning error.
    """
    seen: list[Array] = []
    curve: list[float] = []
    status, least, record, chosen = Status.CONVERGED, np.inf, 0, 0
    for states in stretches:
        start = len(curve)
        for epoch, error in enumerate(_errors([states], scores, *tune).tolist(), start + 1):
            curve.append(error)
            if error < least:
                least, record = error, epoch
            if error == least:
                chosen = epoch
            if epoch == epochs or epoch - record == patience:
                status = Status.CAP if epoch == epochs else Status.STOPPED_EARLY
                break
        seen.append(states[: len(curve) - start])
        if chosen > start:
            best = states[chosen - start - 1]
        if status != Status.CONVERGED:
            break
    return best.astype(np.float64), {
        "status": status,
        "epoch": chosen,
        "tune_error": np.array(curve),
        "train_error": Deferred(_errors, seen, scores, *train),
    }


def _errors(stretches: list[Array], scores: Scores, X: Array, t: Array) -> Array:
    wrong = [((scores(states, X) >= 0) != (t == 1)).sum(axis=1) for states in stretches]
    return np.concatenate(wrong) / len(t)
