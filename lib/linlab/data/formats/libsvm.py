"""Read LIBSVM's format: on each line a label, then `column:value` for each value other than 0.

A `qid:` after the label numbers the query to which the row belongs, and so is its group.
"""

import re
from array import array
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from linlab.data.files import limits
from linlab.data.formats.training_file import TrainingFile
from linlab.data.table import Table
from linlab.errors import LinlabError

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
LINE = re.compile(rf"{NUMBER}(?:\s+qid:(\d{{1,15}}))?(?:\s+\d{{1,9}}:{NUMBER})*", re.A)
SEPARATOR = ":"


def is_libsvm(head: list[str], trained: TrainingFile | None) -> bool:
    """Say whether the first lines have LIBSVM's form, each with its columns in order.

    A row of zeros is only its label, which shows the format only to a model that was trained on it.
    """
    lines = [line for line in map(_without_comment, head[:20]) if line]
    usual = trained and trained.encoding.separator == SEPARATOR and trained.encoding.features[1:]
    if not any(usual or ":" in line for line in lines) or not all(map(LINE.fullmatch, lines)):
        return False
    columns = [list(map(int, re.findall(r"(\d+):", line))) for line in lines]
    return all(found == sorted(set(found)) for found in columns)


def read_libsvm(path: Path, text: Iterable[str], expected: Collection[str]) -> Table:
    """Return the table in the lines of a LIBSVM file.

    A column among the `expected` names that no line mentions is all 0.
    """
    lines: list[int] = []
    labels, sizes, entries = [], [], array("d")
    queries: dict[int, int] = {}  # by row
    for at, line in enumerate(map(_without_comment, text), 1):
        if not line:
            continue
        if not (match := LINE.fullmatch(line)):
            raise LinlabError(f"{path}, line {at}: expected LIBSVM's form, as in `+1 3:0.5 7:2`")
        if match[1]:
            queries[len(lines)] = int(match[1])
            line = line.replace(f"qid:{match[1]}", "")
        label, *pairs = map(float, line.replace(":", " ").split())
        lines.append(at)
        labels.append(label)
        sizes.append(len(pairs) // 2)
        entries.extend(pairs)
    columns, numbers = np.frombuffer(entries).reshape(-1, 2).T
    known = [int(name[1:]) for name in expected if re.fullmatch(r"x[0-9]{1,9}", name)]
    first, last = (
        min([int(columns.min(initial=1)), *known]),
        max([int(columns.max(initial=1)), *known]),
    )
    limits.check_size(path, len(lines), last + 1 - first)
    names = (*(f"x{j}" for j in range(first, last + 1)), *(["qid"] if queries else []), "label")
    values = np.zeros((len(lines), len(names)))
    values[np.repeat(np.arange(len(lines)), sizes), columns.astype(np.intp) - first] = numbers
    values[:, -1] = labels
    if queries:
        values[:, -2] = [queries.get(row, np.nan) for row in range(len(lines))]
    return Table(
        path,
        names,
        values,
        {},
        lambda row, _: lines[row],
        ("LIBSVM format",),
        stored={len(names) - 2: "group"} if queries else {},
        separator=SEPARATOR,
    )


def _without_comment(line: str) -> str:
    return line.partition("#")[0].strip()
