"""The values of a category or a label, and which of them each cell holds."""

import re
from collections.abc import Sequence

from linlab.data.column import Column
from linlab.data.notation import PLACEHOLDERS, is_number, key, meaning, number, ranked
from linlab.store.record import Array

UNKNOWN, UNSEEN = -1, -2
GENOTYPE = re.compile(r"(([a-z])\2)+", re.I)  # AA, Aa and aa differ in nothing but letter case


def tally(column: Column) -> dict[str, int]:
    """How often each value occurs, commonest first, under its declared or commonest spelling."""
    declared = column.declared.values if column.declared else ()
    shared = _spelling if _has_decimal_codes(column) else _shared
    spellings = {shared(word): word for word in declared}
    counts: dict[str, int] = {}
    for word, count in sorted(column.counts.items(), key=lambda pair: (-pair[1], pair[0])):
        name = word if word in declared else spellings.setdefault(shared(word), word)
        counts[name] = counts.get(name, 0) + count
    return dict(sorted(counts.items(), key=lambda pair: -pair[1]))


def levels_of(column: Column) -> tuple[str, ...]:
    """As declared, or in sort order. Of two, the one that would be the positive class is last."""
    declared = column.declared.values if column.declared else ()
    levels = declared or sorted(tally(column), key=lambda word: (_shared(word), word))
    return tuple(ranked(levels) if len(levels) == 2 else levels)


def level_codes(column: Column, levels: Sequence[str]) -> Array:
    """For each row the place of its value among `levels`, or UNKNOWN, or UNSEEN."""
    exact = {level: i for i, level in enumerate(levels)}
    loose = {key(level): i for level, i in exact.items()}
    # A spreadsheet turns 007 into 7, and another program True into 1.
    numbers = {value: i for level, i in exact.items() if (value := _value(level)) is not None}
    answers = {meaning(level): i for level, i in exact.items()} if len(levels) == 2 else {}
    # The levels say whether a dash stands among numbers, which a single new row could not.
    placeholders = PLACEHOLDERS - column.markers
    numeric = len(levels) > 1 and all(map(is_number, levels))

    def code(text: str) -> int:
        if text in exact:
            return exact[text]
        if numeric if text.lower() in placeholders else column.is_unknown(text):
            return UNKNOWN
        if key(text) in loose:
            return loose[key(text)]
        if (value := _value(text)) is not None and value in numbers:
            return numbers[value]
        yes_or_no = answers.keys() == {-1, 1} and " " not in text
        return answers.get(meaning(text), UNSEEN) if yes_or_no else UNSEEN

    return column.map(code)


def _has_decimal_codes(column: Column) -> bool:
    """Whether its texts include one like 250.1, beside which 250.10 is another code."""
    values = (_value(word) for word in column.counts if "." in word or "," in word)
    return any(value and not value.is_integer() for value in values)


def _value(word: str) -> float | None:
    """Its number with a decimal point or, failing that, with a decimal comma."""
    value = number(word)
    return number(word, ",") if value is None else value


def _spelling(word: str) -> str:
    return word if is_number(word) else _shared(word)


def _shared(word: str) -> str:
    return word if GENOTYPE.fullmatch(word) else key(word)
