"""One table as a data set: as people save it."""

import gzip
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.dataset import Dataset
from linlab.data.formats import delimited
from linlab.data.loading import read_dataset
from linlab.store import archive
from tabular import table

CLEAN = "größe,town,n,sick\n1.5,Köln,10,no\n2.25,Bern,20,yes\n-3,Köln,40,yes\n4.5,Bern,30,no\n"
X = [[1.5, 1, 10], [2.25, 0, 20], [-3, 1, 40], [4.5, 0, 30]]
HEADER, *ROWS = CLEAN.splitlines()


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
    "comments": "# rig 4, run 2, calibrated, twice\n# units: mm\n" + CLEAN,
    "many comments": "# a; b\n" * 300 + CLEAN,
    "a comment among the rows": CLEAN.replace("\n-3", "\n# second day\n-3"),
    "a note below": CLEAN + "\nSource: our own survey\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "mixed case": CLEAN.replace("yes", "YES", 1).replace("Bern", "bern", 1),
    "pandas index": f",{HEADER}\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS)),
    "r row names": f"{HEADER}\n" + "".join(f'"{i + 3}",{row}\n' for i, row in enumerate(ROWS)),
    "savetxt": "# " + CLEAN.replace(",", " "),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_as_the_clean_file(write, form):
    data = read_dataset(write(SAVED[form]))
    assert_array_equal(data.X, X)
    assert data.t.tolist() == [0, 1, 1, 0]
    assert data.encoding.columns == ["größe", "town=Köln", "n"]
    assert data.X.flags.c_contiguous
    assert (data.X.dtype, data.t.dtype) == (np.float64, np.int64)


@pytest.mark.parametrize("form", ["clean", "utf-16", "windows", "decimal commas"])
def test_gzip(write, form):
    content = SAVED[form] if isinstance(SAVED[form], bytes) else SAVED[form].encode()
    assert_array_equal(read_dataset(write(gzip.compress(content), "t.CSV.gz")).X, X)


def test_a_title_above_a_table_without_a_header(write):
    data = read_dataset(write("Survey,,\n,,\n1.5,7,0\n2.5,6,1\n3.5,9,1\n"))
    assert (data.encoding.columns, len(data.t)) == (["x1", "x2"], 3)


def test_a_line_break_in_a_cell(write, refusal):
    rows = '1.5,"Seen twice.\nDent, scratch, rust",0\n2.5,fine,1\n3.5,fine,1\n'
    assert read_dataset(write("a,note,y\n" + rows), drop="note").X.ravel().tolist() == [
        1.5,
        2.5,
        3.5,
    ]
    assert "line 6, column a" in refusal(read_dataset, write("a,note,y\n" + rows + "x,fine,0\n"))


@pytest.mark.parametrize("block", [1, 1 << 17])
@pytest.mark.parametrize("row", [0, 5, 198, 199, 250, 299])
@pytest.mark.parametrize("column", [0, 2])
def test_between_tabs_a_quotation_mark_may_be_mere_text(write, monkeypatch, block, row, column):
    monkeypatch.setattr(delimited, "BLOCK", block)
    monkeypatch.setattr(delimited, "MIXED_BLOCK", block)
    notes = [f"note {i}" for i in range(300)]
    notes[(row + 3) % 300], notes[row] = 'it ends so"', '"It starts so'
    rows = [["a", "y"], *([str(i / 4), str(i % 2)] for i in range(300))]
    for cells, note in zip(rows, ["note", *notes], strict=True):
        cells.insert(column, note)
    data = read_dataset(write("".join("\t".join(cells) + "\n" for cells in rows), "t.tsv"))
    assert data.X.ravel().tolist() == [i / 4 for i in range(300)]
    assert data.names(range(300)) == notes


@pytest.mark.parametrize("rows", ['{0}\t{1}\t"{2}"\n', '"{2}"\t{0}\t{1}\n'])
def test_between_tabs_a_quoted_cell_may_still_hold_tabs_and_line_breaks(write, rows):
    notes = ["one\ntwo", "ends\n", 'say\n\n""hi""', "plain"] * 60 + ["a\tb"]
    body = "".join(rows.format(i / 4, i % 2, note) for i, note in enumerate(notes))
    data = read_dataset(write(rows.format("a", "y", "note") + body, "t.tsv"))
    assert data.encoding.features[-1 if rows[0] == "{" else 0].levels == (
        "a b",
        "ends",
        "one two",
        "plain",
        'say "hi"',
    )
    assert len(data.t) == 241


@pytest.mark.parametrize("first", [0, 1])
def test_codes_that_differ_by_a_last_zero_stay_distinct(write, first):
    parts = [["250.1", "250.10", "250"] * 100, ["V45", "E88"] * 30]
    codes = parts[first] + parts[1 - first]
    data = read_dataset(write(table(code=codes, y=[0, 1] * 180)))
    levels = data.encoding.features[0].levels
    assert levels == ("250", "250.1", "250.10", "E88", "V45")
    assert [levels[j] for j in data.X.argmax(axis=1)] == codes


def test_codes_with_points_stay_distinct_beside_decimal_commas(write):
    data = read_dataset(
        write("a;code;y\n1,5;250.1;0\n2,5;250.10;1\n3,5;V45;0\n4,5;V45;1\n5,5;250;1\n")
    )
    assert data.encoding.features[1].levels == ("250", "250.1", "250.10", "V45")


def test_codes_by_option_stay_distinct_and_numbers_are_numbers(write):
    path = write(table(code=["250.1", "250.10", "3.5", "250.1"], y=["0", "1", "1.0", "0.0"]))
    assert read_dataset(path).X.ravel().tolist() == [250.1, 250.1, 3.5, 250.1]
    data = read_dataset(path, columns={"code": "category"})
    assert data.encoding.columns == ["code=250.1", "code=250.10", "code=3.5"]
    assert data.t.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    "header", ["1200,1196,1192,ripe", "age,2019,2020,sold", "ripe,400,410,420", "1970,1971,1972,y"]
)
def test_numbers_in_the_header(write, header):
    rows = "".join(f"{i % 2},{i / 4},{i * i % 7},{i // 3 % 2}\n" for i in range(12))
    data = read_dataset(write(f"{header}\n{rows}"), label=4)
    assert (data.encoding.fields, len(data.t)) == (tuple(header.split(",")), 12)


def test_the_header_option(write, refusal):
    path = write("made,by,hand\n7,8,9\n1.5,2,0\n2.5,4,1\n")
    assert read_dataset(path, header=2).encoding.fields == ("7", "8", "9")
    assert read_dataset(write("7,8,9\n1.5,2,0\n2.5,4,1\n"), header=True).encoding.label == "9"
    assert read_dataset(write("id,u,no\nb,v,yes\nc,v,no\n"), header=False, label=3).t.tolist() == [
        0,
        1,
        0,
    ]
    assert "expected a line number from 1" in refusal(read_dataset, path, header=0)
    assert "line 40: no heading" in refusal(read_dataset, path, header=40)


def test_marks_inside_column_names(write):
    data = read_dataset(write("# of kids,a;b,a;b,y\n1,2,3,0\n3,4,6,1\n"))
    assert data.encoding.columns == ["# of kids", "a;b", "a;b.3"]


def test_years_as_column_names(write):
    data = read_dataset(write("2019,2020,2021,trend\n1,2,3,up\n4,3,1,down\n2,2,5,up\n"))
    assert (data.encoding.columns, len(data.t)) == (["2019", "2020", "2021"], 3)


def test_a_table_of_words_only(write):
    body = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
    for header in "", "hue,size,ripe\n", "Fruit\nhue,size,ripe\n":
        assert read_dataset(write(header + body), label=3).t.tolist() == [1, 0, 0, 1]


def test_missing_cells_are_nan_in_every_indicator(write):
    data = read_dataset(write("a,b,y\nNA,u,0\n2,?,1\n,v,1\n4,w,0\n5,u,\n"))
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
        (["(2.50)", "$3"], [-2.5, 3]),
    ],
)
def test_number_notations(write, cells, values):
    assert read_dataset(write(table(a=cells, y=[0, 1]))).X.ravel().tolist() == values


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
        ("a,y\n1,0\n2,1\nWeek two\n3,1\n4,0\n", "line 4: 1 cell where"),
        ("a,y\n1,0\n2,0\n", "every example is of class '0'"),
        ("1,2\n3,4\n5,6\n", "add labels-t.csv"),
        ("a,y\n<0.5,0\n0.7,1\n<0.5,0\n0.9,1\n", "line 2, column a: '<0.5'"),
        ("y\n0\n1\n", "add labels-t.csv"),
        ("id,y\n1,0\n2,1\n", "no column is left"),
        (b"\x89PNG\x81\x8d", "not text"),
    ],
)
def test_faults_get_one_line_with_their_place(write, refusal, content, words):
    path = write(content)
    message = refusal(read_dataset, path)
    assert message.startswith(str(path))
    assert words in message


def test_unreadable_paths(write, refusal, tmp_path):
    assert "no such file" in refusal(read_dataset, tmp_path / "absent.csv")
    assert "folder" in refusal(read_dataset, tmp_path)
    assert "save it as CSV" in refusal(read_dataset, write(b"PK", "all.7z"))
    assert "not a gzip file" in refusal(read_dataset, write(CLEAN, "t.csv.gz"))
    assert "cut short" in refusal(
        read_dataset, write(gzip.compress(CLEAN.encode())[:-12], "t.csv.gz")
    )


def test_the_heart_disease_table_and_its_archive(shared, tmp_path):
    data = read_dataset(shared / "datasets/tables/SAheart.csv")
    assert (data.X.shape, data.t.sum(), data.encoding.label) == ((462, 9), 160, "chd")
    archive.save(tmp_path / "data.npz", data)
    restored = archive.restore(tmp_path / "data.npz", Dataset)
    assert (restored.encoding, restored.names([461])) == (data.encoding, ["463"])


def test_a_labels_file_with_a_second_column(write, refusal):
    path = write("id,x,label\na,1.5,0\nb,2.5,1\nc,3.5,1\n", "d.csv")
    write("label,batch\n0,7\n1,7\n1,8\n", "labels-d.csv")
    assert (read_dataset(path).t.tolist(), read_dataset(path).encoding.columns) == (
        [0, 1, 1],
        ["x"],
    )
    write("id,label\na,0\nc,1\nb,1\n", "labels-d.csv")
    assert "line 3, column id: 'c' stands where d.csv has 'b'" in refusal(read_dataset, path)
