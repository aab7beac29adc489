"""From a table of new rows to `Examples`: one for each row, encoded as the training rows were."""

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

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0}


def examples(table: Table, labels: Table | None, encoding: Encoding) -> Examples:
    named = table.headed and encoding.headed
    found = match.by_name(table, encoding) if named else match.by_position(table, encoding)
    remarks = [*table.remarks, *([] if named else ["columns matched by position"])]
    label = label_in(labels, encoding.label) if labels else found.get(encoding.label)
    features = {found[feature.name].index: feature for feature in encoding.features}
    check_declared([*map(table.column, features), *([label] if label else [])])

    gaps = {}
    for j, feature in features.items():
        if feature.levels or not table.plain[j]:
            gaps[feature.name] = _unknown_cells(table, table.column(j), feature, remarks)
    if total := sum(gaps.values()):
        places = listed([f"{name} ({count:,})" for name, count in gaps.items() if count])
        remarks.append(f"filled in {counted(total, 'unknown cell')}: {places}")

    t = None
    if label:
        t = targets(label, encoding.sides, encoding.against_rest)
        if count := int(np.count_nonzero(t == UNSEEN)):
            remarks.append(f"{counted(count, 'row')} of neither class")
        t = None if (t == UNKNOWN).all() else np.maximum(t, -1)

    spare = (c for c in table.columns if c.index not in features and c is not label)
    identifiers = (column for column in spare if decide(column).role == "identifier")
    if identifier := found.get(encoding.identifier or "") or next(identifiers, None):
        names = [str(name) for name in structure.identifiers(identifier).tolist()]
    else:
        known = [-1] * len(table) if t is None else t.tolist()
        names = [example_name(row, k) for row, k in enumerate(known)]
    return Examples(encode(table, features), t, names, tuple(remarks))


def _unknown_cells(table: Table, column: Column, feature: Feature, remarks: list[str]) -> int:
    """How many the model will fill in. A column with nothing that it knows is refused."""
    if feature.levels:
        codes = level_codes(column, feature.levels)
        if unseen := sorted({column.text(row) for row in np.flatnonzero(codes == UNSEEN)}):
            remarks.append(f"{feature.name} never seen in training: {listed(unseen)}")
        known, wanted = codes >= 0, listed(feature.levels)
        unknown = ~known if len(feature.levels) == 2 else codes == UNKNOWN
    else:
        if not len(column.numbers) and all(text.lower() in TRUTH for text in column.counts):
            answers = column.map(lambda text: TRUTH.get(text.lower(), UNKNOWN))
            column.values[answers >= 0] = answers[answers >= 0]  # 1 and 0 in training
        elif not feature.lenient:
            check_numbers(table, column, has_roles=False)
        known, wanted = np.isfinite(column.values), "numbers"
        unknown = ~known
    if not known.any() and not table.declarations:  # which would vouch for the column
        raise LinlabError(
            f"{column.cell(0)} and every other cell of the column are unknown to the model, which "
            f"needs {wanted} for {feature.name}; fill the column in"
        )
    return int(unknown.sum())
