"""The pages of a recommendation: the headline, the ranking, more data, features and decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from linlab.experiment.records import Outcome
from linlab.recommend import advice
from linlab.recommend.outputs import classes, learner_rows
from linlab.recommend.recommendation import OddsRatio, Recommendation
from linlab.report.study import Picture
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, grid, heading, prose
from linlab.report.typeset.words import plain, when
from linlab.wording import capitalised

MOST_ODDS = {False: 10, True: 6}  # rows, by whether many classes need the room
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
PLACED = ("growth", "importance", "shapes", "use")  # figures; any others follow them
CLASS_ROWS = 13  # in a table of classes, beyond which it continues alongside


class Answer(NamedTuple):
    """Everything that the pages about one data set are made from."""

    outcome: Outcome
    found: Recommendation
    pictures: Mapping[str, Picture]  # by kind
    command: str  # the `linlab predict` command for the saved model, if there is one
    failures: Mapping[str, str]
    glosses: Mapping[str, str]  # a few words on each learner


def pages(answer: Answer) -> list[Block]:
    """Return the blocks of one recommendation's pages, ending with a page break."""
    outcome, found = answer.outcome, answer.found
    texts = {name: plain(text) for name, text in advice.sections(outcome, found).items()}

    def led(name: str) -> str:
        return when(name in texts, f"#lead[{name}:] {texts.get(name)}")

    warnings = advice.cautions(outcome, found, answer.failures)
    label = plain(outcome.data.encoding.label)
    blocks = [
        heading(f"Predicting “{label}” in {words.dataset(outcome.dataset)}"),
        {"kind": "headline", "text": plain(advice.verdict(outcome, found))},
        *prose([*(f"#lead[Caution:] {plain(text)}" for text in warnings), led(advice.LEFT_OUT)]),
        heading("Which learner is best?", 2),
        *prose([when(found.best, plain(advice.comparison(outcome, found)))]),
        _ranking_table(answer),
        heading("Would more data help?", 2),
        *prose([texts.get(advice.MORE_DATA, "")]),
        *_figure_row(answer, "growth"),
    ]
    if found.best:
        command = f"#raw({words.literal(answer.command)}, block: true)"
        blocks += [
            heading("Which features matter?", 2),
            *prose([led(advice.FEATURES), led(advice.WORDS)]),
            *_figure_row(answer, "importance"),
            *_odds_table(answer),
            *_figure_row(answer, "shapes"),
            heading("How to use the model", 2),
            *prose([texts.get(advice.RULE) or texts[advice.CLASSES]]),
            *_figure_row(answer, "use"),
            (_class_table if outcome.data.many else _threshold_table)(outcome, found),
            *prose([f"The saved model is trained on all the rows. To classify new ones:{command}"]),
        ]
    for kind in (kind for kind in answer.pictures if kind not in PLACED):
        blocks += _figure_row(answer, kind)
    closing = {"kind": "small print", "text": f"{texts[advice.DATA]} {_method_note(answer)}"}
    return [*blocks, heading("Data and method", 2), closing, {"kind": "break"}]


def _plain_table(note: str, *parts: Block) -> Block:
    return {"kind": "panel", "grids": parts, "images": [], "note": note}


def _figure_row(answer: Answer, kind: str) -> list[Block]:
    """Return a panel with the figure of this kind, if one was drawn."""
    if not (picture := answer.pictures.get(kind)) or not picture.width:
        return []
    return [{"kind": "panel", "grids": [], "images": [picture._asdict()], "note": ""}]


def _ranking_table(answer: Answer) -> Block:
    """Return the table of the learners' scores and verdicts, with the baseline last."""
    outcome, rows = answer.outcome, list(learner_rows(answer.outcome, answer.found))
    known = outcome.measures | {"accuracy": replace(outcome.measures["error"], title="accuracy")}
    first, *others = measures = [name for name in rows[0] if name in known]
    lines = []
    for row in rows:
        name, ends = row["learner"], (row["low"], row["high"])
        scores = ["–" if row[k] is None else known[k].text(row[k]) for k in measures]
        who = [words.code(name), plain(answer.glosses.get(name, ""))]
        if row is rows[-1]:
            who, span = ["_baseline_", "ignoring the features"], ""
        else:
            span = "~to~".join(map(outcome.measure.text, ends))
        threshold = (
            [f"{100 * row['threshold']:.4g}%" if row["threshold"] else ""]
            if "threshold" in row
            else []
        )
        lines.append([*who, scores[0], span, *scores[1:], *threshold, plain(row["verdict"] or "")])
    titles = [words.sentences(known[name].title) for name in (first, *others)]
    titles += ["Threshold"] if "threshold" in rows[0] else []
    header = ["Learner", "", titles[0], "95% interval", *titles[1:], "Against the leader"]
    return _plain_table(
        "", grid("llrr" + "r" * len(titles[1:]) + "l", header, [lines[:-1], lines[-1:]])
    )


def _odds_table(answer: Answer) -> list[Block]:
    """Return the table of the leading features' odds ratios, if there are any.

    Of a feature's levels and classes, it shows the two whose intervals lie furthest from 1.
    """
    found, shown, many = answer.found, [], answer.outcome.data.many
    for feature in dict.fromkeys(one.feature for one in found.odds):
        own = [one for one in found.odds if one.feature == feature]
        shown += sorted(own, key=lambda one: -max(one.low, 1 / one.high))[:2]
    if not (shown := shown[: MOST_ODDS[many]]):
        return []

    def rows(part: Sequence[OddsRatio]) -> list[list[str]]:
        return [
            [
                words.code(o.feature),
                plain(o.change),
                *([plain(o.outcome)] if many else []),
                _ratio(o),
                f"{_factor(o.low)}~to~{_factor(o.high)}",
            ]
            for o in part
        ]

    positive = f"“{plain(answer.outcome.data.encoding.classes[1])}”"
    note = (
        f"Odds ratios for {'each class against the rest' if many else positive}, with the other "
        "features held fixed. Bold ones have an interval that leaves out 1. They come from a "
        "separate logistic regression, so they can disagree with the curves where effects are not "
        "straight lines, and they show association, not cause. At most two are shown for a "
        "feature; odds.csv has the rest."
    )
    header = ["Feature", "Change", *(["Class"] if many else []), "Odds ratio", "95% interval"]
    return [_plain_table(note, grid("ll" + "l" * many + "rr", header, [rows(shown)]))]


def _factor(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 10 else words.rounded(value, 2)


def _ratio(odds: OddsRatio) -> str:
    """Format an odds ratio, in bold if its interval excludes 1."""
    text = _factor(odds.ratio)
    return text if odds.low <= 1 <= odds.high else f"*{text}*"


def _threshold_table(outcome: Outcome, found: Recommendation) -> Block:
    """Return the table of held-out rates at several thresholds, with the saved one in bold."""
    assert found.rates
    saved = found.rates.threshold
    shown = [one for one in found.other_rates if one.threshold in (*THRESHOLDS, saved)]
    values = ((f"{100 * one.threshold:.4g}%", one.threshold == saved) for one in shown)
    header = ["Threshold", *(f"*{text}*" if bold else text for text, bold in values)]
    rows = [
        [
            plain(capitalised(name)),
            *("–" if (v := getattr(one, field)) is None else advice.as_percent(v) for one in shown),
        ]
        for name, field in advice.rate_names(outcome).items()
    ]
    note = (
        "The saved threshold is in bold; `--threshold` or `--cost` sets another. Precision holds "
        "only where positives are as common as in this table."
    )
    return _plain_table(note, grid("l" + "r" * len(shown), header, [rows]))


def _class_table(outcome: Outcome, found: Recommendation) -> Block:
    """Return the table of each class's held-out recall and precision."""
    cells = [
        [
            plain(row["class"][:24]),
            f"{row['rows']:,}",
            *("–" if row[k] is None else f"{row[k]:.0%}" for k in ("recall", "precision")),
        ]
        for row in classes(outcome, found)
    ]
    across = 1 if len(cells) <= CLASS_ROWS else 2
    down = -(-len(cells) // across)
    cells += [[""] * 4] * (down * across - len(cells))
    rows = [[cell for part in cells[i::down] for cell in part] for i in range(down)]
    note = (
        "Recall is the share of a class's rows that are found. Precision is the share of the "
        "predictions of a class that are right."
    )
    header = ["Class", "Rows", "Recall", "Precision"] * across
    return _plain_table(note, grid("lrrr" * across, header, [rows]))


def _method_note(answer: Answer) -> str:
    """Return the closing paragraph on the method."""
    outcome, found = answer.outcome, answer.found
    text = words.sentences(
        outcome.description,
        when(
            outcome.measure_name == "auc" and not outcome.data.many,
            "AUC is the chance that a positive row scores above a negative one.",
        ),
        "Log-loss is the mean of −ln p for the true class's probability p, so lower is better.",
        "Differences are tested in pairs at the 5% level, adjusted for their number.",
        when(
            "calibration" in outcome.learners[found.leader].final.notes,
            f"{found.leader} gives only scores, so its model is the mean of five fits, each "
            "calibrated on rows that it left out (Platt's method).",
        ),
        when(
            found.best,
            "The leader's interval reaches further on its better side, since the saved model is "
            "trained on more rows than a fold's. Nearly identical features are shuffled together, "
            "and a feature can look unimportant when others carry the same information.",
        ),
        when(
            0 < found.shuffled_rows < (outcome.test >= 0).sum(),
            f"Shuffling used {found.shuffled_rows:,} of the rows.",
        ),
    )
    return plain(text)
