"""The settings of each stage, which its script receives as `work.settings`.

A result is made again when its settings change, so each holds only what its stage uses.
"""

from collections.abc import Mapping
from typing import Any

from linlab.config.definitions import is_foreign, resolve_scale
from linlab.config.layers import DEFAULTS, as_yaml, changes, read_yaml
from linlab.config.studies import evaluate_settings, members_of, recommend_settings, seed_settings
from linlab.store import paths
from linlab.workflow import manifest
from linlab.workflow.inventory import Survey


class StageSettings:
    """Each public method takes a rule's wildcards, and returns settings that JSON can hold."""

    def __init__(self, survey: Survey, discussion: manifest.Discussion) -> None:
        self.survey, self.config, self.studies = survey, survey.config, survey.studies
        self.discussion = discussion

    def load(self, dataset: str) -> dict[str, Any]:
        """Return the data set's file and reading options, or its generator and seed."""
        return self.survey.inventory.source(dataset)[0]

    def split(self, study: str, dataset: str) -> dict[str, Any]:
        """Return the splitter, its options and its seed."""
        return seed_settings(self.config, study, dataset) | self.studies[study]["split"]

    def train(self, study: str, dataset: str, learner: str) -> dict[str, Any]:
        """Return the learner's definition, its seed, and what to record of each fit."""
        file, own = self.survey.inventory.file(dataset), self.studies[study]
        definition = resolve_scale(self.config["learners"][learner], self.config, file)
        recorded = ("trace", "timings", "measure") if own["trace"] else ("timings",)
        return {
            "learner": definition,
            "calibrate": own["recommend"],
            "foreign": is_foreign(definition),
            **seed_settings(self.config, study, dataset),
            **{key: own[key] for key in recorded},
        }

    def blend(self, study: str, dataset: str, learner: str) -> dict[str, Any]:
        """Return the learners that this one combines in the study, if it is a blend."""
        return {"members": members_of(learner, self.studies[study], self.config["learners"])}

    def evaluate(self, study: str, dataset: str) -> dict[str, Any]:
        """Return the data set's name, the measure that decides, and any threshold."""
        return evaluate_settings(self.config, study, dataset)

    def recommend(self, study: str, dataset: str) -> dict[str, Any]:
        """Return the learners' definitions and the seed."""
        return recommend_settings(self.config, study, dataset, self.survey.inventory.file(dataset))

    def summarise(self, study: str) -> dict[str, Any]:
        """Return whether the findings are about times."""
        return {"timed": self.studies[study]["timings"] > 0}

    def plot(self, study: str, dataset: str) -> dict[str, Any]:
        """Return the kinds of figure and the learners' colours."""
        own = self.studies[study]
        colours = {name: self.config["colours"][name] for name in own["learners"]}
        return {"figures": own["figures"], "colours": colours}

    def answer(self, study: str) -> dict[str, Any]:
        """Return the description of a study that recommends, and the author."""
        return self._describing([study]) | {"author": self.config["author"]}

    def check(self) -> dict[str, Any]:
        """Return the paths of the course's test data and of its reference weights."""
        assert self.survey.inventory.check
        source, weights = self.survey.inventory.check
        return {"data": str(source.path), "weights": str(weights)}

    def report(self) -> dict[str, Any]:
        """Return the description of the chosen studies, and what is needed to reproduce them."""
        return self._reporting(self.config["studies"], self._changed())

    def submitted_studies(self) -> list[str]:
        """Return the studies to hand in: those that `studies` names, or else those with headings.

        Studies with headings come first, in the headings' order.
        """
        headed = list(self.config["submission"]["headings"])
        chosen = self.config["studies"] if self.survey.settings["studies"] else headed
        return list(dict.fromkeys([*(name for name in headed if name in chosen), *chosen]))

    def submission(self) -> dict[str, Any]:
        """Return the hand-in's report, the files to pack, and where to find the user's modules."""
        names = self.submitted_studies()
        changed = self._changed() | {"studies": names}
        files = manifest.submitted(self.discussion)
        return {
            "report": self._reporting(names, changed),
            **self.config["submission"],
            "changed": as_yaml(changed),
            "files": {name: str(path) for name, path in files.items()},
            "own": self.survey.learner_files(),
            "own fits": [
                paths.TRAINED.format(study=name, dataset=dataset, learner=learner)
                for name, study in self.studies.items()
                for learner in study["learners"]
                if is_foreign(self.config["learners"][learner])
                for dataset in self.survey.facts
            ],
        }

    def _reporting(self, names: list[str], changed: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings of a report on these studies, which lists the `changed` settings."""
        survey, unlisted = self.survey, ("author", "discussion", "submission")
        data = dict.fromkeys(f for name in survey.facts for f in survey.inventory.source(name)[1])
        return {
            **self._describing(names),
            **{key: self.config[key] for key in ("seed", "author", "discussion")},
            "changed": as_yaml({k: v for k, v in changed.items() if k not in unlisted}),
            "samples": survey.inventory.samples,
            "digests": [(file.name, survey.memo.digest(file)) for file in data],
            "unread": survey.failures,
        }

    def _describing(self, names: list[str]) -> dict[str, Any]:
        """Return the studies' settings and their learners' definitions."""
        studies = {name: self.studies[name] | {"figures": self._figures(name)} for name in names}
        learners = (learner for study in studies.values() for learner in study["learners"])
        return {"studies": studies, "learners": {k: self.config["learners"][k] for k in learners}}

    def _figures(self, study: str) -> Mapping[str, Mapping[str, str]]:
        """Return the PDF file of each of a study's figures, by data set and kind."""
        stems = {
            d: paths.figures(study, d, self.studies[study]) for d in self.survey.datasets(study)
        }
        return {d: {kind: f"{stem}.pdf" for kind, stem in stems[d].items()} for d in stems}

    def _changed(self) -> dict[str, Any]:
        """Return the settings that differ from the defaults, as they apply inside the zip file."""
        changed = changes(read_yaml(DEFAULTS), self.survey.settings)
        changed.pop("data", None)
        if "discussion" in changed:
            changed["discussion"] = next(iter(self.discussion.files), "")
        return changed
