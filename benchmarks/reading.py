"""Reading a table, beside `np.loadtxt` on the same numbers in a clean file, or beside pandas."""

import csv
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

import linlab
from harness import Case
from inputs import generated
from linlab.store.record import Array

SHAPES = (200_000, 100), (500, 5000), (500_000, 5)
MIXED_ROWS = 300_000
Answer = tuple[Array, Array]


def late_unknown(text: str) -> str:
    """The last row's first cell, which no look at the top of the file can foresee."""
    above, _, last = text.rstrip().rpartition("\n")
    return f"{above}\nNA,{last.partition(',')[2]}\n"


def decimal_commas(text: str) -> str:
    return text.replace(",", ";").replace(".", ",")


# The work, how the clean file is saved for it, and the most that it may cost beside np.loadtxt.
FORMS: list[tuple[str, Callable[[str], str], float]] = [
    ("reading a CSV", str, 1.2),
    ("reading a CSV, one late unknown", late_unknown, 2),
    ("reading a CSV, decimal commas", decimal_commas, 2),
]


def cases() -> Iterator[Case]:
    for n, d in SHAPES:
        with TemporaryDirectory() as folder:
            for work, resave, cost in FORMS:
                yield reading_case(Path(folder), n, d, work, resave, cost)
    with TemporaryDirectory() as folder:
        yield mixed_case(Path(folder))


def reading_case(
    folder: Path, n: int, d: int, work: str, resave: Callable[[str], str], cost: float
) -> Case:
    clean, saved = folder / "clean.csv", folder / "saved.csv"

    @cache
    def path() -> Path:
        if not clean.exists():
            np.savetxt(clean, np.column_stack(generated(n, d)), "%.6g", ",")
        saved.write_text(resave(clean.read_text()))
        return saved

    def ours() -> Answer:
        data = linlab.load(path())
        return data.X, data.t

    def peer() -> Answer:
        table = np.loadtxt(clean, delimiter=",")
        return table[:, :-1], table[:, -1]

    def correct(answer: Answer, ours: Answer) -> bool:
        X, t = peer() if answer is ours else answer
        if resave is late_unknown:
            X[-1, 0] = np.nan
        return np.array_equal(X, ours[0], equal_nan=True) and np.array_equal(t, ours[1])

    return Case(work, f"{n:,} × {d:,}", 1 / cost, ours, {"np.loadtxt": peer}, correct)


def mixed_columns(n: int) -> dict[str, Array]:
    """Bookings: numbers, blanks, small and large categories, dates, timestamps and quoted text."""
    rng = np.random.default_rng(0)
    moments = np.datetime64("2020-01-01T00:00:00") + 311 * rng.permutation(n)
    columns = {
        "booked": moments.astype(str),
        "arrival": moments.astype("datetime64[D]").astype(str),
        "price": rng.lognormal(4, 1, n).round(2),
        "lead_time": rng.geometric(0.01, n),
        "rating": np.where(rng.random(n) < 0.3, "", (rng.integers(10, 51, n) / 10).astype(str)),
        "meal": rng.choice(["bed_and_breakfast", "half_board", "none", ""], n),
        "channel": rng.choice(["direct", "corporate", "travel agent"], n),
        "country": np.char.add("c", rng.integers(0, 60, n).astype(str)),
        "agent": np.char.add("Travel, branch ", rng.integers(0, 5000, n).astype(str)),
    }
    columns |= {f"count{j}": rng.poisson(j, n) for j in range(1, 7)}
    return columns | {"label": rng.choice(["no", "yes"], n)}


def mixed_case(folder: Path) -> Case:
    @cache
    def path() -> Path:
        columns = mixed_columns(MIXED_ROWS)
        with (folder / "mixed.csv").open("w", newline="") as file:
            rows = zip(*(column.tolist() for column in columns.values()), strict=True)
            csv.writer(file, lineterminator="\n").writerows([list(columns), *rows])
        return folder / "mixed.csv"

    def correct(answer: Any, ours: Any) -> bool:
        data = linlab.load(pd.read_csv(path()) if answer is ours else answer)
        return np.array_equal(data.X, ours.X, equal_nan=True) and np.array_equal(data.t, ours.t)

    work, peers = "reading a CSV, mixed columns", {"pandas.read_csv": lambda: pd.read_csv(path())}
    return Case(work, f"{MIXED_ROWS:,} × 16", 1 / 3, lambda: linlab.load(path()), peers, correct)
