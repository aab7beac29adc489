"""What one study found on one data set, as the figures read it."""

from functools import cached_property
from pathlib import Path

from linlab.data.dataset import Dataset
from linlab.experiment.splits import Splits
from linlab.store.archive import read_arrays, restore
from linlab.store.record import Array
from linlab.store.tables import Row, grouped, read_table


class Results:
    def __init__(
        self,
        dataset: str,
        colours: dict[str, str],
        data: Path,
        splits: Path,
        errors: Path,
        *trained: Path,
    ) -> None:
        self.dataset, self.colours = dataset, colours
        self.data, self.splits = restore(data, Dataset), restore(splits, Splits)
        self.rows = read_table(errors)
        self._trained = dict(zip(colours, trained, strict=True))

    @cached_property
    def finals(self) -> dict[str, list[Row]]:
        """Each learner's final rows."""
        return grouped((row for row in self.rows if row["final"]), "learner")

    @cached_property
    def largest(self) -> dict[str, list[Row]]:
        """Each learner's final rows at the largest training size, one for each run."""
        sizes = len(self.splits.fractions)
        return {learner: rows[sizes - 1 :: sizes] for learner, rows in self.finals.items()}

    @cached_property
    def traces(self) -> dict[str, list[Row]]:
        """Each learner's steps in the first run, at the largest training size."""
        fraction = self.rows[-1]["fraction"]
        rows = (row for row in self.rows if row["run"] == 0 and row["fraction"] == fraction)
        return grouped(rows, "learner")

    def arrays(self, name: str) -> dict[str, Array]:
        """For each learner that has this array, the part that goes with `largest`."""
        found, sizes = {}, len(self.splits.fractions)
        for learner, path in self._trained.items():
            arrays = read_arrays(path, name, "final")
            if name in arrays:
                per_step = len(arrays[name]) == len(arrays["final"])
                per_fit = arrays[name][arrays["final"]] if per_step else arrays[name]
                found[learner] = per_fit[sizes - 1 :: sizes].copy()
        return found
