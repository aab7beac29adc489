"""Read data files of any supported format."""

from collections.abc import Sequence
from pathlib import Path

from linlab.data.build import build
from linlab.data.dataset import Dataset, Encoding, Examples
from linlab.data.delimited import read_table
from linlab.data.encode import check_numbers
from linlab.data.formats import open_tables
from linlab.data.match import match
from linlab.store.record import Array


def load(
    path: str | Path,
    *,
    label: str | None = None,
    positive: str | Sequence[str] | None = None,
    negative: str | Sequence[str] | None = None,
    drop: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    names: str | Path | None = None,
) -> Dataset:
    """The data set in a table, a course pair, or a `.names` and `.data` pair.

    `label` names a table's label column. `positive` alone sets one class against the rest; with
    `negative`, only those two are kept. `drop` names columns to leave out, and `names` the
    `.names` file if it is not the one beside the data. `group` names a column whose rows belong
    together, and `time` one that orders the rows; neither is a feature.
    """
    sides = (",".join(v) if isinstance(v, list | tuple) else v for v in (positive, negative))
    label, positive, negative = (v if v is None else str(v) for v in (label, *sides))
    drop = [str(name) for name in ([drop] if isinstance(drop, str | int) else drop or ())]
    expected = [*drop, label] if label else drop
    table, labels = open_tables(Path(path), Path(names) if names else None, expected)
    return build(
        table, labels, label, positive, negative, drop, group and str(group), time and str(time)
    )


def read_examples(
    path: str | Path, encoding: Encoding, *, names: str | Path | None = None
) -> Examples:
    """Every row of a file, with or without labels, encoded as a model's training rows were."""
    expected = encoding.fields if encoding.headed else ()
    table, labels = open_tables(
        Path(path), Path(names) if names else None, expected, encoding.declarations, False
    )
    return match(table, labels, encoding)


def read_numbers(path: str | Path) -> Array:
    """A vector, written as one column or one row."""
    table = read_table(Path(path))
    for column in table.columns:
        check_numbers(column)
    return table.values.ravel()
