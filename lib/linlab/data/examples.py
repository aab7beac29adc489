"""From a table of new rows to `Examples`: one for each row, encoded as the training rows were."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linlab.data import match, structure
from linlab.data.checks import check_declared, check_numbers
from linlab.data.classes import targets
from linlab.data.column import Column
from linlab.data.dataset import Encoding, Examples
from linlab.data.encode import encode
from linlab.data.label import label_in
from linlab.data.levels import UNKNOWN, UNSEEN, level_codes
from linlab.data.roles import decide
from linlab.data.table import Table
from linlab.store.record import Array
from linlab.wording import counted, listed

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0}


def examples(table: Table, labels: Table | None, encoding: Encoding) -> Examples:
    named = table.headed and encoding.headed
    found = match.fields_in(table, encoding)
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
    names = None
    if identifier := found.get(encoding.identifier or "") or next(identifiers, None):
        names = [str(name) for name in structure.identifiers(identifier).tolist()]

    X, surprises, gaps = features_in(table, found, encoding)
    remarks = [*table.remarks, *([] if named else ["columns matched by position"]), *surprises]
    if total := sum(gaps.values()):
        places = listed([f"{name} ({count:,})" for name, count in gaps.items() if count])
        remarks.append(f"filled in {counted(total, 'unknown cell')}: {places}")
    return Examples(X, t, names, (*remarks, *neither))


def features_in(
    table: Table, found: Mapping[str, Column], encoding: Encoding
) -> tuple[Array, list[str], dict[str, int]]:
    """X, what training did not prepare for, and how many cells of each feature are unknown.

    Each cell is read by itself, whatever the other rows hold. This may overwrite the table.
    """
    features = {found[feature.name].index: feature for feature in encoding.features}
    surprises: list[str] = []
    gaps = {}
    for j, feature in features.items():
        if table.plain[j] and not feature.levels:
            continue
        column = table.column(j)
        if feature.levels:
            codes = level_codes(column, feature.levels)
            if unseen := sorted({column.text(row) for row in np.flatnonzero(codes == UNSEEN)}):
                surprises.append(f"{feature.name} never seen in training: {listed(unseen)}")
            unknown = codes < 0 if len(feature.levels) == 2 else codes == UNKNOWN
        else:
            if not feature.lenient:
                if encoding.binary is None or feature.name in encoding.binary:
                    column = _with_truth_values(column)
                check_numbers(table, column, has_roles=False)
            unknown = ~np.isfinite(column.values)
        gaps[feature.name] = int(unknown.sum())
        if unknown.all():
            surprises.append(f"{feature.name} is unknown in every row")
    return encode(table, features), surprises, gaps


def _with_truth_values(column: Column) -> Column:
    """The column, in whose table true and yes have become 1, and false and no 0."""
    words = TRUTH.keys() - column.markers
    rows = column.where(lambda text: text.lower() in words)
    if rows.any():
        column.values[rows] = column.map(lambda text: TRUTH.get(text.lower(), UNKNOWN))[rows]
    return replace(column)  # which forgets what was computed from the old values
