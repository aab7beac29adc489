"""Model selection inside the training rows, by performance on rows set aside for validation.

`choose` picks the best of several candidate learners. `stop_early` picks the best epoch of any
learner that trains in epochs.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.base import Learner, Model, Status, Step, last
from linlab.learners.wrappers import rescale
from linlab.store.record import Array, Deferred

Scorer = Callable[[Model, Array, Array], float]  # a model's score on X and t; higher is better

Part = tuple[Array, Array]  # some rows of X, and of t
StateScorer = Callable[[Array, Array], Array]  # k states, n rows ↦ k × n scores


class Trial(NamedTuple):
    """One fit of a candidate, with the X and t to train on and those to be scored on."""

    learner: Learner
    train: tuple[Array, Array]
    held: tuple[Array, Array]


class Choice(NamedTuple):
    """The result of `choose`. `winner` is the index of the best candidate."""

    winner: int
    step: Step  # from the winner's last trial
    merits: Array  # each candidate's mean validation score


def choose(
    candidates: Iterable[Iterable[Trial]], merit: Scorer, rng: np.random.Generator
) -> Choice:
    """Run each candidate's trials, and return the one with the best mean validation `merit`.

    A tie goes to the candidate that does best on the training rows of its last trial, and then to
    the later candidate.
    """
    merits, best_score = [], (-np.inf, -np.inf)
    for index, trials in enumerate(candidates):
        held = []
        for trial in trials:
            step = last(trial.learner(*trial.train, rng))
            held.append(merit(step.model, *trial.held))
        merits.append(float(np.mean(held)))
        if merits[-1] >= best_score[0]:
            score = merits[-1], merit(step.model, *trial.train)
            if score >= best_score:
                best_score, winner, best = score, index, step
    return Choice(winner, best, np.array(merits))


def accuracy(model: Model, X: Array, t: Array) -> float:
    """Return the share of the rows that the model classifies correctly."""
    return float(np.mean(model.predict(X) == t))


def standardised(
    X: Array, t: Array, rows: Array, centre: Array, scale: Array, zeros: int = 0
) -> Part:
    """Return these `rows` of X, standardised, and of t.

    Both are in single precision, which halves what every epoch must read. X is padded on the right
    with `zeros` columns of zeros.
    """
    d = X.shape[1]
    Z = np.empty((len(rows), d + zeros), np.float32)
    for block in row_blocks(*Z.shape):
        part = X.take(rows[block], axis=0)
        Z[block, :d], Z[block, d:] = rescale(part, centre, scale, out=part), 0
    return Z, t[rows].astype(np.float32)


def stop_early(
    chunks: Iterable[Array],
    scores: StateScorer,
    train: Part,
    validation: Part,
    epochs: int,
    patience: int,
) -> tuple[Array, dict[str, Any]]:
    """Return the state with the least validation error, and notes on the run.

    A state is a vector of parameters, and of equally good states the latest wins. Each of the
    `chunks` holds the states after a few consecutive epochs, one to a row. The run ends when the
    chunks do, after `epochs`, or after `patience` epochs without a new low in validation error. The
    notes hold the status, the chosen epoch, and each epoch's validation and training error.
    """
    seen: list[Array] = []
    curve: list[float] = []
    status, least, improved_at, chosen = Status.CONVERGED, np.inf, 0, 0
    for states in chunks:
        start = len(curve)
        for epoch, error in enumerate(_errors([states], scores, *validation).tolist(), start + 1):
            curve.append(error)
            if error < least:
                least, improved_at = error, epoch
            if error == least:
                chosen = epoch
            if epoch == epochs or epoch - improved_at == patience:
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


def _errors(chunks: list[Array], scores: StateScorer, X: Array, t: Array) -> Array:
    """Return the error rate on X and t of every state in the chunks."""
    wrong = [((scores(states, X) >= 0) != (t == 1)).sum(axis=1) for states in chunks]
    return np.concatenate(wrong) / len(t)
