"""A new measure, splitter or kind of figure is one function and one line."""

import numpy as np
import pytest

from linlab.store.rows import read_table

pytestmark = pytest.mark.slow

MEASURE = """
def hinge(t, a):
    return np.maximum(0, 1 - (2 * t - 1) * a).clip(max=5)
MEASURES["hinge"] = Measure("hinge loss", hinge, "scores", False, "a constant", (0, 5), False)
"""
SPLITTER = """
def alternate(roles, rng):
    odd, even = np.arange(1, len(roles.t), 2), np.arange(0, len(roles.t), 2)
    return Scheme([(odd, even), (even, odd)], "alternate", "Odd and even rows take turns.", "turn")
SPLITTERS["alternate"] = alternate
"""
FIGURE = """
from linlab.plot.style import panels

def draw(subject):
    figure, (axes,) = panels(subject, "spread of the scores")
    axes.boxplot([own.scores.ravel() for own in subject.outcome.learners.values()])
    return figure
"""
KIND = """KINDS["boxes"] = Kind("linlab.plot.boxes:draw", "Boxes of the held-out scores")\n"""


def test_a_new_measure(fresh):
    fresh.edit("lib/linlab/experiment/measures.py", MEASURE)
    fresh.configure({"studies": ["curves"], "measure": "hinge"})
    fresh.run("figures/all")
    blr = read_table(fresh / "figures/curves/summary.csv")[-1]
    odds = np.load(fresh / "intermediate/curves/one/blr.npz")["log_odds"][1::2]
    t = np.loadtxt(fresh / "in/labels-one.csv")[
        np.load(fresh / "intermediate/curves/one/splits.npz")["test"]
    ]
    expected = np.clip(1 - (2 * t - 1) * odds, 0, 5).mean()
    assert blr["score_mean"] == blr["hinge_mean"] == pytest.approx(expected, rel=1e-5)
    assert "Test hinge loss" in fresh.text("figures/curves/one.pdf")
    report = fresh.text("figures/report.pdf")
    assert f"{expected:.3f}. The baseline (a constant) has a test hinge loss of" in report


def test_a_new_splitter(fresh):
    fresh.edit("lib/linlab/experiment/splitting.py", SPLITTER)
    fresh.configure({"studies": ["curves"]})
    fresh.run("figures/all", "--config", "study={curves: {split: {method: alternate}}}")
    assert [row["n_test"] for row in read_table(fresh / "figures/curves/runs.csv")] == [45] * 4
    report = fresh.text("figures/report.pdf")
    assert "Odd and even rows take turns." in report and "held out" not in report


def test_a_new_kind_of_figure(fresh):
    fresh.edit("lib/linlab/plot/boxes.py", FIGURE)
    fresh.edit("lib/linlab/config/kinds.py", KIND)
    fresh.configure({"studies": ["curves"], "study": {"curves": {"figures": ["boxes"]}}})
    fresh.run("figures/all")
    report = fresh.text("figures/report.pdf")
    assert "spread of the scores" in report and "Boxes of the held-out scores, on one." in report
