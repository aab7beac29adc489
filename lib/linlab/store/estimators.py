"""Store other libraries' estimators in an archive, as the bytes of skops files, not as pickles."""

import io
import re
import shlex
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from linlab.errors import LinlabError, in_one_line, say
from linlab.imports import blaming_users_code, import_module
from linlab.store.record import Array

SUFFIX = ".skops"  # ends the key of an array that holds an estimator
VERSION = re.compile(rb'"_sklearn_version":\s*\{[^{}]*?"content":\s*"\\"([\w.+]+)\\""')


def packed(estimator: Any) -> Array:
    """Return the estimator as the bytes of a skops file.

    They are loaded again at once, since skops writes some things, like a lambda, that it cannot
    read.
    """
    name = type(estimator).__name__
    skops = import_module("skops.io", f"saving {name}")
    with blaming_users_code(foreign=True, culprit=f"skops cannot save this {name}"):
        data = skops.dumps(estimator, compression=ZIP_DEFLATED)
        skops.loads(data, trusted=skops.get_untrusted_types(data=data))
    return np.frombuffer(data, np.uint8)


def untrusted(arrays: Mapping[str, Array], path: Path) -> list[str]:
    """Return the types in an archive that skops does not trust, without importing any of them."""
    found = set()
    for key in (key for key in arrays if key.endswith(SUFFIX)):
        skops = import_module("skops.io", str(path))
        with _opening(arrays[key], path, "skops cannot read it"):
            found.update(skops.get_untrusted_types(data=arrays[key].tobytes()))
    return sorted(found)


def flags(types: Collection[str]) -> str:
    """Return the flags that `linlab predict` needs to open a file with these untrusted types."""
    return " ".join(f"--trust {shlex.quote(name)}" for name in types)


def require_trust(arrays: Mapping[str, Array], trust: Collection[str], path: Path) -> list[str]:
    """Return the archive's untrusted types, and refuse unless `trust` names each or its module."""
    types = untrusted(arrays, path)
    if any(name not in trust and name.rpartition(".")[0] not in trust for name in types):
        mismatch = version_mismatch(arrays)  # Another version has other names for some types.
        raise LinlabError(
            f"{path}: {f'{mismatch}. Besides, ' if mismatch else ''}skops cannot vouch for all "
            "that it holds, so a forged file could do harm; if you trust its source, pass "
            f"trust={types!r} from Python, or add {flags(types)}"
        )
    return types


def unpacked(array: Array, trusted: Collection[str], path: Path) -> Any:
    """Return the estimator in the bytes of a skops file.

    The modules of the `trusted` types are imported, from the working folder if need be.
    """
    skops = import_module("skops.io", str(path))
    with (
        _opening(array, path, "skops cannot open it"),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        estimator = skops.loads(array.tobytes(), trusted=list(trusted))
    others = [one for one in caught if one.category.__name__ != "InconsistentVersionWarning"]
    if others:  # `load_model` remarks on another version, and says which one to install.
        say(f"{path}: {' '.join(str(others[0].message).split())}")
    return estimator


def version_mismatch(arrays: Mapping[str, Array]) -> str | None:
    """Return the end of a message if another scikit-learn version saved an estimator, or None."""
    for key in (key for key in arrays if key.endswith(SUFFIX)):
        if saved := _saved_version(arrays[key]):
            installed = import_module("sklearn.base", "a saved estimator").__version__
            if saved != installed:
                return (
                    f"it was saved with scikit-learn {saved}, and {installed} is installed; run "
                    f"`pip install scikit-learn=={saved}`, or train the model again"
                )
    return None


@contextmanager
def naming_version(mismatch: str, path: Path) -> Iterator[None]:
    """Report any failure inside the block as caused by the `mismatch` of versions."""
    try:
        yield
    except Exception as error:
        cause = in_one_line(error.__cause__ or error)
        raise LinlabError(f"{path}: its estimator fails ({cause}), as {mismatch}") from error


@contextmanager
def _opening(array: Array, path: Path, failure: str) -> Iterator[None]:
    """Turn a failure of skops into one line, which names the version to install if that differs."""
    try:
        with blaming_users_code(foreign=True, culprit=f"{path}: {failure}"):
            yield
    except LinlabError:
        if not (mismatch := version_mismatch({SUFFIX: array})):
            raise
        with naming_version(mismatch, path):
            raise


def _saved_version(array: Array) -> str | None:
    """Return the version that scikit-learn writes into the state of its own estimators, or None."""
    with suppress(BadZipFile, KeyError), ZipFile(io.BytesIO(array.tobytes())) as file:
        if match := VERSION.search(file.read("schema.json")):
            return match[1].decode()
    return None
