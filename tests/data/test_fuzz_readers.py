"""Every input gets our error or loads, twice alike, and the three ways to read a table agree."""

from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from linlab.data.files.opening import read_text
from linlab.data.formats import delimited, read_one_table
from linlab.data.formats.layout import Hints
from linlab.data.loading import read_dataset, read_examples
from linlab.errors import LinlabError

ODD = [
    *("", " ", "?", "NA", "nan", "inf", "1e999", "-0", "007", "1,5", "1.234", "1_0", "5%", "é"),
    *("id", "y", "class", "#", '"', '"a"', ' "a,b"', '"1"', "\\", "|", "//", ".", ":", ";", ","),
    *("\n", "\r", "\t", "\0", "\ufeff", "\xa0", "\x1c", "2024-01-01", "output", "discrete 2"),
]
CS760 = "a discrete u v\nb continuous 0 9\nc output 0 1\n"
C45 = "0, 1.\na: u, v.\nb: continuous.\n"
ARFF = "@relation r\n@attribute a {u,'v'}\n@attribute b real\n@attribute c {0,1}\n@data\n"
ROWS = "u,1.5,0\nv,2,1\nu,3,1\nv,4,0\n"
NUMBERS = "7,1.5,0\n5,2,1\n6,3,1\n8,4,0\n"


@st.composite
def damaged(draw, *texts):
    """One of the texts with a few odd pieces put in, or in place of, its characters."""
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(ODD)) + text[at + draw(st.integers(0, 3)) :]
    return text


TABLES = st.builds(
    str.replace,
    damaged(ROWS, NUMBERS, "a,b,y\n" + ROWS, "Title\nid,b,c\n" + NUMBERS, "u\nv\nu\n"),
    st.just(","),
    st.sampled_from([",", ",", ";", "\t", " "]),
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def write(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write


def check_loads_or_is_refused(path):
    try:
        data = read_dataset(path)
    except LinlabError as error:
        assert "\n" not in str(error)
        return
    assert data.X.shape == (len(data.t), len(data.encoding.columns))
    assert set(data.t) == {0, 1}
    assert not np.isinf(data.X).any()
    again = read_examples(path, data.encoding)
    assert_array_equal(again.X[again.t >= 0], data.X)
    assert_array_equal(again.t[again.t >= 0], data.t)


@settings(max_examples=300)
@given(TABLES | st.binary(max_size=40))
def test_tables(save, content):
    check_loads_or_is_refused(save("table.csv", content))


@given(TABLES, damaged("0\n1\n1\n0\n", "0,1,1,0", "y\na\nb\nb\na\n"))
def test_pairs(save, rows, labels):
    save("labels-pair.csv", labels)
    check_loads_or_is_refused(save("pair.csv", rows))


@settings(max_examples=300)
@given(
    st.tuples(damaged(CS760, C45), st.just(ROWS)) | st.tuples(st.sampled_from([CS760, C45]), TABLES)
)
def test_declared(save, files):
    save("t.names", files[0])
    check_loads_or_is_refused(save("t.data", files[1]))


@settings(max_examples=300)
@given(damaged(ARFF + ROWS, ARFF + "{0 v,1 2.5}\n{2 1}\n", "1 1:2.5 3:1\n0 2:4\n1 1:3\n"))
def test_arff_and_libsvm(save, content):
    check_loads_or_is_refused(save("other.txt", content))


@pytest.mark.parametrize("way", ["by_numpy", "by_repeats"])
def test_numpy_reads_what_the_general_reader_does(save, monkeypatch, way):
    quick, taken = getattr(delimited.Reader, way), Counter()
    for name in "by_numpy", "by_repeats":
        monkeypatch.setattr(delimited.Reader, name, lambda *_: False)

    def counting(reader, block):
        taken[result := quick(reader, block)] += 1
        return result

    def cells(path, reader):
        with patch.object(delimited.Reader, way, reader):
            try:
                table = read_one_table(path, Hints())
            except LinlabError as error:
                return str(error)
        rows = range(len(table))
        texts = [["" if c.is_unknown(t := c.text(i)) else t for i in rows] for c in table.columns]
        return table.names, table.remarks, texts, [table.line(i, 0) for i in rows]

    @settings(max_examples=500)
    @given(TABLES, st.sampled_from([1, 9, 1000]))
    def compare(content, block):
        path = save("both.csv", content)
        blocks = patch.multiple(delimited, BLOCK=block, MIXED_BLOCK=block, MIXED_SHARE=1)
        with blocks, patch("linlab.data.formats.SAMPLE", 3):
            assert cells(path, counting) == cells(path, lambda *_: False)

    compare()
    assert min(taken[True], taken[False]) > 100


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_utf8_is_never_mistaken(save, text):
    assert read_text(save("text.txt", text)) == text
