"""`linlab explain`: each feature's contribution to a saved model's prediction for each row."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from linlab.api import load_model
from linlab.commands.reading import given
from linlab.data.loading import read_examples
from linlab.data.overrides import advising, as_flags
from linlab.errors import say
from linlab.imports import blaming_users_code
from linlab.options import Count, convert
from linlab.store.rows import write_rows


def main(model: Path, data: Path, trust: list[str], orders: str | None, **reading: Any) -> None:
    """Write the contributions as CSV to standard output, and what they mean to standard error."""
    count = None if orders is None else convert(orders, Count, "--orders")
    classifier = load_model(model, trust)
    with advising(as_flags):
        examples = read_examples(data, classifier.encoding, **given(reading))
    X: Any = examples.table
    classes = classifier.classes
    with blaming_users_code():
        contributions, base, explained = classifier.explanation(X, orders=count)
        probability = np.full(len(X), np.nan)
        if classifier.probabilistic:
            probability = classifier.predict_proba(X)[np.arange(len(X)), explained]
    table: dict[str, Any] = {"example": examples.names}
    if len(classes) > 2:
        table["class"] = [classes[k] for k in explained]
    table |= {"probability": probability.tolist(), "base": base.tolist()}
    headings = _headings(classifier.features, table)
    table |= dict(zip(headings, contributions.T.tolist(), strict=True))
    write_rows(sys.stdout, list(table), zip(*table.values(), strict=True))

    scale = "log odds" if classifier.probabilistic else "score"
    whose = "the predicted class" if len(classes) > 2 else f"class {classes[1]!r}"
    sentences = [f"In each row, base and the features sum to the {scale} of {whose}."]
    reference = "means" if classifier.typical is None else "medians and commonest values"
    sentences.append(f"The base is the value for a reference row of {reference}.")
    if not classifier.probabilistic:
        sentences.append("This model gives no probabilities.")
    pairs = zip(classifier.features, headings, strict=True)
    sentences += [f"The feature {old!r} is headed {new!r}." for old, new in pairs if old != new]
    say(" ".join(sentences))
    if examples.remarks:
        say(f"{data.name}: {'; '.join(examples.remarks)}")


def _headings(features: Sequence[str], reserved: Collection[str]) -> list[str]:
    """Return the features' names, with `_feature` after any that another column has."""
    headings, taken = [], {*features, *reserved}
    for name in features:
        if name in reserved:
            while name in taken:
                name += "_feature"
        headings.append(name)
    return headings
