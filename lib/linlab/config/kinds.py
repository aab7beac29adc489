"""The kinds of figure. Listing them imports none, as matplotlib is slow to import."""

from typing import NamedTuple


class Kind(NamedTuple):
    draw: (
        str  # the import path of a function: Subject ↦ a figure, or a sentence on why there is none
    )
    caption: str  # {measure} stands for the measure's title
    printed: int = 1  # on how many data sets the report shows it
    traced: bool = False  # whether it needs every step of a fit
    answers: bool = False  # whether it needs a recommendation


KINDS = {
    "curve": Kind("linlab.plot.curve:draw", "Test {measure} by the number of training rows", 6),
    "race": Kind("linlab.plot.race:draw", "Progress against training time", 3, traced=True),
    "steps": Kind(
        "linlab.plot.steps:draw",
        "The distance from the optimum by update, and the final test {measure} by step",
        2,
        traced=True,
    ),
    "folds": Kind("linlab.plot.folds:draw", "Test {measure}, with its mean and interval", 3),
    "roc": Kind("linlab.plot.roc:draw", "What each threshold on the scores would give"),
    "epochs": Kind("linlab.plot.epochs:draw", "Training by epoch, and the epoch that was kept"),
    "sigma": Kind("linlab.plot.sigma:draw", "Accuracy on the tuning rows for each kernel width", 2),
    "calibration": Kind(
        "linlab.plot.calibration:draw", "Predicted probabilities against observed frequencies"
    ),
    "weights": Kind("linlab.plot.weights:draw", "The weights of the linear learners"),
    "growth": Kind("linlab.plot.answer:growth", "How much data", answers=True),
    "importance": Kind("linlab.plot.answer:importance", "What matters", answers=True),
    "shapes": Kind("linlab.plot.answer:shapes", "The leading features' effects", answers=True),
    "use": Kind("linlab.plot.answer:use", "Calibration and thresholds", answers=True),
}
