"""Linear algebra that the learners share: Gram matrices, their factors, and the Gaussian kernel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.store.record import Array, Record

# --------------------------------------------------------------------------------------------------
# The matrix A = BᵀB + λI, factorised: every Hessian and covariance here has this form.
# --------------------------------------------------------------------------------------------------

BLOCK_ROWS = 2048  # in one product, which the BLAS then computes at nearly its full speed
PANEL = 1000  # rows of a triangular system that one thread solves


@dataclass(frozen=True, eq=False)
class Gram(Record):
    """With B as n × d, `lower` is the Cholesky factor of A, which is d × d.

    If n < d it is the factor of BBᵀ + λI, which is n × n, and `rows` is B:
    A⁻¹ = (I − Bᵀ(BBᵀ + λI)⁻¹B) / λ (C.7). Above its diagonal `lower` holds nothing of use.
    """

    lower: Array
    ridge: float
    rows: Array | None = None

    def solve(self, v: Array) -> Array:
        """A⁻¹v."""
        trtrs = routine("trtrs", self.lower)  # for one vector, twice as fast as potrs
        right = v if self.rows is None else self.rows.dot(v)
        solved = trtrs(self.lower, trtrs(self.lower, right, 1)[0], 1, 1)[0]
        return solved if self.rows is None else (v - solved.dot(self.rows)) / self.ridge

    def quadratic(self, X: Array) -> Array:
        """xᵀA⁻¹x for each row x."""
        if self.rows is None:
            return self._lengths(X.T)
        inside = self._lengths((X @ self.rows.T).T)
        return np.maximum(np.einsum("ij,ij->i", X, X) - inside, 0) / self.ridge

    def inverse_diagonal(self) -> Array:
        """The diagonal of A⁻¹."""
        if self.rows is None:
            V = self.whitening()
            return np.einsum("ij,ij->j", V, V)
        return np.maximum(1 - self._lengths(self.rows), 0) / self.ridge

    def inverse_blocks(self, edges: Array) -> Iterator[Array]:
        """The square blocks on the diagonal of A⁻¹, from each of the `edges` to the next."""
        V = self.whitening() if self.rows is None else self.whitening() @ self.rows
        for start, stop in pairwise(edges):
            block = V[:, start:stop].T @ V[:, start:stop]
            yield block if self.rows is None else (np.eye(stop - start) - block) / self.ridge

    def whitening(self) -> Array:
        """L⁻¹, for the Cholesky factor L."""
        V, rank = routine("trtri", self.lower)(self.lower, 1)[0], np.arange(len(self.lower))
        V.T[rank[:, None] > rank] = 0
        return V

    def _lengths(self, right: Array) -> Array:
        """‖L⁻¹v‖² for each column v."""
        V = _substituted(self.lower, right)
        return np.einsum("ij,ij->j", V, V)

    def log_determinant(self) -> float:
        """ln |A|."""
        inside = 2 * np.log(self.lower.diagonal()).sum()
        if self.rows is None:
            return inside
        return inside + (self.rows.shape[1] - len(self.rows)) * np.log(self.ridge)


def _substituted(L: Array, right: Array) -> Array:
    """L⁻¹ times `right`. Halving a large L leaves much of the work to numpy and its threads."""
    if len(L) <= PANEL:
        return routine("trsm", right, "blas")(1.0, L, right, lower=True)
    half = len(L) // 2
    top = _substituted(L[:half, :half], right[:half])
    rest = right[half:] - (top.T @ L[half:, :half].T).T
    return np.vstack([top, _substituted(L[half:, half:], rest)])


class Product(NamedTuple):
    """BᵀB or, if that would be the larger, BBᵀ together with B as `rows`."""

    square: Array
    rows: Array | None = None


def product(B: Array, weights: Array | None = None) -> Product:
    """For B with each row times its weight. Given `B.T.dot(B)`, numpy computes only half."""
    n, d = B.shape
    if weights is not None:
        if n > max(BLOCK_ROWS, d):  # a weighted copy of one block stays in the processor's cache
            blocks = row_blocks(n, size=BLOCK_ROWS)
            parts = (B[block] * weights[block, None] for block in blocks)
            return Product(reduce(np.add, (part.T.dot(part) for part in parts)))
        B = B * weights[:, None]
    return Product(B.T.dot(B)) if n >= d else Product(B.dot(B.T), B)


def try_gram(product: Product, ridge: float, least_pivot: float = 0.0) -> Gram | None:
    """Factorise A, or return None if it is singular.

    It counts as singular when the other columns leave no more than `least_pivot` of some diagonal
    entry unexplained, a test that no change of units affects.
    """
    A = product.square.copy()
    diagonal = A.ravel()[:: len(A) + 1]
    diagonal += ridge
    floor = np.sqrt(least_pivot * diagonal) if least_pivot else None
    lower, failed = routine("potrf", A)(A.T, 1, 0, 1)  # lower, not cleaned, in place
    if failed or (floor is not None and np.count_nonzero(diagonal > floor) < len(A)):
        return None
    return Gram(lower, ridge, product.rows)


def gram(product: Product, ridge: float) -> Gram:
    """Factorise A. If λ is lost in rounding, the diagonal is raised just enough to go on."""
    for exponent in range(-14, 1):
        if factorised := try_gram(product, ridge):
            return factorised
        square, rows = product
        product = Product(square + np.diag(square.diagonal() * 10.0**exponent), rows)
    raise FloatingPointError("a Gram matrix is not finite")


# --------------------------------------------------------------------------------------------------
# The routines of LAPACK and the BLAS, on one thread.
# --------------------------------------------------------------------------------------------------

SMALL = 64 * 64  # cells; on fewer, no BLAS starts its threads


def routine(name: str, A: Array, library: Literal["lapack", "blas"] = "lapack") -> Any:
    """`scipy.linalg.lapack.dpotrf` for "potrf" and a float64 matrix A, and so on."""
    import scipy.linalg  # which takes longer than some whole fits

    function = getattr(getattr(scipy.linalg, library), {"f": "s", "d": "d"}[A.dtype.char] + name)
    return function if A.size < SMALL else partial(_on_one_thread, function)


def _on_one_thread(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The wheels of numpy and scipy each bring a BLAS, whose idle threads spin for a while.

    Used by turns they starve each other, and a fit takes up to ten times as long. numpy's does
    most of the work, so it keeps its threads.
    """
    if not (blas := _scipys_own_blas()) or (threads := blas.num_threads) == 1:
        return function(*arguments, **options)
    blas.set_num_threads(1)
    try:
        return function(*arguments, **options)
    finally:
        blas.set_num_threads(threads)


@cache
def _scipys_own_blas() -> Any:
    """None if it shares numpy's."""
    import scipy
    from threadpoolctl import ThreadpoolController

    home = str(Path(scipy.__file__).resolve().parent)  # also the start of scipy.libs
    loaded = ThreadpoolController().select(user_api="blas").lib_controllers
    return next((blas for blas in loaded if blas.filepath.startswith(home)), None)


# --------------------------------------------------------------------------------------------------
# The Gaussian kernel, k(a, b) = exp(−‖a − b‖²/σ²), in its two stages.
# --------------------------------------------------------------------------------------------------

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
