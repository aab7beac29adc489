"""Tell a file of rows to predict, such as Kaggle's test.csv, from a data set."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from linlab.data.discover import PassedOver
from linlab.data.formats import open_tables
from linlab.data.plan import settle
from linlab.data.read import reading, training_cells, training_rows
from linlab.data.table import Table
from linlab.data.text import position
from linlab.errors import LinlabError


def pass_over_if_unlabelled(
    path: Path, given: Mapping[str, Any], training: Mapping[str, Any]
) -> None:
    """`training` holds the path and the reading options of the file that it would go with."""
    options, other = reading(**given), Path(training["path"])
    try:
        table, _ = open_tables(path, training_rows(options), need_labels=False)
        full, labels = training_cells(other, reading(**training["reading"]))
    except LinlabError:  # which the file's own turn will report
        return
    if options.label and options.label != training["reading"].get("label"):
        return
    label = None
    with suppress(LinlabError):  # the user may yet have to choose it
        label = None if labels else settle(full, None, reading(**training["reading"]), {})[0].name
    if _lacks_label(table, full, label, bool(labels)):
        raise PassedOver(
            f"{path}: passed over, as it has the columns of {other.name} without the label; "
            "`linlab predict` classifies such rows"
        )


def _lacks_label(table: Table, full: Table, label: str | None, apart: bool) -> bool:
    """`apart` says that the full table has its labels in another file."""
    if table.headed and full.headed:
        absent = [name for name in full.names if position(name, table.names) is None]
        if 2 * len(absent) > len(full.names):
            return False
        if label is not None and (index := position(label, table.names)) is not None:
            return not table.column(index).known
        return len(table.names) == len(full.names) if apart else bool(absent)
    if label is not None and len(table.names) == len(full.names):
        return not table.column(full.names.index(label)).known
    return len(table.names) == len(full.names) - (not apart)
