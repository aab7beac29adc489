"""The Gaussian kernel, k(a, b) = exp(−‖a − b‖²/σ²), in its two stages."""

import numpy as np

from linlab.record import Array

NEGLIGIBLE = -36.0  # e⁻³⁶ is lost in rounding beside k(a, a) = 1


def squared_distances(A: Array, B: Array) -> Array:
    """‖a − b‖² for each row a of A (down) and each row b of B (across).

    One product gives ‖a‖² − 2a·b + ‖b‖². Measuring from the mean of B keeps that sum from
    cancelling under a large offset.
    """
    origin = B.mean(axis=0)
    A, B = A - origin, B - origin
    D = A @ (-2 * B).T
    D += np.einsum("ij,ij->i", A, A)[:, None]
    D += np.einsum("ij,ij->i", B, B)
    return np.maximum(D, 0, out=D)


def similarities(D: Array, sigma: float) -> Array:
    """exp(−D/σ²), with negligible values exactly 0, so that none can underflow in a learner."""
    K = D * (-1 / sigma**2)
    matters = K > NEGLIGIBLE
    np.exp(np.maximum(K, NEGLIGIBLE, out=K), out=K)
    K *= matters
    return K
