"""Load the files that the earlier stages made into the records that the report describes."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from linlab.experiment.records import Outcome
from linlab.recommend.advice import command
from linlab.recommend.recommendation import Recommendation
from linlab.report.answer import Answer
from linlab.report.methods import glosses, method
from linlab.report.study import Picture, Study
from linlab.store.archive import restore
from linlab.store.paths import DRAWN, MODEL, OUTCOME, RECOMMENDATION


def answers_of(
    study: Study, settings: Mapping[str, Any], made: Collection[Path], failures: Mapping[str, str]
) -> list[Answer]:
    """Return the study's recommendations, if it makes any, from the files that were `made`."""
    if not study.settings["recommend"]:
        return []
    answers = []
    for dataset, outcome in study.outcomes.items():
        if (path := Path(RECOMMENDATION.format(study=study.name, dataset=dataset))) in made:
            pictures = {kind: own[dataset] for kind, own in study.pictures.items()}
            titles = {k: f"{k} on {dataset}" for k in study.settings["learners"]}
            lost = {k: failures[title] for k, title in titles.items() if title in failures}
            model = Path(MODEL.format(study=study.name, dataset=dataset))
            known = glosses({k: settings["learners"][k] for k in outcome.learners})
            found = restore(path, Recommendation)
            use = command(model) if found.best else ""
            answers.append(Answer(outcome, found, pictures, use, lost, known))
    return answers


def study_of(name: str, settings: Mapping[str, Any], made: Collection[Path]) -> Study | None:
    """Return a study's results from the files that were `made`, or None if it has none."""
    own, known = settings["studies"][name], settings["learners"]
    outcomes: dict[str, Outcome] = {}
    pictures: dict[str, dict[str, Picture]] = {}
    for dataset, files in own["figures"].items():
        outcome, drawn = (Path(p.format(study=name, dataset=dataset)) for p in (OUTCOME, DRAWN))
        if outcome in made:
            outcomes[dataset] = restore(outcome, Outcome)
            widths = json.loads(drawn.read_bytes()) if drawn in made else {}
            for kind, file in files.items():
                pictures.setdefault(kind, {})[dataset] = Picture(file, widths.get(kind, 0))
    ran = [k for k in own["learners"] if any(k in found.learners for found in outcomes.values())]
    methods = {learner: method(learner, known[learner], known) for learner in ran}
    return Study(name, own, methods, outcomes, pictures, list(outcomes)) if outcomes else None
