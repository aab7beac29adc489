"""`linlab predict`: classify each row of a file with a saved model."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linlab.api import load_model
from linlab.commands.reading import given
from linlab.data.loading import read_examples
from linlab.data.overrides import advising, as_flags
from linlab.errors import LinlabError, say
from linlab.imports import blaming_users_code
from linlab.options import Share, convert
from linlab.store.rows import write_rows


def main(model: Path, data: Path, trust: list[str], threshold: str | None, **reading: Any) -> None:
    """Write the predictions as CSV to standard output, and any remarks to standard error."""
    classifier = load_model(model, trust)
    if threshold is not None:
        if not classifier.probabilistic:
            raise LinlabError(f"--threshold: {model} gives no probabilities to set it on")
        if len(classifier.classes) > 2:
            raise LinlabError(f"--threshold: this needs two classes, and {model} has more")
        value = convert(threshold, Share, "--threshold")
        classifier = replace(classifier, threshold=value, thresholded=True)
    with advising(as_flags):
        examples = read_examples(data, classifier.encoding, **given(reading))
    remarks, classes = list(examples.remarks), classifier.encoding.classes
    with blaming_users_code():
        X: Any = examples.table
        predicted = classifier.predict(X)
        table: dict[str, Any] = {
            "example": examples.names,
            "class": [classes[k] for k in predicted],
        }
        if classifier.probabilistic:
            headings = classifier.encoding.probability_columns
            columns = classifier.predict_proba(X).T[-len(headings) :].tolist()
            table |= dict(zip(headings, columns, strict=True))
        if "probability" in table:
            called = f"which is predicted when that is at least {classifier.threshold:g}"
            remarks.append(f"probability is that of class {classes[1]!r}, {called}")
    if examples.t is not None and (labelled := np.count_nonzero(examples.t >= 0)):
        correct = np.count_nonzero(predicted == examples.t)
        commonest = np.bincount(examples.t[examples.t >= 0])
        remarks.append(
            f"accuracy {correct / labelled:.4f} ({correct}/{labelled}), against "
            f"{commonest.max() / labelled:.4f} for always predicting "
            f"{classes[commonest.argmax()]!r}; `linlab validate` gives more measures"
        )
    write_rows(sys.stdout, list(table), zip(*table.values(), strict=True))
    if remarks:
        say(f"{data.name}: {'; '.join(remarks)}")
