"""The positive-class rule, and data with more than two classes."""

import pytest

from linlab.data.loading import read_dataset

FLOWERS = "a,kind\n5,rose\n2,iris\n3,Rose\n9,lily\n4,iris\n7,lily\n"


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("0", "1"),
        ("-1", "+1"),
        ("1", "2"),
        ("0.0", "1.0"),
        ("9", "10"),
        ("-", "+"),
        ("FALSE", "true"),
        ("unknown", "pos"),
        ("negative", "flu"),
        ("not spam", "junk"),
        ("notill", "ill"),
        ("nonevent", "event"),
        ("benign", "Malignant"),
        ("cancer", "normal"),
    ],
)
def test_positive_class_rule(write, no, yes):
    assert read_dataset(write(f"a,y\n5,{yes}\n2,{no}\n3,{no}\n")).t.tolist() == [1, 0, 0]
    assert read_dataset(write(f"a,y\n5,{no}\n2,{yes}\n3,{yes}\n")).t.tolist() == [0, 1, 1]


def test_either_class_may_be_named_by_any_value(write):
    numbers, words = write("a,y\n5,0.0\n2,1.0\n"), write("a,y\n5,no\n2,yes\n", "w.csv")
    assert read_dataset(numbers, positive=0).t.tolist() == [1, 0]
    assert read_dataset(numbers, negative=1).encoding.classes == ("1", "0")
    assert read_dataset(words, positive=False).encoding.classes == ("yes", "no")


def test_one_against_the_rest(write):
    data = read_dataset(write(FLOWERS), positive="IRIS")
    assert data.t.tolist() == [0, 1, 0, 0, 1, 0]
    assert data.encoding.classes == ("not iris", "iris")


def test_several_classes_on_a_side(write):
    path = write(FLOWERS + '6,"pea, sweet"\n')
    for positive in "iris,lily", "iris, lily", ["iris", "lily"]:
        data = read_dataset(path, positive=positive)
        assert data.t.tolist() == [0, 1, 0, 1, 1, 1, 0]
        assert data.encoding.classes == ("neither iris nor lily", "iris or lily")
    assert read_dataset(path, positive="pea, sweet", negative="iris,rose").t.tolist() == [
        0,
        0,
        0,
        0,
        1,
    ]
    assert read_dataset(path, negative="rose").t.tolist() == [0, 1, 0, 1, 1, 1, 1]


def test_the_window_types_of_glass(shared):
    data = read_dataset(shared / "datasets/tables/glass.csv", positive="WinF,WinNF,Veh")
    assert (data.X.shape, data.t.sum()) == ((214, 9), 163)


def test_a_yes_spelled_in_two_ways_is_one_class(write):
    assert read_dataset(write("a,y\n5,Y\n2,no\n3,yes\n4,N\n")).t.tolist() == [1, 0, 1, 0]


def test_two_of_many_keep_their_places_in_the_file(write):
    data = read_dataset(write(FLOWERS), positive="iris", negative="lily")
    assert data.X.ravel().tolist() == [2, 9, 4, 7]
    assert data.names([0, 1]) == ["PosExample2", "NegExample4"]
    assert "left out 2 rows of other classes" in data.remarks


def test_many_classes_are_read_in_alphabetical_order(write):
    data = read_dataset(write(FLOWERS))
    assert data.encoding.classes == ("iris", "lily", "Rose")
    assert data.t.tolist() == [2, 0, 2, 1, 0, 1]


def test_too_many_classes_are_refused_with_the_line_to_add(write, refusal):
    message = refusal(read_dataset, write(FLOWERS + "1,pea\n8,fern\n", "garden.csv"))
    assert "5 classes in 8 rows are too many" in message
    assert "reading: {garden: {positive: lily, negative: iris}}" in message
    assert "--positive" in message


def test_wrong_classes_are_named(write, refusal):
    assert "did you mean 'iris'" in refusal(read_dataset, write(FLOWERS), positive="irs")
    assert "both" in refusal(read_dataset, write(FLOWERS), positive="iris", negative="Iris")
    assert "line 6 if 'yse'" in refusal(
        read_dataset, write("a,y\n" + "1,no\n2,yes\n" * 2 + "3,yse\n")
    )
