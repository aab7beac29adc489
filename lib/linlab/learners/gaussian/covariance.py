"""A covariance matrix that can always be inverted, whatever the columns' units."""

import numpy as np

from linlab.learners.numerics.gram import Gram, Product, gram, product, try_gram
from linlab.store.record import Array

RIDGE = 1e-9
LEAST_PIVOT = 1e-11


def covariance(
    deviations: Array, scale: Array, *, means: int, shrink: bool
) -> tuple[Gram, dict[str, float]]:
    """S = ZᵀZ/n for Z = deviations / scale, and notes on it. `means` were fitted to the rows.

    A singular S gets 1e-9·I added. With `shrink`, S becomes (1 − ρ)S + ρμI, μ its mean variance.
    """
    n, d = deviations.shape
    unit = 1 / (scale * np.sqrt(n))
    if n < d:
        S = product(deviations * unit)
    else:
        S = Product(product(deviations).square * (unit[:, None] * unit))
    ridge, notes = 0.0, {}
    if shrink:
        lengths = np.einsum("ij,ij,j->i", deviations, deviations, scale**-2.0)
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
