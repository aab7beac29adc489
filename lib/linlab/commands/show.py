"""`linlab show`: a saved model, or any artifact of the workflow, for people to read."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from linlab.classifier import Classifier
from linlab.data.dataset import Dataset
from linlab.data.loading import facts
from linlab.errors import LinlabError
from linlab.store.archive import read_arrays, rebuild
from linlab.store.record import Array, Record
from linlab.store.tables import read_table

MOST_ROWS = 40


class Unopened(SimpleNamespace, Record):
    """The fields of a class of someone else's, whose code need not run for them to be shown."""


def main(file: Path) -> None:
    print(*lines(file), sep="\n")


def lines(file: Path) -> Iterator[str]:
    if file.suffix == ".csv":
        try:
            rows = read_table(file)
        except (UnicodeError, TypeError):
            raise LinlabError(f"{file}: not a table that linlab wrote") from None
        yield from (
            table({key: [row[key] for row in rows] for key in rows[0]}) if rows else ["No rows"]
        )
        return
    arrays = read_arrays(file)
    yield f"{file}: format {arrays.pop('format_version')}"
    record = rebuild(arrays, Record, file, lambda *_: Unopened) if "layout" in arrays else None
    if isinstance(record, Classifier):
        yield from classifier_lines(record)
        return
    if isinstance(record, Dataset):
        yield facts(record)["description"]
        yield f"Columns: {', '.join(record.encoding.columns)}"
    elif record:
        fields = json.loads(str(arrays["layout"]))["fields"]
        yield from (f"{name}: {value}" for name, value in fields.items() if isinstance(value, str))
    else:
        yield ""
        yield from table({name: array for name, array in arrays.items() if array.ndim == 1})
    for name, array in arrays.items():
        if array.ndim > (0 if record else 1):
            yield f"\n{name}: {' × '.join(map(str, array.shape))}, {array.dtype}"
            yield np.array2string(array, 100, 4, threshold=30, edgeitems=3)


def classifier_lines(classifier: Classifier) -> Iterator[str]:
    yield from (f"{heading}: {text}" for heading, text in classifier.history)
    weights: Array | None = getattr(classifier, "weights", None)
    if weights is not None and np.shape(weights) == (len(classifier.encoding.columns) + 1,):
        names = np.array(["(intercept)", *classifier.encoding.columns])
        columns = {"column": names, "weight": weights}
        if (std := getattr(classifier.model, "weights_std", None)) is not None:
            columns["posterior s.d."] = std
        positive = classifier.encoding.classes[1]
        yield f"\nWeights, in the file's units; positive ones favour class {positive!r}:"
        yield from table(columns)


def table(columns: Mapping[str, Sequence[Any] | Array]) -> Iterator[str]:
    """Aligned columns. Of a long table, the beginning and the end."""
    count = len(next(iter(columns.values()), ()))
    half = MOST_ROWS // 2
    shown = range(count) if count <= MOST_ROWS else [*range(half), *range(count - half, count)]
    cells = [[name, *(_cell(values[i]) for i in shown)] for name, values in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    for i, row in enumerate(zip(*cells, strict=True)):
        if i == half + 1 and count > MOST_ROWS:
            yield f"… {count - MOST_ROWS:,} more rows …"
        yield "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.4g}"
    return "" if value is None else str(value)
