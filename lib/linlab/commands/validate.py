"""`linlab validate`: measure a saved model on labelled rows, and print and save the findings."""

from pathlib import Path
from typing import Any

from linlab.api import load_model
from linlab.commands.reading import given
from linlab.data.overrides import advising, as_flags
from linlab.validating import REPORT, TABLE, check_folder, run


def main(
    model: Path, data: Path, by: str | None, output: Path, trust: list[str], **reading: Any
) -> None:
    """Print the findings, and write validation.csv and validation.pdf into `output`."""
    check_folder(output, [model, data])
    classifier = load_model(model, trust)
    with advising(as_flags):
        validation = run(classifier, data, by, [model], **given(reading))
    validation.save(output)
    print(validation, end="\n\n")
    print(f"The report is {output / REPORT}, and the measures are in {output / TABLE}.")
