"""The perceptron, with a self-adjusting learning rate, weight decay and early stopping."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.holdout import hold_out
from linlab.learners.models import Linear
from linlab.learners.scaling import Scaled, standard
from linlab.learners.steps import Step
from linlab.learners.stopping import standardised, stop_early
from linlab.learners.traits import declares
from linlab.options import Count, NonNegative, Positive, Share
from linlab.store.record import Array

STRETCH = 25  # epochs per call of the compiled loop


@declares("perceptron", linear=True)
def perceptron(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    eta: Positive = 0.25,
    decay: NonNegative = 0.01,
    tune: Share = 0.2,
    epochs: Count = 1000,
    patience: Count = 100,
) -> Iterator[Step]:
    """On standardised inputs, with t = ±1, o = sign(w·x) and λ = `decay`, from w = 0:

        w ← w + η(t − o)x − ηλw                     only if o ≠ t, and then
        η ← 0.99η if (t − w·x)² rose, else 1.01η    up to a ceiling that keeps ηλ ≤ 0.1.

    The answer is w after the epoch that did best on the held-out share `tune` of the rows.
    """
    from linlab.learners.perceptron.loop import run_epochs

    centre, scale = standard(X)
    train, held = (standardised(X, t, rows, centre, scale) for rows in hold_out(t, tune, rng))
    ceiling = 0.1 / max(decay, 0.01)
    history = [np.array([min(float(eta), ceiling)])]  # of η

    def stretches() -> Iterator[Array]:
        w, erring = np.zeros(X.shape[1] + 1, np.float32), STRETCH
        while erring == STRETCH:
            W, etas = np.empty((STRETCH, len(w)), w.dtype), np.empty(STRETCH)
            erring = run_epochs(*train, w, history[-1][-1], ceiling, float(decay), W, etas)
            history.append(etas)
            yield W[: erring + 1]

    w, notes = stop_early(stretches(), activations, train, held, epochs, patience)
    run = len(notes["tune_error"])
    notes["eta"] = np.concatenate(history[1:])[:run]
    yield Step(run, Scaled(Linear(w), centre, scale), notes)


def activations(W: Array, X: Array) -> Array:
    """w₀ + wᵀx for each row w of W (down) and each row x of X (across)."""
    A = W[:, 1:] @ X.T
    A += W[:, :1]
    return A
