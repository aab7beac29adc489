"""Compare `blr`'s weights on the course's irlstest with the weights that come with it."""

from pathlib import Path

import numpy as np

from linlab.data.loading import read_dataset, read_numbers
from linlab.errors import LinlabError
from linlab.learners.assembly import assemble, fit
from linlab.learners.logistic import blr
from linlab.store.rows import Row

LIMIT = 1e-4


def check(data_path: Path, weights_path: Path) -> list[Row]:
    """Return a table row for each weight, or raise an error if any differs by more than `LIMIT`.

    Whatever is configured, the fit has α = 0.1 and takes the inputs as given.
    """
    data, expected = read_dataset(data_path), read_numbers(weights_path)
    learner = assemble({"use": blr, "options": {"scale": "none"}, "base": None})
    ours = fit(learner, data.X, data.t, seed=0).model.weights  # type: ignore[attr-defined]
    if len(expected) != len(ours):
        raise LinlabError(f"{weights_path}: holds {len(expected)} weights, not {len(ours)}")
    gaps = np.abs(ours - expected)
    if not gaps.max() <= LIMIT:
        raise LinlabError(
            f"{weights_path}: our w{gaps.argmax()} differs by {gaps.max():.3g}, over {LIMIT:g}"
        )
    return [
        {"weight": f"w{i}", "ours": ours[i], "expected": expected[i], "difference": gaps[i]}
        for i in range(len(ours))
    ]
