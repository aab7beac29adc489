"""The runs of a study on one data set, as the later stages see them."""

from dataclasses import dataclass
from enum import StrEnum

from linlab.store.record import Array, Record


class SplitKind(StrEnum):
    """What a built-in splitter did, as the `split` column of the tables says it."""

    RANDOM = "random"
    IN_ORDER = "in order"
    SHUFFLED = "shuffled"  # because the file is sorted by class
    FOLDS = "folds"
    FORWARD = "forward"


@dataclass(frozen=True, eq=False)
class Splits(Record):
    """`train` and `test` have a row of indices for each run, padded with −1.

    At `fractions[j]`, run i trains on the first `sizes[i, j]` of its training rows.
    """

    train: Array
    test: Array
    fractions: Array
    sizes: Array
    units: Array | None  # for each row, the unit that counts as independent, if not the row itself
    method: str
    noun: str  # what to call a run
    description: str
    together: str  # which rows stay on one side, if any do
    copies: int  # rows that stay with an earlier one, which they repeat
    sampled: int  # how many rows the runs use, if not all
    groups: Array | None  # for each row, the group that a learner's own splits are to keep whole
    prior_shift: float  # what log odds lack, if the training rows favour a rare class

    def run(self, i: int) -> tuple[Array, Array]:
        return self.train[i][self.train[i] >= 0], self.test[i][self.test[i] >= 0]
