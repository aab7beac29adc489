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
    """`settings` are those of `StageSettings.report`. `failures` say why less was `made`."""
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
    """The pages of the recommendations alone."""
    blocks = [block for answer in answers for block in pages(answer)]
    _typeset(Typesetter(), {"title": "", "author": author}, blocks, output)


def _typeset(
    typesetter: Typesetter, front: dict[str, str], blocks: list[Block], output: Path
) -> None:
    for block in (inner for outer in blocks for inner in outer.get("blocks", [outer])):
        for image in block.get("images", ()):
            image["file"] = typesetter.attach(Path(image["file"]))
    typesetter.write("report.typ", front | {"blocks": blocks}, output)


def _outcomes(studies: Sequence[Study]) -> dict[str, Outcome]:
    """One for each data set."""
    return {name: outcome for study in studies for name, outcome in study.outcomes.items()}


def body(
    studies: Sequence[Study], samples: bool, failures: Mapping[str, str] | None = None
) -> list[Block]:
    results, findings, said = [], [], set[str]()
    overview = data_section(_outcomes(studies), studies)
    counts = Counter(block["kind"] for block in overview)
    if failures:
        findings.append(f"- *Missing.* {missing(failures)}")
    told = [study for study in studies if not study.settings["recommend"]]  # the rest have pages
    if warnings := cautions(told):
        findings.append(f"- *Cautions.* {warnings}")
    for study in told:
        blocks, finding = section(study, counts, said)
        results += blocks
        findings.append(f"- *{words.plain(study.settings['title'].rstrip('.'))}.* {finding}")
    outcomes = [outcome for study in studies for outcome in study.outcomes.values()]
    summary: list[Block] = []
    if findings:
        paragraphs = [_opening(told, outcomes, samples), "\n\n".join(findings)]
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
    return words.sentences(
        when(
            samples,
            "These results are on linlab's sample data, whose sources are in `pp3data/samples/`.",
        ),
        _glossary(studies),
        "Scores are measured on held-out rows, and $n$ is the number of training rows.",
        _rare(studies),
        when(
            any(outcome.comparisons for outcome in outcomes),
            "A learner is called better only when a paired test, adjusted for the number of "
            "comparisons, says so at the 5% level.",
        ),
    )


def _glossary(studies: Sequence[Study]) -> str:
    """The findings come before the methods, so the names that need it are explained."""
    plain = {k: m for s in studies for k, m in s.methods.items() if not m.has(shrink=True)}
    groups = words.alike(plain, lambda name: plain[name].traits.gloss)
    parts = [f"{words.code(names[0])} is {words.plain(gloss)}" for gloss, names in groups.items()]
    return f"Here {words.joined(parts)}." if parts else ""


def _rare(studies: Sequence[Study]) -> str:
    automatic = [study for study in studies if study.settings["measure"] == "auto"]
    names = [*{k: None for s in automatic for k in s.datasets if s[k].measure_name == "auc"}]
    if not names:
        return ""
    return (
        f"In {words.datasets(names)} one class is under a fifth of the rows, so error would say "
        "little and AUC decides: the chance that a positive row scores above a negative one."
    )
