"""Workbooks, ARFF and LIBSVM."""

import gzip
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from linlab.data import limits
from linlab.data.read import load, read_examples
from tabular import SORTED, noise

ROWS = [
    ["id", "seen", "size", "town", "member", "sick"],
    ["007", date(2024, 3, 1), 1.5, "Köln", True, "no"],
    ["012", date(2024, 1, 2), 0.1, "Bern", False, "yes"],
    ["100", date(2024, 2, 3), None, "Köln", False, "yes"],
    ["020", date(2023, 5, 4), 4, "Bern", True, "no"],
]
X = [[1.5, 1, 1], [0.1, 0, 0], [np.nan, 1, 0], [4, 0, 1]]
NOTES = [[f"Note {i}", "This sentence explains at some length how it was done"] for i in range(12)]
ARFF = r"""% Invented.
@RELATION 'a survey'
@attribute 'home town' {'New York', "Rome, Italy", 'it\'s'} % where
@ATTRIBUTE size REAL
@attribute seen date "yyyy-MM-dd"
@attribute sick{no,yes}

@data
'New York', 1.5, "2024-01-02", no
% a comment
"Rome, Italy",?,2024-01-03,yes % another
?,3,2024-01-04,yes, {2}
{0 'it\'s', 2 2024-01-05}
"""


@pytest.fixture
def xlsx(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


@pytest.fixture
def ods(tmp_path):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        kind = {str: "string", date: "date", bool: "boolean"}.get(type(value), "float")
        name = "value" if kind == "float" else f"{kind}-value"
        text = str(value).lower() if kind == "boolean" else value
        return f'<table:table-cell office:value-type="{kind}" office:{name}="{text}"/>'

    def save(rows, repeats=1):
        opening = f'<table:table-row table:number-rows-repeated="{repeats}">'
        body = "".join(f"{opening}{''.join(map(cell, row))}</table:table-row>" for row in rows)
        with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
        return tmp_path / "t.ods"

    return save


def check_is_the_survey(path):
    data = load(path, time="seen")
    assert_array_equal(data.X, X)
    assert (data.t.tolist(), data.names([0])) == ([0, 1, 1, 0], ["007"])
    assert data.times.argsort().tolist() == [3, 1, 2, 0]
    return data


def test_each_kind_of_workbook(xlsx, ods):
    for path in xlsx(Survey=ROWS), ods(ROWS), Path(__file__).with_name("survey.xls"):
        check_is_the_survey(path)


def test_the_table_is_found_past_notes_and_margins(xlsx, refusal):
    rows = [[], [None, "A survey"], [], *([None, *row] for row in ROWS)]
    data = check_is_the_survey(xlsx(Notes=NOTES, Survey=rows, Empty=[]))
    assert "sheet Survey (not Notes, Empty)" in data.remarks
    rows[6][3] = "big"
    assert "line 7, column size: 'big'" in refusal(load, xlsx(Survey=rows), header=4)


def test_a_cell_merged_down_a_column_fills_its_rows(xlsx):
    rows = [[], *([None, None, *row] for row in ROWS)]
    book = openpyxl.load_workbook(path := xlsx(a=rows))
    book.active.merge_cells("H4:H5")
    book.save(path)
    check_is_the_survey(path)


def test_numbers_typed_as_text_with_decimal_commas(xlsx):
    check_is_the_survey(xlsx(a=[["1,5" if cell == 1.5 else cell for cell in row] for row in ROWS]))


def test_the_sheet_option(xlsx, refusal):
    path = xlsx(Small=[["a", "y"], [7, 0], [9, 1]], Survey=ROWS, Empty=[])
    for sheet in "small", 1:
        assert load(path, sheet=sheet).X.tolist() == [[7], [9]]
    assert "among Small, Survey, Empty; use `--sheet Survey`" in refusal(load, path, sheet="Data")
    assert "sheet Empty is empty" in refusal(load, path, sheet=3)


def test_a_damaged_workbook(xlsx, write, refusal):
    whole = xlsx(a=ROWS).read_bytes()
    for content in b"", b"a,y\n1,0\n", whole[:2000], whole[:2200] + bytes(200) + whole[2400:]:
        assert "not a workbook" in refusal(load, write(content, "cut.xlsx"))


def test_a_workbook_is_measured_before_it_is_opened(xlsx, ods, refusal, monkeypatch):
    monkeypatch.delattr("linlab.data.formats.workbook.CalamineWorkbook")
    book = openpyxl.load_workbook(path := xlsx(a=ROWS))
    book.active["XFD1000000"] = 1
    book.save(path)
    assert "1,000,000 rows and 16,384 columns" in refusal(load, path)
    assert "5,000,000 rows and 6 columns" in refusal(load, ods(ROWS, repeats=1_000_000))
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size + 1)
    assert "bytes" in refusal(load, path)


@pytest.mark.parametrize("name", ["t.arff", "t.txt", "t.arff.gz"])
def test_arff(write, name):
    data = load(write(gzip.compress(ARFF.encode()) if "gz" in name else ARFF, name))
    nan = np.nan
    assert_array_equal(data.X, [[1, 0, 0, 1.5], [0, 1, 0, nan], [nan, nan, nan, 3], [0, 0, 1, 0]])
    assert data.encoding.features[0].levels == ("New York", "Rome, Italy", "it's")
    assert data.t.tolist() == [0, 1, 1, 0]


def test_arff_declares_types_and_the_rules_still_find_leaks(write):
    top = "@relation r\n@attribute k integer\n@attribute copy {a,b}\n@attribute x real\n"
    rows = (
        f"{i},{'ab'[t]},{x},{t}\n" for i, (x, t) in enumerate(zip(noise(), SORTED, strict=True))
    )
    path = write(top + "@attribute sick {0,1}\n@data\n" + "".join(rows), "t.arff")
    assert load(path).encoding.columns == ["x"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("'New York', 1.5", "Oslo, 1.5", "line 9, column home town: 'Oslo' is not declared"),
        ("1.5, ", "", "line 9: the example has 3 values"),
        ("REAL", "relational", "line 4: expected @data, or @attribute"),
        ("{0 ", "{9 ", "line 13: '9' is no attribute's number"),
    ],
)
def test_arff_faults(write, refusal, old, new, words):
    assert words in refusal(load, write(ARFF.replace(old, new), "t.arff"))


def test_libsvm(write, refusal):
    data = load(write("+1 2:0.5 3:1\n-1 1:4e1 # a note\n\n-1\n", "t.txt"))
    assert (data.X.tolist(), data.t.tolist()) == ([[0, 0.5, 1], [40, 0, 0], [0, 0, 0]], [1, 0, 0])
    assert read_examples(write("1 1:2\n"), data.encoding).X.tolist() == [[2, 0, 0]]
    assert "line 31: expected LIBSVM's" in refusal(load, write("1 1:2\n" * 30 + "0 1:x\n"))
    assert "limit of 20,000" in refusal(load, write("1 99999999:2\n0 1:3\n"))
