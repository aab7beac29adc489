"""Choosing among candidates by how they do on rows set aside from the training rows."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from linlab.learners.models import Model
from linlab.learners.steps import Learner, Step, last
from linlab.store.record import Array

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
