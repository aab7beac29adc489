"""`linlab.compare`: the stages of the `compare` study in a row, in memory."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from linlab.answer.recommend import recommend
from linlab.api import as_dataset, title_of
from linlab.config.definitions import for_data, is_foreign
from linlab.config.layers import over_defaults
from linlab.config.studies import STUDY, answering, evaluating, seeding
from linlab.config.validation import validate
from linlab.data.dataset import Dataset
from linlab.data.discover import data_file, name_of
from linlab.errors import LinlabError, in_one_line
from linlab.experiment.evaluate import evaluate
from linlab.experiment.roles import roles_of
from linlab.experiment.split import split
from linlab.experiment.train import train
from linlab.experiment.trained import Trained
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.learners.models import Model
from linlab.result import Result


def compare(
    data: Any,
    t: Any = None,
    *,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    measure: str | None = None,
    threshold: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    **reading: Any,
) -> Result:
    """Which learner is best for these data, how much more data would help, and what matters.

    `data` is what `linlab.load` gives, or anything that it takes with its options in `reading`, or
    an n × d array with `t`. Each of `learners` is anything that `linlab.fit` takes; a mapping gives
    them names. It reads no config.yaml and writes no file.
    """
    given = _named(learners) if learners is not None else {}
    study = {"measure": measure, "learners": list(given) or None, "split": {"folds": folds}}
    known = over_defaults()["learners"]
    own = {
        name: known[one] if isinstance(one, str) and one in known else {"use": one}
        for name, one in given.items()
        if one is not name
    }
    settings = {"study": {STUDY: study}, "learners": own, "seed": seed, "threshold": threshold}
    config = validate(over_defaults(settings), only=STUDY)
    file = data_file(Path(data)) if isinstance(data, str | os.PathLike) else None
    return run(as_dataset(data, t, **reading), name_of(file) if file else "data", config, file)


def _named(learners: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(learners, Mapping):
        return dict(learners)
    named: dict[str, Any] = {}
    for one in [learners] if isinstance(learners, str) else learners:
        name = title_of(one)
        named[f"{name}-{len(named) + 1}" if name in named else name] = one
    if not named:
        raise LinlabError("learners: name at least one")
    return named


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
