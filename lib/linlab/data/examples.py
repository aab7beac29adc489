"""From a table of new rows to `Examples`: one for each row, encoded as the training rows were."""

from collections.abc import Mapping

import numpy as np

from linlab.data import match, structure
from linlab.data.checks import check_declared, check_numbers
from linlab.data.classes import targets
from linlab.data.column import Column
from linlab.data.dataset import Encoding, Examples, Feature, example_name
from linlab.data.encode import encode
from linlab.data.label import label_in
from linlab.data.levels import UNKNOWN, UNSEEN, level_codes
from linlab.data.roles import decide
from linlab.data.table import Table
from linlab.data.text import counted, listed
from linlab.errors import LinlabError
from linlab.store.record import Array

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0}


def examples(table: Table, labels: Table | None, encoding: Encoding) -> Examples:
    named = table.headed and encoding.headed
    found = match.by_name(table, encoding) if named else match.by_position(table, encoding)
    label = label_in(labels, encoding.label) if labels else found.get(encoding.label)
    features = {found[feature.name].index for feature in encoding.features}
    if table.declarations:
        check_declared(c for c in table.columns if c.index in features or c is label)

    t, neither = None, []
    if label:
        t = targets(label, encoding.sides, encoding.against_rest)
        if count := int(np.count_nonzero(t == UNSEEN)):
            neither.append(f"{counted(count, 'row')} of neither class")
        t = None if (t == UNKNOWN).all() else np.maximum(t, -1)

    spare = (c for c in table.columns if c.index not in features and c is not label)
    identifiers = (column for column in spare if decide(column).role == "identifier")
    if identifier := found.get(encoding.identifier or "") or next(identifiers, None):
        names = [str(name) for name in structure.identifiers(identifier).tolist()]
    else:
        known = [-1] * len(table) if t is None else t.tolist()
        names = [example_name(row, k) for row, k in enumerate(known)]

    # A file that declares its columns vouches for an empty one.
    X, surprises, gaps = features_in(table, found, encoding, bool(table.declarations))
    remarks = [*table.remarks, *([] if named else ["columns matched by position"]), *surprises]
    if total := sum(gaps.values()):
        places = listed([f"{name} ({count:,})" for name, count in gaps.items() if count])
        remarks.append(f"filled in {counted(total, 'unknown cell')}: {places}")
    return Examples(X, t, names, (*remarks, *neither))


def features_in(
    table: Table, found: Mapping[str, Column], encoding: Encoding, may_be_empty: bool
) -> tuple[Array, list[str], dict[str, int]]:
    """X, what training did not prepare for, and how many cells of each feature are unknown.

    A column with nothing that the model knows is refused. This may overwrite the table.
    """
    features = {found[feature.name].index: feature for feature in encoding.features}
    surprises: list[str] = []
    gaps = {}
    for j, feature in features.items():
        if table.plain[j] and not feature.levels:
            continue
        column = table.column(j)
        known, gaps[feature.name] = _count_cells(table, column, feature, surprises)
        if not known and may_be_empty and not column.known:
            surprises.append(f"{feature.name} is unknown in every row")
        elif not known and not table.declarations:
            raise LinlabError(
                f"{column.cell(0)} and every other cell of the column are unknown to the model, "
                f"which needs {listed(feature.levels) or 'numbers'} for {feature.name}; fill the "
                "column in"
            )
    return encode(table, features), surprises, gaps


def _count_cells(
    table: Table, column: Column, feature: Feature, surprises: list[str]
) -> tuple[int, int]:
    """How many the model knows, and how many it will fill in."""
    if feature.levels:
        codes = level_codes(column, feature.levels)
        if unseen := sorted({column.text(row) for row in np.flatnonzero(codes == UNSEEN)}):
            surprises.append(f"{feature.name} never seen in training: {listed(unseen)}")
        known = codes >= 0
        unknown = ~known if len(feature.levels) == 2 else codes == UNKNOWN
    else:
        if not len(column.numbers) and all(text.lower() in TRUTH for text in column.counts):
            answers = column.map(lambda text: TRUTH.get(text.lower(), UNKNOWN))
            column.values[answers >= 0] = answers[answers >= 0]  # 1 and 0 in training
        elif not feature.lenient:
            check_numbers(table, column, has_roles=False)
        known = np.isfinite(column.values)
        unknown = ~known
    return int(known.sum()), int(unknown.sum())
