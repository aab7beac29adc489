"""Give the roles `group` and `time` to columns whose values show that the rows are dependent."""

from linlab.data.columns import roles
from linlab.data.columns.chronology import can_test_forward, find_time
from linlab.data.columns.roles import FEATURES, OPTION, PLAIN, SCATTERED, Decision, with_role
from linlab.data.columns.structure import group_codes
from linlab.data.columns.subjects import find_subject
from linlab.data.overrides import advice
from linlab.data.table import Table
from linlab.store.record import Array


def recognise_subject(
    table: Table, decisions: list[Decision], free: list[int], t: Array
) -> list[str]:
    """Make a column the group if its values show that it names subjects. Return any caution."""
    if with_role(decisions, "group"):
        return []
    features, named = with_role(decisions, *PLAIN), (*PLAIN, "text")
    candidates = [j for j in free if decisions[j].role in named or decisions[j] == SCATTERED]
    if (found := find_subject(table, candidates, features, t)) and with_role(
        decisions, *FEATURES
    ) != [found[0]]:
        series = find_time(table, [found[0]], features, t, None)
        if series and can_test_forward(series.times, t):
            return []  # the days of a series, whose neighbours are alike too
        decisions[found[0]] = Decision("group", found[1])
        name = table.names[found[0]]
        return [
            f"Column {name} seems to name subjects, as {found[1]}, so it is no feature and the "
            "scores are for new subjects. If new rows will have these same values, "
            f"{advice(table.path, columns={name: 'category'})}."
        ]
    dropped = [j for j, decision in enumerate(decisions) if decision == ("ignore", OPTION)]
    if found := find_subject(table, dropped, features, t):
        name = table.names[found[0]]
        return [
            f"Column {name} is left out, but {found[1]}, so the scores may come from recognising "
            f"its subjects. To test on new subjects, {advice(table.path, group=name)} instead."
        ]
    return []


def recognise_time(
    table: Table, decisions: list[Decision], free: list[int], t: Array
) -> tuple[Array | None, list[str]]:
    """Make a column the time if the rows are a series in it. Return the times and any caution."""
    features, group = with_role(decisions, *PLAIN), with_role(decisions, "group")
    # A time that repeats now and then passes for an identifier, and so for the group.
    found = find_time(table, [j for j in group if j in free], features, t, None)
    if not found:
        groups = group_codes(table.column(group[0])) if group else None
        every = with_role(decisions, *FEATURES)
        candidates = [j for j in free if j not in group and [j] != every]
        found = find_time(table, candidates, features, t, groups)
    if not found:
        return None, []
    column, times, reason = found
    if not can_test_forward(times, t):
        return None, [
            f"One class occurs only early or only late by column {column.name}, so the rows cannot "
            "be tested forward in time, and anything that changed over time will look predictive."
        ]
    decisions[column.index] = Decision("time", reason)
    return times, [
        f"Column {column.name} seems to be the time of a series, as {reason}, so each model is "
        f"tested on later rows. To split at random, {advice(table.path, time=roles.NONE)}."
    ]
