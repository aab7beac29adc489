"""A study's outcomes, and the look-ups that the report's sentences need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from linlab.experiment.records import CurvePoint, Fit, Outcome
from linlab.report.methods import Method
from linlab.report.typeset import words


class Picture(NamedTuple):
    """A figure's file and its width."""

    file: str
    width: float  # in points; 0 if there was nothing to draw


@dataclass
class Study:
    """A study's results on its data sets, with helpers for writing about them.

    `settings` is its entry in the configuration, and `pictures` is keyed by kind and then by data
    set. Here and in the topics, `at` is an index into the training sizes, and -1 is the largest.
    """

    name: str
    settings: Mapping[str, Any]
    methods: dict[str, Method]
    outcomes: dict[str, Outcome]
    pictures: dict[str, dict[str, Picture]]
    among: Sequence[str]  # all the study's data sets, of which `outcomes` may be a part

    def __post_init__(self) -> None:
        self.datasets, first = list(self.outcomes), next(iter(self.outcomes.values()))
        self.learners, self.measure = list(first.scored), first.measure
        self.has_curves = len(first.sizes) > 1

    def __getitem__(self, dataset: str) -> Outcome:
        return self.outcomes[dataset]

    def parts(self) -> list["Study"]:
        """Split the study into groups of data sets that share a measure and learners.

        Each topic is written about one such part at a time.
        """
        alike = words.group_by(self.datasets, lambda k: (self[k].measure_name, *self[k].scored))
        return [replace(self, outcomes={k: self[k] for k in names}) for names in alike.values()]

    def only(self, names: Sequence[str]) -> "Study":
        """Return the study restricted to these data sets, for a sentence that has named them."""
        outcomes = {name: self[name] for name in names}
        return replace(self, outcomes=outcomes, among=list(outcomes))

    def having(self, **wanted: Any) -> list[str]:
        """Return the learners with these traits and options."""
        return [name for name in self.learners if self.methods[name].has(**wanted)]

    def point(self, dataset: str, learner: str, at: int = -1) -> CurvePoint:
        return self[dataset].learners[learner].curve[at]

    def final(self, dataset: str, learner: str) -> Fit:
        return self[dataset].learners[learner].final

    def fits(self) -> Iterator[tuple[str, str, Fit]]:
        """Yield (data set, learner, fit) for every fit."""
        for name, outcome in self.outcomes.items():
            for learner, own in outcome.learners.items():
                yield from ((name, learner, fit) for fit in own.fits)

    def loss(self, dataset: str, learner: str, at: int = -1) -> float:
        """Return a learner's mean score, signed so that lower is better."""
        return self.measure.loss(self[dataset].score(learner, at))

    def score_text(self, dataset: str, learner: str, at: int = -1) -> str:
        """Return a learner's mean score as text."""
        return self.measure.text(self[dataset].score(learner, at))

    def size(self, dataset: str, at: int) -> str:
        """Return a training size as markup, such as "n = 100"."""
        return words.size(self[dataset].sizes[at])

    def on(self, *names: str) -> str:
        """Return " on A and B" to end a clause, or "" if the study has only one data set."""
        return f" on {words.datasets(names, self.among)}" if len(self.among) > 1 else ""

    def opening(self, *names: str) -> str:
        """Return "on A and B, " to start a sentence, or "" if the study has only one data set."""
        return f"{self.on(*names).lstrip()}, " if len(self.among) > 1 else ""

    def each(self, texts: Iterable[tuple[str, str]]) -> str:
        """Return "1 on A and 2 on B", given pairs of a data set and its text."""
        return words.joined(text + self.on(name) for name, text in texts)
