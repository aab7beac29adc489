"""What the stages take from a validated configuration, in the workflow and in memory alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linlab.config.definitions import for_data


def seeding(config: Mapping[str, Any], study: str, dataset: str) -> dict[str, Any]:
    """What fixes the splits and the fits. A recommendation does not hang on a file's name."""
    name = "" if config["study"][study]["recommend"] else dataset
    return {"dataset": name, "seed": config["seed"]}


def answering(
    config: Mapping[str, Any], study: str, dataset: str, file: Path | None
) -> dict[str, Any]:
    """The settings of the recommend stage."""
    names = config["study"][study]["learners"]
    learners = {name: for_data(config["learners"][name], config, file) for name in names}
    return {
        "learners": learners,
        "threshold": config["threshold"],
        **seeding(config, study, dataset),
    }
