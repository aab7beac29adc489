"""Linear algebra that the learners share: Gram matrices, their factors, and the Gaussian kernel.

Every Hessian and covariance matrix here has the form A = BᵀB + λI. `gram_product` computes BᵀB, and
`factorise` adds the ridge λ and factorises the sum. The Gaussian kernel, k(a, b) = exp(−‖a −
b‖²/σ²), is computed in two stages: `distances_to` and then `similarities`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.store.record import Array, Record

BLOCK_ROWS = 2048  # rows in one product, which the BLAS then computes at nearly its full speed
PANEL = 1000  # rows of a triangular system that one thread solves

SMALL = 64 * 64  # on a matrix with fewer entries, no BLAS starts its threads

NEGLIGIBLE = -36.0  # e⁻³⁶ is lost in rounding beside k(a, a) = 1


# --------------------------------------------------------------------------------------------------
# Gram matrices
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Gram(Record):
    """The matrix A = BᵀB + λI in factorised form, where B is n × d and λ = `ridge`.

    If n ≥ d, `lower` is the Cholesky factor of A, which is d × d. If n < d it is the factor of
    BBᵀ + λI, which is n × n, and `rows` is B. The Woodbury identity (C.7) then gives
    A⁻¹ = (I − Bᵀ(BBᵀ + λI)⁻¹B) / λ. Above its diagonal `lower` holds nothing of use.
    """

    lower: Array
    ridge: float
    rows: Array | None = None

    def solve(self, v: Array) -> Array:
        """Return A⁻¹v."""
        trtrs = routine("trtrs", self.lower)  # for one vector, twice as fast as potrs
        right = v if self.rows is None else self.rows.dot(v)
        solved = trtrs(self.lower, trtrs(self.lower, right, 1)[0], 1, 1)[0]
        return solved if self.rows is None else (v - solved.dot(self.rows)) / self.ridge

    def quadratic(self, X: Array) -> Array:
        """Return xᵀA⁻¹x for each row x of X."""
        if self.rows is None:
            return self._squared_norms(X.T)
        inside = self._squared_norms((X @ self.rows.T).T)
        return np.maximum(np.einsum("ij,ij->i", X, X) - inside, 0) / self.ridge

    def inverse_diagonal(self) -> Array:
        """Return the diagonal of A⁻¹."""
        if self.rows is None:
            V = self.whitening()
            return np.einsum("ij,ij->j", V, V)
        return np.maximum(1 - self._squared_norms(self.rows), 0) / self.ridge

    def inverse_blocks(self, edges: Array) -> Iterator[Array]:
        """Yield the square blocks on the diagonal of A⁻¹, from each of the `edges` to the next."""
        V = self.whitening() if self.rows is None else self.whitening() @ self.rows
        for start, stop in pairwise(edges):
            block = V[:, start:stop].T @ V[:, start:stop]
            yield block if self.rows is None else (np.eye(stop - start) - block) / self.ridge

    def whitening(self) -> Array:
        """Return L⁻¹, for the Cholesky factor L."""
        V, rank = routine("trtri", self.lower)(self.lower, 1)[0], np.arange(len(self.lower))
        V.T[rank[:, None] > rank] = 0
        return V

    def _squared_norms(self, right: Array) -> Array:
        """Return ‖L⁻¹v‖² for each column v of `right`."""
        V = _forward_substitute(self.lower, right)
        return np.einsum("ij,ij->j", V, V)

    def log_determinant(self) -> float:
        """Return ln |A|."""
        inside = 2 * np.log(self.lower.diagonal()).sum()
        if self.rows is None:
            return inside
        return inside + (self.rows.shape[1] - len(self.rows)) * np.log(self.ridge)


def _forward_substitute(L: Array, right: Array) -> Array:
    """Return L⁻¹ times `right`, for a lower triangular L.

    A large L is split in half, which leaves much of the work to numpy and its threads.
    """
    if len(L) <= PANEL:
        return routine("trsm", right, "blas")(1.0, L, right, lower=True)
    half = len(L) // 2
    top = _forward_substitute(L[:half, :half], right[:half])
    rest = right[half:] - (top.T @ L[half:, :half].T).T
    return np.vstack([top, _forward_substitute(L[half:, half:], rest)])


class Product(NamedTuple):
    """BᵀB or, if that would be the larger, BBᵀ together with B as `rows`."""

    square: Array
    rows: Array | None = None


def gram_product(B: Array, weights: Array | None = None) -> Product:
    """Return the smaller of BᵀB and BBᵀ, after multiplying each row of B by its weight, if given.

    Written as `B.T.dot(B)`, the product is known to be symmetric, and numpy computes only half.
    """
    n, d = B.shape
    if weights is not None:
        if n > max(BLOCK_ROWS, d):  # a weighted copy of one block stays in the processor's cache
            blocks = row_blocks(n, size=BLOCK_ROWS)
            parts = (B[block] * weights[block, None] for block in blocks)
            return Product(reduce(np.add, (part.T.dot(part) for part in parts)))
        B = B * weights[:, None]
    return Product(B.T.dot(B)) if n >= d else Product(B.dot(B.T), B)


def try_factorise(product: Product, ridge: float, least_pivot: float = 0.0) -> Gram | None:
    """Return A = `product` + `ridge`·I in factorised form, or None if it is singular.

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


def factorise(product: Product, ridge: float) -> Gram:
    """Return A = `product` + `ridge`·I in factorised form.

    If the ridge is lost in rounding, the diagonal is raised just enough for A to be factorised.
    """
    for exponent in range(-14, 1):
        if factorised := try_factorise(product, ridge):
            return factorised
        square, rows = product
        product = Product(square + np.diag(square.diagonal() * 10.0**exponent), rows)
    raise FloatingPointError("a Gram matrix is not finite")


# --------------------------------------------------------------------------------------------------
# LAPACK and BLAS routines on one thread
# --------------------------------------------------------------------------------------------------


def routine(name: str, A: Array, library: Literal["lapack", "blas"] = "lapack") -> Any:
    """Return the LAPACK or BLAS routine for A's precision, set to run on one thread.

    For example, "potrf" and a float64 matrix give `scipy.linalg.lapack.dpotrf`.
    """
    import scipy.linalg  # late: the import takes longer than some whole fits

    function = getattr(getattr(scipy.linalg, library), {"f": "s", "d": "d"}[A.dtype.char] + name)
    return function if A.size < SMALL else partial(_on_one_thread, function)


def _on_one_thread(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Call `function` with scipy's BLAS limited to one thread, and return its result.

    The wheels of numpy and scipy each bring a BLAS, whose idle threads spin for a while. Used by
    turns they starve each other, and a fit takes up to ten times as long. numpy's does most of the
    work, so it keeps its threads.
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
    """Return the controller of scipy's own BLAS, or None if scipy shares numpy's."""
    import scipy
    from threadpoolctl import ThreadpoolController

    home = str(Path(scipy.__file__).resolve().parent)  # also the start of scipy.libs
    loaded = ThreadpoolController().select(user_api="blas").lib_controllers
    return next((blas for blas in loaded if blas.filepath.startswith(home)), None)


# --------------------------------------------------------------------------------------------------
# The Gaussian kernel
# --------------------------------------------------------------------------------------------------


def distances_to(B: Array) -> Callable[[Array], Array]:
    """Return the function A ↦ ‖a − b‖², for each row a of A (down) and each row b of B (across).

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
    """Return exp(−D/σ²) for the squared distances D.

    Negligible values become exactly 0, so that none can underflow in a learner.
    """
    K = D * (-1 / sigma**2)
    np.exp(K.clip(NEGLIGIBLE, 0.0, out=K), out=K)
    K -= np.exp(NEGLIGIBLE, dtype=K.dtype)
    return K
