"""From a model's scores to decisions and probabilities, for two classes or for more.

With two classes a row has one score, which is the log odds of class 1 if the model gives
probabilities. With more, scores have a last axis of classes, and are log probabilities up to a
constant.
"""

import numpy as np

from linlab.store.record import Array

MOST_CLASSES = 50


def sigmoid(a: Array) -> Array:
    """Return σ(a) = 1 / (1 + e⁻ᵃ) (4.59), without overflow."""
    return np.exp(-np.logaddexp(0.0, -a))


def log_softmax(a: Array) -> Array:
    """Return the logarithm of the softmax (4.104) along the last axis, in double precision."""
    a = a.astype(float) - a.max(axis=-1, keepdims=True, initial=-np.inf)
    return a - np.log(np.exp(a).sum(axis=-1, keepdims=True))


def decided(a: Array, rows: int = 1) -> Array:
    """Return the predicted classes of scores whose first `rows` axes are not the class axis.

    >>> decided(np.array([-1.0, 0.0])), decided(np.array([[0.0, 2.0, 1.0]]))
    (array([0, 1]), array([1]))
    """
    return a.argmax(axis=-1) if a.ndim > rows else (a >= 0).astype(np.int64)


def class_probabilities(a: Array) -> Array:
    """Return a row of probabilities, one for each class, for each row's scores."""
    return reported_probabilities(a) if a.ndim > 1 else sigmoid(np.column_stack([-a, a]))


def reported_probabilities(a: Array) -> Array:
    """Return each row's probability of class 1 or, with more than two classes, of every class."""
    return np.exp(log_softmax(a)) if a.ndim > 1 else sigmoid(a)


def class_count(t: Array) -> int:
    """Return the number of classes, if the last of them occurs among t. It is at least two."""
    return max(int(t.max(initial=1)) + 1, 2)


def against_rest(t: Array, classes: int = 0) -> list[Array]:
    """Return the targets of the two-class problems: t itself, or each class against the rest."""
    classes = classes or class_count(t)
    return [t] if classes == 2 else [(t == k).astype(np.int64) for k in range(classes)]


def by_class(parts: list[Array]) -> Array:
    """Join a result for each of the problems of `against_rest`, along a class axis if need be."""
    return parts[0] if len(parts) == 1 else np.stack(parts, axis=-1)


def constant_score(t_train: Array, classes: int = 2) -> Array:
    """Return the baseline's score for every row, from the classes' shares of the training rows."""
    counts = np.bincount(t_train, minlength=classes).clip(0.5)
    return np.log(counts[1] / counts[0] if len(counts) == 2 else counts / counts.sum())


def constant_scores(score: Array, rows: int) -> Array:
    """Return one row's score for each of so many rows."""
    return np.full((rows, *np.shape(score)), score)
