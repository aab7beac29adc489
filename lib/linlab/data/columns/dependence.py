"""Give the roles `group` and `time` to columns whose values show that the rows are dependent."""

import numpy as np

from linlab.data.columns import roles
from linlab.data.columns.chronology import can_test_forward, find_time
from linlab.data.columns.roles import FEATURES, FREE_TEXT, OPTION, Decision, with_role
from linlab.data.columns.structure import group_codes
from linlab.data.columns.subjects import find_subject
from linlab.data.overrides import advice
from linlab.data.table import Table
from linlab.store.record import Array

EARLIEST_DATE = 19_000_000  # a number below this is no date such as 20240131


def recognise_subject(
    table: Table, decisions: list[Decision], free: list[int], t: Array
) -> list[str]:
    """Make a column the group if its values show that it names subjects. Return any caution."""
    if with_role(decisions, "group"):
        return []
    features = with_role(decisions, *FEATURES)
    candidates = [j for j in free if decisions[j].role in FEATURES or decisions[j] == FREE_TEXT]
    if (found := find_subject(table, candidates, features, t)) and features != [found[0]]:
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
    group = next(map(table.column, with_role(decisions, "group")), None)
    first = np.nan_to_num(table.values[0], nan=EARLIEST_DATE)
    dated = [j for j in free if first[j] >= EARLIEST_DATE and decisions[j].role != "group"]
    if with_role(decisions, *FEATURES) == dated[:1] or not dated:
        return None, []
    found = find_time(list(map(table.column, dated)), t, group_codes(group) if group else None)
    if not found:
        return None, []
    column, times = found
    if not can_test_forward(times, t):
        return None, [
            f"One class occurs only early or only late by column {column.name}, so the rows cannot "
            "be tested forward in time, and anything that changed over time will look predictive."
        ]
    decisions[column.index] = Decision("time", "in order, and neighbours share their label")
    return times, [
        f"The rows are in order of {column.name}, and neighbours share their label, so each model "
        f"is tested on later rows. To split at random, {advice(table.path, time=roles.NONE)}."
    ]
