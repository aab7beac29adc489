"""Other people's estimators in an archive: each is the bytes of a skops file, never a pickle."""

import shlex
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np

from linlab.errors import LinlabError, say
from linlab.imports import blaming_users_code, import_module
from linlab.store.record import Array

SUFFIX = ".skops"  # of the key of such an array


def packed(estimator: Any) -> Array:
    """It is opened again at once, since skops writes some things, like a lambda, that it cannot."""
    name = type(estimator).__name__
    skops = import_module("skops.io", f"saving {name}")
    with blaming_users_code(foreign=True, culprit=f"skops cannot save this {name}"):
        data = skops.dumps(estimator, compression=ZIP_DEFLATED)
        skops.loads(data, trusted=skops.get_untrusted_types(data=data))
    return np.frombuffer(data, np.uint8)


def untrusted(arrays: Mapping[str, Array], path: Path) -> list[str]:
    """The types in an archive for which skops does not vouch. None is imported to find out."""
    found = set()
    for key in (key for key in arrays if key.endswith(SUFFIX)):
        skops = import_module("skops.io", str(path))
        with blaming_users_code(foreign=True, culprit=f"{path}: skops cannot read it"):
            found.update(skops.get_untrusted_types(data=arrays[key].tobytes()))
    return sorted(found)


def flags(types: Collection[str]) -> str:
    """What `linlab predict` needs to open a file with these untrusted types."""
    return " ".join(f"--trust {shlex.quote(name)}" for name in types)


def require_trust(types: Collection[str], trust: Collection[str], path: Path) -> None:
    """`trust` must name each type, or its module."""
    if any(name not in trust and name.rpartition(".")[0] not in trust for name in types):
        raise LinlabError(
            f"{path}: skops cannot vouch for all that it holds, so a forged file could do harm; if "
            f"you trust its source, pass trust={list(types)!r} from Python, or add {flags(types)}"
        )


def unpacked(array: Array, trusted: Collection[str], path: Path) -> Any:
    """The modules of the `trusted` types are imported, from the working folder if need be."""
    skops = import_module("skops.io", str(path))
    with (
        blaming_users_code(foreign=True, culprit=f"{path}: skops cannot open it"),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        estimator = skops.loads(array.tobytes(), trusted=list(trusted))
    if caught:  # such as of another version, once for each tree
        say(f"{path}: {' '.join(str(caught[0].message).split())}")
    return estimator
