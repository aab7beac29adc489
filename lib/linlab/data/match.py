"""Find, in a table of new rows, the columns that a model was trained on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from linlab.data import signs
from linlab.data.column import Column
from linlab.data.dataset import Encoding
from linlab.data.formats.header import headings
from linlab.data.levels import UNKNOWN, UNSEEN, level_codes
from linlab.data.roles import decide
from linlab.data.table import Table
from linlab.data.text import folded
from linlab.errors import LinlabError
from linlab.wording import counted, listed


def fields_in(table: Table, encoding: Encoding) -> dict[str, Column]:
    """The column for each field of the training file that the table has."""
    return (by_name if table.headed and encoding.headed else by_position)(table, encoding)


def by_name(table: Table, encoding: Encoding) -> dict[str, Column]:
    """Letter case does not count, and columns that share a heading are taken in order."""
    fields = list(dict.fromkeys([*encoding.fields, encoding.label]))
    # `t1.5` is most often a second `t1` in the fifth column, but may be a heading of its own.
    repeated = _pair(headings(fields), headings(table.names))
    pairs = max(repeated, _pair(fields, table.names), key=len)
    found = {fields[i]: table.column(j) for i, j in pairs.items()}
    if missing := [feature.name for feature in encoding.features if feature.name not in found]:
        raise LinlabError(
            f"{table.path}: no column named {listed(missing)}, which the model needs; "
            f"there are {listed(table.names)}"
        )
    return found


def by_position(table: Table, encoding: Encoding) -> dict[str, Column]:
    """The training file's columns or the features alone, with or without the label.

    An order adds up if it puts classes under the label, and no identifier under a feature. Of
    several that do, one that puts only known values under the features goes first.
    """
    features = tuple(feature.name for feature in encoding.features)
    orders, columns = encoding.orders, table.columns
    named = [c for c in columns if table.headed and signs.headed_as_identifier(c)]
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
        # Row numbers, or a feature that rises evenly, as in a grid of values to try?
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


def _pair(wanted: Sequence[str], present: Sequence[str]) -> dict[int, int]:
    """For each wanted heading that is present, its place there."""
    ours, theirs = _occurrences(wanted), _occurrences(present)
    loose = {(folded(name), k): j for (name, k), j in theirs.items() if (name, k) not in ours}
    places = {
        i: theirs.get((name, k), loose.get((folded(name), k))) for (name, k), i in ours.items()
    }
    return {i: j for i, j in places.items() if j is not None}


def _occurrences(names: Sequence[str]) -> dict[tuple[str, int], int]:
    """Each column's place, by its heading and how often that has come before."""
    seen: Counter[str] = Counter()
    found = {}
    for j, heading in enumerate(names):
        found[heading, seen[heading]] = j
        seen[heading] += 1
    return found


def _holds_features(found: dict[str, Column], encoding: Encoding) -> bool:
    """Whether no feature's column is mostly words for numbers, or categories that are new."""
    return not any(
        np.mean(level_codes(found[f.name], f.levels) == UNSEEN) > 0.5
        if f.levels
        else not f.lenient and np.mean(found[f.name].strays) > 0.5
        for f in encoding.features
    )


def _holds_labels(column: Column, encoding: Encoding) -> bool:
    codes = level_codes(column, [word for side in encoding.sides for word in side])
    if encoding.against_rest and not signs.is_measurement(column):
        return True
    return bool(np.count_nonzero(codes >= 0) >= 0.9 * np.count_nonzero(codes != UNKNOWN))
