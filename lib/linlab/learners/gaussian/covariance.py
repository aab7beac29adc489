"""A covariance matrix that can always be inverted, whatever the columns' units."""

import math

import numpy as np

from linlab.learners.gaussian.spread import Scatter
from linlab.learners.numerics.gram import Gram, Product, gram, product, try_gram
from linlab.store.record import Array

RIDGE = 1e-9
LEAST_PIVOT = 1e-11


def kept(X: Array, columns: Array) -> Array:
    return X if len(columns) == X.shape[1] else X.take(columns, axis=1)


def covariance(
    Z: Array | Scatter, columns: Array, scale: Array, *, means: int, shrink: bool
) -> tuple[Gram, dict[str, float]]:
    """S = ZᵀZ/n in these `columns` and in units of `scale`, with notes. `means` were fitted to Z.

    A singular S gets 1e-9·I added. With `shrink`, S becomes (1 − ρ)S + ρμI, μ its mean variance.
    """
    n, d = Z.rows if isinstance(Z, Scatter) else len(Z), len(columns)
    unit = 1 / (scale * math.sqrt(n))
    if isinstance(Z, Scatter) or n >= Z.shape[1]:
        square = Z.square if isinstance(Z, Scatter) else Z.T.dot(Z)
        S = Product(kept(kept(square, columns).T, columns).T * (unit[:, None] * unit))
    else:
        S = product(kept(Z, columns) * unit)
    ridge, notes = 0.0, {}
    if shrink:
        assert not isinstance(Z, Scatter)
        weights = np.bincount(columns, scale**-2.0, Z.shape[1])  # 0 for the columns left out
        lengths = np.einsum("ij,ij,j->i", Z, Z, weights)
        rho = notes["shrinkage"] = ledoit_wolf(S.square, lengths, d)
        ridge = rho * S.square.trace() / d
        S = Product(S.square * (1 - rho), None if S.rows is None else S.rows * np.sqrt(1 - rho))
    invertible = (ridge > RIDGE or n - means >= d) and try_gram(S, ridge, LEAST_PIVOT)
    return invertible or gram(S, ridge + RIDGE), notes | {"singular": int(not invertible)}


def ledoit_wolf(S: Array, lengths: Array, d: int) -> float:
    """ρ (Ledoit and Wolf, 2004): S's sampling error over its squared distance from μI, at most 1.

    `lengths` are the rows' squared norms. ZZᵀ/n serves as S too: it has the same trace and norm.
    """
    norm = float(np.vdot(S, S))
    distance = norm - S.trace() ** 2 / d
    error = (np.mean(lengths**2) - norm) / len(lengths)
    return float(np.clip(error / distance, 0, 1)) if distance > 0 else 0.0
