"""The Gaussian kernel, k(a, b) = exp(−‖a − b‖²/σ²), in its two stages."""

from collections.abc import Callable

import numpy as np

from linlab.store.record import Array

NEGLIGIBLE = -36.0  # e⁻³⁶ is lost in rounding beside k(a, a) = 1


def distances_to(B: Array) -> Callable[[Array], Array]:
    """The function A ↦ ‖a − b‖², for each row a of A (down) and each row b of B (across).

    That is one product, (a, 1, ‖a‖²)·(−2b, ‖b‖², 1). Measuring from the mean of B keeps its terms
    from cancelling under a large offset.
    """
    origin = B.mean(axis=0)

    def extended(X: Array, one: int, norm: int) -> Array:
        E = np.empty((len(X), X.shape[1] + 2), B.dtype)
        Z = np.subtract(X, origin, out=E[:, :-2])
        E[:, one], E[:, norm] = 1, np.einsum("ij,ij->i", Z, Z)
        return E

    right = extended(B, one=-1, norm=-2)
    right[:, :-2] *= -2
    return lambda A: extended(A, one=-2, norm=-1) @ right.T


def similarities(D: Array, sigma: float) -> Array:
    """exp(−D/σ²), with negligible values exactly 0, so that none can underflow in a learner."""
    K = D * (-1 / sigma**2)
    np.exp(K.clip(NEGLIGIBLE, 0.0, out=K), out=K)
    K -= np.exp(NEGLIGIBLE, dtype=K.dtype)
    return K
