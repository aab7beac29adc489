"""scipy's wrappers of LAPACK and the BLAS, without the rest of `scipy.linalg`.

Importing that package takes longer than most training jobs spend fitting.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from linlab.store.record import Array

SMALL = 64 * 64  # cells; on fewer, no BLAS starts its threads


def routine(name: str, A: Array, library: Literal["lapack", "blas"] = "lapack") -> Any:
    """`scipy.linalg.lapack.dpotrf` for "potrf" and a float64 matrix A, and so on."""
    function = getattr(_wrappers(library), {"f": "s", "d": "d"}[A.dtype.char] + name)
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


@cache
def _wrappers(library: str) -> ModuleType:
    """The extension module that `scipy.linalg.{library}` takes its names from.

    Its name is private, so a scipy that has moved it is imported in the usual way.
    """
    import scipy

    folder = str(Path(scipy.__file__).with_name("linalg"))
    spec = PathFinder.find_spec(f"scipy.linalg._f{library}", [folder])
    if not (spec and spec.loader):
        return import_module(f"scipy.linalg.{library}")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
