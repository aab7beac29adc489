"""scikit-learn-intelex's estimators, on one thread, where the platform has that package."""

from functools import partial
from importlib.util import find_spec
from typing import Any

ESTIMATORS: dict[str, Any] = {}

if find_spec("sklearnex"):
    from daal4py import daalinit
    from sklearnex.linear_model import LogisticRegression
    from sklearnex.svm import SVC

    daalinit(1)  # it has a pool of its own, which ignores OMP_NUM_THREADS
    ESTIMATORS = {kind.__name__: partial(kind, n_jobs=1) for kind in (LogisticRegression, SVC)}
