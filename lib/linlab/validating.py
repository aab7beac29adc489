"""`linlab.validate`: read labelled rows, measure a saved model on them, and save the findings."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linlab.api import load_model
from linlab.classifier import Classifier
from linlab.data.columns import shift
from linlab.data.columns.examples import examples, groups_in, match_columns
from linlab.data.columns.subgroups import subgroups
from linlab.data.dataset import Encoding, Examples
from linlab.data.files.discovery import files_read
from linlab.data.files.limits import library_of
from linlab.data.files.opening import position
from linlab.data.formats import open_tables
from linlab.data.formats.frame import columns_of, index_of, read_frame
from linlab.data.loading import FRAME, frame_reading, prediction_hints, reading
from linlab.data.overrides import advising, as_keywords
from linlab.data.table import Table
from linlab.errors import LinlabError, suggestion
from linlab.imports import blaming_users_code
from linlab.recommend.validation import FEWEST_ROWS, Scored, measured
from linlab.report.validation import Findings, as_text, write_pdf
from linlab.store.files import digest_of, protect_inputs, replacing
from linlab.store.record import Array
from linlab.store.rows import Rows, write_table
from linlab.wording import counted, listed

TABLE, REPORT = "validation.csv", "validation.pdf"
DIGESTS = ".validation.sha256"  # of the files that were written here, which may be replaced
FIX = "choose another folder"


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """A model's performance on other labelled rows. It prints as a summary with tables."""

    findings: Findings
    inputs: Sequence[Path] = ()  # the files that `save` must not replace

    @property
    def table(self) -> Rows:
        """A dict for each subgroup and measure, as in validation.csv. A blank is None."""
        found = self.findings
        parts = {"all": (len(found.rows), found.overall), **found.subgroups}
        return Rows(
            {"subgroup": subgroup, "measure": name, **own._asdict(), "rows": count}
            for subgroup, (count, measures) in parts.items()
            for name, own in measures.items()
        )

    def save(self, folder: str | Path) -> None:
        """Write validation.csv and validation.pdf into `folder`, in place of an earlier pair."""
        folder = Path(folder)
        earlier = check_folder(folder, self.inputs)
        with replacing(folder / DIGESTS, folder / TABLE, folder / REPORT) as (digests, table, pdf):
            write_table(table, self.table)
            write_pdf(self.findings, pdf)
            # The earlier files stay listed, in case this is interrupted before they are replaced.
            digests.write_text("\n".join([*earlier, digest_of(table), digest_of(pdf), ""]))

    def __repr__(self) -> str:
        return as_text(self.findings)


@advising(as_keywords)
def validate(
    model: Classifier | str | Path,
    data: Any,
    by: str | None = None,
    *,
    header: int | bool | str | None = None,
    missing: str | Sequence[str] | None = None,
    sheet: str | int | None = None,
) -> Validation:
    """Measure a trained model on other labelled rows.

    Parameters
    ----------
    model : Classifier, str or Path
        The model, or the .npz file that holds it.
    data : path or DataFrame
        Rows with the model's features and its label column. Rows without a label are left out.
    by : str, optional
        Any column of `data`, to repeat the measures for each of its values. Numbers and dates are
        cut into quartiles.
    header, missing, sheet : optional
        As in `linlab.load`.

    Returns
    -------
    Validation
        It prints as a summary. Its `table` is a list of dicts, and `save(folder)` writes
        validation.csv and validation.pdf.

    Examples
    --------
    >>> import linlab, pandas as pd
    >>> model = linlab.fit("lda", pd.DataFrame({"mass": [3, 4, 6, 7]}), [0, 0, 1, 1])
    >>> later = pd.DataFrame({"mass": [3.5, 4.5, 4.0, 6.5], "class": [0, 0, 1, 1]})
    >>> check = linlab.validate(model, later)
    >>> {row["measure"]: row["value"] for row in check.table}["sensitivity"]
    0.5
    """
    inputs = []
    if isinstance(model, str | os.PathLike):
        inputs, model = [Path(model)], load_model(model)
    if not isinstance(model, Classifier):
        raise LinlabError(
            f"expected a model, such as result.model, or its file; got {type(model).__name__}"
        )
    return run(model, data, by, inputs, header=header, missing=missing, sheet=sheet)


def run(
    model: Classifier, data: Any, by: str | None, inputs: Sequence[Path], **given: Any
) -> Validation:
    """Return what `validate` does. `inputs` are files to protect, besides those of the data."""
    encoding = model.encoding
    table, labels = _cells(data, encoding, given)
    # These come first, because encoding the features may overwrite the table.
    groups = groups_in(match_columns(table, encoding), encoding)
    by, masks = (None, {}) if by is None else _subgroups(table, str(by), encoding)
    new = examples(table, labels, encoding)
    if new.t is None or not (labelled := new.t >= 0).any():
        raise LinlabError(
            f"{table.path}: validation needs a column {encoding.label} that holds "
            f"{listed(encoding.classes)}; `linlab predict` classifies rows without labels"
        )
    with blaming_users_code():
        scored = Scored.by(model, new.table, new.t, groups)
    rows = scored[labelled]
    if np.isnan(rows.scores).any():
        raise LinlabError(f"{table.path}: the model gives no score to some of these rows")
    parts = {name: scored[mask & labelled] for name, mask in masks.items()}
    is_file = not library_of(data)
    findings = Findings(
        model,
        Path(data).name if is_file else FRAME,
        rows,
        measured(rows),
        by,
        {name: (len(own), measured(own, FEWEST_ROWS)) for name, own in parts.items()},
        shift.changes(new.table, groups),
        list(_cautions(new, rows)),
        [text for text in new.remarks if not text.startswith((shift.OUT_OF_RANGE, shift.SHIFTED))],
    )
    files = [*inputs, *(files_read(Path(data)) if is_file else ())]
    return Validation(findings, [file.absolute() for file in files])


def check_folder(folder: Path, inputs: Iterable[Path]) -> list[str]:
    """Refuse if saving into `folder` would harm a file. Return the digests of those to replace."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise LinlabError(f"{folder}: expected a folder that can be written to")
    protect_inputs(inputs, [folder / name for name in (TABLE, REPORT, DIGESTS)], FIX)
    ours, earlier = [], []
    with suppress(OSError, UnicodeError):
        ours = (folder / DIGESTS).read_text().split()
    for path in filter(os.path.lexists, (folder / TABLE, folder / REPORT)):
        if path.is_symlink() or not path.is_file() or (digest := digest_of(path)) not in ours:
            raise LinlabError(
                f"{path} is in the way, and is not as linlab validate wrote it; move it, or {FIX}"
            )
        earlier.append(digest)
    return earlier


def _cells(data: Any, encoding: Encoding, given: dict[str, Any]) -> tuple[Table, Table | None]:
    """Return the table of a file or a frame, and that of a separate file of labels or None."""
    if library_of(data):
        options, index = frame_reading(**given), list(index_of(data)) if encoding.headed else []
        table = read_frame(FRAME, columns_of(data), index, prediction_hints(encoding, options))
        labels = None
    elif isinstance(data, str | os.PathLike):
        hints = prediction_hints(encoding, options := reading(**given))
        table, labels = open_tables(Path(data), hints, None, encoding.declarations, False)
    else:
        raise LinlabError(f"expected a file's name or a DataFrame; got {type(data).__name__}")
    if not len(table):
        raise LinlabError(f"{table.path}: there are no rows to validate on")
    missing = encoding.missing if options.missing is None else options.missing
    return table.marked(missing), labels and labels.marked(missing)


def _subgroups(table: Table, by: str, encoding: Encoding) -> tuple[str, dict[str, Array]]:
    """Return the name of the column `by` as the table spells it, and its subgroups."""
    found = match_columns(table, encoding)
    if (j := position(by, table.names, numbered=True)) is None and by not in found:
        raise LinlabError(
            f"{table.path}: no column {by!r} to make subgroups by; {suggestion(by, table.names)}"
        )
    column = found[by] if j is None else table.column(j)
    feature = next((f for f in encoding.features if found[f.name] is column), None)
    return column.name, subgroups(column, feature)


def _cautions(new: Examples, rows: Scored) -> Iterator[str]:
    encoding = new.table.encoding
    if count := len(new.table) - len(rows):
        yield f"This leaves out {counted(count, 'row')} with no label that the model knows."
    if not np.ptp(rows.t):
        only = encoding.classes[rows.t[0]]
        yield f"Every row is of class {only!r}, so some measures are undefined."
    if encoding.group and rows.groups is None:
        yield (
            f"The rows lack the group column {encoding.group}, so the intervals take them as "
            "independent, and may be too narrow."
        )
    if new.t is not None and shift.are_training_rows(new.table[new.t >= 0]):
        yield "These seem to be the training rows, on which a model looks better than it is."
