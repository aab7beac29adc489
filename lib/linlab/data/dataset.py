"""A data set in memory, whatever file it came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from linlab.store.record import Array, Record
from linlab.wording import counted


@dataclass(frozen=True)
class Feature(Record):
    """A column to learn from, which is categorical if it has `levels` and otherwise numeric."""

    name: str
    levels: tuple[str, ...] = ()
    lenient: bool = False  # whether a word among its numbers is an unknown value, and no error

    @property
    def indicated(self) -> range:
        """The indices of the levels that get an indicator column: all, or the second of two."""
        return range(len(self.levels) == 2, len(self.levels))

    @property
    def columns(self) -> list[str]:
        """The names of the feature's columns of X."""
        return [f"{self.name}={self.levels[i]}" for i in self.indicated] or [self.name]


@dataclass(frozen=True)
class Attribute(Record):
    """What a file declares of a column. A discrete one without `values` finds them in the data."""

    name: str
    kind: str  # continuous, discrete, output, ignore, identifier, string or undeclared
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Declarations(Record):
    """What a `.names` or ARFF file says of each value of an example, in order."""

    form: str  # CS 760, C4.5 or ARFF
    attributes: tuple[Attribute, ...]


@dataclass(frozen=True)
class Encoding(Record):
    """How rows of a file become rows of X and entries of t. A saved model carries it."""

    features: tuple[Feature, ...]
    label: str
    classes: tuple[str, str]  # the names of t = 0 and t = 1
    against_rest: bool = False  # whether t = 0 stands for every class but the positive one
    fields: tuple[str, ...] = ()  # all the file's columns, in order
    headed: bool = False  # whether the file named them itself
    identifier: str | None = None  # the column that names the rows
    declarations: Declarations | None = None
    group: str | None = None  # the column whose equal values mark rows that belong together
    time: str | None = None  # the column that orders the rows
    members: tuple[tuple[str, ...], ...] = ()  # the labels of t = 0, of t = 1, and of neither
    missing: tuple[str, ...] | None = None  # the marks of an unknown value, if not the usual ones
    separator: str = ","  # the character between the file's cells
    decimal_marks: str = ".,"  # the file's decimal mark, or both if that is not known
    binary: tuple[str, ...] | None = None  # the numeric features of only 0 and 1, if known

    @property
    def sides(self) -> tuple[tuple[str, ...], ...]:
        """The labels of t = 0, of t = 1 and of neither: `members`, or else the classes' names."""
        return self.members or ((self.classes[0],), (self.classes[1],), ())

    @cached_property
    def orders(self) -> list[tuple[str, ...]]:
        """The orders of columns that new rows without a header may have.

        They are the training file's columns or the features alone, each with or without the label.
        """
        features = tuple(feature.name for feature in self.features)
        unlabelled = tuple(name for name in self.fields if name != self.label)
        return list(dict.fromkeys([self.fields, unlabelled, features, (*features, self.label)]))

    @property
    def columns(self) -> list[str]:
        """A name for each column of X, such as `age` or `colour=red`."""
        return [name for feature in self.features for name in feature.columns]

    @cached_property
    def spans(self) -> list[slice]:
        """Each feature's columns of X."""
        ends = accumulate((len(feature.indicated) or 1 for feature in self.features), initial=0)
        return [slice(*pair) for pair in pairwise(ends)]


@dataclass(frozen=True, eq=False)
class Dataset(Record):
    """Labelled rows, ready to learn from.

    X is n × d float64, with NaN for unknown values. t holds the n classes, as integers 0 or 1.
    """

    X: Array
    t: Array
    encoding: Encoding
    identifiers: Array | None = None  # the file's own names for its rows
    remarks: tuple[str, ...] = ()  # what the reader decided, a short phrase each
    bayes_error: float | None = None  # known only for generated data
    groups: Array | None = None  # a number for each row, shared by rows that belong together
    times: Array | None = None  # a number for each row, larger for later ones
    cautions: tuple[str, ...] = ()  # what may make the results misleading, a sentence each
    unused: Array | None = None  # a number for each row, shared by rows equal in left-out columns

    def names(self, rows: Iterable[int]) -> list[str]:
        """Return the rows' identifiers, or else names from class and position, as `PosExample5`."""
        if self.identifiers is not None:
            return [str(self.identifiers[row]) for row in rows]
        return [example_name(row, self.t[row]) for row in rows]


@dataclass(frozen=True, eq=False)
class Examples:
    """New rows for a trained model. t is None without labels, and −1 for a row of neither class."""

    X: Array
    t: Array | None
    identifiers: list[str] | None  # the file's own names for its rows
    remarks: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """The identifiers, or else names like `Example5`, which do not reveal the class."""
        return self.identifiers or [example_name(row, -1) for row in range(len(self.X))]


def example_name(row: int, label: int) -> str:
    """Return a name like `PosExample5` for a row counted from 0, with a prefix for class 0 or 1."""
    return f"{'Pos' if label == 1 else 'Neg' if label == 0 else ''}Example{row + 1}"


def facts(data: Dataset) -> dict[str, Any]:
    """Return a data set's size `n` and `d`, its one-line `description` and its `cautions`."""
    (n, d), (negative, positive) = data.X.shape, data.encoding.classes
    counts = [n - int(data.t.sum()), int(data.t.sum())]
    parts = (
        f"{n:,} rows × {counted(d, 'column')}",
        f"positive class {positive!r} ({counts[1]:,}), negative {negative!r} ({counts[0]:,})",
        *data.remarks,
    )
    return {"n": n, "d": d, "description": "; ".join(parts), "cautions": list(data.cautions)}
