"""A data set in memory, whatever file it came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from linlab.arrays import spans_of
from linlab.data.documents import Documents
from linlab.data.files import limits
from linlab.store.record import Array, Record
from linlab.wording import counted, listed

MOST_INDICATORS = 64  # that a learner is given for one category


@dataclass(frozen=True)
class Feature(Record):
    """A column to learn from: a category if it has `levels`, and else a number, date or text."""

    name: str
    levels: tuple[str, ...] = ()  # the first is empty in a tick box, where a blank is a value
    lenient: bool = False  # whether a word among its numbers is an unknown value, and no error
    kind: str = ""  # "date" or "text"
    sentinels: tuple[float, ...] = ()  # the numbers that stand for an unknown value
    parts: tuple[str, ...] = ()  # those of a date that are used: trend, month, weekday and hour
    day_first: bool = True  # whether 01/02/2024 is in February

    @property
    def role(self) -> str:
        """What the column holds: number, category, date or text."""
        return self.kind or ("category" if self.levels else "number")

    @property
    def indicated(self) -> range:
        """The indices of the levels that get an indicator column: all, or the second of two."""
        return range(len(self.levels) == 2, len(self.levels))

    @property
    def width(self) -> int:
        """The number of the feature's columns of X. Text has none."""
        return len(self.indicated) if self.levels else int(self.kind != "text")

    @property
    def columns(self) -> list[str]:
        """The names of the feature's columns of X."""
        return [f"{self.name}={self.levels[i]}" for i in self.indicated] or [self.name] * self.width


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


@dataclass(frozen=True, eq=False)
class ColumnSummary(Record):
    """What the training columns were like, for `linlab.data.columns.shift`. It holds no rows.

    Unless its comment says otherwise, an array has an entry or a row for each feature.
    """

    rows: int
    sampled: int  # how many of the rows the quantiles and their shares come from
    group_size: float  # the mean size of a row's group, which is 1 without groups
    correlation: Array  # between rows of the same group
    unknown: Array  # the share of the rows
    zero: Array  # the share of the known values
    median: Array
    tails: Array  # Hill's sum and its number of terms, each for below, above and towards zero
    quantiles: Array  # of the values other than zero
    below: Array  # the shares of those values below each quantile, and then at or below each
    levels: Array  # the shares of the levels, for one category after another
    seen_once: Array  # the share of the rows whose level no other row has


@dataclass(frozen=True)
class Encoding(Record):
    """How rows of a file become rows of X and entries of t. A saved model carries it."""

    features: tuple[Feature, ...]
    label: str
    classes: tuple[str, ...]  # the names of t = 0, t = 1 and so on
    against_rest: bool = False  # whether t = 0 stands for every class but the positive one
    fields: tuple[str, ...] = ()  # all the file's columns, in order
    headed: bool = False  # whether the file named them itself
    identifier: str | None = None  # the column that names the rows
    declarations: Declarations | None = None
    group: str | None = None  # the column whose equal values mark rows that belong together
    time: str | None = None  # the column that orders the rows
    members: tuple[tuple[str, ...], ...] = ()  # the labels of each class, and last of none
    missing: tuple[str, ...] | None = None  # the marks of an unknown value, if not the usual ones
    separator: str = ","  # the character between the file's cells
    decimal_marks: str = ".,"  # the file's decimal mark, or both if that is not known
    binary: tuple[str, ...] | None = None  # the numeric features of only 0 and 1, if known
    unseen_as_unknown: bool = False  # or else a new category has indicators that are all 0
    ranges: tuple[tuple[float, float], ...] = field(default=(), compare=False)  # of the features
    summary: ColumnSummary | None = field(default=None, compare=False, repr=False)

    @property
    def sides(self) -> tuple[tuple[str, ...], ...]:
        """The labels of each class and last of none: `members`, or else the classes' names."""
        return self.members or (*((name,) for name in self.classes), ())

    @property
    def probability_columns(self) -> list[str]:
        """The headings of predicted probabilities: that of class 1, or of each of more classes."""
        names = [f"probability_{name}" for name in self.classes]
        return names if len(names) > 2 else ["probability"]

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
        return spans_of(feature.width for feature in self.features)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether every feature is a number, so that X holds the features as they are."""
        return not any(feature.levels or feature.kind for feature in self.features)

    def without_sentinels(self, X: Array) -> Array:
        """Return X with NaN in place of the numbers that stand for an unknown value."""
        if self._sentinels and X.shape[1] == self.spans[-1].stop:
            X = X.copy()
            for column, values in self._sentinels.items():
                X[np.isin(X[:, column], values), column] = np.nan
        return X

    @cached_property
    def _sentinels(self) -> dict[int, tuple[float, ...]]:
        pairs = zip(self.spans, self.features, strict=True)
        return {span.start: feature.sentinels for span, feature in pairs if feature.sentinels}


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Rows of features as they are, with one column of `values` for each feature.

    A category is the index of its level, a date is in seconds since 1970, and a text is the index
    of its row in `documents[name]`. An unknown value is NaN. Indexing selects rows, and numpy sees
    the table as the matrix X.
    """

    encoding: Encoding
    values: Array
    documents: Mapping[str, Documents] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Array | slice) -> "FeatureTable":
        return replace(self, values=self.values[rows])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.matrix(), dtype, copy=copy or None)

    def widths(self, coded: Mapping[int, Array]) -> list[int]:
        """Return each feature's number of columns in `matrix(coded)`."""
        features = enumerate(self.encoding.features)
        return [coded[j].shape[1] if j in coded else feature.width for j, feature in features]

    def matrix(self, coded: Mapping[int, Array] | None = None) -> Array:
        """Return X: the numbers and dates, and indicator columns for the categories.

        `coded` maps the index of a feature to the columns that it is to have instead.
        """
        features, coded = self.encoding.features, coded or {}
        if self.encoding.is_numeric and not coded:
            return self.values
        widths = self.widths(coded)
        limits.check_size("the data", len(self), sum(widths))
        X, spans = np.zeros((len(self), sum(widths))), spans_of(widths)
        kept = [j for j, f in enumerate(features) if widths[j] and not (j in coded or f.levels)]
        X[:, [spans[j].start for j in kept]] = self.values[:, kept]
        for j, feature in enumerate(features):
            if j in coded:
                X[:, spans[j]] = coded[j]
            elif feature.levels:
                codes = self.values[:, j, None]
                X[:, spans[j]] = codes == feature.indicated
                X[np.isnan(codes[:, 0]), spans[j]] = np.nan
        return X

    @classmethod
    def from_matrix(cls, encoding: Encoding, X: Array) -> "FeatureTable":
        """Return the table whose matrix is X. Texts, which X does not hold, are unknown."""
        values = np.full((len(X), len(encoding.features)), np.nan)
        for j, (feature, span) in enumerate(zip(encoding.features, encoding.spans, strict=True)):
            if feature.width == 1 and len(feature.levels) != 1:
                values[:, j] = X[:, span.start]
            elif feature.levels:
                held = X[:, span] == 1
                values[:, j] = np.where(held.sum(axis=1) == 1, held.argmax(axis=1), np.nan)
        return cls(encoding, values)


@dataclass(frozen=True, eq=False)
class Dataset(Record):
    """Labelled rows, ready to learn from.

    `values` and `documents` hold the features as in a `FeatureTable`. t holds the n classes, as
    integers from 0.
    """

    values: Array
    t: Array
    encoding: Encoding
    identifiers: Array | None = None  # the file's own names for its rows
    remarks: tuple[str, ...] = ()  # what the reader decided, a short phrase each
    bayes_error: float | None = None  # known only for generated data
    groups: Array | None = None  # a number for each row, shared by rows that belong together
    times: Array | None = None  # a number for each row, larger for later ones
    cautions: tuple[str, ...] = ()  # what may make the results misleading, a sentence each
    unused: Array | None = None  # a number for each row, shared by rows equal in left-out columns
    documents: Mapping[str, Documents] = field(default_factory=dict)
    left_out: tuple[tuple[str, str], ...] = ()  # each column that is not used, with the reason

    @property
    def table(self) -> FeatureTable:
        """The features as they are."""
        return FeatureTable(self.encoding, self.values, self.documents)

    @cached_property
    def X(self) -> Array:
        """The features as an n × d matrix laid out like `encoding.columns`; NaN if unknown."""
        return self.table.matrix()

    def names(self, rows: Iterable[int]) -> list[str]:
        """Return the rows' identifiers, or else names from class and position, as `PosExample5`."""
        if self.identifiers is not None:
            return [str(self.identifiers[row]) for row in rows]
        return [example_name(row, self.t[row], len(self.encoding.classes)) for row in rows]


@dataclass(frozen=True, eq=False)
class Examples:
    """New rows for a trained model. t is None without labels, and −1 for a row of another class."""

    table: FeatureTable
    t: Array | None
    identifiers: list[str] | None  # the file's own names for its rows
    remarks: tuple[str, ...]

    @property
    def X(self) -> Array:
        """The features as a matrix, as in a `Dataset`."""
        return self.table.matrix()

    @property
    def names(self) -> list[str]:
        """The identifiers, or else names like `Example5`, which do not reveal the class."""
        return self.identifiers or [example_name(row, -1) for row in range(len(self.table))]


def example_name(row: int, label: int, classes: int = 2) -> str:
    """Return a name like `PosExample5` for a row counted from 0. Only two classes have prefixes."""
    prefix = {0: "Neg", 1: "Pos"}.get(label, "") if classes == 2 else ""
    return f"{prefix}Example{row + 1}"


def facts(data: Dataset) -> dict[str, Any]:
    """Return a data set's `n`, `d` and number of `classes`, its `description` and `cautions`."""
    n, classes = len(data.t), data.encoding.classes
    text = description(data.encoding, np.bincount(data.t, minlength=2).tolist(), data.remarks)
    # No learner is given an indicator for each level of a larger category.
    d = sum(min(feature.width, MOST_INDICATORS) or 1 for feature in data.encoding.features)
    found = {"n": n, "d": d, "classes": len(classes), "description": text}
    return found | {"cautions": list(data.cautions)}


def description(encoding: Encoding, counts: Sequence[int], remarks: Sequence[str]) -> str:
    """Return one line on a data set, given the `counts` of its classes and the reader's remarks."""
    sizes = [f"{name!r} ({count:,})" for name, count in zip(encoding.classes, counts, strict=True)]
    shape = f"{sum(counts):,} rows × {counted(len(encoding.features), 'feature')}"
    if len(sizes) > 2:
        return "; ".join([shape, f"{len(sizes)} classes, {listed(sizes)}", *remarks])
    return "; ".join([shape, f"positive class {sizes[1]}, negative {sizes[0]}", *remarks])
