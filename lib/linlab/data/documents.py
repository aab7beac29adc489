"""Texts as bags of words, from which a linear model can learn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from linlab.data.files.opening import folded
from linlab.store.record import Array, Record

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # written without spaces, so each counts as a word
MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # the vowel signs of Indic scripts are no \w
EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001faff"
WORD = re.compile(
    rf"[{IDEOGRAPHS}{EMOJI}]|(?:[^\W_{IDEOGRAPHS}]|[{MARKS}]){{1,24}}(?:'[a-z]{{1,2}}\b)?"
)


@dataclass(frozen=True, eq=False)
class Documents(Record):
    """The distinct texts of a column, as counts of their terms: words, and pairs of words in a row.

    `starts`, `indices` and `counts` are a sparse matrix in compressed row form, with a row for each
    text and a column for each of the sorted `terms`.
    """

    terms: Array
    starts: Array
    indices: Array
    counts: Array

    def matrix(self) -> Any:
        """Return the counts as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        shape = len(self.starts) - 1, len(self.terms)
        return csr_array((self.counts, self.indices, self.starts), shape)


def documents_of(texts: Sequence[str]) -> Documents:
    """Return the terms of each of the texts, in lower case and without punctuation.

    >>> documents_of(["Not good.", "Good!"]).terms.tolist()
    ['good', 'not', 'not good']
    """
    numbers: dict[str, int] = {}
    found: list[int] = []
    lengths = []
    for text in texts:
        words = WORD.findall(folded(text).replace("’", "'"))
        terms = [*words, *map(" ".join, pairwise(words))]
        found += [numbers.setdefault(term, len(numbers)) for term in terms]
        lengths.append(len(terms))
    vocabulary, width = np.array(list(numbers), str), max(len(numbers), 1)
    order, owners = vocabulary.argsort(), np.repeat(np.arange(len(texts)), lengths)
    cells, counts = np.unique(owners * width + order.argsort()[found], return_counts=True)
    starts = cells.searchsorted(np.arange(len(texts) + 1) * width)
    indices = (cells % width).astype(np.int32)
    return Documents(vocabulary[order], starts, indices, counts.astype(np.float32))
