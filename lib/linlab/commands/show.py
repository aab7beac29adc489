"""`linlab show`: print a saved model, or any artifact of the workflow, for people to read."""

import json
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from linlab.classifier import Classifier
from linlab.data.columns.calendar import YEAR
from linlab.data.dataset import Dataset, facts
from linlab.errors import LinlabError
from linlab.formula import formula_lines
from linlab.learners.coders import Coded
from linlab.store.archive import read_arrays, rebuild
from linlab.store.record import Array, Record
from linlab.store.rows import Rows, aligned, read_table
from linlab.wording import listed


class Unopened(SimpleNamespace, Record):
    """A stand-in that holds the fields of a user's class, so that its code need not be run."""


def main(file: Path) -> None:
    print(*lines(file), sep="\n")


def lines(file: Path) -> Iterator[str]:
    """Yield the lines that describe a .csv or .npz file that linlab wrote."""
    if file.suffix == ".csv":
        try:
            rows = read_table(file)
        except (UnicodeError, TypeError):
            raise LinlabError(f"{file}: not a table that linlab wrote") from None
        yield repr(Rows(rows))
        return
    arrays = read_arrays(file)
    yield f"{file}: format {arrays.pop('format_version')}"
    record = rebuild(arrays, Record, file, lambda *_: Unopened) if "layout" in arrays else None
    if isinstance(record, Classifier):
        yield from classifier_lines(record)
        yield ""
        yield from formula_lines(record)
        return
    if isinstance(record, Dataset):
        yield facts(record)["description"]
        yield f"Columns: {', '.join(record.encoding.columns)}"
    elif record:
        fields = json.loads(str(arrays["layout"]))["fields"]
        yield from (f"{name}: {value}" for name, value in fields.items() if isinstance(value, str))
    else:
        yield ""
        yield from aligned({name: array for name, array in arrays.items() if array.ndim == 1})
    for name, array in arrays.items():
        if array.ndim > (0 if record else 1):
            yield f"\n{name}: {' × '.join(map(str, array.shape))}, {array.dtype}"
            yield np.array2string(array, 100, 4, threshold=30, edgeitems=3)


def classifier_lines(classifier: Classifier) -> Iterator[str]:
    """Yield a model's history and, if it is linear, a short table of its weights."""
    yield repr(classifier)
    weights: Array | None = getattr(classifier, "weights", None)
    if weights is None or np.shape(weights) != (len(classifier.columns) + 1,):
        return
    encoding, model = classifier.encoding, classifier.model
    coders = model.coders if isinstance(model, Coded) else (None,) * len(encoding.features)
    names, places, units, omitted = ["(intercept)"], [0], [1], []
    for feature, span, coder in zip(encoding.features, encoding.spans, coders, strict=True):
        if coder is None:
            names += feature.columns
            places += range(span.start + 1, span.stop + 1)
            units += [1] * feature.width
        elif "trend" in feature.parts:
            names.append(f"{feature.name} (per year)")
            places.append(span.start + 1)
            units.append(YEAR)
        if coder is not None and feature.parts != ("trend",):
            whole = f"the {len(feature.levels):,} levels" if feature.levels else "the words"
            omitted.append(f"{'the cycles' if feature.kind == 'date' else whole} of {feature.name}")
    columns = {"column": np.array(names), "weight": np.asarray(weights)[places] * units}
    if (std := getattr(classifier, "weights_std", None)) is not None:
        columns["posterior s.d."] = np.asarray(std)[places] * units
    positive = classifier.classes[1]
    yield f"\nWeights, in the file's units; positive ones favour class {positive!r}:"
    yield from aligned(columns)
    if omitted:
        yield f"This table leaves out {listed(omitted)}."
    yield "These weights are a summary, and do not reproduce the predictions by themselves."
