"""Which labels make up the two classes, and which class is positive."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linlab.data import signs
from linlab.data.column import Column
from linlab.data.levels import UNKNOWN, UNSEEN, level_codes, tally
from linlab.data.notation import key, meaning, ranked
from linlab.data.options import Reading, inspection, refusal
from linlab.data.source import Source
from linlab.data.text import tidy
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import listed


class Classes(NamedTuple):
    names: tuple[str, str]  # of t = 0 and t = 1
    members: tuple[tuple[str, ...], ...]  # the labels of t = 0, of t = 1, and of neither
    against_rest: bool  # whether t = 0 also takes any label that is not listed


def tally_classes(column: Column) -> dict[str, int]:
    """The size of each class. Y and yes are one, if every label is some yes or no in words."""
    counts = tally(column)
    if 2 < len(counts) <= 6 and all(word.isalpha() and meaning(word) for word in counts):
        answers = {meaning(word): word for word in reversed(counts)}
        if len(answers) == 2 and len({key(word)[0] for word in counts}) == 2:
            sizes = {a: sum(n for w, n in counts.items() if meaning(w) == a) for a in answers}
            return {answers[answer]: size for answer, size in sizes.items()}
    return counts


def holds_classes(column: Column, options: Reading) -> bool:
    """Whether the column has every class that the options name."""
    if not column.worded.any() and not signs.has_few_values(column):
        return False
    words = list(tally_classes(column))
    wanted = _parts([*options.positive, *options.negative], words)
    return len(words) > 1 and all(_find(name, words) for name in wanted)


def choose_classes(path: Source, column: Column, options: Reading) -> Classes:
    """`path` is the data set's file, though the column may come from a file of labels."""
    counts = tally_classes(column)
    place = f"{column.path}, column {column.name}"
    if len(counts) < 2:
        held = f"every example is of class {next(iter(counts))!r}" if counts else "no labels"
        raise LinlabError(f"{place}: {held}, and two classes are needed; {inspection(path)}")
    yes = _named(path, place, "positive", options.positive, list(counts))
    no = _named(path, place, "negative", options.negative, list(counts))
    if both := [word for word in yes if word in no]:
        raise LinlabError(f"{place}: positive and negative are both {both[0]!r}; name it once")
    rest = [word for word in counts if word not in yes + no]
    if not yes and not no:
        if len(rest) > 2:
            raise _too_many(path, column, counts)
        no, yes = ([word] for word in ranked(rest))
    elif not rest and not (yes and no):
        raise LinlabError(f"{place}: every class is named, so none is left to set against them")
    left_out = [word for word in rest if word not in yes + no] if yes and no else []
    members = tuple(no or rest), tuple(yes or rest), tuple(left_out)
    return Classes((_name(no, yes, rest), _name(yes, no, rest)), members, not no and len(rest) > 1)


def targets(column: Column, members: Sequence[Sequence[str]], against_rest: bool) -> Array:
    """0 or 1 for each row; UNKNOWN for a missing label, and UNSEEN for one of neither class."""
    codes = level_codes(column, [word for side in members for word in side])
    sides = [t for t, side in zip((0, 1, UNSEEN), members, strict=True) for _ in side]
    return np.array([*sides, 0 if against_rest else UNSEEN, UNKNOWN])[codes]


def _name(own: list[str], other: list[str], rest: list[str]) -> str:
    if own or len(rest) == 1:
        return " or ".join(own or rest)
    return f"not {other[0]}" if len(other) == 1 else f"neither {' nor '.join(other)}"


def _parts(wanted: Sequence[str], words: list[str]) -> list[str]:
    """Commas divide an option into classes, unless they are part of a class's name."""
    split = ([name] if _find(name, words) else name.split(",") for name in wanted)
    return [part.strip() for parts in split for part in parts if part.strip()]


def _find(name: str, words: list[str]) -> str | None:
    """The class that an option names. YAML turns `yes` into True, so that stands for any yes."""
    found = [word for word in words if word == name]
    found = found or [word for word in words if key(word) == key(tidy(name))]
    if not found and name in ("True", "False"):
        found = [word for word in words if meaning(word) == meaning(name)]
    return found[0] if len(found) == 1 else None


def _named(
    path: Source, place: str, option: str, wanted: Sequence[str], words: list[str]
) -> list[str]:
    found = {name: _find(name, words) for name in _parts(wanted, words)}
    for name in (name for name, word in found.items() if not word):
        close = {n: w or [*difflib.get_close_matches(n, words, 1), ""][0] for n, w in found.items()}
        guess = (
            f"did you mean {close[name]!r}?" if close[name] else f"there are {listed(words, 20)}."
        )
        mended = list(dict.fromkeys(filter(None, close.values()))) or words[:1]
        problem = f"{place}: {option} is {name!r}, not a class here; {guess} Instead"
        raise refusal(problem, path, **{option: mended})
    return list(dict.fromkeys(filter(None, found.values())))


def _too_many(path: Source, column: Column, counts: dict[str, int]) -> LinlabError:
    place = f"{column.path}, column {column.name}"
    if signs.is_measurement(column):
        return LinlabError(
            f"{place}: {len(counts):,} different numbers, which look like measurements, where a "
            f"label has two classes; to find another column, {inspection(path)}"
        )
    first, second, *_, last = counts
    sizes = listed([f"{word[:40]} ({count})" for word, count in counts.items()], 12)
    stray = ""
    if counts[last] == 1 < counts[second] and len(counts) < 6:
        row = int(np.argmax(column.map(lambda text: text == last)))
        stray = f" correct {column.place(row)} if {last[:40]!r} is a slip, or"
    no, yes = ranked([first, second])
    problem = (
        f"{place}: {len(counts):,} classes, {sizes};{stray} choose two sides. Each may list "
        "several classes, and one alone stands against the rest. For the two largest,"
    )
    return refusal(problem, path, positive=yes, negative=no)
