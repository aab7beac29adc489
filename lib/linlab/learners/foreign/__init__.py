"""Other people's estimators as learners. Nothing here imports scikit-learn until one is fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linlab.imports import imported
from linlab.learners.foreign.adapter import learn
from linlab.learners.scaling import scaled
from linlab.learners.steps import Step
from linlab.learners.traits import declares
from linlab.store.record import Array

FOREST = "sklearn.ensemble:RandomForestClassifier"
BOOSTING = "sklearn.ensemble:HistGradientBoostingClassifier"


@declares("forest", gloss="scikit-learn's random forest", estimator=FOREST)
def forest(X: Array, t: Array, rng: np.random.Generator, **options: Any) -> Iterator[Step]:
    """A random forest, on standardised columns.

    Its trees work in float32 and take values within 10⁻⁷ as equal, so on columns as given they
    would not see a tiny spread, or a small one around a large mean.
    """
    return scaled(learn)(X, t, rng, prototype=imported(FOREST, "forest"), **options)


@declares("boosting", gloss="scikit-learn's gradient-boosted trees", estimator=BOOSTING)
def boosting(X: Array, t: Array, rng: np.random.Generator, **options: Any) -> Iterator[Step]:
    """Gradient-boosted trees, on binned columns."""
    return learn(X, t, rng, prototype=imported(BOOSTING, "boosting"), **options)
