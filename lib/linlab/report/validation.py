"""What a validation says, as text for a terminal and as a PDF. Both have the same tables."""

import tempfile
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linlab.classifier import Classifier
from linlab.data.columns.shift import Change
from linlab.experiment.measures import MEASURES
from linlab.recommend.validation import FEWEST_ROWS, Measured, Scored, baseline
from linlab.report.typeset.blocks import Block, grid, heading, prose
from linlab.report.typeset.words import plain
from linlab.scoring import decided
from linlab.wording import counted

WIDTH = 100  # of a paragraph on a terminal
MOST_CHANGES = 12
TITLES = {
    "auc": "AUC",
    "error": "Error rate",
    "log_loss": "Log-loss",
    "brier": "Brier score",
    "observed_over_expected": "Observed / expected",
}
SHARES = ("sensitivity", "specificity", "precision", "error", "balanced_error", "prevalence")
RATIOS = ("calibration_slope", "observed_over_expected")


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """All that was found of one model on one table."""

    model: Classifier
    source: str  # the name of the file, or a phrase for a frame
    rows: Scored
    overall: Mapping[str, Measured]
    by: str | None  # the column that gives the subgroups
    subgroups: Mapping[str, tuple[int, Mapping[str, Measured]]]  # each one's rows and measures
    changes: Sequence[Change]
    cautions: Sequence[str]  # sentences
    remarks: Sequence[str]  # on how the table was read


class Section(NamedTuple):
    """A heading, tables whose first rows are their headers, and a note. It is all plain text."""

    heading: str
    tables: list[list[list[str]]]
    note: str = ""
    left: int = 1  # the number of columns that hold words, and are aligned to the left


# --------------------------------------------------------------------------------------------------
# The answer
# --------------------------------------------------------------------------------------------------


def _title(found: Findings) -> str:
    encoding = found.model.encoding
    sides = f" ({' vs '.join(encoding.classes[::-1])})" if len(encoding.classes) == 2 else ""
    return f"Validation of the model for {encoding.label}{sides}"


def _answer(found: Findings) -> list[str]:
    """Return the paragraphs that come first: the result, and then any cautions."""
    model, overall, promised = found.model, found.overall, _development(found)
    name = "auc" if overall["auc"].value is not None else "error"
    what = "error rate" if name == "error" else _measure_title(found, name).replace("M", "m")
    result = f"On {counted(len(found.rows), 'labelled row')} of {found.source}, the {what} is "
    result += _cell(name, overall[name]).replace("(", "(95% CI ")
    if name in promised:
        result += f", against {_number(name, promised[name].value)} in development"
    sentences = [f"{result}."]
    if found.rows.classes > 2:
        errors = (_number("error", own["error"].value) for own in (overall, baseline(found.rows)))
        sentences.append(
            "The error rate is {}, against {} for always predicting the commonest class.".format(
                *errors
            )
        )
    elif name == "auc":
        rates = (_number(k, overall[k].value) for k in ("sensitivity", "specificity"))
        rule = f" at a probability of {100 * model.threshold:.3g}% or more" * model.probabilistic
        sentences.append(
            f"Predicting {model.classes[1]!r}{rule} gives "
            + "a sensitivity of {} and a specificity of {}.".format(*rates)
        )
    sentences += [*_calibration(found), *_spread(found)]

    cautions = list(found.cautions)
    if columns := list(dict.fromkeys(change.column for change in found.changes)):
        more = f" and {len(columns) - 5:,} more" if len(columns) > 5 else ""
        cautions.append(f"The data differ from training in {', '.join(columns[:5])}{more}.")
    return [" ".join(sentences), *([f"Caution: {' '.join(cautions)}"] if cautions else [])]


def _calibration(found: Findings) -> Iterator[str]:
    """Yield a sentence for each measure of calibration whose interval excludes its ideal of 1."""
    meanings = {
        "observed_over_expected": ("too high on average", "too low on average"),
        "calibration_slope": ("too extreme", "too moderate"),
    }
    for name, (below, above) in meanings.items():
        value, low, high = found.overall.get(name, Measured())
        if low is not None and high is not None and not low <= 1 <= high:
            meaning = below if high < 1 else above
            if name == "calibration_slope" and low <= 0:
                meaning = "not reliable"
            evidence = f"{_measure_title(found, name).lower()} {_number(name, value)}"
            yield f"The probabilities are {meaning} ({evidence})."


def _spread(found: Findings) -> Iterator[str]:
    """Yield a sentence on two subgroups whose intervals are apart, for the first such measure."""
    for name in ("sensitivity", "specificity", "auc", "error"):
        parts = {k: own.get(name, Measured()) for k, (_, own) in found.subgroups.items()}
        lows = {k: own.low for k, own in parts.items() if own.low is not None}
        highs = {k: own.high for k, own in parts.items() if own.high is not None}
        if lows and min(highs.values()) < max(lows.values()):
            ends = min(highs, key=highs.__getitem__), max(lows, key=lows.__getitem__)
            least, most = (f"{_number(name, parts[k].value)} for {k}" for k in ends)
            yield f"{_measure_title(found, name)} differs between subgroups: {least}, but {most}."
            return


# --------------------------------------------------------------------------------------------------
# The tables
# --------------------------------------------------------------------------------------------------


def _overall(found: Findings) -> Section:
    columns = {"These rows (95% CI)": found.overall, "Baseline": baseline(found.rows)}
    note = "The baseline ignores the features: it gives every row the class shares of these rows, "
    note += "and so predicts the commonest class."
    if promised := _development(found):
        columns["Development (95% CI)"] = promised
        note += " Development is the held-out estimate from when the model was chosen."
    else:
        note += " The model holds no estimates from development."
    if "observed_over_expected" in found.overall:
        note += " The calibration slope and observed / expected are ideally 1."
    elif "calibration_slope" in found.overall:
        note += " The calibration slope pools each class against the rest, and is ideally 1."
    else:
        note += " It gives no probabilities, so its calibration cannot be measured."
    lines = [
        [_measure_title(found, k), *(_cell(k, own.get(k, Measured())) for own in columns.values())]
        for k in found.overall
    ]
    return Section("Performance", [[["Measure", *columns], *lines]], note)


def _details(found: Findings) -> Iterator[Section]:
    """Yield the sections on subgroups, classes and changed columns, where there are any."""
    if found.by:
        yield _subgroups(found)
    if found.rows.classes > 2:
        yield _classes(found)
    if found.changes:
        lines = [
            [
                c.column,
                c.statistic + f" ({counted(c.rows_outside, 'row')} far out)" * bool(c.rows_outside),
                c.training,
                c.new,
            ]
            for c in found.changes
        ]
        note = "Check that these columns have the same units and coding as in training."
        if len(lines) > MOST_CHANGES:
            note += f" The table leaves out {counted(len(lines) - MOST_CHANGES, 'more change')}."
        header = ["Column", "Statistic", "Training", "These rows"]
        yield Section("Changes since training", [[header, *lines[:MOST_CHANGES]]], note, 2)


def _subgroups(found: Findings) -> Section:
    bands = [("auc", "error", "calibration_slope")]
    if found.rows.classes == 2:
        bands = [("auc", "sensitivity", "specificity"), ("prevalence", *RATIOS)]
    tables = []
    for band in bands:
        names = [name for name in band if name in found.overall]
        lines = [
            [subgroup, f"{count:,}", *(_cell(name, own[name]) for name in names)]
            for subgroup, (count, own) in found.subgroups.items()
        ]
        tables.append([["Subgroup", "Rows", *(_measure_title(found, k) for k in names)], *lines])
    note = "The brackets hold 95% confidence intervals."
    if not all(cell for table in tables for line in table for cell in line):
        note += (
            f" A cell is blank if the subgroup has fewer than {FEWEST_ROWS} rows, or if its rows "
            "leave the measure undefined, as when they are all of one class."
        )
    return Section(f"Performance by {found.by}", tables, note)


def _classes(found: Findings) -> Section:
    t, predicted = found.rows.t, decided(found.rows.decisions)
    lines = [["Class", "Rows", "Predicted", "Sensitivity", "Precision"]]
    for k, name in enumerate(found.model.classes):
        counts, right = (
            [np.sum(t == k), np.sum(predicted == k)],
            np.sum((t == k) & (predicted == k)),
        )
        rates = (_number("precision", right / count if count else None) for count in counts)
        lines.append([name, *(f"{count:,}" for count in counts), *rates])
    return Section("Performance by class", [lines])


def _notes(found: Findings) -> Iterator[str]:
    if learner := dict(found.model.history).get("Learner"):
        yield f"Learner: {learner}."
    if found.rows.groups is not None:
        column, units = found.model.encoding.group, found.rows.units
        if units is not None:
            yield f"The intervals allow for {units.max() + 1:,} groups of rows, by {column}."
        if units is None or found.by == column:
            yield f"Within a single value of {column}, the intervals take rows as independent."
    if found.remarks:
        yield f"Reading {found.source}: {'; '.join(found.remarks)}."


def _development(found: Findings) -> dict[str, Measured]:
    return {own[0]: Measured(*own[1:]) for own in found.model.development}


def _measure_title(found: Findings, name: str) -> str:
    if name == "auc" and found.rows.classes > 2:
        return "Macro AUC"
    return TITLES.get(name, name.replace("_", " ").capitalize())


def _number(name: str, value: float | None) -> str:
    if value is None:
        return ""
    if name in RATIOS:
        return (f"{value:.2f}" if abs(value) < 1e4 else f"{value:.1e}").replace("-", "−")
    return (
        f"{MEASURES['error'].number(value)}%" if name in SHARES else MEASURES["auc"].number(value)
    )


def _cell(name: str, measured: Measured) -> str:
    value, low, high = (_number(name, own) for own in measured)
    return f"{value} ({low.rstrip('%')} to {high.rstrip('%')})" if low else value


# --------------------------------------------------------------------------------------------------
# The terminal and the PDF
# --------------------------------------------------------------------------------------------------


def as_text(found: Findings) -> str:
    """Return the findings for a terminal."""
    parts = [_title(found), *(textwrap.fill(text, WIDTH) for text in _answer(found))]
    for section in (_overall(found), *_details(found)):
        tables = "\n\n".join(_aligned(table, section.left) for table in section.tables)
        parts.append(f"{section.heading}\n{tables}\n{textwrap.fill(section.note, WIDTH)}".rstrip())
    parts.append("\n".join(textwrap.fill(note, WIDTH) for note in _notes(found)))
    return "\n\n".join(filter(None, parts))


def _aligned(table: list[list[str]], left: int) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    pads = [str.ljust] * left + [str.rjust] * (len(widths) - left)
    cells = (zip(pads, line, widths, strict=True) for line in table)
    return "\n".join("  ".join(["", *(pad(c, w) for pad, c, w in own)]).rstrip() for own in cells)


def write_pdf(found: Findings, path: Path) -> None:
    """Write the findings, with the curves, as a PDF."""
    from linlab.plot.validating import curves  # Printing needs neither matplotlib nor Typst.
    from linlab.report.typeset.typesetter import Typesetter

    typesetter, (result, *cautions) = Typesetter(), map(plain, _answer(found))
    blocks = [*prose([f"#v(1em)#text(size: 11pt)[{result}]", *map("#strong[{}]".format, cautions)])]
    blocks += _blocks(_overall(found))
    if np.ptp(found.rows.t):
        pdf, width = curves(found.rows, found.model.threshold)
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "curves.pdf")).write_bytes(pdf)
            image = {"file": typesetter.attach(file), "width": 1.14 * width}  # to fill the line
        blocks.append({"kind": "panel", "grids": [], "images": [image], "note": _caption(found)})
    for section in _details(found):
        blocks += _blocks(section)
    blocks += [heading("Notes"), {"kind": "small print", "text": plain(" ".join(_notes(found)))}]
    typesetter.write("report.typ", {"title": _title(found), "author": "", "blocks": blocks}, path)


def _caption(found: Findings) -> str:
    if found.rows.classes > 2:
        return "Each class is set against the rest, and these two-class problems are pooled."
    return found.rows.probabilistic * (
        "The calibration curve divides the rows by quantiles of the predicted probability. Net "
        "benefit is the true positives less the false positives, which are weighted by the odds of "
        "the threshold. The model is useful at thresholds where it lies above both alternatives."
    )


def _blocks(section: Section) -> Iterator[Block]:
    yield heading(plain(section.heading))
    for table in section.tables:
        header, *lines = ([plain(cell) for cell in line] for line in table)
        align = ("l" * section.left).ljust(len(header), "r")
        note = plain(section.note) if section.note and table is section.tables[-1] else ""
        yield {"kind": "panel", "grids": [grid(align, header, [lines])], "images": [], "note": note}
