"""What the learners predict: the confusion counts of their decisions, and their probabilities.

Probabilities are scored by log-loss and Brier score. A Bayesian learner's moderated predictions,
which average over the posterior, are compared with its plug-in ones.
"""

from linlab.report.study import Study
from linlab.report.topics.comparisons import FULL_RANKINGS
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Cells, Topic, bands, grid, table, titled
from linlab.report.typeset.words import when

HEADER = ("Data set", "Learner", "TP", "FN", "FP", "TN", "Sensitivity", "Specificity", "AUC", "AP")
MANY_HEADER = ("Data set", "Learner", "Accuracy", "Mean recall", "Macro AUC", "Least recall")
FEW = 0.25  # A recall of the rarer class below this is remarked on.

UNCHANGED = 0.01  # A smaller relative change in the plug-in log-loss counts as none.
SCORES = ("log_loss", "brier")

# --------------------------------------------------------------------------------------------------
# Decisions
# --------------------------------------------------------------------------------------------------


def decisions(study: Study) -> Topic:
    """Return the topic with each learner's confusion counts, sensitivity, specificity and AUC."""
    two = [name for name in study.datasets if not study[name].data.many]
    many = [name for name in study.datasets if name not in two]
    tables = []
    if two:
        groups = [titled(words.dataset(name), _confusion_rows(study, name)) for name in two]
        caption = (
            "True and false positives (TP, FP) and negatives (TN, FN) among the held-out rows, "
            "counted over all the runs. AP is average precision."
        )
        tables.append(table(caption, grid("llrrrrrrrr", HEADER, groups)))
    if many:
        groups = [titled(words.dataset(name), _class_rows(study, name)) for name in many]
        caption = (
            "Decisions on the held-out rows. A class's recall is the share of it that is found."
        )
        tables.append(table(caption, grid("llrrrl", MANY_HEADER, groups)))
    text = words.sentences(*(_low_recall(study, name) for name in two[: words.MOST_LISTED]))
    paragraphs = [f"#lead[Decisions.] {text}"] if text else []
    return Topic(paragraphs, tables)


def _class_rows(study: Study, name: str) -> list[Cells]:
    """Return a row for each learner on a data set with more than two classes."""
    rows: list[Cells] = []
    for learner in study[name].ranked()[: None if len(study.among) <= FULL_RANKINGS else 2]:
        point, classes = study.point(name, learner), study[name].data.encoding.classes
        recalls = [(point.class_rates(k)["sensitivity"], own) for k, own in enumerate(classes)]
        least, worst = min(pair for pair in recalls if pair[0] is not None)
        rates = [words.percent(1 - (point.mean(k) or 0)) for k in ("error", "balanced_error")]
        area = "–" if (auc := point.mean("auc")) is None else f"{auc:.3f}"
        rows.append([words.code(learner), *rates, area, f"{least:.0%} of {words.code(worst)}"])
    return rows


def _confusion_rows(study: Study, name: str) -> list[Cells]:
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


def _low_recall(study: Study, name: str) -> str:
    """Return a warning if the leader has a low recall of the rarer class.

    A learner may rank the rows well and still almost never predict that class.
    """
    data, best = study[name].data, study[name].ranked()[0]
    rare = int(2 * data.positives <= data.n)
    point = study.point(name, best)
    recall = point.sensitivity if rare else point.specificity
    if recall is None or recall >= FEW:
        return ""
    return (
        f"{study.opening(name)}the leader, {words.code(best)}, recognises "
        f"{'only ' + words.percent(recall) if recall else 'none'} of the class "
        f"{words.code(data.encoding.classes[rare])} at its own threshold; finding more takes "
        "another threshold, at the price that the curves show."
    )


# --------------------------------------------------------------------------------------------------
# Probabilities
# --------------------------------------------------------------------------------------------------


def calibration(study: Study) -> Topic:
    """Return the topic on the log-loss and Brier score of the learners that give probabilities."""
    scored = [k for k in study.learners if _has_measure(study, k, "log_loss")]
    if not scored:
        return Topic()
    losses = {
        d: {k: study.point(d, k).mean("log_loss") or 0 for k in scored} for d in study.datasets
    }

    def useless(name: str) -> tuple[str, ...]:
        return tuple(filter(study[name].has_poor_probabilities, scored))

    def least(name: str) -> str:
        return when(len(useless(name)) < len(scored), min(scored, key=losses[name].__getitem__))

    best = [words.code(k) + study.on(*v) for k, v in words.group_by(study.datasets, least).items()]
    worse = words.sentences(
        *(
            f"{study.opening(*names)}the probabilities of "
            f"{'every learner' if len(who) == len(scored) > 1 else words.learners(who)} have a "
            "worse log-loss than always giving the class share."
            for who, names in words.group_by(study.datasets, useless).items()
        )
    )
    effect = moderation(study, -1)
    aside = when(effect, " (plug-in predictions aside)")
    text = words.sentences(
        "#lead[Probabilities.] Log-loss shows whether a learner's confidence is deserved.",
        f"Its mean is lowest for {words.joined(best)}{aside}." if best and len(scored) > 1 else "",
        worse,
        effect,
        when(effect or len(scored) > 1, "These differences between means are not tested."),
    )
    return Topic([text], [_probability_table(study, scored)], worse)


def _has_measure(study: Study, learner: str, measure: str) -> bool:
    """Say whether the learner has a value of `measure` on every data set."""
    return all(study.point(name, learner).mean(measure) is not None for name in study.datasets)


def moderation(study: Study, at: int) -> str:
    """Return sentences on how moderating the predictions changes the log-loss at the size `at`.

    They are about the study's first Bayesian logistic regression, and leave out generated data.
    """
    for learner in study.having(bayesian=True)[:1]:
        points = {
            k: study.point(k, learner, at) for k in study.datasets if not study[k].data.bayes_error
        }
        losses = {
            name: (before, point.mean("log_loss") or 0)
            for name, point in points.items()
            if (before := point.mean("plug_in_log_loss")) is not None
        }
        if losses:
            return (
                f"moderating the predictions of {words.code(learner)} {_changes(study, losses, at)}"
            )
    return ""


def _changes(study: Study, losses: dict[str, tuple[float, float]], at: int) -> str:
    """Describe the change from the plug-in to the moderated log-loss, given both by data set."""

    def change(name: str) -> str:
        before, after = losses[name]
        if abs(after - before) <= UNCHANGED * before:
            return "hardly changes"
        return "lowers" if after < before else "raises"

    def numbers(name: str) -> str:
        (before, after), constant = losses[name], study[name].baselines[at]["log_loss"]
        beaten = when(after >= constant, f", worse than the class share's {constant:.3f}")
        return f"{study.on(name)} ({before:.3f} to {after:.3f}{beaten})".lstrip()

    def where(names: list[str]) -> str:
        many = len(losses) > words.MOST_LISTED
        return study.on(*names) if many else f" {words.joined(map(numbers, names))}"

    groups = dict(
        sorted(words.group_by(losses, change).items(), key=lambda item: item[0] != "lowers")
    )
    return (
        words.joined(
            f"{verb} {'it' if i else 'its mean log-loss'}{where(names)}"
            for i, (verb, names) in enumerate(groups.items())
        )
        + "."
        + when(
            "raises" in groups and at == -1,
            " Moderation pulls every probability towards ½, which pays only where the plug-in "
            "prediction is too sure.",
        )
    )


def _probability_table(study: Study, scored: list[str]) -> Block:
    lines = [
        (learner, prefix)
        for learner in scored
        for prefix in ("", "plug_in_")
        if _has_measure(study, learner, f"{prefix}log_loss")
    ]

    def row(learner: str, prefix: str, names: list[str]) -> list[str]:
        cells = (f"{study.point(d, learner).mean(prefix + s):.3f}" for d in names for s in SCORES)
        return [words.code(learner) + when(prefix, ", plug-in"), *cells]

    def constant(names: list[str]) -> list[str]:
        return [
            "_class share_",
            *(f"{study[d].baselines[-1][s]:.3f}" for d in names for s in SCORES),
        ]

    grids = [
        grid(
            "l" + "rr" * len(names),
            ["", *["Log-loss", "Brier"] * len(names)],
            [[row(*line, names) for line in lines], [constant(names)]],
            [*map(words.dataset, names)],
        )
        for names in bands(study.datasets, 4)
    ]
    caption = "Mean log-loss (in nats) and Brier score on held-out rows. Lower is better."
    return table(caption, *grids)
