"""Workbooks, ARFF and LIBSVM."""

import gzip
import re
import zipfile
from datetime import date, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from linlab.data.files import limits
from linlab.data.loading import read_dataset, read_examples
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
?,3,2024-01-04,yes, {1}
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
        if isinstance(value, bytes):  # a cell's own XML
            return value.decode()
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
    data = read_dataset(path, time="seen")
    assert_array_equal(data.X, np.column_stack([data.times, X]))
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
    assert "line 7, column size: 'big'" in refusal(read_dataset, xlsx(Survey=rows), header=4)


def test_a_cell_merged_down_a_column_fills_its_rows(xlsx):
    rows = [[], *([None, None, *row] for row in ROWS)]
    book = openpyxl.load_workbook(path := xlsx(a=rows))
    book.active.merge_cells("H4:H5")
    book.save(path)
    check_is_the_survey(path)


def test_a_cell_merged_down_fills_its_rows_in_opendocument_too(ods):
    def merged(value, rows, columns=1):
        spans = f'table:number-rows-spanned="{rows}" table:number-columns-spanned="{columns}"'
        return (
            f'<table:table-cell {spans} office:value-type="float" office:value="{value}"/>'.encode()
        )

    margin, covered = (
        b'<table:table-cell table:number-columns-repeated="2"/>',
        b"<table:covered-table-cell/>",
    )
    rows = [
        [None],
        [margin, "a", "b", "y"],
        [margin, merged(1.5, 3), 7, 0],
        [margin, covered, merged(8, 2), 1],
        [margin, covered, covered, 0],
        [margin, None, 9, 1],
        [margin, merged(2.5, 2, 2), covered, 0],
        [margin, covered, covered, 1],
    ]
    nan = np.nan
    expected = [[1.5, 7], [1.5, 8], [1.5, 8], [nan, 9], [2.5, nan], [nan, nan]]
    assert_array_equal(read_dataset(ods(rows)).X, expected)


def test_the_same_merged_table_in_both_formats(shared):
    ours, theirs = (
        read_dataset(shared / "traps" / f"merged.{ending}") for ending in ("ods", "xlsx")
    )
    assert_array_equal(ours.X, theirs.X)
    assert ours.groups.tolist() == theirs.groups.tolist() == np.repeat(range(60), 5).tolist()


def test_durations_and_times_are_seconds(xlsx, ods):
    spans, clocks = (
        [timedelta(hours=43, seconds=1.5), timedelta(minutes=2)],
        [time(0, 42, 43), time(13)],
    )
    expected = [[154801.5, 2563], [120, 46800]]
    assert (
        read_dataset(xlsx(a=[["a", "b", "y"], *zip(spans, clocks, [0, 1], strict=True)])).X.tolist()
        == expected
    )

    def cell(text):
        return f'<table:table-cell office:value-type="time" office:time-value="PT{text}"/>'.encode()

    rows = [
        ["a", "b", "y"],
        [cell("43H00M01.5S"), cell("00H42M43S"), 0],
        [cell("00H02M00S"), cell("13H00M00S"), 1],
    ]
    assert read_dataset(ods(rows)).X.tolist() == expected


def edited(path, changes):
    """Save a workbook again, with each old piece of its XML replaced by a new one."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            for old, new in changes.items():
                text = re.sub(old, new, text)
            archive.writestr(name, text)
    return path


def test_a_workbook_whose_members_are_named_with_backslashes(xlsx, tmp_path):
    path = tmp_path / "windows.xlsx"
    with zipfile.ZipFile(xlsx(a=ROWS)) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name.replace("/", "\\"), old.read(name))
    check_is_the_survey(path)


def test_a_formula_without_a_saved_value_is_refused(xlsx, ods, refusal):
    rows, formula = (
        [["a", "y"], [1.5, 0], ["=1+1", 1], [3.5, 1]],
        r'<c r="A3"><f>1\+1</f><v ?/></c>',
    )
    words = "line 3: a formula has no saved value"
    message = refusal(read_dataset, xlsx(a=[["Notes"]], b=rows))
    assert f"sheet b, {words}" in message and "recalculate" in message
    check_is_the_survey(xlsx(sums=rows, survey=ROWS))
    for cell, value in ("><f>1+1</f><v>2</v>", 2), (' t="str"><f>""</f><v></v>', np.nan):
        path = edited(xlsx(a=rows), {formula: f'<c r="A3"{cell}</c>'})
        assert_array_equal(read_dataset(path).X.ravel(), [1.5, value, 3.5])
    rows[2][0] = b'<table:table-cell table:formula="of:=1+1"/>'
    assert words in refusal(read_dataset, ods(rows))


def test_zeros_that_only_stand_in_for_formulas_are_refused(xlsx, refusal):
    rows, zero = [["a", "y"], [1.5, 0], ["=A2-1.5", 1]], {"<v ?/>": "<v>0</v>"}
    assert "line 3: a formula has no saved value" in refusal(
        read_dataset, edited(xlsx(a=rows), zero)
    )
    calculated = edited(xlsx(a=rows), zero | {' fullCalcOnLoad="1"': ""})
    assert read_dataset(calculated).X.tolist() == [[1.5], [0]]


@pytest.mark.slow
def test_a_long_text_in_very_many_cells_is_refused_in_little_memory(xlsx, ods, capped):
    text = "long " * 6000
    cells = "".join(f'<c r="{column}{{0}}" t="s"><v>0</v></c>' for column in "ABCDEFGHIJ")
    rows = "".join(f'<row r="{{0}}">{cells}</row>'.format(i) for i in range(1, 20_001))
    excel = edited(xlsx(a=[[1]]), {"<row .*</row>": rows})
    with zipfile.ZipFile(excel, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{text}</t></si></sst>")
    for path in excel, ods([[text] * 10], repeats=20_000):
        status, message = capped("linlab", "inspect", path)
        assert status == 2 and "repeats long texts in so many cells" in message


def test_numbers_typed_as_text_with_decimal_commas(xlsx):
    check_is_the_survey(xlsx(a=[["1,5" if cell == 1.5 else cell for cell in row] for row in ROWS]))


def test_the_sheet_option(xlsx, refusal):
    path = xlsx(Small=[["a", "y"], [7, 0], [9, 1]], Survey=ROWS, Empty=[])
    for sheet in "small", 1:
        assert read_dataset(path, sheet=sheet).X.tolist() == [[7], [9]]
    assert "among Small, Survey, Empty; use `--sheet Survey`" in refusal(
        read_dataset, path, sheet="Data"
    )
    assert "sheet Empty is empty" in refusal(read_dataset, path, sheet=3)


def test_a_damaged_workbook(xlsx, write, refusal):
    whole = xlsx(a=ROWS).read_bytes()
    for content in b"", b"a,y\n1,0\n", whole[:2000], whole[:2200] + bytes(200) + whole[2400:]:
        assert "not a workbook" in refusal(read_dataset, write(content, "cut.xlsx"))


def test_a_workbook_is_measured_before_it_is_opened(xlsx, ods, refusal, monkeypatch):
    monkeypatch.delattr("linlab.data.formats.workbook.CalamineWorkbook")
    book = openpyxl.load_workbook(path := xlsx(a=ROWS))
    book.active["XFD1000000"] = 1
    book.save(path)
    assert "1,000,000 rows and 16,384 columns" in refusal(read_dataset, path)
    assert "5,000,000 rows and 6 columns" in refusal(read_dataset, ods(ROWS, repeats=1_000_000))
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size + 1)
    assert "bytes" in refusal(read_dataset, path)


@pytest.mark.parametrize("name", ["t.arff", "t.txt", "t.arff.gz"])
def test_arff(write, name):
    data = read_dataset(write(gzip.compress(ARFF.encode()) if "gz" in name else ARFF, name))
    nan = np.nan
    expected = [[1, 0, 0, 1.5], [0, 1, 0, nan], [nan, nan, nan, 3], [0, 0, 1, 0]]
    assert_array_equal(data.X[:, :-1], expected)
    assert data.encoding.features[-1].role == "date"
    assert data.encoding.features[0].levels == ("New York", "Rome, Italy", "it's")
    assert data.t.tolist() == [0, 1, 1, 0]


def test_arff_declares_types_and_the_rules_still_find_leaks(write):
    top = "@relation r\n@attribute k integer\n@attribute copy {a,b}\n@attribute x real\n"
    rows = (
        f"{i},{'ab'[t]},{x},{t}\n" for i, (x, t) in enumerate(zip(noise(), SORTED, strict=True))
    )
    path = write(top + "@attribute sick {0,1}\n@data\n" + "".join(rows), "t.arff")
    assert read_dataset(path).encoding.columns == ["x"]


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
    assert words in refusal(read_dataset, write(ARFF.replace(old, new), "t.arff"))


def arff(kind, *rows):
    top = (
        f"@relation r\n@attribute a numeric\n@attribute c {kind}\n@attribute y {{no,yes}}\n@data\n"
    )
    return top + "\n".join(rows)


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("{u,v,w} % was {p,q}", ["1.5,v,no", "2,w,yes"]),
        ("{u v\tw}", ["1.5,v,no%one", "2,w,yes% two, three"]),
        ("{u,v,w}", ["1.5 v no", "2\t'w'\tyes"]),
        ("{u,v,w}", ["1.5, v no", "2 w,yes,"]),
        ("{u,v,w}", ["{0 1.5, 1 v} % {2 yes}", "{0\t2,1\tw,2\tyes}"]),
        ("{u,v,w}", ["{0 1.5 1 v}", "{0 2, 1 w, 2 yes}"]),
        ("{u,v,w}", ["1.5,v,no,{3}", "{0 2, 1 w, 2 yes} {3.0} % equal weights"]),
        ("{u, New York, '5%'}", ["1.5, New York, no", "2,'5%',yes"]),
        (r"{u,'a\tb',atb}", [r"1.5,'a\tb',no", "2,atb,yes"]),
        (r"{u,'A\\','{,}'}", [r"1.5,'\101\\',no", "2,'{,}',yes"]),
    ],
)
def test_arff_is_divided_into_values_as_weka_divides_it(write, kind, rows):
    data = read_dataset(write(arff(kind, *rows), "t.arff"))
    assert (data.X.tolist(), data.t.tolist()) == ([[1.5, 0, 1, 0], [2, 0, 0, 1]], [0, 1])


def test_arff_tells_a_declared_question_mark_from_an_unknown_value(write):
    data = read_dataset(write(arff("{'?',v,w}", "1.5,'?',no", "2,?,yes", "3 ? yes"), "t.arff"))
    assert_array_equal(data.X[:, 1], [1, np.nan, np.nan])


def test_an_arff_string_of_digits_is_no_number(write):
    data = read_dataset(
        write(arff("string", "1.5,10115,no", "2,80331,yes", "3,10115,yes"), "t.arff")
    )
    assert data.encoding.columns == ["a", "c=80331"]


@pytest.mark.parametrize(
    ("form", "early", "late", "gap"),
    [
        ("ddMMyyyy", "31012020", "01022020", 86400),
        ("'MM/dd/yy HH:mm'", "'01/02/20 10:00'", "'01/03/20 10:01'", 86460),
        ("\"d MMM yyyy 'at' h a\"", "'1 Mar 2020 at 11 AM'", "'1 Mar 2020 at 1 PM'", 7200),
        ("yyyy", "2021", "2022", 365 * 86400),
    ],
)
def test_arff_dates_follow_their_declared_form(write, refusal, form, early, late, gap):
    path = write(arff(f"date {form}", f"1.5,{early},no", f"2.5,{late},yes"), "t.arff")
    assert np.diff(read_dataset(path).X[:, 1]) == gap
    assert np.diff(read_dataset(path, time="c").times) == gap
    path = write(arff(f"date {form}", "1.5,soon,no"), "t.arff")
    assert "line 6, column c: 'soon' cannot be read as a date" in refusal(read_dataset, path)


def test_unequal_row_weights_are_refused_for_training_only(write, refusal):
    encoding = read_dataset(
        write(arff("{u,v}", "1.5,u,no", "2.5,v,yes", "3,v,no"), "t.arff")
    ).encoding
    path = write(arff("{u,v}", "1.5,u,no", "2.5,v,yes,{20}"), "new.arff")
    assert "line 7: this row has the weight 20 and line 6 has 1" in refusal(read_dataset, path)
    assert read_examples(path, encoding).X.tolist() == [[1.5, 0], [2.5, 1]]


def test_libsvm_rows_are_grouped_by_their_query(write):
    data = read_dataset(write("1 qid:7 1:0.5 2:3\n0 qid:7 2:4\n1 qid:12 1:1.5\n0 qid:7\n", "t.svm"))
    assert data.X.tolist() == [[0.5, 3], [0, 4], [1.5, 0], [0, 0]]
    assert (data.encoding.group, data.groups.tolist()) == ("qid", [0, 0, 1, 0])
    for line, row in ("1 qid:9 2:5", [0, 5]), ("1 2:5", [0, 5]), ("0", [0, 0]):
        assert read_examples(write(line, "new.svm"), data.encoding).X.tolist() == [row]


def test_libsvm(write, refusal):
    data = read_dataset(write("+1 2:0.5 3:1\n-1 1:4e1 # a note\n\n-1\n", "t.txt"))
    assert (data.X.tolist(), data.t.tolist()) == ([[0, 0.5, 1], [40, 0, 0], [0, 0, 0]], [1, 0, 0])
    assert read_examples(write("1 1:2\n"), data.encoding).X.tolist() == [[2, 0, 0]]
    assert "line 31: expected LIBSVM's" in refusal(read_dataset, write("1 1:2\n" * 30 + "0 1:x\n"))
    assert "limit of 20,000" in refusal(read_dataset, write("1 99999999:2\n0 1:3\n"))
