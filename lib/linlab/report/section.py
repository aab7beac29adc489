"""A study's section of the report: its text, tables and figures.

The study's kinds of figure, and not its name, decide which topics are covered. Only some of its
figures are printed, and a caption points to the rest.
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from linlab.config.kinds import KINDS
from linlab.report.methods import introduce
from linlab.report.study import Study
from linlab.report.topics.comparisons import ranking
from linlab.report.topics.curves import curves
from linlab.report.topics.optimisers import race, steps
from linlab.report.topics.predictions import calibration, decisions
from linlab.report.topics.protocol import epochs, protocol, sigma, weights
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, heading, prose

TopicWriter = Callable[[Study], Topic]
# The topic that goes with each kind of figure. A kind in neither table is printed without comment.
RESULTS: dict[str, TopicWriter] = {"curve": curves, "race": race, "steps": steps, "folds": ranking}
DETAILS: dict[str, TopicWriter] = {
    "roc": decisions,
    "epochs": epochs,
    "sigma": sigma,
    "calibration": calibration,
    "weights": weights,
}

HALF_LINE = 400  # points: a narrower figure goes two to a line
MANY = 6  # data sets, beyond which a third fewer of their figures are printed


def section(
    study: Study, counts: Counter[str], said: set[str], complete: bool = False
) -> tuple[list[Block], str]:
    """Return a study's blocks, and its sentences for the Findings section.

    `counts` holds the numbers of figures and tables so far, and `said` the asides already printed,
    which are not repeated. Both are updated. If `complete`, the main kind of figure is printed for
    every data set.
    """
    kinds = sorted(study.pictures, key=lambda kind: kind not in RESULTS)
    writers = {kind: (RESULTS | DETAILS).get(kind, lambda _: Topic()) for kind in kinds}
    if kinds[0] not in RESULTS:
        writers = {"": curves} | writers
    blocks, findings = [heading(words.plain(study.settings["title"]))], []
    printed: set[str] = set()
    parts = study.parts()
    for part in parts:
        if len(parts) > 1:
            title = f"{words.datasets(part.datasets)}, by {part.measure.title}"
            blocks.append(heading(title, 2))
        for kind, writer in writers.items():
            topic = writer(part)
            pictures = figures(part, kind, complete and kind == kinds[0]) if kind else []
            shown = [block.get("grids") for block in blocks]
            topic.tables = [table for table in topic.tables if table["grids"] not in shown]
            exhibits = [*pictures, *topic.tables]
            for exhibit in exhibits:
                counts[exhibit["kind"]] += 1
                exhibit["number"] = counts[exhibit["kind"]]
            paragraphs = [text for text in topic.paragraphs if text and text not in printed]
            printed.update(paragraphs)
            paragraphs += [text for text in topic.asides if text and text not in said]
            said.update(topic.asides)
            if paragraphs and exhibits:
                paragraphs[0] += f" See {_references(pictures, topic.tables)}."
            blocks += [*prose(paragraphs[:1]), *exhibits, *prose(paragraphs[1:])]
            findings.append(topic.finding)
    blocks += prose([f"#lead[Setup.] {protocol(study)}"])
    return introduce(blocks, study.methods), words.sentences(*dict.fromkeys(findings))


def _references(pictures: list[Block], tables: list[Block]) -> str:
    """Return a reference to the blocks by number, such as "Figures 1–3 and Table 2"."""
    parts = []
    for noun, blocks in (("Figure", pictures), ("Table", tables)):
        if ends := list(dict.fromkeys(str(b["number"]) for b in blocks[:1] + blocks[-1:])):
            parts.append(f"{words.agreeing(ends, noun, noun + 's')}~{'–'.join(ends)}")
    return " and ".join(parts)


def figures(study: Study, kind: str, complete: bool) -> list[Block]:
    """Return a block for each row of figures of this `kind`, with its caption.

    Unless `complete`, only a few are printed: the user's data sets come before generated ones, and
    then those with the most columns.
    """
    pictures, most = study.pictures[kind], KINDS[kind].printed
    drawn = [name for name in study.datasets if pictures[name].width]
    if len(study.among) > MANY:
        most -= most // 3
    order = sorted(drawn, key=lambda k: (study[k].data.bayes_error is not None, -study[k].data.d))
    shown = [name for name in drawn if complete or name in order[:most]]
    across = 2 if all(pictures[name].width < HALF_LINE for name in shown) else 1
    subject = words.plain(KINDS[kind].caption.format(measure=study.measure.title))
    blocks = []
    for i in range(0, len(shown), across):
        names = shown[i : i + across]
        caption = f"{subject}, on {words.datasets(names)}."
        if names[-1] == shown[-1] and len(shown) < len(drawn):
            folder = words.code(f"{Path(pictures[names[0]].file).parent}/")
            caption += f" For the other data sets, see {folder}."
        images = [pictures[name]._asdict() for name in names]
        blocks.append({"kind": "figure", "images": images, "caption": caption})
    return blocks
