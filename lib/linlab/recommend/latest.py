"""Test the recommended learner on the latest rows, since random folds flatter a date.

In a random fold, a model has trained on rows from the very days that it is tested on. It will not
have that help on rows from the future.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linlab.data.dataset import Dataset
from linlab.errors import LinlabError
from linlab.experiment.inference import Inference
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import Structure, split
from linlab.recommend.recommendation import LatestRows
from linlab.recommend.refitting import Refitter

BIRTH = re.compile(r"birth|born|\bdob\b", re.I)  # such a date gives an age, and not a row's time
SHARE = 0.2  # of the rows, as in one of five folds
MOST_ROWS = 100_000


def score_on_latest(
    outcome: Outcome, leader: str, data: Dataset, features: Sequence[int], refitter: Refitter
) -> LatestRows | None:
    """Return the score on the latest rows by the first date among the `features`, if there is one.

    There is none if the study tests on later rows already, if the earlier rows lack a class, or if
    the later ones have only one.
    """
    every = data.encoding.features
    dates = [j for j in features if "trend" in every[j].parts and not BIRTH.search(every[j].name)]
    if not dates or data.times is not None:
        return None
    times, name = data.values[:, dates[0]], data.encoding.features[dates[0]].name
    times = np.nan_to_num(times, nan=np.nanmin(times))  # rows without a date only train
    structure = Structure(data.t, refitter.splits.groups, times, clock=name, copies=outcome.copies)
    try:
        splits = split(structure, "", refitter.seed, "leading", [1], {"test": SHARE}, MOST_ROWS)
    except LinlabError:
        return None
    train, test = splits.run(0)
    if len(np.unique(data.t[train])) < len(data.encoding.classes) or not np.ptp(data.t[test]):
        return None
    table: Any = data.table[test]
    odds = refitter.on_rows(train, "Testing on the latest rows").log_odds(table)
    measure, threshold = outcome.measure, outcome.learners[leader].threshold
    assert threshold
    terms = measure.terms(
        data.t[test], measure.reads(odds + splits.prior_shift, threshold.log_odds)
    )
    inference = Inference(replace(splits, units=refitter.splits.units), -1, data.t, measure)
    low, high = inference.interval([terms], as_trained=True)
    return LatestRows(name, float(times[test].min()), len(test), float(terms.mean()), low, high)
