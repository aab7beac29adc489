"""What each column becomes: a number, a category, an identifier, or nothing."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.columns import roles
from linlab.data.loading import read_dataset, reading, training_cells
from tabular import SORTED, N, drawn, noise, table

RNG = np.random.default_rng(0)
GAPPED = np.sort(RNG.choice(3 * N, N, replace=False))
SERIALS = RNG.choice(np.arange(2_000_000, 2_500_000), N, replace=False)
SCATTERED = RNG.choice(9000, N, replace=False)


def read(write, cells, name="c", **options):
    return read_dataset(write(table(**{name: cells}, x=noise(), y=SORTED)), **options)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, range(1, N + 1)) for name in ("S.No", "Sr. No.", "Unnamed: 0.1", "whatever")),
        *((name, SCATTERED) for name in ("serial", "customerid", "index", "StaffNumber", "pat_id")),
        ("whatever", GAPPED),
        ("whatever", GAPPED[::-1]),
        ("whatever", [*GAPPED[::2], *GAPPED[1::2]]),
        ("whatever", RNG.permutation(GAPPED)),
        ("whatever", SERIALS * 1000 + 7 + GAPPED),
        ("whatever", [f"k{i}" for i in range(N)]),
    ],
)
def test_identifiers_name_the_rows_and_are_no_features(write, name, cells, first):
    columns = [(name, cells), ("x", noise())]
    data = read_dataset(write(table(**dict(columns if first else columns[::-1]), y=SORTED)))
    assert data.encoding.columns == ["x"]
    assert data.names(range(N)) == list(map(str, cells))
    assert f"examples named by column {name}" in data.remarks


def test_serial_numbers_in_the_first_column_need_no_heading(write):
    headed = table(whatever=SERIALS, x=noise(), y=SORTED)
    for content in headed, headed.partition("\n")[2]:
        assert_array_equal(read_dataset(write(content)).X.ravel(), noise())


def test_a_counter_is_seen_after_rows_were_left_out(write):
    labels = ["", *"u" * 19, *"v" * 20, *"w" * 20]
    data = read_dataset(write(table(x=noise(), k=range(N), y=labels)), positive="u", negative="w")
    assert (data.encoding.columns, data.names([0, 19])) == (["x"], ["1", "40"])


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
def test_identifiers_of_a_tiny_table(write, name, cells):
    data = read_dataset(write(table(**{name: cells}, a=[5, 6, 5, 7], y=[0, 1, 0, 1])))
    assert (data.encoding.columns, data.names(range(4))) == (["a"], list(map(str, cells)))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("age", np.sort(RNG.integers(20, 70, N))),
        ("dose", range(10, 10 * N + 1, 10)),
        ("hour", [i % 24 for i in range(N)]),
        ("price", SERIALS // 1000 * 1000),
        ("income", SCATTERED),
        ("acid", SCATTERED),
        ("id", noise(1)),
        ("index", drawn(range(18, 40))),
    ],
)
def test_measurements_are_not_taken_for_identifiers(write, name, cells):
    assert_array_equal(read(write, cells, name).X[:, 0], cells)


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("room", ["10E1", "1A1", "1E2", "2C3", "2E1", "20E0"]),
        ("code", ["250", "401.9", "650", "E11", "V27", "042"]),
        ("doors", ["2", "4", "more"]),
        ("sign", ["+", "-", "0"]),
        ("gene", ["AA", "Aa", "aa"]),
        ("region_id", ["1", "2", "3", "4", "5"]),
        ("subject", ["art", "latin", "maths", "music", "sport"]),
    ],
)
def test_categories_keep_their_spelling(write, name, levels):
    cells = drawn(levels)
    data = read(write, cells, name)
    found = data.encoding.features[0].levels
    assert sorted(found) == sorted(levels)
    assert [found[i] for i in data.X[:, :-1].argmax(axis=1)] == cells


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([f"AB {n}" if n % 3 == 0 else n for n in SCATTERED], "nearly every value is different"),
        ([""] * N, "empty"),
        (["ok" if t else "faulty" for t in SORTED], "restates the label"),
        (["?", *(7 - 2.5 * t for t in SORTED[1:])], "restates the label"),
    ],
)
def test_columns_that_are_left_out(write, cells, reason):
    data = read(write, cells)
    assert (data.encoding.columns, data.cautions) == (["x"], ())
    assert f"left out c ({reason})" in data.remarks and data.left_out == (("c", reason),)


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (drawn(["2024-01-05", "2024-02-06"]), "date"),
        (drawn(["5 June 2023", "6 June 2023", "7 July 2023"]), "date"),
        (drawn(['"Jun 5, 2023"', '"Jul 7, 2023 9:30 PM"']), "date"),
        (drawn(["20240105", "20240206"]), "date"),
        (drawn(["09:30", "17:45"]), "date"),
        ([f"note {min(i, 40)}" for i in range(N)], "text"),
        ([f"this is note {i}" for i in range(N)], "text"),
        (drawn(["a long answer of many words", "another such answer"]), "category"),
        (drawn(["02139", "10001", "94110"]), "category"),
        (drawn(["Y", ""]), "category"),
        (drawn(["1", ""]), "category"),
    ],
)
def test_dates_text_and_codes_are_features(write, cells, role):
    assert {f.name: f.role for f in read(write, cells).encoding.features}["c"] == role


def test_a_copy_of_a_label_of_many_classes(write):
    codes = drawn([0, 1, 2])
    path = write(table(code=codes, x=noise(), y=["uvw"[code] for code in codes]))
    assert read_dataset(path, positive="v").encoding.columns == ["x"]


@pytest.mark.parametrize(
    "cells",
    [
        noise(1) + 30 * np.array(SORTED),
        [99.5, *(noise(1) + 30 * np.array(SORTED))[1:]],
        [value if t else "" for value, t in zip(noise(1), SORTED, strict=True)],
        ["abcd"[2 * t + i % 2] for i, t in enumerate(SORTED)],
        [t + 2 * (i % 3) for i, t in enumerate(SORTED)],
    ],
)
def test_a_column_that_gives_the_label_away_is_a_caution(write, cells):
    others = {f"x{j}": noise(j + 2) for j in range(40)}
    data = read_dataset(write(table(**others, c=cells, y=SORTED)))
    assert len(data.encoding.features) == 41
    assert [caution.split(":")[0] for caution in data.cautions] == [
        "Column c all but gives the label away"
    ]


def test_a_strong_feature_or_a_lucky_one_is_no_caution(write):
    assert not read(write, noise(1) + 4 * np.array(SORTED)).cautions
    assert not read(write, drawn([f"k{i}" for i in range(30)])).cautions
    assert not read_dataset(write("a,b,y\n1,u,0\n2,u,0\n3,v,1\n4,v,1\n")).cautions


@pytest.mark.parametrize("mark", ["-", "—", "#DIV/0!", "unknown"])
def test_a_placeholder_among_numbers_is_unknown(write, mark):
    cells = drawn([mark, 0, 1, 2, 3])
    data = read(write, cells)
    assert_array_equal(data.X[:, 0], [np.nan if cell == mark else cell for cell in cells])
    assert "unknown cells in c (12)" in data.remarks


def test_na_is_unknown_with_a_remark_and_a_category_on_request(write):
    regions, sizes = drawn(["NA", "EU", "APAC"]), ["NA", "-99.0", *noise()[2:]]
    path = write(table(region=regions, size=sizes, y=SORTED))
    remark = "unknown cells in region (20), size (1) (if NA is a category, use `--missing ''`)"
    assert remark in read_dataset(path).remarks
    for missing, unknown in ([], 1), ("", 1), (-99, 2):
        data = read_dataset(path, missing=missing)
        assert data.encoding.features[0].levels == ("APAC", "EU", "NA")
        assert np.isnan(data.X).sum() == unknown


def test_every_role_can_be_overruled(write, refusal):
    assert "holds no number" in refusal(read, write, drawn("uv"), columns={"c": "number"})
    assert read(write, range(N), columns={"c": "number"}).X[:, 0].tolist() == list(range(N))
    assert read(write, drawn([1, 2, 3]), columns={"c": "category"}).X.shape == (N, 4)
    assert read(write, noise(1), columns={"C": "ignore"}).X.shape == (N, 1)
    assert read(write, SCATTERED, columns={1: "identifier"}).names([0]) == [str(SCATTERED[0])]
    assert np.isnan(read(write, drawn([1, 2, "few"]), columns={"c": "number"}).X).sum() == 20
    kept = read(write, SORTED, columns={"c": "number"})
    assert (kept.X.shape, len(kept.cautions)) == ((N, 2), 1)


def test_the_shortcut_for_wide_tables_agrees_with_the_rules(write):
    rng = np.random.default_rng(1)
    columns = {
        f"{name}{j}" if j else name: cells
        for name, make in {
            "a": lambda top: rng.integers(top, size=N),
            "b": lambda top: np.sort(rng.integers(top, size=N)),
            "c": lambda top: top + np.arange(N) % rng.integers(20, 70),
            "id": lambda top: rng.integers(top, 2 * top, size=N),
            "e": lambda top: rng.integers(top, size=N) / 2,
        }.items()
        for j, cells in enumerate(map(make, [5, 1, 30, 200, 900, 10**4, 10**9]))
    }
    cells, _ = training_cells(write(table(**columns)), reading())
    decided = list(map(roles.decide, cells.columns))
    assert [d.role.replace("group", "identifier") for d in roles.assign(cells, {})] == [
        decision.role for decision in decided
    ]
    assert len(set(decided)) > 3


def test_a_code_like_136a_among_numbers_is_advised_as_a_code(write, refusal):
    path = write(table(family=drawn([*range(1, 30), "13A"]), x=noise(), y=SORTED))
    assert "use `--column family=identifier`" in refusal(read_dataset, path)
    data = read_dataset(path, columns={"family": "identifier"})
    assert data.encoding.columns == ["x"] and len(set(data.groups)) == 30


def test_numbers_too_long_for_a_float_name_the_rows(write):
    accounts = [2**60 + i for i in drawn(range(N))]
    data = read_dataset(write(table(x=noise(), account=accounts, y=SORTED)))
    assert data.encoding.columns == ["x"] and data.names([0]) == [str(accounts[0])]
