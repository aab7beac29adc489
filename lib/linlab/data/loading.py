"""The load stage: a data set from its source, and the facts that planning needs about it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from linlab.data.dataset import Dataset
from linlab.data.text import counted


def load(settings: Mapping[str, Any]) -> Dataset:
    if "generated" in settings:
        from linlab.data.gaussians import generate

        return generate(settings["generated"], settings["seed"])
    from linlab.data.read import load as read
    from linlab.data.unlabelled import pass_over_if_unlabelled

    if "training" in settings:
        pass_over_if_unlabelled(Path(settings["path"]), settings["reading"], settings["training"])
    return read(settings["path"], **settings["reading"])


def facts(data: Dataset) -> dict[str, Any]:
    (n, d), (negative, positive) = data.X.shape, data.encoding.classes
    counts = np.bincount(data.t, minlength=2).tolist()
    parts = (
        f"{n:,} rows × {counted(d, 'column')}",
        f"positive class {positive!r} ({counts[1]:,}), negative {negative!r} ({counts[0]:,})",
        *data.remarks,
    )
    return {"n": n, "d": d, "description": "; ".join(parts), "cautions": list(data.cautions)}
