"""The kinds of figure. Each function is named by its path, as matplotlib is slow to import."""

from typing import NamedTuple


class Kind(NamedTuple):
    """How a kind of figure is drawn, what it needs, and how the report shows it.

    `draw` takes a `FigureData`, and returns a figure or a sentence on why there is none.
    """

    draw: str  # an import path
    caption: str  # {measure} stands for the measure's title
    printed: int = 1  # on how many data sets the report shows it
    traced: bool = False  # whether it needs every step of a fit
    answers: bool = False  # whether it needs a recommendation
    binary: bool = False  # whether it looks inside a single two-class fit


KINDS = {
    "curve": Kind(
        "linlab.plot.scores:draw_curve", "Test {measure} by the number of training rows", 6
    ),
    "race": Kind("linlab.plot.racing:draw_race", "Progress against training time", 3, traced=True),
    "steps": Kind(
        "linlab.plot.racing:draw_steps",
        "The distance from the optimum by update, and the final test {measure} by step",
        2,
        traced=True,
    ),
    "folds": Kind("linlab.plot.scores:draw_folds", "Test {measure}, with its mean and interval", 3),
    "roc": Kind(
        "linlab.plot.probabilities:draw_roc", "What each threshold on the scores would give"
    ),
    "epochs": Kind(
        "linlab.plot.fitting:draw_epochs",
        "Training by epoch, and the epoch that was kept",
        binary=True,
    ),
    "sigma": Kind(
        "linlab.plot.fitting:draw_sigma",
        "Accuracy on the tuning rows for each kernel width",
        2,
        binary=True,
    ),
    "calibration": Kind(
        "linlab.plot.probabilities:draw_calibration",
        "Predicted probabilities against observed frequencies",
    ),
    "weights": Kind(
        "linlab.plot.fitting:draw_weights", "The weights of the linear learners", binary=True
    ),
    "growth": Kind("linlab.plot.answering:growth", "How much data", answers=True),
    "importance": Kind("linlab.plot.answering:importance", "What matters", answers=True),
    "shapes": Kind("linlab.plot.answering:shapes", "The leading features' effects", answers=True),
    "use": Kind("linlab.plot.answering:use", "Calibration and thresholds", answers=True),
}
