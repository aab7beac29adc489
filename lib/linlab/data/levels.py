"""The values of a category or a label, and which of them each cell holds."""

import re
from collections.abc import Sequence

from linlab.data.column import Column
from linlab.data.notation import key, meaning, number, ranked
from linlab.store.record import Array

UNKNOWN, UNSEEN = -1, -2
GENOTYPE = re.compile(r"(([a-z])\2)+", re.I)  # AA, Aa and aa differ in nothing but letter case


def tally(column: Column) -> dict[str, int]:
    """How often each value occurs, commonest first, under its declared or commonest spelling."""
    declared = column.declared.values if column.declared else ()
    spellings = {_shared(word): word for word in declared}
    counts: dict[str, int] = {}
    for word, count in sorted(column.counts.items(), key=lambda pair: (-pair[1], pair[0])):
        name = word if word in declared else spellings.setdefault(_shared(word), word)
        counts[name] = counts.get(name, 0) + count
    return dict(sorted(counts.items(), key=lambda pair: -pair[1]))


def levels_of(column: Column) -> tuple[str, ...]:
    """As declared, or in sort order. Of two, the one that would be the positive class is last."""
    declared = column.declared.values if column.declared else ()
    levels = declared or sorted(tally(column), key=_shared)
    return tuple(ranked(levels) if len(levels) == 2 else levels)


def level_codes(column: Column, levels: Sequence[str]) -> Array:
    """For each row the place of its value among `levels`, or UNKNOWN, or UNSEEN."""
    exact = {level: i for i, level in enumerate(levels)}
    loose = {key(level): i for level, i in exact.items()}
    # A spreadsheet turns 007 into 7, and another program True into 1.
    numbers = {value: i for level, i in exact.items() if (value := number(level)) is not None}
    answers = {meaning(level): i for level, i in exact.items()} if len(levels) == 2 else {}

    def code(text: str) -> int:
        if text in exact:
            return exact[text]
        if column.is_unknown(text):
            return UNKNOWN
        if key(text) in loose:
            return loose[key(text)]
        if (value := number(text)) is not None and value in numbers:
            return numbers[value]
        yes_or_no = answers.keys() == {-1, 1} and " " not in text
        return answers.get(meaning(text), UNSEEN) if yes_or_no else UNSEEN

    return column.map(code)


def _shared(word: str) -> str:
    return word if GENOTYPE.fullmatch(word) else key(word)
