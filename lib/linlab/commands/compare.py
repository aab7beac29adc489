"""`linlab compare`: compare learners on one table, print the advice and write its files."""

import sys
from pathlib import Path
from typing import Any

from linlab.commands.reading import given
from linlab.comparing import run
from linlab.config.layers import gather
from linlab.config.schema import reading_of
from linlab.config.studies import STUDY
from linlab.config.validation import validate
from linlab.data.files.discovery import data_file, files_read, name_of
from linlab.data.loading import read_dataset
from linlab.imports import NEEDS_LIGHTGBM
from linlab.parallel import PROGRESS
from linlab.publishing import answer_folder, model_path, write_answer
from linlab.recommend import advice
from linlab.store.folder import REPORT_NAME


def main(
    data: Path,
    output: Path,
    measure: str | None,
    learners: str | None,
    threshold: str | None,
    cost: str | None,
    seed: str | None,
    configfile: Path | None,
    **reading: Any,
) -> None:
    """Run the comparison and write its files into `output`. Exit with 1 if a learner failed."""
    names = learners and [name.strip() for name in learners.split(",")]
    study = {key: v for key, v in (("measure", measure), ("learners", names)) if v}
    flags = {key: v for key, v in (("threshold", threshold), ("cost", cost), ("seed", seed)) if v}
    settings = gather([configfile] if configfile else [], flags | {"study": {STUDY: study}})
    config, file = validate(settings, only=STUDY), data_file(data)
    name = name_of(file)
    inputs = [*files_read(file), configfile]
    answer_folder(output, config, inputs).check(name)

    dataset = read_dataset(data, **reading_of(config, name, given(reading)))
    PROGRESS.set(sys.stderr.isatty())
    result = run(dataset, name, config, file)
    print(result, end="\n\n", flush=True)
    if aside := write_answer(result, output, inputs):
        print(f"The earlier answer in this folder was moved to {aside}")
    if result.best:
        print(f"For new rows: {advice.command(model_path(output, name))}")
    print(f"The report is {output / REPORT_NAME}", flush=True)
    if set(result.failures.values()) - {NEEDS_LIGHTGBM}:
        raise SystemExit(1)
