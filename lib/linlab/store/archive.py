"""Versioned `.npz` files that open with a bare `np.load`: plain arrays, or a tree of records."""

import dataclasses
import importlib
import json
import sys
import zipfile
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from linlab.errors import LinlabError
from linlab.imports import is_estimator
from linlab.store import estimators
from linlab.store.names import HOMES, locate_class, saved_name
from linlab.store.record import Array, Record, now

FORMAT_VERSION = 3
R = TypeVar("R", bound=Record)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write the arrays to an `.npz` file, with the format's version and without pickles."""
    with path.open("wb") as file:  # given a name, numpy would append ".npz" to it
        np.savez(file, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)


def read_arrays(path: Path, ending: str = "") -> dict[str, Array]:
    """Return the arrays whose names have this `ending`, with the format's version and any layout.

    Of a file that has a layout, only the arrays to which the layout refers are read.
    """
    try:
        with np.load(path) as file:
            arrays = {"format_version": file["format_version"]}
            version, keys = int(arrays["format_version"]), list(file)
            if "layout" in keys:
                arrays["layout"] = file["layout"]
                used = {str(node.get("array", node.get("estimator"))) for node in _nodes(arrays)}
                keys = [key for key in keys if key in used]
            arrays |= {key: file[key] for key in keys if key.endswith(ending)}
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise LinlabError(f"{path}: not a file that linlab wrote, or damaged since") from None
    if version > FORMAT_VERSION:
        raise LinlabError(f"{path}: written in format {version} by a later linlab; upgrade linlab")
    return arrays


def _nodes(arrays: Mapping[str, Array]) -> list[dict[str, Any]]:
    """Return every JSON object in the layout, at any depth, with objects inside it set to None."""
    nodes: list[dict[str, Any]] = []
    json.loads(str(arrays["layout"]), object_hook=nodes.append)
    return nodes


def save(path: Path, record: Record) -> None:
    """Save a record: each array under its path in the tree, and the rest as JSON in `layout`."""
    arrays: dict[str, Array] = {}

    def flatten(value: Any, key: str) -> Any:
        if type(value) in (int, float, str):
            return value
        value = now(value)
        if isinstance(value, np.ndarray):
            arrays[key] = value
            return {"array": key}
        if isinstance(value, Record) and dataclasses.is_dataclass(value):
            names = (field.name for field in dataclasses.fields(value))
            fields = {n: flatten(getattr(value, n), f"{key}.{n}".lstrip(".")) for n in names}
            return {"type": saved_name(type(value)), "fields": fields}
        if isinstance(value, tuple | list):
            return [flatten(item, f"{key}.{i}") for i, item in enumerate(value)]
        if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
            items = enumerate(value.items())  # a name may be anything, so it is no part of a key
            return {"map": {name: flatten(item, f"{key}.{i}") for i, (name, item) in items}}
        if isinstance(value, str | int | float | np.generic | None):
            return value.item() if isinstance(value, np.generic) else value
        if is_estimator(value):
            arrays[key + estimators.SUFFIX] = estimators.packed(value)
            return {"estimator": key + estimators.SUFFIX}
        raise LinlabError(
            f"cannot save {key}, a {type(value).__name__}: a model must be a dataclass of arrays, "
            "numbers, strings, tuples and other models"
        )

    layout = json.dumps(flatten(record, ""))
    write_arrays(path, {"layout": layout, **arrays})


Finder = Callable[[str, str], Callable[..., Record] | None]  # module, name ↦ the class


def restore(
    path: Path,
    kind: type[R],
    foreign: Finder = lambda module, name: None,
    trust: Collection[str] = (),
) -> R:
    """Return the record that `save` stored, which must be an instance of `kind`.

    A file can cause only the modules that `linlab.store.names` lists to be imported. `foreign` is
    asked for any other class that is not yet imported. `trust` must name each type in a saved
    estimator that skops does not trust, or its module.
    """
    arrays = read_arrays(path)
    types = estimators.require_trust(arrays, trust, path)
    return rebuild(arrays, kind, path, foreign, lambda data: estimators.unpacked(data, types, path))


def rebuild(
    arrays: Mapping[str, Array],
    kind: type[R],
    path: Path,
    foreign: Finder,
    unpack: Callable[[Array], Any] = lambda data: None,
) -> R:
    """Return the record in arrays that were already read from `path`, as `restore` does.

    `unpack` turns the bytes of each saved estimator into the estimator.
    """

    @cache
    def class_named(name: str) -> Callable[..., Record]:
        module, attribute = locate_class(name)
        if HOMES.get(attribute) == module:
            importlib.import_module(module)
        if found := imported_record(module, attribute) or foreign(module, attribute):
            return found
        raise LinlabError(f"{path}: needs the class {attribute}, from {module}")

    def build(node: Any) -> Any:
        if isinstance(node, list):
            return tuple(map(build, node))
        if not isinstance(node, dict):
            return node
        if "array" in node:
            return arrays[node["array"]]
        if "estimator" in node:
            return unpack(arrays[node["estimator"]])
        if "map" in node:
            return {name: build(value) for name, value in node["map"].items()}
        fields = {name: build(value) for name, value in node["fields"].items()}
        return class_named(node["type"])(**fields)

    record = build(json.loads(str(arrays.get("layout", "null"))))
    if not isinstance(record, kind):
        raise LinlabError(f"{path}: holds no {kind.__name__}; `linlab show` prints what it holds")
    return record


def foreign_modules(arrays: Mapping[str, Array]) -> list[str]:
    """Return the modules that define a file's classes, other than linlab's own."""
    homes = (
        locate_class(node["type"]) for node in _nodes(arrays) if node.keys() == {"type", "fields"}
    )
    return list(dict.fromkeys(module for module, name in homes if HOMES.get(name) != module))


def imported_record(module: str, name: str) -> type[Record] | None:
    """Return the record class of this name if its module is already imported, or else None."""
    found = vars(sys.modules[module]).get(name) if module in sys.modules else None
    return found if isinstance(found, type) and issubclass(found, Record) else None
