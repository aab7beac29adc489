"""Reading a label of more than two classes, and telling it from a slip or a measurement."""

import numpy as np
import pytest

from linlab.data.loading import read_dataset
from tabular import SORTED, drawn, noise, table

KINDS = drawn("uvw")


def test_a_stray_class_is_left_out_with_a_caution_and_does_not_hide_the_label(write):
    grades = drawn([1, 2])
    grades[7] = 0
    data = read_dataset(write(table(a=noise(), b=noise(1), grade=grades)))
    assert (data.encoding.label, data.encoding.classes) == ("grade", ("1", "2"))
    assert data.t.tolist() == [grade - 1 for grade in grades if grade]
    assert data.X[:, 0].tolist() == np.delete(noise(), 7).tolist()
    (caution,) = data.cautions
    assert "left out of grade: '0' (1 row)" in caution and "line 9" in caution


@pytest.mark.parametrize(("rows", "classes"), [(4, "uvw"), (5, "uvwz")])
def test_a_class_needs_five_rows(write, rows, classes):
    data = read_dataset(write(table(a=noise(), kind=["z"] * rows + KINDS[rows:])))
    assert data.encoding.classes == tuple(classes)
    assert any("'z' (4 rows)" in caution for caution in data.cautions) == (rows == 4)


def test_a_slip_is_pointed_out_in_a_table_too_small_to_leave_it_out(write):
    data = read_dataset(write("a,y\n1,no\n2,yes\n4,no\n9,yes\n7,no\n5,yes\n3,yse\n"))
    assert any("line 8 if 'yse'" in caution for caution in data.cautions)


def test_fifty_classes_are_the_most(write, refusal):
    def kinds(count):
        a = np.random.default_rng(0).normal(size=6 * count)
        return write(table(a=a, kind=[f"k{k}" for k in range(count)] * 6))

    assert len(read_dataset(kinds(50), label="kind").encoding.classes) == 50
    assert "51 classes in 306 rows are too many" in refusal(read_dataset, kinds(51), label="kind")


@pytest.mark.parametrize("options", [{}, {"label": "price"}])
def test_a_numeric_outcome_is_refused_as_regression(write, refusal, options):
    message = refusal(read_dataset, write(table(a=noise(), price=noise(1))), **options)
    assert "linlab classifies and does not do regression" in message


def test_asking_for_the_label_lists_few_valued_columns_and_advises_the_two_valued(write, refusal):
    message = refusal(read_dataset, write(table(a=noise(), died=SORTED, port=KINDS)))
    assert "Two values: died. A few values: port." in message and "`--label died`" in message


def test_a_last_column_of_two_classes_is_preferred_to_one_of_many(write):
    data = read_dataset(write(table(port=KINDS, a=noise(), died=SORTED)))
    assert (data.encoding.label, data.t.tolist()) == ("died", SORTED)


def test_positive_and_negative_still_make_two_sides(write):
    path = write(table(a=noise(), kind=KINDS))
    assert read_dataset(path).t.tolist() == ["uvw".index(kind) for kind in KINDS]
    assert read_dataset(path, positive="v").t.tolist() == [kind == "v" for kind in KINDS]
    assert read_dataset(path, negative="v").t.tolist() == [kind != "v" for kind in KINDS]
    pair = read_dataset(path, positive="u", negative="w")
    assert pair.t.tolist() == [kind == "u" for kind in KINDS if kind != "v"]
