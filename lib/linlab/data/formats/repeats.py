"""Split delimited lines into columns of distinct texts, without making a string for every cell.

Most cells in a table of categories, counts and blanks repeat one above them. numpy finds the cells
and their repeats in the bytes, so that only the distinct texts are left for Python to parse.
"""

import re

import numpy as np

from linlab.data.formats.cells import Distinct
from linlab.store.record import Array

QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
LONGEST = 48  # bytes of a cell that are compared; a longer cell is taken to be distinct
MASKS = np.array([256**size - 1 for size in range(9)], np.uint64)  # keep a word's first bytes
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, for multiplicative hashing


def distinct_columns(block: str, separator: str, width: int) -> list[Distinct] | None:
    """Return each column's texts, or None unless every line is one well-quoted row of that width.

    >>> _, (texts, codes) = distinct_columns('1,"a, b"\\n2,"a, b"\\n', ",", 2)
    >>> texts, codes.tolist()
    (['a, b'], [0, 0])
    """
    ending = "" if block.endswith("\n") else "\n"
    content = np.frombuffer((block + ending).encode() + bytes(LONGEST), np.uint8)
    if "\0" in block or (ends := _cell_ends(content, separator, width)) is None:
        return None
    columns = []
    for j in range(width):
        starts = ends[j - 1] + 1 if j else np.append(0, ends[-1, :-1] + 1)
        sizes = ends[j] - starts
        rows, codes = _representatives(content, starts, sizes)
        lines = _as_lines(content, starts[rows], sizes[rows])
        texts = lines.split("\n")
        if '"' in lines:
            if not all(QUOTED.fullmatch(text) for text in texts if '"' in text):
                return None
            texts = [text[1:-1].replace('""', '"') if '"' in text else text for text in texts]
        columns.append(Distinct(texts, codes))
    return columns


def _cell_ends(content: Array, separator: str, width: int) -> Array | None:
    """Return the position after each cell, width × rows, or None if a line has another width."""
    breaks, quotes = content == ord("\n"), np.flatnonzero(content == ord('"'))
    ends = np.flatnonzero(breaks | (content == ord(separator)))
    if len(quotes):
        odd = np.zeros(len(ends) + 1, bool)  # whether a stretch between two ends has an odd number
        np.logical_xor.at(odd, np.searchsorted(ends, quotes), True)
        ends = ends[~np.logical_xor.accumulate(odd[:-1])]
    even = len(ends) == width * np.count_nonzero(breaks) and breaks[ends[width - 1 :: width]].all()
    return ends.reshape(-1, width).T.copy() if even else None


def _as_lines(content: Array, starts: Array, sizes: Array) -> str:
    """Return these cells as one text, with a line for each."""
    ends = np.cumsum(sizes + 1)
    picked = content[np.arange(ends[-1]) + np.repeat(starts + sizes + 1 - ends, sizes + 1)]
    picked[ends - 1] = ord("\n")
    return picked[:-1].tobytes().decode()


def _representatives(content: Array, starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Return the rows that stand for all the cells, and for each cell its index among those rows.

    Cells are hashed into a table, and each is compared with the cell that holds its slot. One that
    differs stands for itself, so a collision may repeat a text but never confuses two.
    """
    span = min(8 * (1 + int(sizes.max()) // 8), LONGEST)
    windows = np.ndarray(len(content) - span, f"V{span}", content, strides=(1,))  # one per byte
    words = windows[starts].view("<u8").reshape(len(starts), -1).T
    parts = [word & MASKS.take(sizes - 8 * i, mode="clip") for i, word in enumerate(words)]
    hashes = np.zeros(len(starts), np.uint64)
    for part in parts:
        hashes = (hashes + part) * GOLDEN
    rows, bits = np.arange(len(starts)), len(starts).bit_length() + 2
    slots, holders = (hashes >> np.uint64(64 - bits)).view(np.int64), np.empty(2**bits, np.intp)
    holders[slots] = rows
    twins, same = holders[slots], sizes < LONGEST
    for part in parts:
        same &= part[twins] == part
    twins = np.where(same, twins, rows)
    chosen, codes = np.flatnonzero(twins == rows), np.empty(len(rows), np.intp)
    codes[chosen] = np.arange(len(chosen))
    return chosen, codes[twins]
