"""Time and memory of whole commands on large tables: `python benchmarks/large.py`."""

import os
import time
from pathlib import Path
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory

import numpy as np

from inputs import FILES, SHARED, generated
from workflow import BIN


def numbers(path: Path, n: int, d: int) -> Path:
    """In a wide table the class moves thirty columns, or there would be nothing to recommend."""
    X, t = generated(n, d)
    if n < d:
        X[:, :30] += t[:, None]
    header = ",".join([*(f"x{j}" for j in range(d)), "label"])
    np.savetxt(path, np.column_stack([X, t]), "%.5g", ",", header=header, comments="")
    return path


def categories(path: Path, n: int, d: int, levels: int) -> Path:
    """The first of the columns decides 70% of the labels."""
    rng = np.random.default_rng(0)
    codes = rng.integers(levels, size=(n, d))
    rows = np.column_stack([codes, rng.random(n) < 0.3 + 0.4 * (codes[:, 0] % 2)])
    header = ",".join([*(f"x{j}" for j in range(d)), "label"])
    np.savetxt(path, rows, "v%d," * d + "%d", header=header, comments="")
    return path


def cost(*arguments: Path | str) -> str:
    """From an empty folder: the time, and the peak resident size of the largest process."""
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        child = Popen([BIN / "linlab", *arguments], cwd=folder, stdout=DEVNULL, stderr=DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"failed: linlab {' '.join(map(str, arguments))}")
        return f"{time.perf_counter() - start:.1f} s | {usage.ru_maxrss / 1e6:.1f} GB"


def main() -> None:
    print("| Command | Data | Time | Largest process |\n|---|---|--:|--:|")
    with TemporaryDirectory() as scratch:
        tables = {
            "pima, 768 × 8": SHARED / "datasets" / "suite" / "pima.csv",
            "adult, 32,561 × 14": FILES["adult"],
            "letter, 8,000 × 16, 26 classes": SHARED / "datasets" / "classes" / "letter.csv.gz",
            "1,000,000 × 20": numbers(Path(scratch, "tall.csv"), 1_000_000, 20),
            "200 × 15,000": numbers(Path(scratch, "wide.csv"), 200, 15_000),
            "100,000 × two of 990 values": categories(Path(scratch, "two.csv"), 100_000, 2, 990),
            "5,000 × ten of 900 values": categories(Path(scratch, "ten.csv"), 5000, 10, 900),
        }
        for name, path in tables.items():
            if path.exists():
                print(f"| `linlab compare` | {name} | {cost('compare', path)} |", flush=True)
    for name, path in (("A, B and usps", FILES["usps"].parent), ("adult", FILES["adult"])):
        if path.exists():
            print(f"| `linlab run` | {name} | {cost('run', '--data', path)} |", flush=True)


if __name__ == "__main__":
    main()
