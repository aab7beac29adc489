"""scipy's wrappers of LAPACK and the BLAS, without the rest of `scipy.linalg`.

Importing that package takes longer than most training jobs spend fitting.
"""

from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import numpy as np


@cache
def routine(name: str, dtype: np.dtype[Any], library: Literal["lapack", "blas"] = "lapack") -> Any:
    """`scipy.linalg.lapack.dpotrf` for "potrf" and float64, and so on."""
    return getattr(_wrappers(library), {"f": "s", "d": "d"}[dtype.char] + name)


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
