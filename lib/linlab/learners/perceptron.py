"""The perceptron, with a self-adjusting learning rate, weight decay and early stopping."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.base import Linear, Step
from linlab.learners.selection import standardised, stop_early
from linlab.learners.traits import declares
from linlab.learners.wrappers import Scaled, standard_scaler
from linlab.options import Count, NonNegative, Positive, Share
from linlab.resampling import hold_out
from linlab.store.record import Array

LANES = 8  # the loop is quickest on rows that fill whole vector registers of this many numbers


@declares("perceptron", linear=True, groups=True)
def perceptron(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    eta: Positive = 0.25,
    decay: NonNegative = 0.01,
    tune: Share = 0.2,
    epochs: Count = 1000,
    patience: Count = 100,
) -> Iterator[Step]:
    """Fit a perceptron to the standardised columns, with early stopping.

    With t = ±1, o = sign(w·x) and λ = `decay`, training starts from w = 0 and η = `eta`:

        w ← w + η(t − o)x − ηλw                     only if o ≠ t, and then
        η ← 0.99η if (t − w·x)² rose, else 1.01η    up to a ceiling that keeps ηλ ≤ 0.1.

    The share `tune` of the rows is held out for validation. Training ends after an epoch with no
    mistake, after `epochs`, or after `patience` epochs without a new low in validation error. One
    step is yielded, with w from the epoch that had the least validation error.
    """
    from linlab.learners.loops import run_epochs

    (centre, scale), d = standard_scaler(X), X.shape[1]
    parts, zeros = hold_out(t, tune, rng, groups), -d % LANES
    train, held = (standardised(X, t, rows, centre, scale, zeros) for rows in parts)
    chunk_size = min(max(250_000 // train[0].size, 25), 500)  # epochs to a call of the loop
    ceiling = 0.1 / max(decay, 0.01)
    history = [np.array([min(float(eta), ceiling)])]  # of η

    def chunks() -> Iterator[Array]:
        w, with_mistakes = np.zeros(1 + d + zeros, np.float32), chunk_size
        while with_mistakes == chunk_size:
            W, etas = np.empty((chunk_size, len(w)), w.dtype), np.empty(chunk_size)
            with_mistakes = run_epochs(*train, w, history[-1][-1], ceiling, float(decay), W, etas)
            history.append(etas)
            yield W[: with_mistakes + 1]

    w, notes = stop_early(chunks(), activations, train, held, epochs, patience)
    run = len(notes["tune_error"])
    notes["eta"] = np.concatenate(history[1:])[:run]
    yield Step(run, Scaled(Linear(w[: 1 + d]), centre, scale), notes)


def activations(W: Array, X: Array) -> Array:
    """Return w₀ + wᵀx for each row w of W (down) and each row x of X (across)."""
    A = W[:, 1:] @ X.T
    A += W[:, :1]
    return A
