"""From roles to a `Dataset`, with a remark for each decision that a user might not expect."""

from collections.abc import Iterator, Mapping

import numpy as np

from linlab.data import structure
from linlab.data.dataset import Dataset, Encoding, Feature, example_name
from linlab.data.encode import binary_features, encode
from linlab.data.options import Reading, hint
from linlab.data.plan import Plan, features_of
from linlab.data.roles import OPTION, decide, having
from linlab.store.record import Array
from linlab.wording import listed


def build(plan: Plan, options: Reading) -> Dataset:
    """This may overwrite the plan's table."""
    table, features = plan.table, features_of(plan)
    identifier, group, time = map(plan.first, ("identifier", "group", "time"))
    if not identifier and group and 2 * group.different > len(group):
        identifier = group  # which repeats only now and then
    encoding = Encoding(
        features=tuple(features.values()),
        label=plan.label,
        classes=plan.classes.names,
        against_rest=plan.classes.against_rest,
        fields=table.names,
        headed=table.headed,
        identifier=identifier.name if identifier else None,
        declarations=table.declarations,
        group=group.name if group else None,
        time=time.name if time else None,
        members=plan.classes.members,
        missing=options.missing,
        separator=table.separator,
        decimal_marks=table.decimal_marks,
        binary=binary_features(table, features),
    )
    names = structure.identifiers(identifier) if identifier else None
    if names is None and plan.rows is not None:  # names must still count the rows of the file
        names = np.array(list(map(example_name, plan.rows.tolist(), plan.t.tolist())))
    groups = structure.group_codes(group) if group else None
    times = structure.times(time) if time and plan.times is None else plan.times
    unused = _unused_codes(plan)
    remarks = (*plan.remarks, *_remarks(plan, features), *_unknowns(plan, features))
    X = encode(table, features)
    return Dataset(X, plan.t, encoding, names, remarks, None, groups, times, plan.cautions, unused)


def _unused_codes(plan: Plan) -> Array | None:
    """The values of the columns that are left out. A copy may have been given a new identifier."""
    others = map(plan.table.column, having(plan.roles, "ignore"))
    columns = [column for column in others if decide(column).role != "identifier"]
    columns += map(plan.table.column, having(plan.roles, "time"))
    return structure.combined_codes(columns) if columns else None


def _remarks(plan: Plan, features: Mapping[int, Feature]) -> Iterator[str]:
    names, decisions = plan.table.names, plan.roles
    uses = {"group": "rows grouped", "time": "rows ordered", "identifier": "examples named"}
    others = having(decisions, "ignore", *uses)
    for role, use in uses.items():
        for j in [j for j in others if decisions[j].role == role][:1]:
            others.remove(j)
            yield f"{use} by column {names[j]}"
    if dropped := [j for j in others if decisions[j] == ("ignore", OPTION)]:
        yield f"dropped {listed([names[j] for j in dropped])}"
    texts = [f"{f.name} ({len(f.levels)})" for f in features.values() if f.levels]
    if texts and not plan.table.declarations:
        yield f"indicators for {listed(texts)}"
    if left_out := sorted({*others} - {*dropped}):
        yield f"left out {listed([f'{names[j]} ({decisions[j].reason})' for j in left_out])}"


def _unknowns(plan: Plan, features: Mapping[int, Feature]) -> Iterator[str]:
    table, counts, doubtful = plan.table, [], []
    for j in (j for j in np.flatnonzero(~table.plain).tolist() if j in features):
        column = table.column(j)
        if count := len(column) - (column.known if features[j].levels else len(column.numbers)):
            counts.append(f"{column.name} ({count:,})")
            if features[j].levels and not table.declarations:
                doubtful += [t for t in column.distinct[0] if t.isalpha() and column.is_unknown(t)]
    if counts:
        keep = (
            f" (if {doubtful[0]} is a category, {hint(table.path, missing='')})" if doubtful else ""
        )
        yield f"unknown cells in {listed(counts, 5)}{keep}"
