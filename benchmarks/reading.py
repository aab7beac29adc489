"""Reading a table, beside `np.loadtxt` on the same numbers in a clean file."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import linlab
from harness import Case
from inputs import generated
from linlab.store.record import Array

SHAPES = (200_000, 100), (500, 5000), (500_000, 5)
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
