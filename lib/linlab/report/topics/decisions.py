"""The confusion table: whom each learner's own decisions find, and whom they miss."""

from linlab.report.study import Study
from linlab.report.topics.scores import FULL_RANKINGS
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Cells, Topic, grid, table, titled

HEADER = (
    *("Data set", "Learner", "Found", "Missed", "False alarms", "Cleared"),
    *("Sensitivity", "Specificity", "AUC", "AP"),
)
FEW = 0.25  # of a class


def decisions(study: Study) -> Topic:
    groups = [titled(words.dataset(name), _rows(study, name)) for name in study.datasets]
    caption = (
        "Decisions on the held-out positives (found or missed) and negatives (false alarms or "
        "cleared), counted over all the runs. AP is average precision."
    )
    text = words.sentences(*(_blind(study, name) for name in study.datasets[: words.MOST_LISTED]))
    paragraphs = [f"#lead[Decisions.] {text}"] if text else []
    return Topic(paragraphs, [table(caption, grid("llrrrrrrrr", HEADER, groups))])


def _rows(study: Study, name: str) -> list[Cells]:
    def scores(values: list[float | None]) -> list[str]:
        rates = ["–" if value is None else words.percent(value) for value in values[:2]]
        return rates + ["–" if value is None else f"{value:.3f}" for value in values[2:]]

    shown = study[name].ranked()[: None if len(study.among) <= FULL_RANKINGS else 2]
    areas, rows = ("auc", "average_precision"), []
    for learner in shown:
        point = study.point(name, learner)
        values = [point.sensitivity, point.specificity, *map(point.mean, areas)]
        rows.append([words.code(learner), *(f"{n:,}" for n in point.confusion), *scores(values)])
    constant = [*map(study[name].baselines[-1].get, ("sensitivity", "specificity", *areas))]
    return [*rows, ["_baseline_", "", "", "", "", *scores(constant)]]


def _blind(study: Study, name: str) -> str:
    """A learner may rank well and still all but never decide for the rarer class."""
    data, best = study[name].data, study[name].ranked()[0]
    rare = int(2 * data.positives <= data.n)
    point = study.point(name, best)
    caught = point.sensitivity if rare else point.specificity
    if caught is None or caught >= FEW:
        return ""
    return (
        f"{study.opening(name)}the leader, {words.code(best)}, recognises "
        f"{'only ' + words.percent(caught) if caught else 'none'} of the class "
        f"{words.code(data.encoding.classes[rare])} at its own threshold; finding more takes "
        "another threshold, at the price that the curves show."
    )
