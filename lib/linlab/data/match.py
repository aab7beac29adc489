"""From a table of new rows to `Examples`, in the columns that a model was trained on."""

import numpy as np

from linlab.data import roles
from linlab.data.classes import targets
from linlab.data.dataset import Encoding, Examples, example_name
from linlab.data.encode import UNKNOWN, UNSEEN, encode, level_codes
from linlab.data.table import Column, Table
from linlab.data.text import counted, folded, listed
from linlab.errors import LinlabError


def match(table: Table, labels: Table | None, encoding: Encoding) -> Examples:
    by_name = table.headed and encoding.headed
    found = _by_name(table, encoding) if by_name else _by_position(table, encoding)
    columns = [found[feature.name] for feature in encoding.features]

    remarks = list(table.remarks) + ([] if by_name else ["columns matched by position"])
    for feature, column in zip(encoding.features, columns, strict=True):
        if feature.levels:
            rows = np.flatnonzero(level_codes(column, feature.levels) == UNSEEN)
            if unseen := sorted({column.text(row) for row in rows.tolist()}):
                remarks.append(f"{feature.name} never seen in training: {listed(unseen)}")

    t = None
    if output := roles.label_in(labels, encoding.label) if labels else found.get(encoding.label):
        t = targets(output, encoding.classes, encoding.against_rest)
        if count := np.count_nonzero(t == UNSEEN):
            remarks.append(f"{counted(int(count), 'row')} of neither class")
        t = None if (t == UNKNOWN).all() else np.maximum(t, -1)

    used = set(found.values())
    spare = [column for column in table.columns if column not in used]
    if identifier := found.get(encoding.identifier or "") or roles.find_identifier(spare):
        names = [str(name) for name in roles.identifiers(identifier).tolist()]
    else:
        known = [-1] * len(table) if t is None else t.tolist()
        names = [example_name(row, label) for row, label in enumerate(known)]
    return Examples(encode(table, encoding.features, columns), t, names, tuple(remarks))


def _by_name(table: Table, encoding: Encoding) -> dict[str, Column]:
    exact = {column.name: column for column in table.columns}
    loose = {folded(name): exact[name] for name in sorted(exact.keys() - set(encoding.fields))}
    found = {
        name: column
        for name in (*encoding.fields, encoding.label)
        if (column := exact.get(name) or loose.get(folded(name)))
    }
    if missing := [feature.name for feature in encoding.features if feature.name not in found]:
        raise LinlabError(
            f"{table.path}: no column named {listed(missing)}, which the model needs; "
            f"the file has {listed(table.names)}"
        )
    return found


def _by_position(table: Table, encoding: Encoding) -> dict[str, Column]:
    """The training file's columns, or those without the label, or the features alone."""
    features = tuple(feature.name for feature in encoding.features)
    unlabelled = tuple(name for name in encoding.fields if name != encoding.label)
    labelled = (*features, encoding.label)
    width = len(table.names)
    if encoding.headed and len(encoding.fields) > width == len(unlabelled) == len(labelled):
        raise LinlabError(f"{table.path}: these columns could be read in two ways; add a header")
    for order in encoding.fields, unlabelled, features, labelled:
        if len(order) == width:
            return dict(zip(order, table.columns, strict=True))
    raise LinlabError(
        f"{table.path}: {counted(width, 'column')} where the model needs "
        f"{len(features)}, with or without a label; give {listed(features)} in that order"
    )
