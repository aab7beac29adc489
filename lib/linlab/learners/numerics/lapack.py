"""The routines of LAPACK and the BLAS, on one thread."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import scipy  # whose subpackages are imported on first use

from linlab.store.record import Array

SMALL = 64 * 64  # cells; on fewer, no BLAS starts its threads


def routine(name: str, A: Array, library: Literal["lapack", "blas"] = "lapack") -> Any:
    """`scipy.linalg.lapack.dpotrf` for "potrf" and a float64 matrix A, and so on."""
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
    from threadpoolctl import ThreadpoolController

    home = str(Path(scipy.__file__).resolve().parent)  # also the start of scipy.libs
    loaded = ThreadpoolController().select(user_api="blas").lib_controllers
    return next((blas for blas in loaded if blas.filepath.startswith(home)), None)
