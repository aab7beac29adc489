import re
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from linlab.config.layers import DEFAULTS, read_yaml
from linlab.config.validation import validate
from linlab.experiment.evaluation import Trained, evaluate
from linlab.report.methods import method
from linlab.report.study import Picture, Study
from linlab.report.typeset.typesetter import Typesetter
from studies import dataset, splits_of

KNOWN = validate(read_yaml(DEFAULTS))["learners"]


def erring(curve, t, splits, notes):
    """What training would leave of a learner with these errors at each size, on rows of its own."""
    rng = np.random.default_rng([int(1e4 * error) for error in curve])
    wrong = np.array([rng.permutation(len(t)) < round(error * len(t)) for error in curve])
    sure = notes.get("sure", 1.0)
    odds = (np.where(wrong, 1 - t, t) * 2.0 - 1)[:, splits.test].swapaxes(0, 1)
    fits = splits.sizes.size
    arrays = {"final": True, "iteration": 1, "seconds": 0.01, "status": "converged"}
    arrays |= {key if key in arrays else f"note_{key}": note for key, note in notes.items()}
    arrays = {key: np.full(fits, value) for key, value in arrays.items()}
    arrays |= {"n_train": splits.sizes.ravel(), "log_odds": sure * odds.reshape(fits, -1)}
    arrays["decisions"] = np.packbits(arrays["log_odds"] >= 0, axis=1)
    return Trained(
        arrays | ({"plug_in": odds.reshape(fits, -1)} if "sure" in notes else {}), splits
    )


@pytest.fixture
def make_study():
    """A study from `{dataset: {learner: [error at each size]}}`, by the real evaluation.

    The sizes are 100, 200, …; `like` gives a learner another's definition, and `notes` maps a
    learner to its fits' notes. Among several data sets, sentences name the one that they mean.
    """

    def make(
        errors, *, d=5, like=None, notes=None, rows=10_000, bayes=None, measure="error", alone=False
    ):
        X, t = np.arange(rows, dtype=float)[:, None], np.arange(rows) % 2
        sizes = len(next(iter(next(iter(errors.values())).values())))
        splits = splits_of(dataset(X, t), "folds", np.arange(1, sizes + 1) / sizes)
        splits.sizes[:] = 100 * np.arange(1, sizes + 1)
        outcomes = {}
        for name, curves in errors.items():
            found = {k: erring(v, t, splits, (notes or {}).get(k, {})) for k, v in curves.items()}
            outcome = evaluate(found, dataset(X, t, bayes_error=bayes), splits, name, measure)
            outcomes[name] = replace(outcome, data=replace(outcome.data, d=d))
        methods = {k: method(k, KNOWN[(like or {}).get(k, k)], KNOWN) for k in curves}
        settings = {"title": "Trial", "timings": 0, "recommend": False, "measure": measure}
        pictures = {"weights": dict.fromkeys(errors, Picture("", 0))}
        among = [*errors] if alone or len(errors) > 1 else [*errors, "another"]
        return Study("trial", settings, methods, outcomes, pictures, among)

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
