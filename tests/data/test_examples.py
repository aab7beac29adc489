"""New rows for a trained model."""

import numpy as np
import pytest

from linlab.data.dataset import Encoding
from linlab.data.loading import read_dataset, read_examples
from linlab.store import archive

TRAIN = "id,age,town,sick\n1,30,Bern,no\n2,40,Oslo,yes\n3,50,Bern,yes\n"


@pytest.fixture
def encoding(write):
    return read_dataset(write(TRAIN, "train.csv")).encoding


def test_columns_are_matched_by_name(write, encoding):
    new = read_examples(write("TOWN;note;age\noslo;hi;2,5\nRome;ho;7\n"), encoding)
    np.testing.assert_array_equal(new.X, [[2.5, 1], [7, np.nan]])
    assert (new.t, new.names) == (None, ["Example1", "Example2"])
    assert "town never seen in training: Rome" in new.remarks
    assert "filled in 1 unknown cell: town (1)" in new.remarks


def test_an_empty_row_gets_a_prediction_too(write, encoding):
    new = read_examples(write("age,town\n1,Bern\n,\n\n,Oslo\n,\n"), encoding)
    np.testing.assert_array_equal(new.X, [[1, 0], [np.nan] * 2, [np.nan, 1], [np.nan] * 2])
    assert "filled in 5 unknown cells: age (3), town (2)" in new.remarks


def test_a_blank_line_is_a_row_if_there_is_one_column(write):
    encoding = read_dataset(write("a,y\n1.5,0\n2.5,1\n", "train.csv")).encoding
    np.testing.assert_array_equal(
        read_examples(write("a\n1\n\n3\n"), encoding).X.T, [[1, np.nan, 3]]
    )


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (("False", "True"), ("0", "1")),
        (("0", "1"), ("FALSE", "TRUE")),
        (("no", "yes"), ("N", "Y")),
        (("007", "A12"), ("7", "a12")),
    ],
)
def test_values_match_when_another_program_respells_them(write, trained, new):
    rows = "a,y\n{0},{0}\n{1},{1}\n{1},{0}\n"
    data = read_dataset(write(rows.format(*trained), "train.csv"))
    again = read_examples(write(rows.format(*new)), data.encoding)
    assert (again.X.tolist(), again.t.tolist()) == ([[0], [1], [1]], [0, 1, 0])


def test_columns_of_one_name_are_taken_in_order(write):
    encoding = read_dataset(write("y,score,score\n0,1.5,2\n1,2.5,3\n", "train.csv")).encoding
    assert read_examples(write("score,score\n7,8\n"), encoding).X.tolist() == [[7, 8]]


def test_a_new_identifier_does_not_shift_the_columns(write, refusal):
    encoding = read_dataset(write("1.5,0,1\n2.5,1,0\n3.5,1,1\n", "train.csv")).encoding
    rows = [[i / 4, i % 2] for i in range(30)]
    body = "".join(f"{i + 1},{a},{b}\n" for i, (a, b) in enumerate(rows))
    new = read_examples(write("id,length,flag\n" + body), encoding)
    assert (new.X.tolist(), new.t, new.names[0]) == (rows, None, "1")
    assert "two ways" in refusal(read_examples, write(body), encoding)
    assert "needs 2" in refusal(read_examples, write("id,length\n1,2.5\n2,3.5\n"), encoding)
    assert "needs 2" in refusal(read_examples, write("7,1.5,2.5\n3,2.5,3.5\n"), encoding)


def test_a_model_remembers_how_its_file_was_read(write):
    path = write("a,b,c,y\n1,NA,ND,u\n-9,EU,2,v\n3,US,4,w\n4,NA,5,x\n5,EU,6,w\n", "train.csv")
    data = read_dataset(path, missing="-9", columns={"c": "number"}, positive="u,v", negative="w")
    new = read_examples(path, data.encoding)
    np.testing.assert_array_equal(
        new.X[:3], [[1, 0, 1, 0, np.nan], [np.nan, 1, 0, 0, 2], [3, 0, 0, 1, 4]]
    )
    assert new.t.tolist() == [1, 1, 0, -1, 0]


def test_no_row_is_dropped(write, encoding):
    new = read_examples(write("sick,age,town\nYES,1,Bern\n,2,Bern\nmaybe,3,Bern\n"), encoding)
    assert new.t.tolist() == [1, -1, -1]
    assert new.names == ["Example1", "Example2", "Example3"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("9,35,Oslo,no", "9"),
        ("35,Oslo", "Example1"),
        ("9,35,Oslo", "9"),
        ("age,town\n35,Oslo", "Example1"),
        ("town,id,age,sick\nOslo,z,35,\n", "z"),
    ],
)
def test_one_row(write, encoding, content, name):
    new = read_examples(write(content), encoding)
    assert (new.X.tolist(), new.names) == ([[35, 1]], [name])


def test_one_row_of_words_under_short_names(write):
    encoding = read_dataset(write("a,b,y\nu,p,0\nv,p,1\nu,q,1\n", "train.csv")).encoding
    for content in "b,a\nq,v\n", "v,q\n":
        assert read_examples(write(content), encoding).X.tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("age,city\n1,Bern\n", "no column named town"),
        ("age,town\nold,Bern\n", "line 2, column age: 'old' is not a number"),
        ("1\n2\n", "1 column where the model needs 2"),
        ("age,town\nyes,Bern\n", "line 2, column age: 'yes' is not a number"),
        ("1,35,Oslo,7\n", "a label that holds no, yes"),
    ],
)
def test_faults(write, encoding, refusal, content, words):
    assert words in refusal(read_examples, write(content), encoding)


def test_a_column_without_a_known_cell_is_filled_in_with_a_remark(write, encoding):
    new = read_examples(write("age,town\n,Rome\nNA,\n"), encoding)
    assert np.isnan(new.X).all() and new.X.shape == (2, 2)
    assert {"age is unknown in every row", "town is unknown in every row"} <= {*new.remarks}


def test_the_rest_includes_new_classes(write):
    encoding = read_dataset(write("a,y\n5,u\n2,v\n3,w\n", "train.csv"), positive="u").encoding
    assert read_examples(write("a,y\n1,z\n2,u\n"), encoding).t.tolist() == [0, 1]


def test_a_course_pair(write):
    write("0\n1\n", "labels-train.csv")
    encoding = read_dataset(write("1,2\n3,4\n", "train.csv")).encoding
    assert read_examples(write("p,q\n5,6\n"), encoding).X.tolist() == [[5, 6]]
    write("1\n", "labels-t.csv")
    assert read_examples(write("5,6\n"), encoding).t.tolist() == [1]


def test_a_saved_encoding_stands_in_for_the_names_file(write, refusal, tmp_path):
    write("hue discrete red blue\nok output no yes\nx continuous 0 9\n", "old/t.names")
    archive.save(
        tmp_path / "e.npz", read_dataset(write("red no 1\nblue yes 2", "old/t.data")).encoding
    )
    encoding = archive.restore(tmp_path / "e.npz", Encoding)
    labelled = read_examples(write("blue no 7", "new.data"), encoding)
    bare = read_examples(write("blue 7", "new.data"), encoding)
    assert labelled.X.tolist() == bare.X.tolist() == [[0, 7]]
    assert (labelled.t.tolist(), bare.t) == ([0], None)
    assert "'pink' is not declared" in refusal(read_examples, write("pink 7", "new.data"), encoding)


def test_a_heading_that_looks_like_a_repeated_one_matches_in_any_order(write):
    encoding = read_dataset(write("t1,t1.2,y\n1.5,2.5,0\n3.5,0.5,1\n")).encoding
    assert read_examples(write("t1.2,t1\n7,8\n", "new.csv"), encoding).X.tolist() == [[8, 7]]
