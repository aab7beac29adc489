"""Writing an answer's model and tables, for the workflow and for `linlab compare` alike."""

from collections.abc import Sequence
from pathlib import Path

from linlab.answer import tables
from linlab.answer.records import Recommendation
from linlab.data.dataset import Dataset
from linlab.experiment.results import Outcome
from linlab.store.tables import write_rows, write_table


def write_predictions(path: Path, data: Dataset, found: Recommendation) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        header = ("example", "class", "probability", "predicted")
        write_rows(file, header, tables.predictions(data, found))


def write_tables(paths: Sequence[Path], answers: Sequence[tuple[Outcome, Recommendation]]) -> None:
    for path, table in zip(paths, tables.TABLES.values(), strict=True):
        rows = [{"dataset": o.dataset} | row for o, found in answers for row in table(o, found)]
        write_table(path, rows, ["dataset"])
