"""A data set in memory, whatever file it came from."""

from collections.abc import Iterable
from dataclasses import dataclass

from linlab.record import Array, Record


@dataclass(frozen=True)
class Feature(Record):
    """A column of the file: numeric, or one indicator column for each of its `levels`."""

    name: str
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Encoding(Record):
    """How rows of a file become rows of X and entries of t. A saved model carries it."""

    features: tuple[Feature, ...]
    label: str
    classes: tuple[str, str]  # the names of t = 0 and t = 1

    @property
    def columns(self) -> list[str]:
        """A name for each column of X, such as `age` or `colour=red`."""
        return [
            name
            for feature in self.features
            for name in [f"{feature.name}={level}" for level in feature.levels] or [feature.name]
        ]


@dataclass(frozen=True, eq=False)
class Dataset(Record):
    """X is n × d float64 with NaN for unknown values; t is n integers, 0 or 1."""

    X: Array
    t: Array
    encoding: Encoding
    identifiers: Array | None = None  # the file's own names for its rows
    remarks: tuple[str, ...] = ()  # what the reader decided, a short phrase each
    bayes_error: float | None = None  # known only for generated data

    def names(self, rows: Iterable[int]) -> list[str]:
        """The examples' identifiers or, without any, class and position: `PosExample5`."""
        if self.identifiers is not None:
            return [str(self.identifiers[row]) for row in rows]
        return [f"{'Pos' if self.t[row] else 'Neg'}Example{row + 1}" for row in rows]
