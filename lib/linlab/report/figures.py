"""Which of a study's figures are printed, and their captions. The rest are pointed to."""

import re
from pathlib import Path

from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block

PLACEHOLDER = 80  # points: a lower figure only says that there was nothing to draw
HALF_LINE = 400  # points: a narrower figure goes two to a line
KINDS = {  # how many to print, and what they show
    "curve": (6, "Test error against the number of training rows"),
    "race": (3, "Progress against training time"),
    "steps": (2, "The distance from the optimum by update, and the final test error by step"),
    "folds": (3, "Test accuracy in each run, with the mean and its interval"),
    "epochs": (1, "Training by epoch, with the epoch that early stopping chose"),
    "sigma": (2, "Accuracy on the tuning rows for each kernel width"),
    "calibration": (1, "Predicted probabilities against observed frequencies"),
    "weights": (1, "The weights of the linear learners"),
}


def figures(study: Study, kind: str) -> list[Block]:
    """A block for each line of figures. With too many, the widest data sets are shown."""
    most, subject = KINDS[kind]
    files = study.figures[kind]
    sizes = {name: _size(Path(file)) for name, file in files.items()}
    drawn = [name for name in files if sizes[name][1] > PLACEHOLDER]
    if len(study.data) > KINDS["curve"][0]:
        most = min(most, 4 if kind == "curve" else 2)
    order = sorted(drawn, key=lambda k: (study.data[k].bayes_error is None, -study.data[k].d))
    real = [name for name in order if study.data[name].bayes_error is None]
    shown = [name for name in drawn if name in (order if most > 3 else real)[:most]]
    across = 2 if all(sizes[name][0] < HALF_LINE for name in shown) else 1
    blocks = []
    for i in range(0, len(shown), across):
        names = shown[i : i + across]
        caption = f"{subject}, on {words.datasets(names)}."
        if names[-1] == shown[-1] and len(shown) < len(drawn):
            folder = words.code(f"{Path(files[names[0]]).parent}/")
            caption += f" For the other data sets, see {folder}."
        images = [{"file": files[name], "width": sizes[name][0]} for name in names]
        blocks.append({"kind": "figure", "images": images, "caption": caption})
    return blocks


def _size(pdf: Path) -> tuple[float, float]:
    box = re.search(rb"/MediaBox\s*\[\s*0 0 ([\d.]+) ([\d.]+)", pdf.read_bytes())
    assert box, pdf
    return float(box[1]), float(box[2])
