"""What a splitter may know of a data set: its classes, which rows belong together, their order."""

from dataclasses import dataclass, replace

import numpy as np

from linlab.data.dataset import Dataset
from linlab.experiment.copies import copies
from linlab.store.record import Array
from linlab.wording import counted


@dataclass(frozen=True, eq=False)
class Roles:
    t: Array
    groups: Array | None = None  # numbered from 0; a group stays on one side of every split
    times: Array | None = None  # no run trains on a row as late as one that it tests
    together: str = ""  # a clause on the groups
    clock: str = ""  # the column that gives the times
    copies: int = 0  # rows that repeat an earlier one

    def only(self, rows: Array) -> "Roles":
        groups = (
            None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        )
        times = None if self.times is None else self.times[rows]
        return replace(self, t=self.t[rows], groups=groups, times=times)


def roles_of(data: Dataset) -> Roles:
    groups, clauses, copied = data.groups, [], 0
    if groups is not None:
        count = counted(len(np.unique(groups)), "group")
        clauses.append(f"rows with the same {data.encoding.group} ({count})")
    if (twins := copies(data)) is not None:
        copied = len(twins) - len(np.unique(twins))
        repeated = len(twins) - len(np.unique(2 * twins + data.t))
        groups = twins if groups is None else _linked(groups, twins)
        exact = f"exact copies ({counted(repeated, 'repeated row')})"
        clauses.append(exact if repeated else "rows that differ only in their label")
    if groups is not None:
        groups = np.unique(groups, return_inverse=True)[1]
    together = f"{' and '.join(clauses)} stay on one side of every split" if clauses else ""
    return Roles(data.t, groups, data.times, together, data.encoding.time or "", copied)


def _linked(first: Array, second: Array) -> Array:
    """Groups that hold together whatever either numbering does."""
    from scipy.sparse import coo_array, csgraph

    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][first]
