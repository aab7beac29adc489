"""The columns that say how rows are related: which belong together, and which came first."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from linlab.data.encode import check_numbers
from linlab.data.headings import IDENTIFIER, POSSIBLE_IDENTIFIER
from linlab.data.notation import key
from linlab.data.roles import FEW, has_fractions
from linlab.data.table import Column
from linlab.data.text import is_missing
from linlab.store.record import Array

INDIVIDUAL = re.compile(r"(?i)(subject|patient|participant)([ ._-]?(id|n[or]\.?|number))?")
FEWEST_GROUPS = 4


def find_group(columns: Sequence[Column]) -> Column | None:
    """An identifier that repeats. A heading like `region_id` over a few values names categories."""
    for column in columns:
        sure = IDENTIFIER.fullmatch(column.name) or INDIVIDUAL.fullmatch(column.name)
        if (sure or POSSIBLE_IDENTIFIER.fullmatch(column.name)) and not has_fractions(column):
            counts = column.counts().values()
            if len(counts) >= (FEWEST_GROUPS if sure else FEW + 1) and max(counts) > 1:
                return column
    return None


def group_codes(column: Column) -> Array:
    """A number for each row's group. A row with no value is a group by itself."""
    numbers: dict[str, int] = {}
    codes = column.map(
        lambda text: -1 if is_missing(text) else numbers.setdefault(key(text), len(numbers))
    )
    codes[codes < 0] = len(numbers) + np.arange(np.count_nonzero(codes < 0))
    return codes


def times(column: Column) -> Array:
    """Numbers as they are, and dates in seconds."""
    texts, codes = column.distinct
    unknown = np.array([is_missing(text) for text in texts])[codes]
    if unknown.any():
        raise column.error(int(unknown.argmax()), "is no time; fill it in, or remove the row")
    if not column.worded().all():
        check_numbers(column)
        return column.values.copy()
    seconds = []
    for code, text in enumerate(texts):
        try:
            seconds.append(datetime.fromisoformat(text).timestamp())
        except ValueError:
            row = int(np.argmax(codes == code))
            raise column.error(row, "is no time; write a number, or a date as 2024-12-31") from None
    return np.array(seconds)[codes]
