"""One study's tables, and the look-ups that the report's sentences need."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from linlab.report.methods import Method
from linlab.report.profile import Profile
from linlab.store.paths import ERRORS
from linlab.store.tables import Row, grouped, read_table


@dataclass
class Study:
    """`settings` is its entry in the configuration; `figures` maps kind and data set to a file."""

    name: str
    settings: dict[str, Any]
    methods: dict[str, Method]
    data: dict[str, Profile]
    figures: dict[str, dict[str, str]]
    summary: list[Row]
    runs: list[Row]
    comparisons: list[Row]

    def __post_init__(self) -> None:
        self.learners, self.datasets = list(self.methods), list(self.data)
        self._curves = grouped(self.summary, lambda row: (row["dataset"], row["learner"]))
        self._fits = grouped(self.runs, lambda row: (row["dataset"], row["learner"]))
        self._tests = grouped(
            self.comparisons, lambda row: (row["dataset"], frozenset((row["first"], row["second"])))
        )

    def curve(self, dataset: str, learner: str) -> list[Row]:
        """The summary's rows, from the smallest training size to the largest."""
        return self._curves[dataset, learner]

    def sizes(self, dataset: str) -> list[int]:
        return [row["n_train"] for row in self.curve(dataset, self.learners[0])]

    @property
    def has_curves(self) -> bool:
        return len(self.sizes(self.datasets[0])) > 1

    def error(self, dataset: str, learner: str, at: int = -1) -> float:
        """`at`, here and below, is a place among the training sizes."""
        return round(self.curve(dataset, learner)[at]["error_mean"], 10)

    def fits(self, dataset: str, learner: str, at: int | None = -1) -> list[Row]:
        """Each run's final row, at one size or at all."""
        fraction = None if at is None else self.curve(dataset, learner)[at]["fraction"]
        return [row for row in self._fits[dataset, learner] if fraction in (None, row["fraction"])]

    def final(self, dataset: str, learner: str) -> Row:
        """The first run's final row at the largest size."""
        return self.fits(dataset, learner)[0]

    def tests(self, dataset: str, a: str, b: str) -> list[Row]:
        """The pair's comparison at each size, with the difference taken as a's error less b's."""
        return [
            row
            if row["first"] == a
            else row | {"difference": -row["difference"], "low": -row["high"], "high": -row["low"]}
            for row in self._tests[dataset, frozenset((a, b))]
        ]

    def beaten(self, dataset: str, learner: str, at: int = -1) -> list[str]:
        """Those that the adjusted test finds worse than `learner`."""
        others = (other for other in self.learners if other != learner)
        return [o for o in others if self.tests(dataset, learner, o)[at]["better"] == learner]

    def ranked(self, dataset: str, at: int = -1) -> list[str]:
        """By mean error; of equals, first the one that beats more of the others."""
        return sorted(
            self.learners,
            key=lambda k: (self.error(dataset, k, at), -len(self.beaten(dataset, k, at))),
        )

    def having(self, **wanted: Any) -> list[str]:
        """The learners with these traits and options."""
        return [name for name, method in self.methods.items() if method.has(**wanted)]

    @cached_property
    def traces(self) -> dict[str, dict[str, list[Row]]]:
        """By data set and learner, the first run's recorded steps at the largest size."""
        traces = {}
        for dataset in self.datasets:
            rows = read_table(Path(ERRORS.format(study=self.name, dataset=dataset)))
            kept = (r for r in rows if r["run"] == 0 and r["fraction"] == rows[-1]["fraction"])
            traces[dataset] = grouped(kept, "learner")
        return traces
