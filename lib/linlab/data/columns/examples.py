"""Encode a table of new rows in the same way as a model's training rows.

The table's columns are matched to those of the training file by name if both have a header, and
otherwise by position.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from linlab.data.columns import shift, structure
from linlab.data.columns.calendar import date_values
from linlab.data.columns.encoding import (
    UNKNOWN,
    UNSEEN,
    check_declared,
    check_numbers,
    encode,
    level_codes,
)
from linlab.data.columns.heuristics import headed_as_identifier, is_measurement
from linlab.data.columns.label import label_in, targets
from linlab.data.columns.roles import decide
from linlab.data.dataset import Encoding, Examples, FeatureTable
from linlab.data.files.opening import folded
from linlab.data.table import Column, Table, headings
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import counted, listed

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0}


# --------------------------------------------------------------------------------------------------
# Encoding new rows
# --------------------------------------------------------------------------------------------------


def examples(table: Table, labels: Table | None, encoding: Encoding) -> Examples:
    """Return an example for each row of the table, encoded by a model's `encoding`.

    The classes come from the table `labels` if there is one, and else from any label column.
    """
    named = table.headed and encoding.headed
    found = match_columns(table, encoding)
    label = label_in(labels, encoding.label) if labels else found.get(encoding.label)
    features = {found[feature.name].index for feature in encoding.features}
    if table.declarations:
        check_declared(c for c in table.columns if c.index in features or c is label)

    t, neither = None, []
    if label:
        t = targets(label, encoding.sides, encoding.against_rest)
        if count := int(np.count_nonzero(t == UNSEEN)):
            neither.append(f"{counted(count, 'row')} of no class that the model knows")
        t = None if (t == UNKNOWN).all() else np.maximum(t, -1)

    spare = (c for c in table.columns if c.index not in features and c is not label)
    identifiers = (column for column in spare if decide(column).role == "identifier")
    names = None
    if identifier := found.get(encoding.identifier or "") or next(identifiers, None):
        names = [str(name) for name in structure.identifiers(identifier).tolist()]

    encoded, surprises = encode_features(table, found, encoding)
    remarks = [*table.remarks, *([] if named else ["columns matched by position"]), *surprises]
    counts = np.isnan(encoded.values).sum(axis=0).tolist()
    if total := sum(counts):
        pairs = zip(encoding.features, counts, strict=True)
        places = listed([f"{feature.name} ({count:,})" for feature, count in pairs if count])
        remarks.append(f"filled in {counted(total, 'unknown cell')}: {places}")
    return Examples(encoded, t, names, (*remarks, *neither))


def encode_features(
    table: Table, found: Mapping[str, Column], encoding: Encoding
) -> tuple[FeatureTable, list[str]]:
    """Return the table's features, and remarks on unexpected values.

    `found` maps each feature's name to its column. Each cell is read by itself, whatever the other
    rows hold. This may overwrite the table.
    """
    features = {found[feature.name].index: feature for feature in encoding.features}
    surprises: list[str] = []
    groups, unseen = groups_in(found, encoding), {}
    for i, (j, feature) in enumerate(features.items()):
        if table.plain[j] and feature.role == "number":
            continue
        column = table.column(j)
        if feature.levels:
            if (rows := level_codes(column, feature.levels) == UNSEEN).any():
                unseen[i] = int(rows.sum()), _texts_at(column, rows)
        elif feature.kind == "date":
            unread = np.isnan(date_values(column, feature.day_first))
            if texts := [text for text in _texts_at(column, unread) if not column.is_unknown(text)]:
                surprises.append(f"{feature.name} is not a date as in training: {listed(texts)}")
        elif not (feature.lenient or feature.kind):
            if encoding.binary is None or feature.name in encoding.binary:
                column = _with_truth_values(column)
            check_numbers(table, column, has_roles=False)
    encoded = FeatureTable(encoding, *encode(table, features, encoding.unseen_as_unknown))
    for i, (count, texts) in unseen.items():
        if not shift.new_levels_expected(encoded, i, count, groups):
            surprises.append(f"{encoding.features[i].name} never seen in training: {listed(texts)}")
    for i in np.flatnonzero(np.isnan(encoded.values).all(axis=0)).tolist():
        if not shift.all_unknown_expected(encoded, i, groups):
            surprises.append(f"{encoding.features[i].name} is unknown in every row")
    return encoded, [*surprises, *shift.remarks(shift.changes(encoded, groups))]


def groups_in(found: Mapping[str, Column], encoding: Encoding) -> Array | None:
    """Return a code for each row's group, if the model's group column is among those `found`."""
    column = found.get(encoding.group or "")
    return structure.group_codes(column) if column else None


def _texts_at(column: Column, rows: Array) -> list[str]:
    """Return the distinct texts in the rows that the mask selects, in order."""
    texts, codes = column.distinct
    return sorted({texts[code] for code in np.unique(codes[rows]).tolist()})


def _with_truth_values(column: Column) -> Column:
    """Return the column with true and yes as 1, and false and no as 0. This changes its table."""
    words = TRUTH.keys() - column.markers
    rows = column.where(lambda text: text.lower() in words)
    if rows.any():
        column.values[rows] = column.map(lambda text: TRUTH.get(text.lower(), UNKNOWN))[rows]
    return replace(column)  # The copy drops what was cached from the old values.


# --------------------------------------------------------------------------------------------------
# Matching columns to those of the training file
# --------------------------------------------------------------------------------------------------


def match_columns(table: Table, encoding: Encoding) -> dict[str, Column]:
    """Map the names of the training file's columns to the table's columns that match them."""
    return (by_name if table.headed and encoding.headed else by_position)(table, encoding)


def by_name(table: Table, encoding: Encoding) -> dict[str, Column]:
    """Match the table's columns to the training file's by name, and refuse if a feature is absent.

    Letter case does not count, and columns that share a heading are taken in order.
    """
    fields = list(dict.fromkeys([*encoding.fields, encoding.label]))
    # `t1.5` is most often a second `t1` in the fifth column, but may be a heading of its own.
    repeated = _match_headings(headings(fields), headings(table.names))
    pairs = max(repeated, _match_headings(fields, table.names), key=len)
    found = {fields[i]: table.column(j) for i, j in pairs.items()}
    if missing := [feature.name for feature in encoding.features if feature.name not in found]:
        raise LinlabError(
            f"{table.path}: no column named {listed(missing)}, which the model needs; "
            f"there are {listed(table.names)}"
        )
    return found


def by_position(table: Table, encoding: Encoding) -> dict[str, Column]:
    """Match the table's columns to the training file's by position, and refuse if in doubt.

    The table may hold all the training file's columns or the features alone, with or without the
    label. An order of columns fits if it puts classes under the label, and no identifier under a
    feature. If several fit, one that puts mostly known values under the features is preferred.
    """
    features = tuple(feature.name for feature in encoding.features)
    orders, columns = encoding.orders, table.columns
    named = [c for c in columns if table.headed and headed_as_identifier(c)]
    others = [column for column in columns if column not in named]

    def fitting(columns: Sequence[Column]) -> list[dict[str, Column]]:
        pairs = (dict(zip(o, columns, strict=True)) for o in orders if len(o) == len(columns))
        return [
            found
            for found in pairs
            if not any(found[name] in named for name in features)
            and (encoding.label not in found or _holds_labels(found[encoding.label], encoding))
        ]

    found = fitting(columns) or fitting(others)
    if not named and decide(columns[0]).role == "identifier":
        # The first column may hold row numbers, or a feature that rises evenly, as in a grid.
        doubtful = [f for f in found if any(f[name] is columns[0] for name in features)]
        found += fitting(columns[1:]) if len(doubtful) == len(found) else []
    if len(found) > 1:
        found = [one for one in found if _holds_features(one, encoding)] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise LinlabError(
            f"{table.path}: these columns could be read in two ways; "
            + (
                "add a header"
                if encoding.headed
                else f"give only the model's {len(features)} features"
            )
        )
    raise LinlabError(
        f"{table.path}: {counted(len(others), 'column')} where the model needs {len(features)}, or "
        f"those and a label that holds {listed(encoding.classes)}; give {listed(features)} in "
        "that order"
    )


def _match_headings(wanted: Sequence[str], present: Sequence[str]) -> dict[int, int]:
    """Map the index of each wanted heading to its index among those present, if it is there."""
    ours, theirs = _occurrences(wanted), _occurrences(present)
    loose = {(folded(name), k): j for (name, k), j in theirs.items() if (name, k) not in ours}
    places = {
        i: theirs.get((name, k), loose.get((folded(name), k))) for (name, k), i in ours.items()
    }
    return {i: j for i, j in places.items() if j is not None}


def _occurrences(names: Sequence[str]) -> dict[tuple[str, int], int]:
    """Map each heading, with the number of times that it came before, to its column's index."""
    seen: Counter[str] = Counter()
    found = {}
    for j, heading in enumerate(names):
        found[heading, seen[heading]] = j
        seen[heading] += 1
    return found


def _holds_features(found: dict[str, Column], encoding: Encoding) -> bool:
    """Say whether no feature's column is mostly words in place of numbers, or unseen levels."""
    return not any(
        np.mean(level_codes(found[f.name], f.levels) == UNSEEN) > 0.5
        if f.levels
        else not (f.lenient or f.kind) and np.mean(found[f.name].strays) > 0.5
        for f in encoding.features
    )


def _holds_labels(column: Column, encoding: Encoding) -> bool:
    """Say whether the column's values can be the labels that the model was trained on."""
    codes = level_codes(column, [word for side in encoding.sides for word in side])
    if encoding.against_rest and not is_measurement(column):
        return True
    return bool(np.count_nonzero(codes >= 0) >= 0.9 * np.count_nonzero(codes != UNKNOWN))
