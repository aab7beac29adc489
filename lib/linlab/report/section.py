"""A study's section. Its kinds of figure, not its name, decide what is said."""

from collections import Counter
from collections.abc import Callable

from linlab.report.figures import figures
from linlab.report.study import Study
from linlab.report.topics import decisions, probabilities, protocol, training
from linlab.report.topics.curves import curves
from linlab.report.topics.race import race
from linlab.report.topics.ranking import ranking
from linlab.report.topics.steps import steps
from linlab.report.topics.weights import weights
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, heading, prose

Teller = Callable[[Study], Topic]
RESULTS: dict[str, Teller] = {"curve": curves, "race": race, "steps": steps, "folds": ranking}
DETAILS: dict[str, Teller] = {  # a kind of figure that is in neither is printed without comment
    "roc": decisions.decisions,
    "epochs": training.epochs,
    "sigma": training.sigma,
    "calibration": probabilities.calibration,
    "weights": weights,
}


def section(study: Study, counts: Counter[str], said: set[str]) -> tuple[list[Block], str]:
    """The blocks and the findings. Numbers go on from `counts`; nothing `said` is repeated."""
    kinds = sorted(study.pictures, key=lambda kind: kind not in RESULTS)
    tellers = {kind: (RESULTS | DETAILS).get(kind, lambda _: Topic()) for kind in kinds}
    if kinds[0] not in RESULTS:
        tellers = {"": curves} | tellers
    blocks, findings = [heading(words.plain(study.settings["title"]), 2)], []
    here: set[str] = set()
    opening, parts = [protocol.protocol(study)], study.parts()
    for part in parts:
        if len(parts) > 1:
            title = f"{words.datasets(part.datasets)}, by {part.measure.title}"
            blocks += [*prose(opening), heading(title, 3)]
            opening = []
        for kind, teller in tellers.items():
            topic = teller(part)
            pictures = figures(part, kind) if kind else []
            shown = [block.get("grids") for block in blocks]
            topic.tables = [table for table in topic.tables if table["grids"] not in shown]
            exhibits = [*pictures, *topic.tables]
            for exhibit in exhibits:
                counts[exhibit["kind"]] += 1
                exhibit["number"] = counts[exhibit["kind"]]
            paragraphs = [*opening, *(t for t in topic.paragraphs if t and t not in here)]
            here.update(paragraphs)
            paragraphs += [text for text in topic.asides if text and text not in said]
            said.update(topic.asides)
            if paragraphs and exhibits:
                paragraphs[0] += f" See {_references(pictures, topic.tables)}."
            blocks += [*prose(paragraphs[:1]), *exhibits, *prose(paragraphs[1:])]
            findings.append(topic.finding)
            opening = []
    return blocks, words.sentences(*dict.fromkeys(findings))


def _references(pictures: list[Block], tables: list[Block]) -> str:
    parts = []
    for noun, blocks in (("Figure", pictures), ("Table", tables)):
        if ends := list(dict.fromkeys(str(b["number"]) for b in blocks[:1] + blocks[-1:])):
            parts.append(f"{words.agreeing(ends, noun, noun + 's')}~{'–'.join(ends)}")
    return " and ".join(parts)
