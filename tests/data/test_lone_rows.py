"""A new row is encoded alone as it is among others: the training file settles any doubt."""

import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import linlab
from linlab.data.loading import read_dataset, read_examples

nan = np.nan
# Each case has a training file, the header of the new rows, and each new row with its encoding.
CASES = {
    "blanks": (
        "a,b,y\n1.5,u,0\n2.5,v,1\n3.5,u,1",
        "a,b",
        {"7,": [7, nan], ",v": [nan, 1], "NA,w": [nan, nan], "-,u": [nan, 0]},
    ),
    "thousands": (
        'pay,n,y\n"$2,000.50",1,0\n$30,5,1',
        "pay,n",
        {'"$1,050",3': [1050, 3], "$7.25,4": [7.25, 4]},
    ),
    "decimal commas": (
        "a;b;y\n1,5;2;0\n2,5;3;1",
        "a;b",
        {"1,050;2": [1.05, 2], "1.234;3": [1234, 3], "2,5;1,5": [2.5, 1.5]},
    ),
    "decimal points and semicolons": (
        "a;b;y\n1.5;2;0\n2.5;3;1",
        "a;b",
        {"1.234;2": [1.234, 2], "1,050;3": [1050, 3], "2.5;4": [2.5, 4]},
    ),
    "decimal commas and tabs": (
        "a\tb\ty\n1,5\t2\t0\n2,5\t3\t1",
        "a\tb",
        {"1.234\t2": [1234, 2], "2,5\t3": [2.5, 3]},
    ),
    "a code proves no decimal mark": (
        "a;kind;y\n1,5;v;0\n2,5;1.2;1\n3,5;v;1",
        "a;kind",
        {"1,050;1.2": [1.05, 0], "2,5;v": [2.5, 1], "3,5;v": [3.5, 1]},
    ),
    "one column with decimal commas": ("a;y\n1,5;0\n2,5;1", "a", {"3,5": [3.5], "4": [4]}),
    "one column with spaces": (
        "town,y\nNew York,0\nBern,1\nBern,0",
        "town",
        {"New York": [1], "Bern": [0]},
    ),
    "other separators in a cell": (
        "a,tags,y\n1.5,p;q;r,0\n2.5,s,1\n3.5,s,0",
        "a,tags",
        {"7,p;q;r": [7, 0], "8,s": [8, 1]},
    ),
    "numbers as headings": (
        "2019,2020,label\n1.5,2.5,up\n4.5,3.5,down\n2.5,2.5,up",
        "2019,2020",
        {"5,6": [5, 6], "7,8": [7, 8]},
    ),
    "only words": (
        "hue,size,y\nred,big,0\nblue,small,1\nred,small,0\nblue,big,0",
        "hue,size",
        {"red,big": [1, 0], "blue,small": [0, 1], "pink,": [nan, nan]},
    ),
    "a row that counts from 0": (
        "a,b,c,y\n1.5,2,3,0\n2.5,4,1,1",
        "a,b,c",
        {"0,1,2": [0, 1, 2], "4,5,": [4, 5, nan]},
    ),
    "a dash among numbered categories": (
        "a,site_id,y\n1.5,1,0\n2.5,2,1\n3.5,3,1\n4.5,1,1\n5.5,2,0\n6.5,3,0",
        "a,site_id",
        {"7,-": [7, nan, nan, nan], "8,1": [8, 1, 0, 0], "9,2": [9, 0, 1, 0]},
    ),
    "true and false": (
        "a,flag,y\n1.5,0,0\n2.5,1,1\n3.5,1,0",
        "a,flag",
        {"7,true": [7, 1], "8,0": [8, 0], "9,No": [9, 0], "6,-": [6, nan]},
    ),
    "codes": (
        "a,code,y\n1.5,250.1,0\n2.5,250.10,1\n3.5,V45,0\n4.5,V45,1",
        "a,code",
        {"7,250.10": [7, 0, 1, 0], "8,250.1": [8, 1, 0, 0], "9,V45": [9, 0, 0, 1]},
    ),
}


@pytest.mark.parametrize("headed", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_a_row_of_a_file(write, case, headed):
    training, header, rows = CASES[case]
    encoding = read_dataset(write(training, "train.csv")).encoding
    for lines in [list(rows), *([line] for line in rows)]:
        new = read_examples(write("\n".join([header] * headed + lines) + "\n"), encoding)
        assert_array_equal(new.X, [rows[line] for line in lines], str(lines))


@pytest.mark.filterwarnings("ignore:linlab. .* (never seen|is unknown)")
@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("case", CASES)
def test_a_row_of_a_frame(write, case, library):
    training, header, rows = CASES[case]
    model = linlab.fit("blr", write(training))
    text, separator = "\n".join([header, *rows]), model.encoding.separator
    if library == "pandas":
        frame = pd.read_csv(io.StringIO(text), sep=separator, dtype=str)
    else:
        frame = pl.read_csv(text.encode(), separator=separator, infer_schema=False)
    assert_array_equal(model.transform(frame), list(rows.values()))
    for i, expected in enumerate(rows.values()):
        assert_array_equal(model.transform(frame[i : i + 1]), [expected])


def test_a_transposed_row_keeps_its_numbers_whatever_the_decimal_mark(write):
    model = linlab.fit("blr", write("a;b;y\n1,5;u;0\n2,5;v;1\n3,5;u;1"))
    row = pd.DataFrame({"a": [1.234], "b": ["v"]}).iloc[0]
    assert model.transform(row.to_frame().T).tolist() == [[1.234, 1]]


def test_a_word_in_a_column_of_numbers_by_option_is_unknown_alone_too(write):
    path = write("a,y\n1.5,0\nno,1\n2.5,1", "train.csv")
    encoding = read_dataset(path, columns={"a": "number"}).encoding
    assert_array_equal(read_examples(write("a\nno\n"), encoding).X, [[nan]])


def test_a_file_from_another_program_is_not_held_to_the_training_files_mark(write, refusal):
    commas = read_dataset(write("a;b;y\n1,5;2;0\n2,5;3;1", "train.csv")).encoding
    assert read_examples(write("a,b\n1.234,2\n"), commas).X.tolist() == [[1.234, 2]]
    points = read_dataset(write("a,b,y\n1.5,2,0\n2.5,3,1", "train.csv")).encoding
    assert read_examples(write("1,5;2,5\n"), points).X.tolist() == [[1.5, 2.5]]
    assert "'1,050' has a mark" in refusal(read_examples, write("a;b\n1,050;2\n"), points)


def test_one_row_below_titles_and_beside_a_larger_sheet(write, tmp_path):
    encoding = read_dataset(
        write("pay,town,y\n1.5,Bern,0\n2.5,Oslo,1\n3.5,Bern,1", "train.csv")
    ).encoding
    titled = write("Clinic\nWard 3\nMonday\npay,town\n7,Oslo\n")
    assert read_examples(titled, encoding).X.tolist() == [[7, 1]]
    book = openpyxl.Workbook()
    for i in range(9):
        book.active.append([i, i + 1, i + 2])
    sheet = book.create_sheet("new")
    sheet.append(["pay", "town"])
    sheet.append(["$1,050", None])
    book.save(tmp_path / "new.xlsx")
    assert_array_equal(read_examples(tmp_path / "new.xlsx", encoding).X, [[1050, nan]])


def test_predict_prints_the_same_line_and_never_the_true_label(write, command):
    rows = "".join(f"{400 * i + 0.5},{i % 5},{int(i > 5)}\n" for i in range(12))
    assert command("fit", "blr", write("pay,n,y\n" + rows), "-o", "m.npz")[0] == 0

    def predicted(*lines):
        output = command("predict", "m.npz", write("\n".join(["pay,n,y", *lines]), "new.csv"))[1]
        return [line.split(",") for line in output.splitlines()[1:]]

    lines = ['"$1,050",2,0', ",3,1", "4000.5,,1"]
    batch = predicted(*lines)
    assert [row[0] for row in batch] == ["Example1", "Example2", "Example3"]
    for line, (_, label, probability) in zip(lines, batch, strict=True):
        ((_, alone, own),) = predicted(line)
        assert (alone, float(own)) == (label, pytest.approx(float(probability)))
