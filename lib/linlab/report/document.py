"""The report: findings, data, methods, results, the author's discussion, and provenance."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from linlab.data.dataset import Dataset
from linlab.experiment.endings import NORMAL, ending
from linlab.report.methods import describe, method
from linlab.report.profile import Profile, profile
from linlab.report.section import section
from linlab.report.study import Study
from linlab.report.topics import data, provenance
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, heading, prose
from linlab.report.typeset.typesetter import Typesetter
from linlab.store.archive import restore
from linlab.store.paths import DATA, TABLES
from linlab.store.tables import read_table

TITLE_ROOM = 32  # characters


def write_report(settings: Mapping[str, Any], output: Path) -> None:
    """`settings` are those that `Documents.report` puts in the stamp."""
    names = dict.fromkeys(name for s in settings["studies"].values() for name in s["datasets"])
    profiles = {name: profile(restore(Path(DATA.format(dataset=name)), Dataset)) for name in names}
    studies = [_study(name, settings, profiles) for name in settings["studies"]]
    typesetter = Typesetter()
    blocks = body(studies, profiles, settings["samples"])
    if discussion := settings["discussion"]:
        blocks += [heading("Discussion"), typesetter.include(Path(discussion), "discussion")]
    blocks += [heading("Reproducing this report"), *provenance.section(settings)]
    for block in (inner for outer in blocks for inner in outer.get("blocks", ())):
        for image in block.get("images", ()):
            image["file"] = typesetter.attach(Path(image["file"]))
    real = [name for name in profiles if profiles[name].bayes_error is None]
    subject = words.joined(real)
    if len(subject) > TITLE_ROOM and len(real) > 1:
        subject = words.counted(len(real), "data set")
    front = {"title": f"Two-class learners on {subject}", "author": settings["author"]}
    typesetter.write("report.typ", front | {"blocks": blocks}, output)


def _study(name: str, settings: Mapping[str, Any], profiles: Mapping[str, Profile]) -> Study:
    own, known = settings["studies"][name], settings["learners"]
    methods = {learner: method(learner, known[learner], known) for learner in own["learners"]}
    summary, runs, tests = (read_table(Path(table.format(study=name))) for table in TABLES)
    used = {dataset: profiles[dataset] for dataset in own["datasets"]}
    return Study(name, own, methods, used, own["figures"], summary, runs, tests)


def body(studies: Sequence[Study], profiles: Mapping[str, Profile], samples: bool) -> list[Block]:
    results, findings, said = [], [], set[str]()
    overview = data.section(profiles, studies)
    counts = Counter(block["kind"] for block in overview)
    for study in studies:
        blocks, finding = section(study, counts, said)
        results += blocks
        findings.append(f"- *{words.plain(study.settings['title'].rstrip('.'))}.* {finding}")
    if cautions := words.sentences(_guessing(studies), _misleading(studies), _shortfalls(studies)):
        findings.append(f"- *Cautions.* {cautions}")
    tests = (row["test"] for study in studies for row in study.comparisons)
    folds = ["plain"] * any(row["p_paired_t"] is not None for s in studies for row in s.comparisons)
    return [
        heading("Findings"),
        *prose([_opening(studies, samples), "\n\n".join(findings)]),
        heading("Data"),
        *overview,
        heading("Methods"),
        describe((m for study in studies for m in study.methods.values()), [*tests, *folds]),
        {"kind": "packed", "blocks": [heading("Results"), *results]},
    ]


def _opening(studies: Sequence[Study], samples: bool) -> str:
    return words.sentences(
        "These results are on linlab's sample data, whose sources are in `pp3data/samples/`."
        * samples,
        _glossary(studies),
        "Errors are measured on held-out rows, and $n$ is the number of training rows.",
        "A learner is called better only when a paired test, adjusted for the number of "
        "comparisons, says so at the 5% level." * any(study.comparisons for study in studies),
    )


def _glossary(studies: Sequence[Study]) -> str:
    """The findings come before the methods, so the names that need it are explained."""
    plain = {k: m for s in studies for k, m in s.methods.items() if not m.has(shrink=True)}
    glosses = words.alike(plain, lambda name: plain[name].traits.gloss)
    parts = [f"{words.code(names[0])} is {words.plain(gloss)}" for gloss, names in glosses.items()]
    return f"Here {words.joined(parts)}." if parts else ""


def _guessing(studies: Sequence[Study]) -> str:
    """Data sets on which no learner's interval clears the majority class."""
    rows = [row for study in studies for row in study.summary]
    learnt = {r["dataset"] for r in rows if 1 - r["accuracy_low"] < r["majority_error_mean"]}
    names = list(dict.fromkeys(row["dataset"] for row in rows if row["dataset"] not in learnt))
    if not names:
        return ""
    return (
        f"On {words.datasets(names)} no learner is clearly more accurate than always predicting "
        "the majority class."
    )


def _misleading(studies: Sequence[Study]) -> str:
    """Learners whose whole interval, at the largest size, lies below the majority class."""
    worse: dict[str, set[str]] = {}
    for study in studies:
        for name, learner in product(study.datasets, study.learners):
            row = study.curve(name, learner)[-1]
            if 1 - row["accuracy_high"] > row["majority_error_mean"] and not row["optimum_mean"]:
                worse.setdefault(name, set()).add(learner)
    return words.sentences(
        *(
            f"On {words.datasets(names)}, always predicting the majority class makes fewer "
            f"mistakes than {words.learners(who)}."
            for who, names in words.alike(list(worse), lambda k: tuple(sorted(worse[k]))).items()
        )
    )


def _shortfalls(studies: Sequence[Study]) -> str:
    """An optimiser's failures are findings in themselves; those of other learners are cautions."""
    fits = [row for study in studies for row in study.runs if not row.get("optimum")]
    odd = sum(ending(row) not in NORMAL for row in fits)
    capped = list(dict.fromkeys(row["learner"] for row in fits if row.get("capped")))
    return words.sentences(
        f"{words.counted(odd, 'fit')} did not end normally; the results say which." * bool(odd),
        f"Size caps limited {words.learners(capped)}." if capped else "",
    )
