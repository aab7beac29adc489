"""The matrix A = BᵀB + λI, factorised: every Hessian and covariance here has this form."""

from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from linlab.store.record import Array, Record

BLOCK_ROWS = 2048


@cache
def _lapack(name: str, dtype: np.dtype[Any]) -> Any:
    from scipy.linalg import get_lapack_funcs  # slow to import, so not before it is needed

    return get_lapack_funcs(name, dtype=dtype)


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
        trtrs = _lapack("trtrs", self.lower.dtype)  # for one vector, twice as fast as potrs
        right = v if self.rows is None else self.rows.dot(v)
        solved = trtrs(self.lower, trtrs(self.lower, right, 1)[0], 1, 1)[0]
        return solved if self.rows is None else (v - solved.dot(self.rows)) / self.ridge

    def quadratic(self, X: Array) -> Array:
        """xᵀA⁻¹x for each row x."""
        right = X.T if self.rows is None else (X @ self.rows.T).T
        V = _lapack("trtrs", self.lower.dtype)(self.lower, right, 1)[0]
        inside = np.einsum("ij,ij->j", V, V)
        if self.rows is None:
            return inside
        return np.maximum(np.einsum("ij,ij->i", X, X) - inside, 0) / self.ridge

    def log_determinant(self) -> float:
        """ln |A|."""
        inside = 2 * np.log(self.lower.diagonal()).sum()
        if self.rows is None:
            return inside
        return inside + (self.rows.shape[1] - len(self.rows)) * np.log(self.ridge)


class Product(NamedTuple):
    """BᵀB or, if that would be the larger, BBᵀ together with B as `rows`."""

    square: Array
    rows: Array | None = None


def product(B: Array, weights: Array | None = None) -> Product:
    """For B with each row times its weight. Given `B.T.dot(B)`, numpy computes only half."""
    n, d = B.shape
    if weights is not None:
        if n > BLOCK_ROWS > d:  # a weighted copy of one block stays in the processor's cache
            blocks = (slice(i, i + BLOCK_ROWS) for i in range(0, n, BLOCK_ROWS))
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
    lower, failed = _lapack("potrf", A.dtype)(A.T, 1, 0, 1)  # lower, not cleaned, in place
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
