"""`linlab predict`: a saved model's verdict on each row of a file. Remarks go to standard error."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from linlab.classifier import load_model
from linlab.commands.reading import given
from linlab.data.options import advising_flags_only
from linlab.data.read import read_examples
from linlab.errors import say
from linlab.imports import blaming_users_code
from linlab.store.tables import write_rows


def main(model: Path, data: Path, trust: list[str], **reading: Any) -> None:
    classifier = load_model(model, trust)
    with advising_flags_only():
        examples = read_examples(data, classifier.encoding, **given(reading))
    remarks, classes = list(examples.remarks), classifier.encoding.classes
    with blaming_users_code():
        predicted = classifier.predict(examples.X)
        table: dict[str, Any] = {
            "example": examples.names,
            "class": [classes[k] for k in predicted],
        }
        if classifier.probabilistic:
            table["probability"] = classifier.predict_proba(examples.X)[:, 1].tolist()
            remarks.append(f"probability is that of class {classes[1]!r}")
    if examples.t is not None and (labelled := np.count_nonzero(examples.t >= 0)):
        right = np.count_nonzero(predicted == examples.t)
        remarks.append(f"accuracy {right / labelled:.4f} ({right}/{labelled})")
    write_rows(sys.stdout, list(table), zip(*table.values(), strict=True))
    if remarks:
        say(f"{data.name}: {'; '.join(remarks)}")
