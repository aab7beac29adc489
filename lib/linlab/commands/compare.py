"""`linlab compare`: one table in, the answer out, on the terminal and as the study's files."""

from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from linlab.answer import advice, files
from linlab.answer.folder import REPORT, AnswerFolder, digest_of
from linlab.commands.reading import given
from linlab.comparing import STUDY, run
from linlab.config.layers import gather
from linlab.config.schema import reading_of
from linlab.config.validation import validate
from linlab.data.dataset import Dataset
from linlab.data.discover import data_file, files_read, name_of
from linlab.data.loading import facts
from linlab.data.read import load
from linlab.experiment import summarise
from linlab.result import Result, paragraph
from linlab.store import paths
from linlab.store.archive import save
from linlab.workflow.home import lend_caches


def main(
    data: Path,
    output: Path,
    measure: str | None,
    learners: str | None,
    threshold: str | None,
    seed: str | None,
    configfile: Path | None,
    **reading: Any,
) -> None:
    names = learners and [name.strip() for name in learners.split(",")]
    study = {key: v for key, v in (("measure", measure), ("learners", names)) if v}
    flags = {key: v for key, v in (("threshold", threshold), ("seed", seed)) if v}
    settings = gather([configfile] if configfile else [], flags | {"study": {STUDY: study}})
    config, file = validate(settings, only=STUDY), data_file(data)
    name = name_of(file)
    folder = AnswerFolder(output, partial(_files, config), [*files_read(file), configfile])
    folder.check(name)

    dataset = load(data, **reading_of(config, name, given(reading)))
    question = repr((name, digest_of(file.resolve()) or uuid4().hex, dataset.encoding.label))
    print(paragraph(name, facts(dataset)["description"]), end="\n\n", flush=True)
    result = run(dataset, name, config, file)
    print(result, end="\n\n", flush=True)
    model = output / _inside(paths.MODEL, name)
    if aside := folder.publish(name, question, partial(_write, result, dataset, config, model)):
        print(f"The earlier answer in this folder was moved to {aside}")
    if result.best:
        print(f"For new rows: {advice.command(model)}")
    print(f"The report is {output / REPORT}", flush=True)
    if result.failures:
        raise SystemExit(1)


def _inside(pattern: str, dataset: str) -> str:
    """Return one of the workflow's paths as it is inside figures/compare/."""
    return pattern.removeprefix("figures/{study}/").replace("{dataset}", dataset)


def _figures(config: dict[str, Any], dataset: str) -> dict[str, list[str]]:
    """Return the PNG and the PDF file of each kind of figure."""
    stems = paths.figures(STUDY, dataset, config["study"][STUDY])
    inside = {kind: stem.removeprefix(f"figures/{STUDY}/") for kind, stem in stems.items()}
    return {kind: [f"{stem}.png", f"{stem}.pdf"] for kind, stem in inside.items()}


def _files(config: dict[str, Any], dataset: str) -> list[str]:
    """Return every file that an answer about the data set may have."""
    patterns = [paths.MODEL, paths.PREDICTIONS, *paths.TABLES, *paths.ANSWER_TABLES, paths.ANSWERS]
    figures = [name for pair in _figures(config, dataset).values() for name in pair]
    return [*(_inside(pattern, dataset) for pattern in patterns), *figures]


def _write(
    result: Result, data: Dataset, config: dict[str, Any], model: Path, folder: Path
) -> None:
    """Write the study's files into `folder`. The report says that the model is at `model`."""
    lend_caches()
    from linlab.plot.style import Subject, save_figure
    from linlab.report.answer import Answer
    from linlab.report.document import write_answers
    from linlab.report.methods import glosses
    from linlab.report.study import Picture

    outcome, found, name = result.outcome, result.recommendation, result.outcome.dataset
    for file in _files(config, name):
        (folder / file).parent.mkdir(exist_ok=True)

    def placed(pattern: str) -> Path:
        return folder / _inside(pattern, name)

    if result.model:
        save(placed(paths.MODEL), result.model)
    files.write_predictions(placed(paths.PREDICTIONS), data, found)
    summarise.write_tables(list(map(placed, paths.TABLES)), [outcome])
    files.write_tables(list(map(placed, paths.ANSWER_TABLES)), [(outcome, found)])
    subject, pictures = Subject(outcome, result.colours, found), {}
    for kind, (png, pdf) in _figures(config, name).items():
        width = save_figure(kind, subject, folder / png, folder / pdf)
        pictures[kind] = Picture(str(folder / pdf), width)
    known = glosses({learner: config["learners"][learner] for learner in outcome.learners})
    command = advice.command(model, placed(paths.MODEL)) if found.best else ""
    answer = Answer(outcome, found, pictures, command, result.failures, known)
    write_answers([answer], config["author"], placed(paths.ANSWERS))
