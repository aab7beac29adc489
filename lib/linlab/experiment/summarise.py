"""A study's tables, from the final rows of a data set's errors.csv."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from linlab.experiment.endings import ending
from linlab.experiment.statistics import LEVEL, error_interval, holm, mcnemar, t_test, wilson
from linlab.learners.steps import Status
from linlab.store.tables import Row, grouped, mean_of, read_table, write_table

AVERAGED = (
    "majority_error",
    "log_loss",
    "brier",
    "plug_in_log_loss",
    "plug_in_brier",
    "objective",
    "optimum",
)
COMPARISON_COLUMNS = (
    *("dataset", "fraction", "n_train", "first", "second", "runs", "test"),
    *("difference", "low", "high", "p", "p_holm", "p_paired_t", "verdict", "better"),
)


def write_tables(errors: Sequence[Path], mistakes: Sequence[Path], *outputs: Path) -> None:
    """summary.csv, runs.csv and comparisons.csv, from each data set's two files."""
    summaries: list[Row] = []
    fits: list[Row] = []
    tests: list[Row] = []
    for errors_path, mistakes_path in zip(errors, mistakes, strict=True):
        finals = [row for row in read_table(errors_path) if row["final"]]
        single = all(row["run"] == 0 for row in finals)
        summaries += summary(finals)
        fits += runs(finals)
        tests += comparisons(finals, read_table(mistakes_path) if single else [])
    write_table(outputs[0], summaries)
    write_table(outputs[1], fits)
    write_table(outputs[2], tests, COMPARISON_COLUMNS)


def _count(rows: Sequence[Row], column: str) -> int:
    return round(mean_of(rows, column) or 0)


def summary(finals: Sequence[Row]) -> Iterator[Row]:
    """A row for each learner and fraction, with how many fits ended in each way."""
    for rows in grouped(finals, lambda row: (row["learner"], row["fraction"])).values():
        errors = [row["error"] for row in rows]
        mean = float(np.mean(errors))
        low, high = error_interval(errors, _count(rows, "n_test"), _count(rows, "n_pool"))
        endings = grouped(rows, "status")
        yield {
            **{column: rows[0][column] for column in ("dataset", "learner", "fraction")},
            "n_train": _count(rows, "n_train"),
            "runs": len(rows),
            "error_mean": mean,
            "error_std": float(np.std(errors, ddof=1)) if len(rows) > 1 else None,
            "iterations_mean": mean_of(rows, "iteration"),
            "seconds_mean": mean_of(rows, "seconds"),
            "accuracy_mean": 1 - mean,
            "accuracy_low": 1 - high,
            "accuracy_high": 1 - low,
            **{f"{column}_mean": mean_of(rows, column) for column in AVERAGED},
            **{s.replace(" ", "_"): len(endings.get(s, [])) for s in [*Status, *endings]},
        }


def runs(finals: Sequence[Row]) -> Iterator[Row]:
    """Each fit's row, with its accuracy and that accuracy's interval."""
    for row in finals:
        low, high = wilson(1 - row["error"], row["n_test"])
        kept = {column: value for column, value in row.items() if column != "final"}
        kept["ending"] = ending(row)
        yield kept | {"accuracy": 1 - row["error"], "accuracy_low": low, "accuracy_high": high}


def comparisons(finals: Sequence[Row], mistakes: Sequence[Row]) -> list[Row]:
    """Every pair of learners at every fraction, adjusted together as one family of tests.

    `mistakes` is needed only for a study of one split.
    """
    missed = grouped(mistakes, lambda row: (row["learner"], row["fraction"]))
    table = []
    for fraction, rows in grouped(finals, "fraction").items():
        for (first, a), (second, b) in combinations(grouped(rows, "learner").items(), 2):
            row = {"dataset": a[0]["dataset"], "fraction": fraction, "first": first}
            row |= {"second": second, "n_train": _count(a, "n_train"), "runs": len(a)}
            if len(a) == 1:
                x, y = ({m["row"] for m in missed.get((n, fraction), [])} for n in (first, second))
                estimate, identical = mcnemar(len(x - y), len(y - x), a[0]["n_test"]), x == y
                row["test"] = "exact McNemar"
            else:
                gaps = [x["error"] - y["error"] for x, y in zip(a, b, strict=True)]
                overlap = sum(x["n_test"] for x in a) / sum(x["n_pool"] for x in a)
                estimate, identical = t_test(gaps, overlap), not any(gaps)
                row["test"] = "corrected resampled t"
                row["p_paired_t"] = t_test(gaps).p if a[0]["split"] == "folds" else None
            row |= zip(("difference", "low", "high", "p"), estimate, strict=True)
            row["verdict"] = "identical results" if identical else "no detectable difference"
            table.append(row)
    for row, p in zip(table, holm([row["p"] for row in table]), strict=True):
        row["p_holm"], row["better"] = p, None
        if p < LEVEL:
            row["verdict"] = "different"
            row["better"] = row["first"] if row["difference"] < 0 else row["second"]
    return table
