"""A network with one layer of hidden units, trained by backpropagation (Bishop 5.3)."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linlab.learners.base import Model, Step
from linlab.learners.selection import standardised, stop_early
from linlab.learners.traits import declares
from linlab.learners.wrappers import Scaled, standard_scaler
from linlab.options import Count, NonNegative, Positive, Share
from linlab.resampling import hold_out
from linlab.store.record import Array

MIN_BATCHES = 8  # in an epoch, so that on few rows an epoch still makes progress


@dataclass(frozen=True, eq=False)
class Network(Model):
    """z = max(0, Wᵀx + b), a = vᵀz + c, and p(t = 1 | x) = σ(a) (5.7)."""

    W: Array
    b: Array
    v: Array
    c: Array

    def hidden(self, X: Array) -> Array:
        """Return the hidden units' outputs z for each row of X."""
        Z = X @ self.W
        Z += self.b
        return np.maximum(Z, 0, out=Z)

    def decision_function(self, X: Array) -> Array:
        return self.hidden(X) @ self.v + self.c

    @property
    def probabilistic(self) -> bool:
        return True


def network(theta: Array, units: int) -> Network:
    """Return the network with `units` hidden units whose arrays are views of the one vector θ."""
    W, b, v = theta[: -2 * units - 1], theta[-2 * units - 1 : -units - 1], theta[-units - 1 : -1]
    return Network(W.reshape(-1, units), b, v, theta[-1:])


def backpropagate(net: Network, X: Array, t: Array) -> Array:
    """Return ∂E/∂θ for the mean cross-entropy E (5.21), by δ = y − t (5.54) and (5.56)."""
    Z = net.hidden(X)
    delta = (np.tanh((Z @ net.v + net.c) / 2) + (1 - 2 * t)) / (2 * len(t))  # 2σ(a) = 1 + tanh a/2
    active = (Z > 0).astype(Z.dtype)  # h′; the hidden units' δ is h′vδ
    dW, db = X.T @ (active * delta[:, None]) * net.v, delta @ active * net.v
    return np.concatenate([dW.ravel(), db, delta @ Z, delta.sum(keepdims=True)])


@declares("mlp", groups=True)
def mlp(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    hidden: Count = 32,
    eta: Positive = 0.01,
    decay: NonNegative = 0.1,
    batch: Count = 256,
    tune: Share = 0.2,
    epochs: Count = 1000,
    patience: Count = 30,
) -> Iterator[Step]:
    """Fit a network with one layer of `hidden` rectified linear units, with early stopping.

    Training takes Adam steps (Kingma and Ba, 2015) with the learning rate η = `eta`, on batches of
    about `batch` standardised rows, in single precision. Each step also shrinks the parameters θ by
    the factor 1 − ηλ, where λ = `decay`. The share `tune` of the rows is held out for validation.
    Training ends after `epochs`, or after `patience` epochs without a new low in validation error.

    One step is yielded, with θ from the epoch that had the least validation error.
    """
    centre, scale = standard_scaler(X)
    train, held = (
        standardised(X, t, rows, centre, scale) for rows in hold_out(t, tune, rng, groups)
    )
    Z, y = train
    count = min(max(len(y) // batch, MIN_BATCHES), len(y))
    batches = list(zip(np.array_split(Z, count), np.array_split(y, count), strict=True))

    def chunks() -> Iterator[Array]:
        theta = rng.standard_normal((X.shape[1] + 2) * hidden + 1, dtype=np.float32)
        net = network(theta, hidden)
        net.W[:] /= np.sqrt(X.shape[1])
        net.v[:] /= hidden
        net.c[:] = 0
        mean, square, steps = np.zeros_like(theta), np.zeros_like(theta), itertools.count(1)
        while True:
            for i in rng.permutation(count):
                gradient, k = backpropagate(net, *batches[i]), next(steps)
                mean += (gradient - mean) * (0.1 / (1 - 0.9**k))
                square += (gradient * gradient - square) * (0.001 / (1 - 0.999**k))
                theta -= eta * (mean / (np.sqrt(square) + 1e-8) + decay * theta)
            yield theta[None].copy()

    def scores(states: Array, Z: Array) -> Array:
        return np.array([network(theta, hidden).decision_function(Z) for theta in states])

    theta, notes = stop_early(chunks(), scores, train, held, epochs, patience)
    model = Scaled(network(theta, hidden), centre, scale)
    yield Step(len(notes["tune_error"]), model, notes)
