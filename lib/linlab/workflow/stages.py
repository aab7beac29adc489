"""The tasks of each stage: their settings, what they read and what they write."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from linlab.config.definitions import for_data, is_foreign
from linlab.config.studies import answering, evaluating, seeding
from linlab.store import paths
from linlab.workflow.survey import Survey
from linlab.workflow.task import Task


class Stages:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.config, self.studies = survey, survey.config, survey.studies

    def load(self, dataset: str) -> Task:
        settings, files = self.survey.inventory.source(dataset)
        output = paths.DATA.format(dataset=dataset)
        return Task(f"load/{dataset}", dataset, settings, [output], files=list(map(str, files)))

    def check(self) -> Iterator[Task]:
        if self.survey.inventory.check:
            source, weights = self.survey.inventory.check
            settings = {"data": str(source.path), "weights": str(weights)}
            files = list(map(str, (*source.files, weights)))
            yield Task("check", "the check of the weights", settings, [paths.CHECK], files=files)

    def split(self, study: str, dataset: str) -> Task:
        at = partial(str.format, study=study, dataset=dataset)
        settings = seeding(self.config, study, dataset) | self.studies[study]["split"]
        name, title = f"split/{study}/{dataset}", f"{study} on {dataset}"
        return Task(name, title, settings, [at(paths.SPLITS)], {"data": at(paths.DATA)})

    def sharing(self, study: str, dataset: str, learner: str) -> tuple[str, ...]:
        """The studies that would make the same fits as this one. They are made once."""

        def fits(name: str) -> str:
            split, seeds = self.studies[name]["split"], seeding(self.config, name, dataset)
            return json.dumps([split, seeds, self._recording(name)], sort_keys=True)

        return tuple(
            other
            for other in self.studies
            if learner in self.studies[other]["learners"]
            and dataset in self.survey.datasets(other)
            and fits(other) == fits(study)
        )

    def _recording(self, study: str) -> dict[str, Any]:
        own = self.studies[study]
        keys = ("trace", "timings", "measure") if own["trace"] else ("timings",)
        return {key: own[key] for key in keys} | {"calibrate": own["recommend"]}

    def train(self, studies: tuple[str, ...], dataset: str, learner: str) -> Task:
        at = partial(str.format, study=studies[0], dataset=dataset, learner=learner)
        definition = for_data(self.config["learners"][learner], self.config, self._file(dataset))
        settings = {"learner": definition, "foreign": is_foreign(definition)}
        return Task(
            f"train/{studies[0]}/{dataset}/{learner}",
            f"{learner} on {dataset}",
            settings | seeding(self.config, studies[0], dataset) | self._recording(studies[0]),
            [at(paths.TRAINED, study=study) for study in studies],
            {"data": at(paths.DATA), "splits": at(paths.SPLITS)},
        )

    def evaluate(self, study: str, dataset: str) -> Task:
        at = partial(str.format, study=study, dataset=dataset)
        return Task(
            f"evaluate/{study}/{dataset}",
            f"{study} on {dataset}",
            evaluating(self.config, study, dataset),
            [at(paths.OUTCOME), at(paths.ERRORS), at(paths.MISTAKES)],
            {"data": at(paths.DATA), "splits": at(paths.SPLITS)},
            {name: at(paths.TRAINED, learner=name) for name in self.studies[study]["learners"]},
        )

    def recommend(self, study: str, dataset: str) -> Task:
        at = partial(str.format, study=study, dataset=dataset)
        return Task(
            f"recommend/{study}/{dataset}",
            f"the recommendation for {dataset}",
            answering(self.config, study, dataset, self._file(dataset)),
            [at(paths.RECOMMENDATION), at(paths.PREDICTIONS), at(paths.MODEL)],
            {"data": at(paths.DATA), "splits": at(paths.SPLITS), "outcome": at(paths.OUTCOME)},
            optional=[at(paths.MODEL)],
        )

    def _file(self, dataset: str) -> Path | None:
        source = self.survey.inventory.sources.get(dataset)
        return source.path if source else None

    def summarise(self, study: str) -> Task:
        outcomes = {
            d: paths.OUTCOME.format(study=study, dataset=d) for d in self.survey.datasets(study)
        }
        outputs = [path.format(study=study) for path in (paths.FINDINGS, *paths.TABLES)]
        settings = {"timed": self.studies[study]["timings"] > 0}
        return Task(f"summarise/{study}", f"the tables of {study}", settings, outputs, {}, outcomes)

    def plot(self, study: str, dataset: str) -> Task:
        own, at = self.studies[study], partial(str.format, study=study, dataset=dataset)
        colours = {name: self.config["colours"][name] for name in own["learners"]}
        stems = paths.figures(study, dataset, own).values()
        return Task(
            f"plot/{study}/{dataset}",
            f"the figures of {study} on {dataset}",
            {"figures": own["figures"], "colours": colours},
            [at(paths.DRAWN), *(f"{stem}.{suffix}" for stem in stems for suffix in ("png", "pdf"))],
            {"outcome": at(paths.OUTCOME)}
            | ({"recommendation": at(paths.RECOMMENDATION)} if own["recommend"] else {}),
        )
