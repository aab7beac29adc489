"""The stages of the `compare` study in a row, in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linlab.answer.recommend import recommend
from linlab.config.definitions import for_data, is_foreign
from linlab.config.studies import STUDY, answering, evaluating, seeding
from linlab.data.dataset import Dataset
from linlab.errors import LinlabError, in_one_line
from linlab.experiment.evaluate import evaluate
from linlab.experiment.roles import roles_of
from linlab.experiment.split import split
from linlab.experiment.train import train
from linlab.experiment.trained import Trained
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.learners.base import Model
from linlab.result import Result


def run(data: Dataset, name: str, config: Mapping[str, Any], file: Path | None) -> Result:
    """On a validated configuration. A learner that fails is left out, and named in the cautions."""
    study, seeds = config["study"][STUDY], seeding(config, STUDY, name)
    splits = split(roles_of(data), **seeds, **study["split"])
    trained, failures, models = {}, {}, {k: list[Model]() for k in study["learners"]}
    for learner in study["learners"]:
        definition = for_data(config["learners"][learner], config, file)
        try:
            with blaming_users_code(is_foreign(definition)):
                own = assemble(definition, calibrate=True)
                arrays = train(own, data, splits, models=models[learner], **seeds)
            trained[learner] = Trained(arrays, splits)
        except (LinlabError, MemoryError) as error:
            failures[learner] = in_one_line(error)
    if not trained:
        raise LinlabError("; ".join(f"{learner}: {cause}" for learner, cause in failures.items()))
    outcome = evaluate(trained, data, splits, **evaluating(config, STUDY, name))
    settings = answering(config, STUDY, name, file)
    with blaming_users_code():
        found, model = recommend(outcome, data, splits, models=models, **settings)
    return Result(outcome, found, model, failures, data, config, file)
