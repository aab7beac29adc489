"""Read LIBSVM's format: on each line a label, then `column:value` for each value other than 0."""

import re
from array import array
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from linlab.data import limits
from linlab.data.table import Table
from linlab.errors import LinlabError

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
LINE = re.compile(rf"{NUMBER}(?:\s+\d{{1,9}}:{NUMBER})*", re.A)


def is_libsvm(head: list[str]) -> bool:
    """Whether the first lines have that form, each with its columns in order."""
    lines = [line for line in map(_bare, head[:20]) if line]
    if not any(":" in line for line in lines) or not all(map(LINE.fullmatch, lines)):
        return False
    columns = [list(map(int, re.findall(r"(\d+):", line))) for line in lines]
    return all(found == sorted(set(found)) for found in columns)


def read_libsvm(path: Path, text: Iterable[str], expected: Collection[str]) -> Table:
    """A column among the `expected` that no line mentions is all 0."""
    lines, labels, sizes, entries = [], [], [], array("d")
    for at, line in enumerate(map(_bare, text), 1):
        if not line:
            continue
        if not LINE.fullmatch(line):
            raise LinlabError(f"{path}, line {at}: expected LIBSVM's form, as in `+1 3:0.5 7:2`")
        label, *pairs = map(float, line.replace(":", " ").split())
        lines.append(at)
        labels.append(label)
        sizes.append(len(pairs) // 2)
        entries.extend(pairs)
    columns, numbers = np.frombuffer(entries).reshape(-1, 2).T
    known = [int(name[1:]) for name in expected if re.fullmatch(r"x[0-9]{1,9}", name)]
    first, last = min(1, int(columns.min()), *known), max([int(columns.max()), *known])
    limits.check_size(path, len(lines), last + 1 - first)
    values = np.zeros((len(lines), last + 2 - first))
    values[np.repeat(np.arange(len(lines)), sizes), columns.astype(np.intp) - first] = numbers
    values[:, -1] = labels
    names = (*(f"x{j}" for j in range(first, last + 1)), "label")
    return Table(path, names, values, {}, lambda row, _: lines[row], ("LIBSVM format",))


def _bare(line: str) -> str:
    return line.partition("#")[0].strip()
