"""The pages of a recommendation: cautions, the ranking, more data, features and thresholds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from linlab.experiment.measures import MEASURES
from linlab.experiment.records import Outcome
from linlab.recommend import advice
from linlab.recommend.outputs import learner_rows
from linlab.recommend.recommendation import OddsRatio, Recommendation
from linlab.report.study import Picture
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, grid, heading, prose
from linlab.report.typeset.words import plain, when
from linlab.wording import counted

MOST_ODDS = 10
BELOW_RANKING = ("Columns left out", "How much data", "What matters", "Telling words")
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)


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
    paragraphs = {k: f"#lead[{k}.] {plain(v)}" for k, v in advice.sections(outcome, found).items()}
    warnings = advice.cautions(outcome, found, answer.failures)
    blocks = [
        heading(f"Which classifier for {words.dataset(outcome.dataset)}?") | {"numbered": False},
        *prose(
            [when(warnings, f"#lead[Cautions.] {plain(' '.join(warnings))}"), paragraphs["Which"]]
        ),
        _ranking_table(answer),
        *prose([paragraphs.get(name, "") for name in BELOW_RANKING]),
        *_figure_row(answer, "growth", "importance"),
    ]
    if found.best:
        blocks += [*_odds_table(answer), *_figure_row(answer, "shapes")]
        command = f"#raw({words.literal(answer.command)}, block: true)"
        refitted = (
            f" {words.code(found.best)} was refitted on all the rows and saved. For new ones:"
        )
        blocks += prose([paragraphs["How to use it"] + refitted + command])
        blocks += [*_figure_row(answer, "use"), _threshold_table(outcome, found)]
    others = [
        kind for kind in answer.pictures if kind not in ("growth", "importance", "shapes", "use")
    ]
    blocks += [block for kind in others for block in _figure_row(answer, kind)]
    return [*blocks, *prose([_method_note(answer)]), {"kind": "break"}]


def _plain_table(note: str, *parts: Block) -> Block:
    return {"kind": "panel", "grids": parts, "images": [], "note": note}


def _figure_row(answer: Answer, *kinds: str) -> list[Block]:
    """Return a panel with those of the figures `kinds` that were drawn, side by side."""
    drawn = [
        answer.pictures[k]._asdict()
        for k in kinds
        if k in answer.pictures and answer.pictures[k].width
    ]
    return [{"kind": "panel", "grids": [], "images": drawn, "note": ""}] if drawn else []


def _ranking_table(answer: Answer) -> Block:
    """Return the table of the learners' scores and verdicts, with the baseline last."""
    outcome, rows = answer.outcome, list(learner_rows(answer.outcome, answer.found))
    first, *others = measures = [name for name in rows[0] if name in MEASURES]
    lines = []
    for row in rows:
        name, ends = row["learner"], (row["low"], row["high"])
        scores = ["–" if row[k] is None else MEASURES[k].text(row[k]) for k in measures]
        who = [words.code(name), plain(answer.glosses.get(name, ""))]
        if row is rows[-1]:
            who, span = ["_baseline_", "ignoring the features"], ""
        else:
            span = "~to~".join(map(outcome.measure.text, ends))
        threshold = (
            [f"{row['threshold']:g}" if row["threshold"] else ""] if "threshold" in row else []
        )
        lines.append([*who, scores[0], span, *scores[1:], *threshold, plain(row["verdict"] or "")])
    titles = [words.sentences(MEASURES[name].title) for name in (first, *others)]
    titles += ["Threshold"] if "threshold" in rows[0] else []
    header = ["Learner", "", titles[0], "95% interval", *titles[1:], "Against the leader"]
    return _plain_table(
        "", grid("llrr" + "r" * len(titles[1:]) + "l", header, [lines[:-1], lines[-1:]])
    )


def _odds_table(answer: Answer) -> list[Block]:
    """Return the table of the leading features' odds ratios, if there are any.

    Of a category's levels, it shows the two whose intervals lie furthest from 1.
    """
    found, shown = answer.found, []
    for feature in dict.fromkeys(one.feature for one in found.odds):
        own = [one for one in found.odds if one.feature == feature]
        shown += sorted(own, key=lambda one: -max(one.low, 1 / one.high))[:2]
    if not (shown := shown[:MOST_ODDS]):
        return []

    def rows(part: Sequence[OddsRatio]) -> list[list[str]]:
        return [
            [
                words.code(o.feature),
                plain(o.change),
                _ratio(o),
                f"{_factor(o.low)}~to~{_factor(o.high)}",
            ]
            for o in part
        ]

    note = (
        f"Factors on the odds of class {words.code(answer.outcome.data.encoding.classes[1])}, by "
        "logistic regression, with the other features held fixed; bold ones' intervals "
        "leave out 1. They assume a straight line, and show association, not cause."
    )
    header = ["Feature", "Change", "Odds ratio", "95% interval"]
    return [_plain_table(note, grid("llrr", header, [rows(shown)]))]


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
    values = (one.threshold for one in shown)
    header = ["Threshold", *(f"*{v:g}*" if v == saved else f"{v:g}" for v in values)]
    rows = [
        [
            plain(name[0].upper() + name[1:]),
            *("–" if (v := getattr(one, field)) is None else advice.as_percent(v) for one in shown),
        ]
        for name, field in advice.rate_names(outcome).items()
    ]
    note = "`--threshold` sets another. Precision holds only at this share of positives."
    return _plain_table(note, grid("l" + "r" * len(shown), header, [rows]))


def _method_note(answer: Answer) -> str:
    """Return the closing paragraph on the data and the method, in small print."""
    outcome, found = answer.outcome, answer.found
    data, (negative, positive) = outcome.data, outcome.data.encoding.classes
    text = words.sentences(
        f"{data.n:,} rows of {counted(len(data.encoding.features), 'feature')}: "
        f"{data.positives:,} of class {positive!r} and "
        f"{data.n - data.positives:,} of {negative!r}.",
        when(data.remarks, f"Reading: {'; '.join(data.remarks)}."),
        when(data.incomplete, f"There is an unknown value in {counted(data.incomplete, 'row')}."),
        advice.row_caps(outcome, found),
        outcome.description,
        when(
            outcome.measure_name == "auc",
            "AUC is the chance that a positive row scores above a negative one.",
        ),
        "Differences are tested in pairs at the 5% level, adjusted for their number.",
        when(
            "calibration" in outcome.learners[found.leader].final.notes,
            f"{found.leader} gives only scores, so its model is the mean of five fits, each "
            "calibrated on rows that it left out (Platt's method).",
        ),
        when(
            found.best,
            "Near duplicates are shuffled together; a feature for which several others can stand "
            "in costs little.",
        ),
        when(
            0 < found.shuffled_rows < (outcome.test >= 0).sum(),
            f"Shuffling used {found.shuffled_rows:,} of the rows.",
        ),
    )
    return f"#text(size: 8.5pt)[#lead[Data and method.] {plain(text)}]"
