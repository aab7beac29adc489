"""Each stage's settings from a validated configuration, in the workflow and in memory alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linlab.config.definitions import Definition, declared_traits, resolve_scale

STUDY = "compare"  # the study that `linlab compare` and `linlab.compare` run


def seed_settings(config: Mapping[str, Any], study: str, dataset: str) -> dict[str, Any]:
    """Return the data set's name and the seed, which determine the splits and the fits.

    The name is empty in a study that recommends, so that renaming a file cannot change the advice.
    """
    name = "" if config["study"][study]["recommend"] else dataset
    return {"dataset": name, "seed": config["seed"]}


def evaluate_settings(config: Mapping[str, Any], study: str, dataset: str) -> dict[str, Any]:
    """Return the keyword arguments of the evaluate stage."""
    settings = config["study"][study]
    asked = {"recommending": True, "threshold": config["threshold"], "cost": config["cost"]}
    deciding = asked if settings["recommend"] else {}
    return {"dataset": dataset, "measure": settings["measure"], **deciding}


def recommend_settings(
    config: Mapping[str, Any], study: str, dataset: str, file: Path | None
) -> dict[str, Any]:
    """Return the keyword arguments of the recommend stage."""
    names = config["study"][study]["learners"]
    learners = {name: resolve_scale(config["learners"][name], config, file) for name in names}
    return {"learners": learners, **seed_settings(config, study, dataset)}


def members_of(
    learner: str, study: Mapping[str, Any], definitions: Mapping[str, Definition]
) -> dict[str, int]:
    """Return the learners whose fits this one combines in the study, each with its complexity.

    There are none unless it is a blend. A blend that is alone, traced or timed trains by itself.
    """
    traits = {name: declared_traits(definitions[name]) for name in study["learners"]}
    if learner not in traits or not traits[learner].combines or study["trace"] or study["timings"]:
        return {}
    return {name: own.complexity for name, own in traits.items() if not own.combines}
