"""Use a model's training file to settle the layout of a file of new rows.

A few rows, or one, often leave their separator, header and decimal mark in doubt. The training file
then decides, so that a row is read alone as it would be among many.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from linlab.data.dataset import Encoding, Feature
from linlab.data.files.opening import folded, tidy
from linlab.data.notation import EITHER, MISSING, is_number, is_word, polarity


@dataclass(frozen=True)
class TrainingFile:
    """What a model's encoding records about the file that it was trained on."""

    encoding: Encoding

    def is_header(self, row: Sequence[str]) -> bool:
        """Say whether the row names every feature."""
        if not self.encoding.headed or len(row) < len(self._features):
            return False
        return self._features.keys() <= set(map(_normalised, row))

    def is_example(self, row: Sequence[str]) -> bool:
        """Say whether, in some order of the columns, each cell is one that its feature may hold."""
        return any(all(map(self._may_hold, order, row)) for order in self._orders(row))

    def resembles_example(self, row: Sequence[str], alone: bool) -> bool:
        """Say whether the first row of a file is an example, and so neither a header nor a title.

        `alone` says that no row follows it. An example may hold a new category. A row of mere
        numbers may be the header that pandas gives to a matrix.
        """
        for order in self._orders(row):
            cells = [(f, cell) for f, cell in zip(order, row, strict=True) if f and cell.strip()]
            known = [cell for feature, cell in cells if self._may_hold(feature, cell)]
            if all(feature.levels or self._may_hold(feature, cell) for feature, cell in cells) and (
                alone or (known and self.encoding.headed) or any(map(is_word, known))
            ):
                return True
        return False

    def numeric_cells(
        self, header: Sequence[str], rows: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Return each row's cells under numeric features, as only they prove a decimal mark."""
        if header and self.encoding.headed:
            orders = [[self._features.get(_normalised(name)) for name in header]]
        else:
            orders = list(self._orders(rows[0])) if rows else []
        if not orders:
            return list(map(list, rows))
        numeric = {j for order in orders for j, f in enumerate(order) if f and not f.levels}
        return [[cell for j, cell in enumerate(row) if j in numeric] for row in rows]

    def decimal_marks(self, separator: str) -> str:
        """Return the decimal marks to assume for a file with this separator.

        The separator is empty for a format that needs none. If it differs from that in training,
        another program wrote the file, and its decimal mark may differ too.
        """
        marks = self.encoding.decimal_marks
        if separator == self.encoding.separator and marks != EITHER:
            return marks
        return {",": ".", ";": marks if marks == "," else EITHER}.get(separator, marks)

    @cached_property
    def _features(self) -> dict[str, Feature]:
        return {folded(feature.name): feature for feature in self.encoding.features}

    @cached_property
    def _values(self) -> dict[str, frozenset[str]]:
        """For each feature, its levels and the markers of an unknown value."""
        unknown = MISSING | set(map(folded, self.encoding.missing or ()))
        return {f.name: unknown.union(map(folded, f.levels)) for f in self.encoding.features}

    def _orders(self, row: Sequence[str]) -> Iterator[list[Feature | None]]:
        """Yield each column's feature, or None, for each order of columns as long as the row."""
        for order in self.encoding.orders:
            if len(order) == len(row):
                yield [self._features.get(folded(name)) for name in order]

    def _may_hold(self, feature: Feature | None, cell: str) -> bool:
        if feature is None or (not feature.levels and not is_word(cell)):
            return True
        if _normalised(cell) in self._values[feature.name]:
            return True
        if feature.levels:
            return is_number(cell) and any(map(is_number, feature.levels))
        return bool(polarity(tidy(cell))) and len(cell.strip()) > 1  # True, for 1


def _normalised(cell: str) -> str:
    return folded(tidy(cell))
