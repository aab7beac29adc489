"""Which of a study's figures are printed, and their captions. The rest are pointed to."""

from pathlib import Path

from linlab.config.kinds import KINDS
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block

HALF_LINE = 400  # points: a narrower figure goes two to a line
MANY = 6  # data sets, beyond which a third fewer of their figures are printed


def figures(study: Study, kind: str) -> list[Block]:
    """A block for each line of figures. With too many, the widest of the user's data are shown."""
    pictures, most = study.pictures[kind], KINDS[kind].printed
    drawn = [name for name in study.datasets if pictures[name].width]
    if len(study.among) > MANY:
        most -= most // 3
    order = sorted(drawn, key=lambda k: (study[k].data.bayes_error is not None, -study[k].data.d))
    shown = [name for name in drawn if name in order[:most]]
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
