"""`.names` and `.data` files, in CS 760 and C4.5 form."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.loading import read_dataset

CS760 = """// pay: a survey
degree\tdiscrete  Degree(BA_AB) ,None,NA
pay output 50000+,  low  // the class
age continuous 0,\t99
"""
C45 = r"""| people: a survey
rich, poor.  | classes
serial: ignore.
home town: New York, Washington\, D\.C\.,
    a\|b.
age : continuous
pet: discrete 3. size: 1, 2.
"""


@pytest.fixture
def pair(write):
    def save(names, data):
        write(names, "t.names")
        return write(data, "t.data")

    return save


def test_cs760_examples_are_a_stream(pair):
    path = pair(CS760, "// people\nNone low\n31, Degree(BA_AB),50000+\t120 NA\nlow ?\n? low 5")
    data = read_dataset(path.with_suffix(".names"), label="ignored", positive="50000+")
    nan = np.nan
    assert_array_equal(data.X, [[0, 1, 0, 31], [1, 0, 0, 120], [0, 0, 1, nan], [nan] * 3 + [5]])
    assert data.encoding.columns == ["degree=Degree(BA_AB)", "degree=None", "degree=NA", "age"]
    assert data.names([0, 1]) == ["NegExample1", "PosExample2"]


def test_a_leading_identifier_names_the_examples(pair):
    data = read_dataset(pair(CS760, "007 None low 31\nbo NA 50000+ 40\n"), drop=["degree", "other"])
    assert (data.names([0, 1]), data.X.tolist()) == (["007", "bo"], [[31], [40]])
    assert "no column other to drop" in data.remarks


def test_c45(pair):
    rows = r"""| people
a1, Washington\, D\.C\., 31, dog, 1, rich. | note
a2,a\|b,?,cat,2.0,poor

a3, New York, 0.5, ?, 1, poor.
"""
    data = read_dataset(pair(C45, rows))
    assert data.encoding.columns == [
        *("home town=New York", "home town=Washington, D.C.", "home town=a|b"),
        *("age", "pet=dog", "size=2"),
    ]
    nan = np.nan
    expected = [
        [0, 1, 0, 31, 1, 0],
        [0, 0, 1, nan, 0, 1],
        [1, 0, 0, 0.5, nan, 0],
    ]
    assert_array_equal(data.X, expected)
    assert (data.t.tolist(), data.names([2])) == ([1, 0, 0], ["a3"])


@pytest.mark.parametrize(
    ("names", "data", "words"),
    [
        (CS760, "NA low 1\n\nPhD\nlow 2\n", "t.data, line 3, column degree: 'PhD' is not declared"),
        (CS760, "NA low 1\nNA high 2\n", "line 2, column pay: 'high' is not declared"),
        (CS760, "NA low 1\nNA 50000+ old\n", "line 2, column age: 'old' is not a number"),
        (CS760, "NA low 1\nNA 50000+ inf\n", "line 2, column age: 'inf' is infinite"),
        (CS760, "NA low 1\nNA low\nNA low 3\n", "line 2: the example has 2 values"),
        (CS760, "NA\nlow\n1\nNA\n", "so none for pay"),
        (CS760, "// nothing\n", "empty"),
        (C45, "a, New York, 1, dog, 1, rich\nb, New York, 1\n", "line 2: the example has 3"),
        ("a continuous 0 1\n", "1\n", "t.names: 0 features of type output"),
        (CS760 + "b output u v\n", "1\n", "t.names, line 5: 2 features of type output"),
        (CS760 + "b discreet u v\n", "1\n", "did you mean 'discrete'"),
        (CS760 + "age continuous\n", "1\n", "line 5: age is declared twice"),
        ("a: continuous.\n", "1\n", "line 1: expected the classes"),
        ("\n", "1\n", "t.names: the file is empty"),
    ],
)
def test_faults_name_file_line_and_feature(pair, refusal, names, data, words):
    assert words in refusal(read_dataset, pair(names, data))


@pytest.mark.parametrize(
    "prose",
    [
        "Title: Plants\n",
        "1. Title: Plants\n2. Sources:\n",
        "Plants, as found.\nAll continuous\nThey were measured in May.\nSee the paper.\nsize: cm\n",
    ],
)
def test_a_names_file_of_prose_is_passed_over(pair, refusal, prose):
    path = pair(prose, "1.5,7,0\n2.5,6,1\n3.5,9,1\n")
    data = read_dataset(path)
    assert (data.X.shape, data.t.tolist()) == ((3, 2), [0, 1, 1])
    assert "passed over t.names, as prose" in data.remarks
    assert "declares no features" in refusal(read_dataset, path, names=path.with_suffix(".names"))


def test_options_overrule_declarations(pair):
    path = pair(C45, "a,New York,31,dog,1,rich\nb,New York,32,cat,2,poor\n")
    data = read_dataset(path, label="pet", columns={"size": "number", "home town": "ignore"})
    assert data.encoding.columns == ["age", "size", "class=rich"]


def test_names_may_be_given_apart(write):
    names = write(CS760, "elsewhere/task.names")
    assert read_dataset(write("NA low 1\nNA 50000+ 2\n", "rows.txt"), names=names).X.shape == (2, 4)


@pytest.mark.parametrize(
    ("name", "shape", "positive"),
    [
        ("c45/adult", (32561, 104), ">50K"),
        ("c45/hypothyroid", (3162, 25), "hypothyroid"),
        ("c45/ionosphere", (351, 34), "g"),
        ("cs760/breast-cancer", (683, 9), "4"),
        ("cs760/examples", (900, 25), "true"),
        ("cs760/examples_test", (100, 25), "true"),
        ("cs760/nasa", (53, 12), "S"),
    ],
)
def test_real_files(shared, name, shape, positive):
    data = read_dataset(shared / f"datasets/{name}.data")
    assert (data.X.shape, data.encoding.classes[1]) == (shape, positive)
