import re

import numpy as np
import pytest
from pypdf import PdfReader

from linlab.config.layers import DEFAULTS, read_yaml
from linlab.config.validation import validate
from linlab.data.dataset import Encoding, Feature
from linlab.experiment.summarise import comparisons, runs, summary
from linlab.report.methods import method
from linlab.report.profile import Profile
from linlab.report.study import Study
from linlab.report.typeset.typesetter import Typesetter

KNOWN = validate(read_yaml(DEFAULTS))["learners"]
RUNS = 10


@pytest.fixture
def make_study():
    """A study from `{dataset: {learner: [mean error at each size]}}`, by the real summaries.

    The sizes are 100, 200, …; `like` gives a learner another's definition, and `notes` maps a
    learner to more columns for its fits.
    """

    def make(errors, *, d=5, like=None, notes=None, split="random", noise=0.003, bayes=None):
        tables = [], [], []
        for dataset, curves in errors.items():
            finals = []
            for learner, curve in curves.items():
                rng = np.random.default_rng([int(1e4 * error) for error in curve])
                for i, error in enumerate(curve):
                    wobble = rng.normal(0, noise, RUNS)
                    for run, offset in enumerate(wobble - wobble.mean()):
                        row = {"dataset": dataset, "learner": learner, "run": run, "split": split}
                        row |= {"fraction": (i + 1) / len(curve), "n_train": 100 * (i + 1)}
                        row |= {"n_pool": 900, "n_test": 100, "iteration": 1, "seconds": 0.01}
                        row |= {"status": "converged", "error": error + offset}
                        finals.append(
                            row | {"majority_error": 0.5} | (notes or {}).get(learner, {})
                        )
            for table, rows in zip(
                tables, (summary(finals), runs(finals), comparisons(finals, [])), strict=True
            ):
                table += rows
        for row in tables[2]:
            row.setdefault("p_paired_t", None)
        encoding = Encoding((Feature("x"),), "class", ("0", "1"))
        data = {name: Profile(1000, d, 500, encoding, bayes_error=bayes) for name in errors}
        methods = {k: method(k, KNOWN[(like or {}).get(k, k)], KNOWN) for k in curves}
        options = {"repeats": RUNS, "test": 0.1}
        split = {"method": "holdout", "options": options, "fractions": [0.5, 1]}
        settings = {"title": "Trial", "split": split, "timings": 0}
        return Study("trial", settings, methods, data, {"weights": {}}, *tables)

    return make


@pytest.fixture
def said():
    """The words of some markup, without typesetting it."""

    def unmark(*texts):
        bare = re.sub(r'#(?:\w+\()?"(.*?)"\)?;', r"\1", " ".join(texts))
        return bare.replace("~", " ").replace("$", "")

    return unmark


@pytest.fixture
def printed(tmp_path):
    """The text of the PDF that some blocks make."""

    def typeset(blocks, typesetter=None):
        data = {"title": "Title", "author": "", "blocks": blocks}
        (typesetter or Typesetter()).write("report.typ", data, tmp_path / "out.pdf")
        text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages)
        return " ".join(text.split())

    return typeset
