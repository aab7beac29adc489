"""Write the files of a comparison that ran in memory, for `linlab compare` and `result.save`.

They are the workflow's files, at the same paths and written by the same functions.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from linlab.config.studies import STUDY
from linlab.experiment.tables import write_tables
from linlab.recommend import advice
from linlab.recommend.outputs import write_answer_tables, write_predictions
from linlab.store import paths
from linlab.store.archive import save
from linlab.store.files import digest_of
from linlab.store.folder import AnswerFolder
from linlab.workflow.home import lend_caches

if TYPE_CHECKING:
    from linlab.comparing import Result


def write_answer(result: "Result", folder: Path, inputs: Sequence[Path | None]) -> Path | None:
    """Write the report, the model, the tables and the figures, all or none.

    Return the folder to which an earlier answer about other data was moved, if there was one.
    """
    name, source = (
        result.outcome.dataset,
        result.file and result.file.is_file() and digest_of(result.file),
    )
    question = repr((name, source or uuid4().hex, result.data.encoding.label))
    write = partial(_write, result, model_path(folder, name))
    return answer_folder(folder, result.config, inputs).publish(name, question, write)


def answer_folder(
    path: Path, config: Mapping[str, Any], inputs: Sequence[Path | None]
) -> AnswerFolder:
    """Return the output folder at `path`, which will refuse to overwrite any of the `inputs`."""
    return AnswerFolder(path, partial(_files, config), inputs)


def model_path(folder: Path, dataset: str) -> Path:
    """Return where an answer in `folder` keeps its model."""
    return folder / _relative_path(paths.MODEL, dataset)


def _relative_path(pattern: str, dataset: str) -> str:
    """Return one of the workflow's paths relative to figures/compare/."""
    return pattern.removeprefix("figures/{study}/").replace("{dataset}", dataset)


def _figures(config: Mapping[str, Any], dataset: str) -> dict[str, list[str]]:
    """Return the PNG and the PDF file of each kind of figure."""
    stems = paths.figures(STUDY, dataset, config["study"][STUDY])
    inside = {kind: stem.removeprefix(f"figures/{STUDY}/") for kind, stem in stems.items()}
    return {kind: [f"{stem}.png", f"{stem}.pdf"] for kind, stem in inside.items()}


def _files(config: Mapping[str, Any], dataset: str) -> list[str]:
    """Return every file that an answer about the data set may have."""
    patterns = [paths.MODEL, paths.PREDICTIONS, *paths.TABLES, *paths.ANSWER_TABLES, paths.ANSWERS]
    figures = [name for pair in _figures(config, dataset).values() for name in pair]
    return [*(_relative_path(pattern, dataset) for pattern in patterns), *figures]


def _write(result: "Result", model: Path, folder: Path) -> None:
    """Write the study's files into `folder`. The report says that the model is at `model`."""
    lend_caches()
    from linlab.plot.style import FigureData, save_figure
    from linlab.report.answer import Answer
    from linlab.report.document import write_answers
    from linlab.report.methods import glosses
    from linlab.report.study import Picture

    outcome, recommendation, name = result.outcome, result.recommendation, result.outcome.dataset
    config = result.config
    for file in _files(config, name):
        (folder / file).parent.mkdir(exist_ok=True)

    def placed(pattern: str) -> Path:
        return folder / _relative_path(pattern, name)

    if result.model:
        save(placed(paths.MODEL), result.model)
    write_predictions(placed(paths.PREDICTIONS), result.data, recommendation)
    write_tables(list(map(placed, paths.TABLES)), [outcome])
    write_answer_tables(list(map(placed, paths.ANSWER_TABLES)), [(outcome, recommendation)])
    subject, pictures = FigureData(outcome, result.colours, recommendation), {}
    for kind, (png, pdf) in _figures(config, name).items():
        width = save_figure(kind, subject, folder / png, folder / pdf)
        pictures[kind] = Picture(str(folder / pdf), width)
    descriptions = glosses({learner: config["learners"][learner] for learner in outcome.learners})
    command = advice.command(model, placed(paths.MODEL)) if recommendation.best else ""
    answer = Answer(outcome, recommendation, pictures, command, result.failures, descriptions)
    write_answers([answer], config["author"], placed(paths.ANSWERS))
