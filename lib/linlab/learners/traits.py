"""What a learner says about itself, so that nothing need recognise it by its name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# What a sentence calls a learner, by its passage. Any other is called by its gloss, if it has one.
NAMES = {
    "lda": "the shared-covariance generative model",
    "qda": "the separate-covariance generative model",
    "newton": "Newton’s method",
    "gradient": "gradient ascent",
    "linesearch": "gradient ascent with line search",
    "perceptron": "the perceptron",
    "voted": "the voted perceptron",
    "boosted": "boosting",
    "kernel": "the kernel-feature model",
    "infogain": "the information-gain kernel model",
    "mlp": "the neural network",
    "svm": "the support vector machine",
    "additive": "the additive model",
    "gp": "the Gaussian process",
    "trees": "the boosted-tree model",
    "boosting": "scikit-learn's boosted-tree model",
    "blend": "the blend",
    "tuned": "grid search",
}


@dataclass(frozen=True)
class Traits:
    """The properties that a learner declares. The defaults describe one that declares nothing."""

    passage: str = ""  # the key of its description in report/typeset/methods.typ
    gloss: str = ""  # a few words, for a reader who meets its name before the methods
    linear: bool = False  # whether its boundary is always a hyperplane
    covariances: int = 0  # how many full covariance matrices it estimates
    prior: bool = False  # whether it has a prior on its weights, and the options alpha and scale
    bayesian: bool = False  # whether its probabilities are moderated by its posterior
    step: Literal["", "newton", "fixed", "searched"] = ""  # its step rule, if an optimiser
    searches: bool = False  # whether its option `grid` holds values for its base's options
    complexity: int = 2  # 0 if linear, 1 if additive: of tied learners, the lowest is the simplest
    groups: bool = False  # whether its fourth argument takes the rows' groups, to keep them whole
    classes: bool = False  # whether it takes more than two
    prepared: bool = False  # whether it wants effects, flags for unknowns, and wild values clipped
    unknowns: bool = False  # whether it takes NaN for an unknown value
    combines: bool = False  # whether, in a study, it is made from the other learners' fits
    averaged: bool = False  # whether the mean of its folds' models is better than one refit
    estimator: str = ""  # the class of scikit-learn's that it fits, and whose options it takes

    @property
    def in_words(self) -> str:
        """What a sentence calls the learner, or "" if it has only its name."""
        return NAMES.get(self.passage, self.gloss)

    @property
    def arguments(self) -> int:
        """How many of its parameters come before the options."""
        return 4 if self.groups else 3


def declares(passage: str, **traits: Any) -> Callable[[F], F]:
    """Return a decorator that attaches `Traits` to a learner.

    `passage` names its description in the report, and the keywords are the other fields of
    `Traits`. A linear learner has complexity 0 unless it declares another.

    >>> @declares("", gloss="the nearest class mean", linear=True)
    ... def centroid(X, t, rng): ...
    >>> traits_of(centroid).linear, traits_of(centroid).complexity
    (True, 0)
    """
    simplest: dict[str, Any] = {"complexity": 0} if traits.get("linear") else {}

    def mark(learner: F) -> F:
        learner.__dict__["traits"] = Traits(passage, **(simplest | traits))
        return learner

    return mark


def traits_of(learner: Callable[..., Any]) -> Traits:
    """Return what a learner declares, also when its options are already bound."""
    while isinstance(learner, partial):
        learner = learner.func
    found = getattr(learner, "traits", None)
    return found if isinstance(found, Traits) else Traits()


def with_groups(learner: Callable[..., Any], groups: Any) -> Callable[..., Any]:
    """Return the learner with the rows' groups bound, if there are any and it takes them."""
    takes = groups is not None and traits_of(learner).groups
    return partial(learner, groups=groups) if takes else learner
