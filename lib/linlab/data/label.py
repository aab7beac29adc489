"""Which column holds the label: an option, a telling heading or a two-valued last column says."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from linlab.data import signs
from linlab.data.classes import holds_classes, tally_classes
from linlab.data.column import Column
from linlab.data.headings import LABELS, POSSIBLE_LABELS, SEX
from linlab.data.options import Reading, inspection, no_column, refusal
from linlab.data.roles import FEATURES, OPTION, Decision, decide
from linlab.data.table import Table
from linlab.data.text import position
from linlab.errors import LinlabError
from linlab.wording import counted, listed


def find_label(table: Table, options: Reading, taken: Mapping[int, Decision]) -> tuple[Column, str]:
    """The label column, which is none of those `taken` for other roles, and the reason."""
    kinds = [a.kind for a in table.declarations.attributes] if table.declarations else []
    declared = "output" in kinds  # then the option may be meant for another data set
    if options.label:
        if (index := position(options.label, table.names, numbered=not declared)) is not None:
            return table.column(index), OPTION
        if not declared:
            raise no_column(table.path, table.names, "label", options.label)
    if declared:
        return table.column(kinds.index("output")), "declared"

    free = [j for j in range(len(table.names)) if j not in taken]
    if not free or len(table.names) == 1:
        problem = f"{table.path}: a table needs a label column and a feature column"
        if table.labels_file:
            problem += f"; for labels in a file of their own, add {table.labels_file}"
        raise LinlabError(problem)
    named = _by_heading(table, free)
    last = next(_eligible(table, reversed(free)), table.column(free[-1]))
    if options.positive or options.negative:
        if named and holds_classes(named, options):
            return named, "by its heading"
        holders = [column for column in _eligible(table, free) if holds_classes(column, options)]
        if len(holders) == 1 and not (named and _is_two_valued(named)):
            return holders[0], "holds the named classes"
        if not named and last in holders and not _has_rival(table, free, last):
            return last, "the last column, with the named classes"
    if named and (_is_two_valued(named) or not _is_two_valued(last)):
        return named, "by its heading"
    if not named and _is_two_valued(last) and not _has_rival(table, free, last):
        return last, "the last column, with two values"
    candidates = [c for c in _eligible(table, free) if _is_two_valued(c) and _may_be_label(c)]
    if not candidates and not signs.is_measurement(last):
        return last, "the last column"
    raise _question(table, free, named or last, candidates)


def label_in(labels: Table, name: str) -> Column:
    """In a file of labels, which may also have a column of identifiers."""
    index = position(name, labels.names, numbered=True) if name and labels.headed else None
    if index is not None:
        return labels.column(index)
    both = range(len(labels.names))
    return _by_heading(labels, both) or next(_eligible(labels, both[::-1]), labels.column(both[-1]))


def _by_heading(table: Table, free: Iterable[int]) -> Column | None:
    names = {table.names[j].casefold(): j for j in free} if table.headed else {}
    found = [table.column(names[name]) for name in LABELS + POSSIBLE_LABELS if name in names]
    found = [c for c in found if c.name.casefold() in LABELS or not _measures(c)]
    return next(filter(_is_two_valued, found), found[0] if found else None)


def _measures(column: Column) -> bool:
    return not _is_two_valued(column) and signs.is_measurement(column)


def _eligible(table: Table, indices: Iterable[int]) -> Iterator[Column]:
    """Leaving out identifiers, dates, free text, and notes on a few rows."""
    for column in map(table.column, indices):
        filled = _is_mostly_filled(column) or (column.known > 5 and _is_two_valued(column))
        if filled and decide(column).role in FEATURES:
            yield column


def _is_mostly_filled(column: Column) -> bool:
    return 2 * column.known > len(column)


def _is_two_valued(column: Column) -> bool:
    return signs.has_few_values(column) and len(tally_classes(column)) == 2


def _may_be_label(column: Column) -> bool:
    return not signs.is_measurement(column)


def _has_rival(table: Table, free: list[int], last: Column) -> bool:
    """Whether another column is as likely: a filled first, or any if the last is a sex or gappy."""
    if table.declarations:  # ARFF has its class last
        return False
    others = _eligible(table, (j for j in free if j != last.index))
    weak = last.name.casefold() in SEX or not _is_mostly_filled(last)
    rivals = others if weak else filter(_is_mostly_filled, islice(others, 1))
    return any(
        _is_two_valued(column)
        and _may_be_label(column)
        and column.name.casefold() not in SEX
        and len(set(zip(column.distinct[1], last.distinct[1], strict=True))) > 2  # no mere copy
        for column in rivals
    )


def _question(
    table: Table, free: list[int], usual: Column, candidates: list[Column]
) -> LinlabError:
    problem = f"{table.path}: which column is the label?"
    if not table.headed:
        problem += f" (If none is, add {table.labels_file}.)"
    if not _is_two_valued(usual):
        problem += f" {usual.name} has {counted(len(tally_classes(usual)), 'value')}, not two."
    if candidates:
        names = [column.name for column in candidates]
        problem += f" Two values: {listed(names if len(names) < 9 else [names[-1], *names[:-1]])}."
    else:
        few = (c for c in _eligible(table, free) if signs.has_few_values(c) and _may_be_label(c))
        candidates = [column for column in few if len(column.counts) > 1]
        if not candidates:
            return LinlabError(f"{problem} No column holds classes; {inspection(table.path)}")
        problem += f" A few values: {listed([column.name for column in candidates])}."
    best = min(candidates, key=lambda column: column.name.casefold() in SEX)
    options = {"label": best.name}
    if not _is_two_valued(best):
        options["positive"] = next(iter(tally_classes(best)))
    return refusal(f"{problem} For {best.name},", table.path, **options)
