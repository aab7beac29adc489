"""Generate data from two Gaussians, which suit a generative model and have a known Bayes error."""

import numpy as np

from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.seeds import stream
from linlab.store.record import Array

ROWS, COLUMNS = 900, 12
DRAWS = 200_000  # from each class, for the Bayes error: good to about 0.0003
DISTINCT = {"gaussian-shared": False, "gaussian-distinct": True}  # whether the covariances differ


def parameters(name: str) -> tuple[Array, Array]:
    """Return the two means, and for each class a matrix L with Σ = LLᵀ. No seed changes them."""
    rng = stream("gaussians")
    spreads = np.geomspace(0.6, 1.7, COLUMNS)
    first, second = (np.linalg.qr(rng.standard_normal((COLUMNS,) * 2))[0] * spreads for _ in "01")
    shift = first @ np.full(COLUMNS, (0.75 if DISTINCT[name] else 1.25) / np.sqrt(COLUMNS))
    return np.array([-shift, shift]), np.array([first, second if DISTINCT[name] else first])


def bayes_error(means: Array, roots: Array) -> float:
    """Estimate E[min(p(t = 0 | x), p(t = 1 | x))] for equally likely classes, by Monte Carlo.

    `means` and `roots` are the classes' means and matrices L, as `parameters` returns them.
    """
    z = stream("Bayes error").standard_normal((DRAWS, COLUMNS))
    errors = []
    for own, other in ((0, 1), (1, 0)):
        inverse = np.linalg.inv(roots[other])
        u = z @ (inverse @ roots[own]).T + inverse @ (means[own] - means[other])
        log_odds = (u * u - z * z).sum(axis=1) / 2 - np.linalg.slogdet(inverse @ roots[own])[1]
        errors.append(np.mean(1 - np.tanh(np.abs(log_odds) / 2)) / 2)
    return float(np.mean(errors))


def generate(name: str, seed: int) -> Dataset:
    """Draw the data set `name`, a key of `DISTINCT`, with half of its rows in each class."""
    means, roots = parameters(name)
    rng = stream(seed, name)
    t = rng.permutation(ROWS) % 2
    X = means[t] + np.einsum("nij,nj->ni", roots[t], rng.standard_normal((ROWS, COLUMNS)))
    encoding = Encoding(tuple(Feature(f"x{j + 1}") for j in range(COLUMNS)), "class", ("0", "1"))
    kind = "a covariance each" if DISTINCT[name] else "one covariance"
    remark = f"generated from two Gaussians with {kind}"
    return Dataset(X, t, encoding, remarks=(remark,), bayes_error=bayes_error(means, roots))
