"""Turn a table of cells into a `Dataset`, in two steps.

`make_plan` finds the label, keeps the rows of its classes and gives every other column a role.
`build` then makes the arrays, with a remark for each decision that a user might not expect.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from linlab.data.columns import leaks, roles, shift, structure
from linlab.data.columns.calendar import date_feature, date_values
from linlab.data.columns.dependence import recognise_subject, recognise_time
from linlab.data.columns.encoding import (
    UNKNOWN,
    UNSEEN,
    binary_features,
    check_declared,
    check_numbers,
    encode,
    level_codes,
    levels_of,
    tally,
)
from linlab.data.columns.heuristics import (
    LABELS,
    headed_as_identifier,
)
from linlab.data.columns.label import Classes, choose_classes, find_label, label_in, targets
from linlab.data.columns.numbers import check_values
from linlab.data.columns.roles import FEATURES, OPTION, Decision, decide, with_role
from linlab.data.dataset import Dataset, Encoding, Feature, example_name
from linlab.data.files.opening import folded
from linlab.data.overrides import Reading, advice, hint, inspection_advice, refusal
from linlab.data.table import Column, Table
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import counted, listed

MOST_CAUTIONS = 3


# --------------------------------------------------------------------------------------------------
# From cells to roles
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Plan:
    """The decisions on how to read a table: its label, its rows and each column's role."""

    table: Table  # only the rows of the classes
    rows: Array | None  # their places in the file, if some were left out
    t: Array
    label: str
    classes: Classes
    roles: list[Decision]  # for each column of the table
    remarks: list[str]
    cautions: tuple[str, ...]
    times: Array | None  # of the rows, if linlab itself found the column that orders them

    def first(self, role: str) -> Column | None:
        """Return the first column that has this role, or None."""
        return next(map(self.table.column, with_role(self.roles, role)), None)


def make_plan(
    table: Table, labels: Table | None, options: Reading, numbers: Iterable[int] = ()
) -> Plan:
    """Decide the label, the classes and every column's role, and return them as a plan.

    `labels` is the table of a separate labels file, if there is one. The columns whose indices are
    in `numbers` are numeric features unless an option says otherwise.
    """
    if len(table) < 2:
        held = "only one row" if len(table) else "no rows"
        raise LinlabError(f"{table.path}: {held}; examples of two classes are needed")
    settled: dict[int, Decision] = {}
    label, (origin, *remarks) = assign_options_and_label(table, labels, options, settled)
    settled = dict.fromkeys(numbers, Decision("number", "given as a feature")) | settled
    if table.declarations:
        check_declared(c for c in table.columns if c is label or c.index not in settled)
    classes = choose_classes(table.path, label, options)
    t = targets(label, classes.members, classes.against_rest)

    remarks, rows = [origin, *table.remarks, *remarks], None
    if t.min() < 0:
        for code, reason in (UNKNOWN, "without a label"), (UNSEEN, "of other classes"):
            if count := int(np.count_nonzero(t == code)):
                remarks.append(f"left out {counted(count, 'row')} {reason}")
        rows = np.flatnonzero(t >= 0)
        table, t = table.take(rows), t[rows]

    decisions = roles.assign(table, settled, grouping=not options.group)
    if not (features := with_role(decisions, *FEATURES)):
        raise _no_features_error(table, decisions)
    free = [] if _declares_roles(table) else [j for j in range(len(decisions)) if j not in settled]
    leaking = {}
    for column, accuracy in sorted(
        leaks.leaking_features(table, features, t), key=lambda pair: -pair[1]
    ):
        own = level_codes(label, list(tally(label)))
        if column.index in free and leaks.restates_label(
            column, t, own if rows is None else own[rows]
        ):
            decisions[column.index] = Decision("ignore", "restates the label")
        else:
            leaking[column.index] = _leak_caution(column, accuracy)
    if not with_role(decisions, *FEATURES):
        raise _no_features_error(table, decisions)

    sides = _two_sides(t)
    cautions = [] if options.group else recognise_subject(table, decisions, free, sides)
    times = None
    if not options.time:
        times, more = recognise_time(table, decisions, free, sides)
        cautions += more
    leak_cautions = [text for j, text in leaking.items() if decisions[j].role in FEATURES]
    cautions = leak_cautions[:MOST_CAUTIONS] + cautions + [classes.caution] * bool(classes.caution)
    return Plan(table, rows, t, label.name, classes, decisions, remarks, tuple(cautions), times)


def _two_sides(t: Array) -> Array:
    """Return t or, of more classes, two sides of about equal size, which show any dependence."""
    if len(counts := np.bincount(t)) <= 2:
        return t
    order = np.argsort(-counts, kind="stable")
    return np.isin(t, order[np.cumsum(counts[order]) - counts[order] / 2 < len(t) / 2]).astype(int)


def assign_options_and_label(
    table: Table, labels: Table | None, options: Reading, settled: dict[int, Decision]
) -> tuple[Column, list[str]]:
    """Enter in `settled` the roles that the options give, and then that of the label column.

    Return the label column and some remarks, the first of which says where the label was found.
    """
    lenient = bool(labels or table.declarations or not table.headed)  # meant for another data set
    given, remarks = roles.from_options(table, options, lenient)
    settled |= given
    if labels:
        column = label_in(labels, options.label)
        for j, name in enumerate(table.names if table.headed else ()):
            if folded(name) in (folded(column.name), *LABELS):
                settled.setdefault(j, Decision("ignore", "a label too"))
        which = f", column {column.name}" if len(labels.names) > 1 else ""
        return column, [f"labels from {Path(labels.path).name}{which}", *remarks]
    column, reason = find_label(table, options, settled)
    settled[column.index] = Decision("label", reason)
    alone = (
        f"; no header, and no {table.labels_file}" if table.labels_file and not table.headed else ""
    )
    return column, [f"outcome: {column.name} ({reason}{alone})", *remarks]


def features_of(plan: Plan) -> dict[int, Feature]:
    """Return the features by column index. A cell that does not fit its feature is refused."""
    table, features = plan.table, {}
    plain = table.plain.tolist()
    for j, (role, reason) in enumerate(plan.roles):
        if role == "number":
            if not plain[j] and reason != OPTION:
                check_numbers(table, table.column(j))
            features[j] = Feature(table.names[j], (), reason == OPTION)
        elif role == "category" and table.column(j).known:
            features[j] = Feature(table.names[j], levels_of(table.column(j)))
        elif role == "text":
            features[j] = Feature(table.names[j], kind="text")
        elif role == "date":
            features[j] = date_feature(table.column(j))
        elif role == "time" and (feature := _time_feature(table.column(j), reason)):
            features[j] = feature
        if reason == OPTION and role in FEATURES:
            column = table.column(j)
            usable = len(column.numbers) if role == "number" else column.known
            if not usable or (role == "date" and not features[j].parts):
                problem = f"{table.path}: column {column.name} holds no {role}; instead"
                raise refusal(problem, table.path, columns={column.name: "ignore"})
    return features


def _time_feature(column: Column, reason: str) -> Feature | None:
    """Return the feature that the `time` column gives, if any.

    Dates give those of their parts that repeat. A numeric feature that linlab itself found to order
    the rows stays a feature.
    """
    role = decide(column).role
    if role == "date" and (feature := date_feature(column, with_trend=False)).parts:
        return feature
    return Feature(column.name) if role == "number" and reason != OPTION and column.plain else None


def _leak_caution(column: Column, accuracy: float) -> str:
    return (
        f"Column {column.name} all but gives the label away: alone it classifies with a balanced "
        f"accuracy of {int(100 * accuracy + 1e-9)}%. If it is not known until the label is, leave "
        f"it out: {advice(column.path, columns={column.name: 'ignore'})}."
    )


def _no_features_error(table: Table, decisions: list[Decision]) -> LinlabError:
    others = [j for j, decision in enumerate(decisions) if decision.role != "label"]
    reasons = listed([f"{table.names[j]} ({decisions[j].reason})" for j in others])
    problem = f"{table.path}: no column is left to learn from"
    problem += f" after leaving out {reasons};" if others else ";"
    for column in map(table.column, reversed(others)):
        chosen = decisions[column.index].reason == OPTION or headed_as_identifier(column)
        if len(column.numbers) and not chosen:
            problem += f" add a feature, or if {column.name} is one,"
            return refusal(problem, table.path, columns={column.name: "number"})
    return LinlabError(f"{problem} add a feature, and {inspection_advice(table.path)}")


# --------------------------------------------------------------------------------------------------
# From roles to a data set
# --------------------------------------------------------------------------------------------------


def build(plan: Plan, options: Reading) -> Dataset:
    """Return the data set that the plan describes. This may overwrite the plan's table."""
    table, features = plan.table, features_of(plan)
    identifier, group, time = map(plan.first, ("identifier", "group", "time"))
    if not identifier and group and 2 * group.n_distinct > len(group):
        identifier = group  # which repeats only now and then
    names = structure.identifiers(identifier) if identifier else None
    if names is None and plan.rows is not None:  # names must still count the rows of the file
        name = partial(example_name, classes=len(plan.classes.names))
        names = np.array(list(map(name, plan.rows.tolist(), plan.t.tolist())))
    groups = structure.group_codes(group) if group else None
    times = structure.times(time) if time and plan.times is None else plan.times
    unused, binary = _unused_codes(plan), binary_features(table, features)
    remarks = (
        *plan.remarks,
        *_role_remarks(plan, features),
        *_missing_value_remarks(plan, features),
    )

    values, documents = encode(table, features)
    # The option `missing` and a `.names` file each say how an unknown value is written.
    marks_known = options.missing is not None or _declares_roles(table)
    checked = check_values(table.path, values, list(features.values()), not marks_known)
    encoding = Encoding(
        features=checked.features,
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
        binary=binary,
        unseen_as_unknown=True,
        ranges=checked.ranges,
        summary=shift.summarise(values, checked.features, groups),
    )
    return Dataset(
        values,
        plan.t,
        encoding,
        identifiers=names,
        remarks=remarks,
        groups=groups,
        times=times,
        cautions=(*plan.cautions, *checked.cautions),
        unused=unused,
        documents=documents,
        left_out=tuple(
            (table.names[j], reason)
            for j, (role, reason) in enumerate(plan.roles)
            if role in ("ignore", "identifier") and reason != OPTION
        ),
    )


def _declares_roles(table: Table) -> bool:
    """Say whether a `.names` file says which columns are features. ARFF gives only their types."""
    return bool(table.declarations and table.declarations.form != "ARFF")


def _unused_codes(plan: Plan) -> Array | None:
    """Return a code for each row's values in the ignored and time columns, or None without any.

    Identifiers do not count, since a duplicate row may have been given a new one.
    """
    others = map(plan.table.column, with_role(plan.roles, "ignore"))
    columns = [column for column in others if decide(column).role != "identifier"]
    columns += map(plan.table.column, with_role(plan.roles, "time"))
    return structure.combined_codes(columns) if columns else None


def _role_remarks(plan: Plan, features: Mapping[int, Feature]) -> Iterator[str]:
    """Yield remarks on the columns that name, group or order rows, or are expanded or left out."""
    names, decisions = plan.table.names, plan.roles
    uses = {"group": "rows grouped", "time": "rows ordered", "identifier": "examples named"}
    others = with_role(decisions, "ignore", *uses)
    for role, use in uses.items():
        for j in [j for j in others if decisions[j].role == role][:1]:
            others.remove(j)
            yield f"{use} by column {names[j]}"
    if dropped := [j for j in others if decisions[j] == ("ignore", OPTION)]:
        yield f"dropped {listed([names[j] for j in dropped])}"
    padded = [names[j] for j in features if decisions[j] == roles.ZERO_PADDED]
    if padded:
        numbers = hint(plan.table.path, columns={padded[0]: "number"})
        yield f"codes in {listed(padded)}, by their leading zeros (for measurements, {numbers})"
    categories = [f"{f.name} ({len(f.levels):,})" for f in features.values() if f.levels]
    if categories and not plan.table.declarations:
        yield f"categories in {listed(categories)}"
    if dates := [f"{f.name} ({', '.join(f.parts)})" for f in features.values() if f.parts]:
        yield f"dates in {listed(dates)}"
    if texts := [f.name for f in features.values() if f.kind == "text"]:
        yield f"text in {listed(texts)}"
    if left_out := sorted({*others} - {*dropped}):
        yield f"left out {listed([f'{names[j]} ({decisions[j].reason})' for j in left_out])}"


def _missing_value_remarks(plan: Plan, features: Mapping[int, Feature]) -> Iterator[str]:
    """Yield a remark that counts the features' unknown cells, if there are any."""
    table, counts, doubtful = plan.table, [], []
    for j in (j for j in np.flatnonzero(~table.plain).tolist() if j in features):
        column = table.column(j)
        known = len(column.numbers) if features[j].role == "number" else column.known
        if features[j].kind == "date":
            known = int(np.sum(~np.isnan(date_values(column, features[j].day_first))))
        if (count := len(column) - known) and features[j].levels[:1] != ("",):
            counts.append(f"{column.name} ({count:,})")
            if features[j].levels and not table.declarations:
                doubtful += [t for t in column.distinct[0] if t.isalpha() and column.is_unknown(t)]
    if counts:
        keep = (
            f" (if {doubtful[0]} is a category, {hint(table.path, missing='')})" if doubtful else ""
        )
        yield f"unknown cells in {listed(counts, 5)}{keep}"
