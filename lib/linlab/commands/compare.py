"""`linlab compare`: one table in, the answer out, on the terminal and as the study's files."""

from pathlib import Path
from typing import Any

from linlab.answer import advice, files
from linlab.commands.reading import given
from linlab.comparing import STUDY, run
from linlab.config.layers import gather
from linlab.config.schema import reading_of
from linlab.config.validation import validate
from linlab.data.dataset import Dataset
from linlab.data.discover import data_file, name_of
from linlab.data.loading import facts
from linlab.data.read import load
from linlab.errors import LinlabError
from linlab.experiment import summarise
from linlab.result import Result, paragraph
from linlab.store import paths
from linlab.store.archive import save
from linlab.store.files import replacing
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
    if output.exists() and not output.is_dir():
        raise LinlabError(f"-o {output}: expected a folder")
    names = learners and [name.strip() for name in learners.split(",")]
    study = {key: v for key, v in (("measure", measure), ("learners", names)) if v}
    flags = {key: v for key, v in (("threshold", threshold), ("seed", seed)) if v}
    settings = gather([configfile] if configfile else [], flags | {"study": {STUDY: study}})
    config, file = validate(settings, only=STUDY), data_file(data)
    dataset = load(data, **reading_of(config, name_of(file), given(reading)))
    print(paragraph(name_of(file), facts(dataset)["description"]), end="\n\n", flush=True)
    result = run(dataset, name_of(file), config, file)
    print(result, flush=True)
    model = _write(result, dataset, config, output)
    if result.best:
        print(f"\nFor new rows: {advice.command(model)}")
    print(f"The report is {output / 'report.pdf'}", flush=True)
    if result.failures:
        raise SystemExit(1)


def _write(result: Result, data: Dataset, config: dict[str, Any], folder: Path) -> Path:
    """The files that the workflow would put in figures/compare/, and the path of the model."""
    lend_caches()
    from linlab.plot.style import Subject, save_figure
    from linlab.report.answer import Answer
    from linlab.report.document import write_answers
    from linlab.report.methods import glosses
    from linlab.report.study import Picture

    outcome, found, name = result.outcome, result.recommendation, result.outcome.dataset

    def moved(path: str) -> Path:
        return folder / Path(path).relative_to("figures", STUDY)

    def placed(pattern: str) -> Path:
        return moved(pattern.format(study=STUDY, dataset=name))

    model = placed(paths.MODEL)
    with replacing(model, placed(paths.PREDICTIONS)) as drafts:
        if result.model:
            save(drafts[0], result.model)
        files.write_predictions(drafts[1], data, found)
    with replacing(*map(placed, paths.TABLES)) as drafts:
        summarise.write_tables(drafts, [outcome])
    with replacing(*map(placed, paths.ANSWER_TABLES)) as drafts:
        files.write_tables(drafts, [(outcome, found)])
    subject, pictures = Subject(outcome, result.colours, found), {}
    for kind, stem in paths.figures(STUDY, name, config["study"][STUDY]).items():
        with replacing(moved(f"{stem}.png"), pdf := moved(f"{stem}.pdf")) as drafts:
            pictures[kind] = Picture(str(pdf), save_figure(kind, subject, *drafts))
    known = glosses({learner: config["learners"][learner] for learner in outcome.learners})
    with replacing(placed(paths.ANSWERS)) as (draft,):
        answer = Answer(outcome, found, pictures, model, result.failures, known)
        write_answers([answer], config["author"], draft)
    return model
