"""What the stages take from a validated configuration, in the workflow and in memory alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linlab.config.definitions import for_data

STUDY = "compare"  # the one that `linlab compare` and `linlab.compare` run


def seeding(config: Mapping[str, Any], study: str, dataset: str) -> dict[str, Any]:
    """What fixes the splits and the fits. A recommendation does not hang on a file's name."""
    name = "" if config["study"][study]["recommend"] else dataset
    return {"dataset": name, "seed": config["seed"]}


def evaluating(config: Mapping[str, Any], study: str, dataset: str) -> dict[str, Any]:
    """The settings of the evaluate stage."""
    own = config["study"][study]
    deciding = {"recommending": True, "threshold": config["threshold"]} if own["recommend"] else {}
    return {"dataset": dataset, "measure": own["measure"], **deciding}


def answering(
    config: Mapping[str, Any], study: str, dataset: str, file: Path | None
) -> dict[str, Any]:
    """The settings of the recommend stage."""
    names = config["study"][study]["learners"]
    learners = {name: for_data(config["learners"][name], config, file) for name in names}
    return {"learners": learners, **seeding(config, study, dataset)}
