"""AUC and average precision, which depend only on how scores rank the rows.

Both a study's measures and the learners that tune themselves use them. Each function takes the
classes t and the scores a along the last axis, and returns a term for each row. The mean of the
terms is the measure, and their spread gives its sampling error.
"""

import numpy as np

from linlab.store.record import Array


def auc(t: Array, a: Array) -> Array:
    """Return each row's term of the AUC, the area under the ROC curve.

    The terms come from each row's placement, the share of the other class that it is correctly
    ranked against (DeLong, DeLong and Clarke-Pearson, 1988). A tie counts half.
    """
    level, negatives, positives = _levels(t, a)
    below = (negatives.cumsum(-1) - negatives / 2) / _total(negatives)
    above = 1 - (positives.cumsum(-1) - positives / 2) / _total(positives)
    of_positives = class_mean(t == 1, below.take(level))
    return (
        of_positives + class_mean(t == 0, above.take(level)) - of_positives.mean(-1, keepdims=True)
    )


def average_precision(t: Array, a: Array) -> Array:
    """Return each row's term of the average precision.

    That is the mean, over the positives, of the precision among the rows that score as much or
    more. A row's term includes its influence on the precision of every positive that scores no more
    than it does.
    """
    level, negatives, positives = _levels(t, -a)
    predicted = (negatives + positives).cumsum(-1)
    precision, share = positives.cumsum(-1) / predicted, positives / predicted
    gain, loss = (x[..., ::-1].cumsum(-1)[..., ::-1] for x in (share, share * precision))
    influence = (t * gain.take(level) - loss.take(level)) * (t.shape[-1] / _total(positives))
    return class_mean(t == 1, precision.take(level)) + influence


def class_mean(members: Array, values: Array) -> Array:
    """Return terms for the mean of `values` over the `members` alone, with Bessel's correction."""
    weights = members.astype(float)
    count = weights.sum(-1, keepdims=True)
    count[count == 0] = np.nan
    mean = (weights * values).sum(-1, keepdims=True) / count
    weights *= values.shape[-1] / np.sqrt(count * np.maximum(count - 1, 1))
    return mean + weights * (values - mean)


def _levels(t: Array, a: Array) -> tuple[Array, Array, Array]:
    """Return each row's score level, and the numbers of negatives and positives at each level.

    The levels are the distinct scores in increasing order, and the counts are padded with zeros. A
    row's level is an index into the flattened counts, as `take` expects.
    """
    starts = np.arange(0, a.size, a.shape[-1]).reshape(*a.shape[:-1], 1)
    ranked = a.take(order := a.argsort(-1) + starts)
    rises, level = np.zeros(a.shape, np.intp), np.empty(a.size, np.intp)
    rises[..., 1:] = ranked[..., 1:] != ranked[..., :-1]
    level[order] = rises.cumsum(-1) + starts
    negatives, positives = (np.bincount(level, (t == k).ravel(), a.size) for k in (0, 1))
    return level.reshape(a.shape), negatives.reshape(a.shape), positives.reshape(a.shape)


def _total(counts: Array) -> Array:
    return np.maximum(counts.sum(-1, keepdims=True), 1)
