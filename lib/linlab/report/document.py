"""The report: findings, contents, results, the author's discussion, data, methods, provenance."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from linlab.errors import LinlabError
from linlab.experiment.records import Outcome
from linlab.recommend import advice
from linlab.report.answer import Answer, pages
from linlab.report.gathering import answers_of, study_of
from linlab.report.methods import describe, introduce
from linlab.report.section import section
from linlab.report.study import Study
from linlab.report.topics.overview import cautions, data_section, missing, provenance_section
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, heading, prose
from linlab.report.typeset.typesetter import Typesetter
from linlab.report.typeset.words import when
from linlab.store.paths import CHECK

TITLE_ROOM = 32  # characters


class Document(NamedTuple):
    """A document that is ready to typeset: its files, and the data for report.typ."""

    typesetter: Typesetter
    data: dict[str, Any]

    def write(self, output: Path) -> None:
        self.typesetter.write("report.typ", self.data, output)


def compose(
    settings: Mapping[str, Any],
    made: Collection[Path],
    failures: Mapping[str, str],
    hand_in: Mapping[str, Any] | None = None,
) -> Document:
    """Return the whole report.

    `settings` come from `StageSettings.report`. `made` holds the files that the earlier stages
    made, and `failures` gives the cause for each result that is missing. A report to `hand_in`
    takes its title and headings from those settings, and omits no study's main figures.
    """
    studies = [study for name in settings["studies"] if (study := study_of(name, settings, made))]
    if not studies:
        raise LinlabError("no study has any results to report")
    for study in studies:
        if hand_in and (title := hand_in["headings"].get(study.name)):
            study.settings = {**study.settings, "title": title}
    typesetter, discussion = Typesetter(), []
    if path := settings["discussion"]:
        discussion = [heading("Discussion"), typesetter.include(Path(path), "discussion")]
    answers = [a for s in studies for a in answers_of(s, settings, made, failures)]
    blocks = [
        *body(studies, settings["samples"], failures, answers, discussion, bool(hand_in)),
        heading("Reproducing this report"),
        *provenance_section(settings, Path(CHECK) in made),
    ]
    real = [name for name, found in _outcomes(studies).items() if found.data.bayes_error is None]
    subject = words.joined(real or ["generated data"])
    if len(subject) > TITLE_ROOM and len(real) > 1:
        subject = words.counted(len(real), "data set")
    title = (hand_in and hand_in["title"]) or f"Classifiers compared on {subject}"
    return _document(typesetter, {"title": title, "author": settings["author"]}, blocks)


def write_answers(answers: Sequence[Answer], author: str, output: Path) -> None:
    """Write only the pages of the recommendations to the PDF file `output`."""
    blocks = [block for answer in answers for block in pages(answer)]
    _document(Typesetter(), {"title": "", "author": author}, blocks).write(output)


def _document(typesetter: Typesetter, front: dict[str, str], blocks: list[Block]) -> Document:
    """Attach the blocks' images and return the document. `front` holds its title and author."""
    for block in (inner for outer in blocks for inner in outer.get("blocks", [outer])):
        for image in block.get("images", ()):
            image["file"] = typesetter.attach(Path(image["file"]))
    return Document(typesetter, front | {"blocks": blocks})


def _outcomes(studies: Sequence[Study]) -> dict[str, Outcome]:
    """Return one outcome for each data set, from the last study that used it."""
    return {name: outcome for study in studies for name, outcome in study.outcomes.items()}


def body(
    studies: Sequence[Study],
    samples: bool,
    failures: Mapping[str, str] | None = None,
    answers: Sequence[Answer] = (),
    discussion: Sequence[Block] = (),
    complete: bool = False,
) -> list[Block]:
    """Return the blocks from Findings to Methods.

    `samples` says whether the studies ran on linlab's sample data, and `complete` whether to print
    each study's main figure for every data set.
    """
    results, findings, said, counts = [], [], set[str](), Counter[str]()
    if failures:
        findings.append(f"- *Missing.* {missing(failures)}")
    # A study that recommends has its own pages instead.
    reported = [study for study in studies if not study.settings["recommend"]]
    if warnings := cautions(reported):
        findings.append(f"- *Cautions.* {warnings}")
    for answer in answers:
        which = words.plain(advice.verdict(answer.outcome, answer.found))
        findings.append(
            f"- *Which classifier for {words.dataset(answer.outcome.dataset)}?* {which}"
        )
    for study in reported:
        blocks, finding = section(study, counts, said, complete)
        results += blocks
        findings.append(f"- *{words.plain(study.settings['title'].rstrip('.'))}.* {finding}")
    outcomes = [outcome for study in studies for outcome in study.outcomes.values()]
    methods = {name: method for study in studies for name, method in study.methods.items()}
    summary = prose(["\n\n".join(findings), _how_to_read(reported, outcomes, samples)])
    advised = [block for answer in answers for block in pages(answer)]
    return [
        heading("Findings"),
        *introduce(summary, methods),
        {"kind": "contents"},
        *([{"kind": "break"}, *advised] if advised else []),
        *([{"kind": "packed", "blocks": results}] if results else []),
        *discussion,
        heading("Data"),
        *data_section(_outcomes(studies), studies),
        heading("Methods"),
        describe(methods.values(), outcomes),
    ]


def _how_to_read(studies: Sequence[Study], outcomes: Sequence[Outcome], samples: bool) -> str:
    """Return the paragraph that follows the findings."""
    return words.sentences(
        when(
            samples,
            "These results are on linlab's sample data, whose sources are in `pp3data/samples/`.",
        ),
        "Scores are measured on held-out rows, and $n$ is the number of training rows.",
        _rare_class_note(studies),
        when(
            any(outcome.comparisons for outcome in outcomes),
            "A learner is called better only if a paired test, adjusted for multiple comparisons, "
            "is significant at the 5% level.",
        ),
    )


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
