"""The score axes fit the curves, and a distant baseline is given in words."""

import numpy as np
import pytest

from linlab.plot.style import FigureData, drawn

NOTES = {"gradient": {"objective": 10.0, "optimum": 9.0, "stable_eta": 0.005, "eta": 0.001}}


def draw(make_study, kind, errors, measure="error"):
    """Return the limits of the figure's score axis, and its words."""
    outcome = make_study({"D": errors}, notes=NOTES, measure=measure)["D"]
    figure, _ = drawn(kind, FigureData(outcome, dict.fromkeys(errors, "#000000")))
    axes = figure.axes[kind == "steps"]
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    words = " ".join(" ".join(text.get_text() for text in texts).split())
    return axes.get_xlim() if kind == "folds" else axes.get_ylim(), words


@pytest.mark.parametrize("kind", ["curve", "race", "steps", "folds"])
def test_a_distant_baseline_does_not_stretch_the_axis(make_study, kind):
    (low, high), words = draw(make_study, kind, {"gradient": [0.07, 0.06], "svm": [0.05, 0.04]})
    assert 0 < low < 0.05 < high < 0.1
    assert "majority class" in words and "50.0%" in words


@pytest.mark.parametrize("kind", ["curve", "race", "steps", "folds"])
def test_a_near_baseline_is_on_the_axis(make_study, kind):
    (low, high), _ = draw(make_study, kind, {"gradient": [0.499, 0.499], "svm": [0.3, 0.2]})
    assert low < 0.5 < high


@pytest.mark.parametrize(("measure", "best"), [("error", 0), ("auc", 1)])
def test_perfect_scores_leave_an_axis_within_the_measures_range(make_study, measure, best):
    (low, high), _ = draw(make_study, "curve", {"svm": [0.0, 0.0]}, measure)
    assert best in (low, high) and 0.005 < high - low < 0.05 and np.isfinite([low, high]).all()
