"""From a table to a `Dataset`: the one path that every format takes."""

from collections.abc import Sequence

import numpy as np

from linlab.data import roles, structure
from linlab.data.classes import choose_classes, targets
from linlab.data.dataset import Dataset, Encoding, Feature, example_name
from linlab.data.discover import name_of
from linlab.data.encode import UNKNOWN, UNSEEN, encode
from linlab.data.headings import LABELS, POSSIBLE_IDENTIFIER
from linlab.data.table import Column, Table
from linlab.data.text import counted, folded, listed
from linlab.errors import LinlabError


def build(
    table: Table,
    labels: Table | None,
    label: str | None,
    positive: str | None,
    negative: str | None,
    drop: Sequence[str],
    group: str | None,
    time: str | None,
) -> Dataset:
    if len(table) == 1:
        raise LinlabError(f"{table.path}: only one row; examples of two classes are needed")
    remarks = list(table.remarks)
    dropped = _dropped(table, drop, strict=not (labels or table.declarations), remarks=remarks)
    related = [_related(table, option, name) for option, name in (("group", group), ("time", time))]
    dropped |= {index for index in related if index is not None}
    output = _label(table, labels, label, dropped, remarks)
    unused = dropped if labels else {*dropped, output.index}
    classes, against_rest = choose_classes(table, output, positive, negative)
    t = targets(output, classes, against_rest)

    rows = None
    if t.min() < 0:
        for code, reason in (UNKNOWN, "without a label"), (UNSEEN, "of other classes"):
            if count := np.count_nonzero(t == code):
                remarks.append(f"left out {counted(int(count), 'row')} {reason}")
        rows = np.flatnonzero(t >= 0)
        table, t = table.take(rows), t[rows]

    grouping, clock = (None if index is None else table.columns[index] for index in related)
    if not grouping and not table.declarations:
        grouping = structure.find_group([c for c in table.columns if c.index not in unused])
    if grouping:
        remarks.append(f"rows grouped by column {grouping.name}")
        unused = {*unused, grouping.index}
    if clock:
        remarks.append(f"rows ordered by column {clock.name}")
    groups = structure.group_codes(grouping) if grouping else None
    times = structure.times(clock) if clock else None

    identifiers = None
    if identifier := _identifier(table, unused):
        remarks.append(f"examples named by column {identifier.name}")
        unused, identifiers = {*unused, identifier.index}, roles.identifiers(identifier)
    elif rows is not None:  # names must still count the rows of the file
        identifiers = np.array(list(map(example_name, rows.tolist(), t.tolist())))

    features = _features(table, unused, remarks)
    encoding = Encoding(
        features=tuple(features.values()),
        label=output.name,
        classes=classes,
        against_rest=against_rest,
        fields=table.names,
        headed=table.headed,
        identifier=identifier.name if identifier else None,
        declarations=table.declarations,
        group=grouping.name if grouping else None,
        time=clock.name if clock else None,
    )
    X = encode(table, encoding.features, list(features))
    return Dataset(X, t, encoding, identifiers, tuple(remarks), groups=groups, times=times)


def _related(table: Table, option: str, name: str | None) -> int | None:
    if not name:
        return None
    if not (column := roles.find_column(table, name)):
        raise roles.no_column(table, option, name)
    return column.index


def _dropped(table: Table, drop: Sequence[str], strict: bool, remarks: list[str]) -> set[int]:
    """An option may be meant for another data set, so only a lone headed table insists on it."""
    dropped = set()
    for name in drop:
        if column := roles.find_column(table, name):
            dropped.add(column.index)
        elif strict and table.headed:
            raise roles.no_column(table, "drop", name)
        else:
            remarks.append(f"no column {name} to drop")
    if dropped:
        remarks.append(f"dropped {listed([table.names[j] for j in sorted(dropped)])}")
    return dropped


def _label(
    table: Table, labels: Table | None, name: str | None, dropped: set[int], remarks: list[str]
) -> Column:
    if labels:
        column = roles.label_in(labels, name)
        which = f", column {column.name}" * (len(labels.names) > 1)
        remarks.insert(0, f"labels from {labels.path.name}{which}")
        for twin in table.columns:
            if table.headed and folded(twin.name) in (folded(column.name), *LABELS):
                dropped.add(twin.index)
                remarks.append(f"left out {twin.name} (a label too)")
        return column
    if table.declarations:
        kinds = [attribute.kind for attribute in table.declarations.attributes]
        return table.columns[kinds.index("output")]
    columns = [column for column in table.columns if column.index not in dropped]
    if len(columns) < 2:
        raise LinlabError(
            f"{table.path}: a table needs a label column and a feature column; for labels in a "
            f"file of their own, add labels-{table.path.name}"
        )
    found = roles.find_column(table, name) if name else roles.obvious_label(columns)
    if found is None:
        raise roles.no_column(table, "label", str(name))
    alone = "" if table.headed else f" (no header, and no labels-{table.path.name})"
    remarks.insert(0, f"label column {found.name}{alone}")
    return found


def _identifier(table: Table, unused: set[int]) -> Column | None:
    columns = [column for column in table.columns if column.index not in unused]
    if not table.declarations:
        return roles.find_identifier(columns)
    kind = table.declarations.attributes[0].kind
    first = table.columns[0]
    named = kind == "identifier" or (kind == "ignore" and len(first.counts()) == len(table))
    return first if named and first in columns else None


def _features(table: Table, unused: set[int], remarks: list[str]) -> dict[Column, Feature]:
    features, left_out, name = {}, [], name_of(table.path)
    for column in table.columns:
        if column.index in unused:
            continue
        if table.declarations:
            found = roles.declared_feature(column, table.declarations.attributes[column.index])
        else:
            found = roles.infer_feature(column, name)
        if isinstance(found, str):
            left_out.append(f"{column.name} ({found})")
            continue
        features[column] = found
        suspect = POSSIBLE_IDENTIFIER.fullmatch(column.name) or roles.counts_rows(column)
        if suspect and not table.declarations:
            remarks.append(f"kept {column.name} as a feature, though it may be an identifier")
    if not features:
        reasons = f" after leaving out {listed(left_out)}" if left_out else ""
        raise LinlabError(f"{table.path}: no column is left to learn from{reasons}; add a feature")
    texts = [f"{f.name} ({len(f.levels)})" for f in features.values() if f.levels]
    if texts and not table.declarations:
        remarks.append(f"indicators for {listed(texts)}")
    if left_out:
        remarks.append(f"left out {listed(left_out)}")
    return features
