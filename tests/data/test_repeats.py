"""The quick ways through a large table of mixed columns give what the plain ways do."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linlab.data.files.opening import tidied, tidy
from linlab.data.formats import repeats
from linlab.data.notation import NO_NUMBER, is_number

ENDINGS = st.text('ab,"é ', max_size=3)
CELLS = st.builds(lambda size, end: "x" * size + end, st.sampled_from([0, 6, 14, 46, 90]), ENDINGS)


def rows_of(block):
    columns = repeats.distinct_columns(block, ",", 2)
    return list(zip(*([texts[i] for i in codes] for texts, codes in columns), strict=True))


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=30))
def test_cells_of_any_length_come_back_as_written(rows):
    csv.writer(file := io.StringIO(), lineterminator="\n").writerows(rows)
    assert rows_of(file.getvalue()) == rows_of(file.getvalue()[:-1]) == rows


def test_a_collision_confuses_no_cells(monkeypatch):
    monkeypatch.setattr(repeats, "GOLDEN", np.uint64(0))
    assert rows_of("a,1\nb,2\na,3\nab,1\n") == [("a", "1"), ("b", "2"), ("a", "3"), ("ab", "1")]


@pytest.mark.parametrize("block", ["a\nb,c,d\n", "a,b\n\n", 'a,"b\nc"\n', 'a,b"c"\n', "a,b\0\n"])
def test_irregular_lines_are_left_to_the_general_reader(block):
    assert repeats.distinct_columns(block, ",", 2) is None


@given(st.lists(st.text("a \t\xa0é", max_size=3), max_size=4))
def test_tidying_many_cells(cells):
    assert tidied(cells) == list(map(tidy, cells))


@pytest.mark.parametrize("text", ["-1e-5", "(1,250)", "$-3", "-Infinity", "NaN", "12 %", "1E+5"])
def test_no_number_is_screened_out(text):
    assert not (is_number(text) and NO_NUMBER.search(text))
