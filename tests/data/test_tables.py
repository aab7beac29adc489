"""One table as a data set: as people save it, and what each column becomes."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.dataset import Dataset
from linlab.data.read import load
from linlab.store import archive

CLEAN = "größe,town,n,sick\n1.5,Köln,10,no\n2.25,Bern,20,yes\n-3,Köln,40,yes\n4.5,Bern,30,no\n"
X = [[1.5, 1, 10], [2.25, 0, 20], [-3, 1, 40], [4.5, 0, 30]]
HEADER, *ROWS = CLEAN.splitlines()


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ö", "o\u0308", 2),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in rows": HEADER + "\n" + ",\n".join(ROWS) + ",\n",
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(\d)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces": CLEAN.replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "quotes": re.sub(r"([^,\n]+)", r'"\1"', CLEAN),
    "padded quotes": re.sub(r"([^,\n]+)", r' "\1"', CLEAN),
    "title": "Survey, Rhine, 2024\n\n" + CLEAN,
    "padded title": "Survey,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "mixed case": CLEAN.replace("yes", "YES", 1).replace("Bern", "bern", 1),
    "pandas index": f",{HEADER}\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS)),
    "r row names": f"{HEADER}\n" + "".join(f'"{i + 3}",{row}\n' for i, row in enumerate(ROWS)),
    "savetxt": "# " + CLEAN.replace(",", " "),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_as_the_clean_file(write, form):
    data = load(write(SAVED[form]))
    assert_array_equal(data.X, X)
    assert data.t.tolist() == [0, 1, 1, 0]
    assert data.encoding.columns == ["größe", "town=Köln", "n"]
    assert data.X.flags.c_contiguous
    assert (data.X.dtype, data.t.dtype) == (np.float64, np.int64)


def test_marks_inside_column_names(write):
    data = load(write("# of kids,a;b,a;b,y\n1,2,3,0\n3,4,6,1\n"))
    assert data.encoding.columns == ["# of kids", "a;b", "a;b.3"]


def test_years_as_column_names(write):
    data = load(write("2019,2020,2021,trend\n1,2,3,up\n4,3,1,down\n2,2,5,up\n"))
    assert (data.encoding.columns, len(data.t)) == (["2019", "2020", "2021"], 3)


def test_a_table_of_words_only(write):
    body = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
    for header in "", "hue,size,ripe\n", "Fruit\nhue,size,ripe\n":
        assert load(write(header + body)).t.tolist() == [1, 0, 0, 1]


def test_missing_cells_are_nan_in_every_indicator(write):
    data = load(write("a,b,y\nNA,u,0\n2,?,1\n,v,1\n4,w,0\n5,u,\n"))
    nan = np.nan
    expected = [[nan, 1, 0, 0], [2, nan, nan, nan], [nan, 0, 1, 0], [4, 0, 0, 1]]
    assert data.X.tobytes() == np.array(expected).tobytes()
    assert "left out 1 row without a label" in data.remarks


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (['"1,234.5"', '"2,000"'], [1234.5, 2000]),
        (['"1.234,5"', "2.000"], [1234.5, 2000]),
        (["12%", "$5.50"], [0.12, 5.5]),
        (["−2", "1 000"], [-2, 1000]),
        (["1.234", "2.000"], [1.234, 2]),
    ],
)
def test_number_notations(write, cells, values):
    assert load(write(table(a=cells, y=[0, 1]))).X.ravel().tolist() == values


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("a,b,label\n", "no rows"),
        ("a,b,c\n", "only one row"),
        ("a,y\n1,0\n\n2,1,7\n3,1\n", "line 4: 3 cells where other rows have 2"),
        ("1,2\n3,4,1\n5,6,0\n", "line 1: 2 cells"),
        ("a,y\n1.5,2,0\n2.5,3,1\n", "line 1: 2 cells"),
        ("a,y\n1,0\n\n-inf,1\n", "line 4, column a: '-inf' is infinite"),
        ("a,y\n1,0\noops,1\n3,1\n", "line 3, column a: 'oops' is not a number"),
        ("a,y\n" + "1,0\n2,1\n" * 200 + "1_0,1\n", "line 402, column a: '1_0'"),
        ("oops,2,0\n1,2,1\n3,4,1\n", "line 1, column x1: 'oops'"),
        ("a;y\n1,234;0\n2,500;1\n", "line 2, column a: '1,234' has a mark"),
        ("a;y\n1.234;0\n2.500;1\n", "line 2, column a: '1.234' has a mark"),
        ("a;y\n1,5;0\n2,5;1\n3.5;1\n", "line 4, column a: '3.5' has a mark"),
        ('a,y\n"1,234",0\n17,1\n', "line 2, column a: '1,234' has a mark"),
        ('a,y\n1,u\n2,"v\n3,u\n4,v\n', "line 3: a quotation mark left open"),
        ("a,y\n1,0\n2,0\n", "every example is of class '0'"),
        ("1,2\n3,4\n5,6\n", "or add labels-t.csv"),
        ("a,y\n<0.5,0\n0.7,1\n<0.5,0\n0.9,1\n", "line 2, column a: '<0.5'"),
        ("y\n0\n1\n", "add labels-t.csv"),
        ("id,y\n1,0\n2,1\n", "no column is left"),
        (b"\x89PNG\x81\x8d", "not text"),
    ],
)
def test_faults_get_one_line_with_their_place(write, refusal, content, words):
    path = write(content)
    message = refusal(load, path)
    assert message.startswith(str(path))
    assert words in message


def test_unreadable_paths(write, refusal, tmp_path):
    assert "no such file" in refusal(load, tmp_path / "absent.csv")
    assert "folder" in refusal(load, tmp_path)
    assert "save it as CSV" in refusal(load, write(b"PK", "book.xlsx"))


def test_label_is_the_option_else_the_obvious_else_the_last(write, refusal):
    path = write(table(a=[0, 1, 1], Class=[1, 1, 0], b=[1, 0, 1]))
    assert load(path).encoding.label == "Class"
    assert load(path, label="A").encoding.label == "a"
    assert load(path, label=3).encoding.label == "b"
    assert load(path, drop="class").encoding.label == "b"
    assert "did you mean 'Class'" in refusal(load, path, label="Clas")
    assert "drop names 'c'" in refusal(load, path, drop=["c"])
    coordinates = table(x=np.arange(20) / 3, y=np.arange(20) / 7, kind=[0, 1] * 10)
    assert load(write(coordinates)).encoding.label == "kind"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ID", [7, 3, 3, 9]),
        ("patient_id", ["007", "012", "100", "020"]),
        ("customerId", [10**18 + i for i in range(4)]),
        ("No.", [1, 2, 3, 4]),
        ("who", ["Ann", "Bo", "Cy", "Di"]),
    ],
)
def test_identifiers_name_the_examples(write, name, cells):
    data = load(write(table(**{name: cells}, a=[5, 6, 5, 7], y=[0, 1, 0, 1])))
    assert data.encoding.columns == ["a"]
    assert data.names(range(4)) == list(map(str, cells))
    assert f"examples named by column {name}" in data.remarks


@pytest.mark.parametrize(
    ("name", "cells", "doubted"),
    [
        ("dose", [1, 2, 3, 4], True),
        ("store_id", [1, 2, 1, 2], True),
        ("id", [0.5, 0.1, 0.7, 0.2], True),
        ("index", [31, 18, 25, 40], False),
        ("acid", [3, 9, 4, 1], False),
    ],
)
def test_measurements_are_not_taken_for_identifiers(write, name, cells, doubted):
    data = load(write(table(**{name: cells}, y=[0, 1, 0, 1])))
    assert data.X.ravel().tolist() == cells
    assert data.names([1]) == ["PosExample2"]
    assert any("may be an identifier" in remark for remark in data.remarks) == doubted


def test_dates_free_text_and_empty_columns_are_left_out(write):
    content = table(
        day=[f"2024-01-0{1 + i % 3}" for i in range(40)],
        note=[f"note {min(i, 30)}" for i in range(40)],
        spare=[""] * 40,
        doors=["2", "4", "4", "more"] * 10,
        gene=["AA", "Aa", "aa", "aa"] * 10,
        y=[0, 1] * 20,
    )
    data = load(write(content))
    assert [f.levels for f in data.encoding.features] == [("2", "4", "more"), ("AA", "Aa", "aa")]
    assert "left out day (dates), note (31 different texts), spare (empty)" in data.remarks


def test_the_heart_disease_table_and_its_archive(shared, tmp_path):
    data = load(shared / "datasets/tables/SAheart.csv")
    assert (data.X.shape, data.t.sum(), data.encoding.label) == ((462, 9), 160, "chd")
    archive.save(tmp_path / "data.npz", data)
    restored = archive.restore(tmp_path / "data.npz", Dataset)
    assert (restored.encoding, restored.names([461])) == (data.encoding, ["463"])


def test_a_column_of_rare_notes_is_not_the_label(write):
    data = load(write("age,sick,notes\n1,no,a\n2,yes,b\n3,no,\n4,yes,\n5,no,\n"))
    assert (data.encoding.label, len(data.t)) == ("sick", 5)


def test_a_labels_file_with_a_second_column(write, refusal):
    path = write("id,x,label\na,1.5,0\nb,2.5,1\nc,3.5,1\n", "d.csv")
    write("label,batch\n0,7\n1,7\n1,8\n", "labels-d.csv")
    assert (load(path).t.tolist(), load(path).encoding.columns) == ([0, 1, 1], ["x"])
    write("id,label\na,0\nc,1\nb,1\n", "labels-d.csv")
    assert "line 3, column id: 'c' stands where d.csv has 'b'" in refusal(load, path)
