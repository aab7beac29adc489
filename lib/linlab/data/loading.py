"""The load stage: a data set from its source, and the facts that planning needs about it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linlab.data.dataset import Dataset


def load(settings: Mapping[str, Any]) -> Dataset:
    if "generated" in settings:
        from linlab.data.gaussians import generate

        return generate(settings["generated"], settings["seed"])
    from linlab.data.read import load as read
    from linlab.data.unlabelled import pass_over_if_unlabelled

    if "training" in settings:
        pass_over_if_unlabelled(Path(settings["path"]), settings["reading"], settings["training"])
    return read(settings["path"], **settings["reading"])
