"""Find the column that holds the label, and the values that make up each class.

The label column is known by an option, a declaration or a heading such as `class`, or by being the
last column and holding classes. If the choice is in doubt, an error asks the user to make it. The
options `positive` and `negative` make two sides of any number of classes.
"""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from linlab.data.columns.encoding import UNKNOWN, UNSEEN, level_codes, tally
from linlab.data.columns.heuristics import (
    LABELS,
    POSSIBLE_LABELS,
    SEX,
    SURE_LABELS,
    has_few_values,
    has_fractions,
    is_measurement,
)
from linlab.data.columns.roles import OPTION, PLAIN, Decision, decide
from linlab.data.files.limits import Source
from linlab.data.files.opening import position, tidy
from linlab.data.notation import canonical, is_number, polarity, positive_last
from linlab.data.overrides import Reading, inspection_advice, no_column, refusal
from linlab.data.table import Column, Table
from linlab.errors import LinlabError
from linlab.scoring import MOST_CLASSES
from linlab.store.record import Array
from linlab.wording import counted, listed

NO_REGRESSION = "linlab classifies and does not do regression"
FEWEST_ROWS = 5  # of one of several classes, for each of five folds to test it

# --------------------------------------------------------------------------------------------------
# The label column
# --------------------------------------------------------------------------------------------------


def find_label(table: Table, options: Reading, taken: Mapping[int, Decision]) -> tuple[Column, str]:
    """Return the label column and the reason for choosing it.

    `taken` holds the columns that already have another role, by index.
    """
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
    if named and _is_two_valued(named):
        return named, "by its heading"
    if not named and _is_two_valued(last) and not _has_rival(table, free, last):
        return last, "the last column, with two values"
    candidates = [c for c in _eligible(table, free) if _is_two_valued(c) and _may_be_label(c)]
    # A column of more classes is chosen over those of two only where that is no guess.
    sure = named is last or (named and named.name.casefold() in SURE_LABELS)
    if named and not _is_two_valued(last) and (sure or not candidates):
        return named, "by its heading"
    if (not candidates or table.declarations) and not named and not is_measurement(last):
        return last, "the last column"
    raise _ambiguous_label_error(table, free, named or last, candidates)


def label_in(labels: Table, name: str) -> Column:
    """Return the label column of a labels file, which may also have a column of identifiers."""
    index = position(name, labels.names, numbered=True) if name and labels.headed else None
    if index is not None:
        return labels.column(index)
    both = range(len(labels.names))
    return _by_heading(labels, both) or next(_eligible(labels, both[::-1]), labels.column(both[-1]))


def _by_heading(table: Table, free: Iterable[int]) -> Column | None:
    """Return a column among `free` that is headed like a label, preferring one with two values."""
    names = {table.names[j].casefold(): j for j in free} if table.headed else {}
    found = [table.column(names[name]) for name in LABELS + POSSIBLE_LABELS if name in names]
    found = [c for c in found if c.name.casefold() in LABELS or not _is_continuous(c)]
    return next(filter(_is_two_valued, found), found[0] if found else None)


def _is_continuous(column: Column) -> bool:
    return not _is_two_valued(column) and is_measurement(column)


def _eligible(table: Table, indices: Iterable[int]) -> Iterator[Column]:
    """Yield the columns at `indices`, except identifiers, dates, free text and sparse notes."""
    for column in map(table.column, indices):
        filled = _is_mostly_filled(column) or (column.known > 5 and _is_two_valued(column))
        if filled and decide(column).role in PLAIN:
            yield column


def _is_mostly_filled(column: Column) -> bool:
    return 2 * column.known > len(column)


def _is_two_valued(column: Column) -> bool:
    """Say whether the column has two values, apart from any that are too rare to be classes."""
    return has_few_values(column) and len(_testable(tally_classes(column))) == 2


def _may_be_label(column: Column) -> bool:
    return not is_measurement(column)


def _has_rival(table: Table, free: list[int], last: Column) -> bool:
    """Say whether another two-valued column is as likely to be the label as the last one.

    Usually only the first eligible column competes, and only if most of its cells are filled in.
    Any column does if the last one records sex or is mostly empty.
    """
    if table.declarations:  # ARFF has its class last
        return False
    others = _eligible(table, (j for j in free if j != last.index))
    weak = last.name.casefold() in SEX or not _is_mostly_filled(last)
    rivals = others if weak else filter(_is_mostly_filled, islice(others, 1))
    return any(
        _is_two_valued(column)
        and len(tally_classes(column)) == 2
        and _may_be_label(column)
        and column.name.casefold() not in SEX
        and len(set(zip(column.distinct[1], last.distinct[1], strict=True))) > 2  # no mere copy
        for column in rivals
    )


def _ambiguous_label_error(
    table: Table, free: list[int], usual: Column, candidates: list[Column]
) -> LinlabError:
    """Return the error that asks which column is the label, and suggests the likeliest."""
    problem = f"{table.path}: which column is the label?"
    if not table.headed:
        problem += f" (If none is, add {table.labels_file}.)"
    few = (c for c in _eligible(table, free) if has_few_values(c) and _may_be_label(c))
    several = [c for c in few if len(c.counts) > 1 and c not in candidates]
    if not (candidates or several):
        return LinlabError(
            f"{problem} No column holds classes, and {NO_REGRESSION}; "
            f"{inspection_advice(table.path)}"
        )
    if is_measurement(usual):
        problem += f" {usual.name} holds measurements, and {NO_REGRESSION}."
    for title, columns in ("Two values", candidates), ("A few values", several):
        if names := [column.name for column in columns]:
            problem += f" {title}: {listed(names if len(names) < 9 else [names[-1], *names[:-1]])}."
    best = min(candidates or several, key=lambda column: column.name.casefold() in SEX)
    return refusal(f"{problem} For {best.name},", table.path, label=best.name)


# --------------------------------------------------------------------------------------------------
# The classes
# --------------------------------------------------------------------------------------------------


class Classes(NamedTuple):
    """The classes: their names, and the labels that belong to each."""

    names: tuple[str, ...]  # of t = 0, t = 1 and so on
    members: tuple[tuple[str, ...], ...]  # the labels of each, and last those of none
    against_rest: bool  # whether t = 0 also takes any label that is not listed
    caution: str = ""  # on any classes that were too rare to keep


def tally_classes(column: Column) -> dict[str, int]:
    """Return the number of rows that have each label.

    Spellings such as Y and yes are counted together if every label is a word for yes or no.
    """
    counts = tally(column)
    if 2 < len(counts) <= 6 and all(word.isalpha() and polarity(word) for word in counts):
        answers = {polarity(word): word for word in reversed(counts)}
        if len(answers) == 2 and len({canonical(word)[0] for word in counts}) == 2:
            sizes = {a: sum(n for w, n in counts.items() if polarity(w) == a) for a in answers}
            return {answers[answer]: size for answer, size in sizes.items()}
    return counts


def holds_classes(column: Column, options: Reading) -> bool:
    """Say whether the column has every class that the options name."""
    if not column.is_text.any() and not has_few_values(column):
        return False
    words = list(tally_classes(column))
    wanted = _split_classes([*options.positive, *options.negative], words)
    return len(words) > 1 and all(_find_class(name, words) for name in wanted)


def choose_classes(path: Source, column: Column, options: Reading) -> Classes:
    """Return the classes of the label `column`, as the options or else its values decide.

    `path` is the data set's file, for messages. The column may come from a separate labels file.
    """
    counts = tally_classes(column)
    place = f"{column.path}, column {column.name}"
    if len(counts) < 2:
        held = f"every example is of class {next(iter(counts))!r}" if counts else "no labels"
        raise LinlabError(f"{place}: {held}, and two classes are needed; {inspection_advice(path)}")
    yes = _named_classes(path, place, "positive", options.positive, list(counts))
    no = _named_classes(path, place, "negative", options.negative, list(counts))
    if both := [word for word in yes if word in no]:
        raise LinlabError(f"{place}: positive and negative are both {both[0]!r}; name it once")
    rest = [word for word in counts if word not in yes + no]
    if not yes and not no:
        if len(rest) > 2:
            return _all_classes(path, column, counts)
        no, yes = ([word] for word in positive_last(rest))
    elif not rest and not (yes and no):
        raise LinlabError(f"{place}: every class is named, so none is left to set against them")
    left_out = [word for word in rest if word not in yes + no] if yes and no else []
    members = tuple(no or rest), tuple(yes or rest), tuple(left_out)
    return Classes(
        (_class_name(no, yes, rest), _class_name(yes, no, rest)), members, not no and len(rest) > 1
    )


def targets(column: Column, members: Sequence[Sequence[str]], against_rest: bool) -> Array:
    """Return each row's class from 0, UNKNOWN if it has no label, or UNSEEN if it is of none.

    `members` and `against_rest` are as in `Classes`.
    """
    codes = level_codes(column, [word for side in members for word in side])
    numbers = (*range(len(members) - 1), UNSEEN)
    sides = [t for t, side in zip(numbers, members, strict=True) for _ in side]
    return np.array([*sides, 0 if against_rest else UNSEEN, UNKNOWN])[codes]


def _class_name(own: list[str], other: list[str], rest: list[str]) -> str:
    """Return a class's name from its `own` labels, or else by contrast with the `other` class."""
    if own or len(rest) == 1:
        return " or ".join(own or rest)
    return f"not {other[0]}" if len(other) == 1 else f"neither {' nor '.join(other)}"


def _split_classes(wanted: Sequence[str], words: list[str]) -> list[str]:
    """Split an option's values at commas, unless a comma is part of a class's name."""
    split = ([name] if _find_class(name, words) else name.split(",") for name in wanted)
    return [part.strip() for parts in split for part in parts if part.strip()]


def _find_class(name: str, words: list[str]) -> str | None:
    """Return the one label among `words` that an option names, or None.

    YAML turns `yes` into True, so True stands for any word for yes, and False for any for no.
    """
    found = [word for word in words if word == name]
    found = found or [word for word in words if canonical(word) == canonical(tidy(name))]
    if not found and name in ("True", "False"):
        found = [word for word in words if polarity(word) == polarity(name)]
    return found[0] if len(found) == 1 else None


def _named_classes(
    path: Source, place: str, option: str, wanted: Sequence[str], words: list[str]
) -> list[str]:
    """Return the labels that an option names. Refuse an unknown one, suggesting the closest."""
    found = {name: _find_class(name, words) for name in _split_classes(wanted, words)}
    for name in (name for name, word in found.items() if not word):
        close = {n: w or [*difflib.get_close_matches(n, words, 1), ""][0] for n, w in found.items()}
        guess = (
            f"did you mean {close[name]!r}?" if close[name] else f"there are {listed(words, 20)}."
        )
        mended = list(dict.fromkeys(filter(None, close.values()))) or words[:1]
        problem = f"{place}: {option} is {name!r}, not a class here; {guess} Instead"
        raise refusal(problem, path, **{option: mended})
    return list(dict.fromkeys(filter(None, found.values())))


def _testable(counts: dict[str, int]) -> list[str]:
    """Return the classes that have enough rows to test, or all if fewer than two of them do."""
    enough = [word for word, count in counts.items() if count >= FEWEST_ROWS]
    kept = sum(counts[word] for word in enough)
    return enough if len(enough) > 1 and 4 * kept >= 3 * sum(counts.values()) else list(counts)


def _all_classes(path: Source, column: Column, counts: dict[str, int]) -> Classes:
    """Return a class for each of more than two labels, except those with too few rows to test."""
    place, kept = f"{column.path}, column {column.name}", _testable(counts)
    if is_measurement(column) and not _numbers_classes(column, counts):
        raise LinlabError(
            f"{place}: {len(counts):,} different numbers, which look like measurements, and "
            f"{NO_REGRESSION}. Cut them into classes or, to find another column, "
            f"{inspection_advice(path)}"
        )
    stray = _stray_label(column, {word: counts[word] for word in kept})
    if len(kept) > MOST_CLASSES or 2 * len(kept) > column.known:
        no, yes = positive_last(list(counts)[:2])
        problem = (
            f"{place}: {len(kept):,} classes in {column.known:,} rows are too many; the limit is "
            f"{MOST_CLASSES}, with two rows for each. {stray}Merge some, or choose two sides. For "
            "the two largest,"
        )
        raise refusal(problem, path, positive=yes, negative=no)
    names = positive_last(kept)
    if len(names) > 2 and not all(map(is_number, names)):
        names.sort(key=lambda word: (canonical(word), word))
    rare, caution = [word for word in counts if word not in kept], stray.strip()
    if rare:
        sizes = listed([f"{word[:40]!r} ({counted(counts[word], 'row')})" for word in rare])
        row = int(np.argmax(column.map(lambda text: text in rare)))
        caution = (
            f"A class needs {FEWEST_ROWS} rows to be tested, so these are left out of "
            f"{column.name}: {sizes}. The first is in {column.place(row)}."
        )
    return Classes(tuple(names), (*((word,) for word in names), tuple(rare)), False, caution)


def _stray_label(column: Column, counts: dict[str, int]) -> str:
    """Return a sentence and a space on the only label that has a single row, or else ""."""
    if len(lone := [word for word, count in counts.items() if count == 1]) != 1:
        return ""
    row = int(np.argmax(column.map(lambda text: text in lone)))
    return f"One class has a single row; mend {column.place(row)} if {lone[0][:40]!r} is a slip. "


def _numbers_classes(column: Column, counts: dict[str, int]) -> bool:
    """Say whether whole numbers count from 0 or 1 with no gap, and each has enough rows."""
    if has_fractions(column) or column.is_text.any() or min(counts.values()) < FEWEST_ROWS:
        return False
    return column.numbers.min() in (0, 1) and np.ptp(column.numbers) + 1 == len(counts)
