"""The report: findings, data, methods, results, the author's discussion, and provenance."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError
from linlab.experiment.records import Outcome
from linlab.report.answer import Answer, pages
from linlab.report.gathering import answers_of, study_of
from linlab.report.methods import describe
from linlab.report.section import section
from linlab.report.study import Study
from linlab.report.topics.overview import cautions, data_section, missing, provenance_section
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, heading, prose
from linlab.report.typeset.typesetter import Typesetter
from linlab.report.typeset.words import when
from linlab.store.paths import CHECK

TITLE_ROOM = 32  # characters


def write_report(
    settings: Mapping[str, Any], made: Collection[Path], failures: Mapping[str, str], output: Path
) -> None:
    """Write the whole report to the PDF file `output`.

    `settings` come from `StageSettings.report`. `made` holds the files that the earlier stages
    made, and `failures` gives the cause for each result that is missing.
    """
    studies = [study for name in settings["studies"] if (study := study_of(name, settings, made))]
    if not studies:
        raise LinlabError("no study has any results to tell")
    typesetter = Typesetter()
    answers = (a for s in studies for a in answers_of(s, settings, made, failures))
    blocks = [block for answer in answers for block in pages(answer)]
    blocks += body(studies, settings["samples"], failures)
    if discussion := settings["discussion"]:
        blocks += [heading("Discussion"), typesetter.include(Path(discussion), "discussion")]
    blocks += [
        heading("Reproducing this report"),
        *provenance_section(settings, Path(CHECK) in made),
    ]
    real = [name for name, found in _outcomes(studies).items() if found.data.bayes_error is None]
    subject = words.joined(real or ["generated data"])
    if len(subject) > TITLE_ROOM and len(real) > 1:
        subject = words.counted(len(real), "data set")
    front = {"title": f"Two-class learners on {subject}", "author": settings["author"]}
    _typeset(typesetter, front, blocks, output)


def write_answers(answers: Sequence[Answer], author: str, output: Path) -> None:
    """Write only the pages of the recommendations to the PDF file `output`."""
    blocks = [block for answer in answers for block in pages(answer)]
    _typeset(Typesetter(), {"title": "", "author": author}, blocks, output)


def _typeset(
    typesetter: Typesetter, front: dict[str, str], blocks: list[Block], output: Path
) -> None:
    """Attach the blocks' images and write the PDF. `front` holds its title and author."""
    for block in (inner for outer in blocks for inner in outer.get("blocks", [outer])):
        for image in block.get("images", ()):
            image["file"] = typesetter.attach(Path(image["file"]))
    typesetter.write("report.typ", front | {"blocks": blocks}, output)


def _outcomes(studies: Sequence[Study]) -> dict[str, Outcome]:
    """Return one outcome for each data set, from the last study that used it."""
    return {name: outcome for study in studies for name, outcome in study.outcomes.items()}


def body(
    studies: Sequence[Study], samples: bool, failures: Mapping[str, str] | None = None
) -> list[Block]:
    """Return the blocks of the sections Findings, Data, Methods and Results.

    `samples` says whether the studies ran on linlab's sample data.
    """
    results, findings, said = [], [], set[str]()
    overview = data_section(_outcomes(studies), studies)
    counts = Counter(block["kind"] for block in overview)
    if failures:
        findings.append(f"- *Missing.* {missing(failures)}")
    # A study that recommends has its own pages instead.
    reported = [study for study in studies if not study.settings["recommend"]]
    if warnings := cautions(reported):
        findings.append(f"- *Cautions.* {warnings}")
    for study in reported:
        blocks, finding = section(study, counts, said)
        results += blocks
        findings.append(f"- *{words.plain(study.settings['title'].rstrip('.'))}.* {finding}")
    outcomes = [outcome for study in studies for outcome in study.outcomes.values()]
    summary: list[Block] = []
    if findings:
        paragraphs = [_opening(reported, outcomes, samples), "\n\n".join(findings)]
        summary = [heading("Findings"), *prose(paragraphs)]
    return [
        *summary,
        heading("Data"),
        *overview,
        heading("Methods"),
        describe((m for study in studies for m in study.methods.values()), outcomes),
        *([{"kind": "packed", "blocks": [heading("Results"), *results]}] if results else []),
    ]


def _opening(studies: Sequence[Study], outcomes: Sequence[Outcome], samples: bool) -> str:
    """Return the paragraph that introduces the findings."""
    return words.sentences(
        when(
            samples,
            "These results are on linlab's sample data, whose sources are in `pp3data/samples/`.",
        ),
        _glossary(studies),
        "Scores are measured on held-out rows, and $n$ is the number of training rows.",
        _rare_class_note(studies),
        when(
            any(outcome.comparisons for outcome in outcomes),
            "A learner is called better only when a paired test, adjusted for the number of "
            "comparisons, says so at the 5% level.",
        ),
    )


def _glossary(studies: Sequence[Study]) -> str:
    """Return a sentence that explains the learners' names, as the findings precede the methods."""
    plain = {k: m for s in studies for k, m in s.methods.items() if not m.has(shrink=True)}
    groups = words.group_by(plain, lambda name: plain[name].traits.gloss)
    parts = [f"{words.code(names[0])} is {words.plain(gloss)}" for gloss, names in groups.items()]
    return f"Here {words.joined(parts)}." if parts else ""


def _rare_class_note(studies: Sequence[Study]) -> str:
    """Return a sentence on the data sets that are judged by AUC because one class is rare."""
    automatic = [study for study in studies if study.settings["measure"] == "auto"]
    names = [*{k: None for s in automatic for k in s.datasets if s[k].measure_name == "auc"}]
    if not names:
        return ""
    return (
        f"In {words.datasets(names)} one class is under a fifth of the rows, so error would say "
        "little and AUC decides: the chance that a positive row scores above a negative one."
    )
