"""Which column is the label, and when the reader must ask."""

import pytest

from linlab.data.loading import read_dataset
from tabular import N, drawn, noise, table

A, B, C = (drawn([0, 1], seed) for seed in (1, 2, 3))
KINDS = drawn(["u", "v", "w"])


@pytest.mark.parametrize(
    ("columns", "label", "reason"),
    [
        ({"a": A, "Class": B, "c": C}, "Class", "by its heading"),
        ({"class": KINDS, "target": B, "x": noise()}, "target", "by its heading"),
        ({"x": noise(), "y": noise(1), "sold": B}, "sold", "the last column, with two values"),
        ({"x": noise(), "a": A, "sold": B}, "sold", "the last column"),
        ({"sex": A, "x": noise(), "sold": B}, "sold", "the last column"),
        ({"region": drawn(["NA", "EU", "NA", "APAC"]), "sold": B}, "sold", "the last column"),
        ({"code": B, "x": noise(), "sold": ["ny"[b] for b in B]}, "sold", "the last column"),
        ({"x": noise(), "sold": B, "notes": ["a", "b"] + [""] * (N - 2)}, "sold", "the last"),
        ({"x": noise(), "sold": B, "id": range(N), "on": ["2024-01-31"] * N}, "sold", "the last"),
    ],
)
def test_the_label_is_found_and_the_reason_given(write, columns, label, reason):
    data = read_dataset(write(table(**columns)))
    assert data.encoding.label == label
    assert data.remarks[0].startswith(f"outcome: {label} ({reason}")


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ({"TripId": range(N), "Late": A, "fare": noise(), "weight": noise(1)}, "Late"),
        ({"Died": A, "age": noise(), "biopsy": B}, "Died, biopsy"),
        ({"id": range(N), "Died": A, "age": noise(), "biopsy": B}, "Died, biopsy"),
        ({"age": noise(), "Died": A, "Sex": B}, "Died, Sex"),
        ({"age": noise(), "owner": A, "sold": B[:20] + [""] * 40}, "owner, sold"),
        ({"class": KINDS, "age": noise(), "lived": B}, "lived"),
        ({"age": noise(), "Died": A, "port": KINDS}, "Died"),
        ({"age": noise(), "Died": A, "sold": [0] * N}, "Died"),
    ],
)
def test_in_doubt_the_two_valued_columns_are_listed(write, refusal, columns, candidates):
    message = refusal(read_dataset, write(table(**columns)))
    assert f"Two values: {candidates}." in message
    assert f"`--label {candidates.split(',')[0]}`" in message


@pytest.mark.parametrize("name", ["weight", "target"])
@pytest.mark.parametrize("values", [noise(), drawn(range(20, 33)), drawn([0.5, 1.25, 2.5])])
def test_measurements_are_never_advised_as_classes(write, refusal, name, values):
    message = refusal(read_dataset, write(table(a=noise(1), **{name: values})))
    assert "--positive" not in message
    assert "`linlab inspect " in message


def test_counts_in_a_short_table_are_not_advised_as_classes(write, refusal):
    path = write(table(stay=noise()[:9], freq=[43, 16, 3, 6, 11, 10, 9, 18, 16]))
    assert "--positive" not in refusal(read_dataset, path)


def test_options_choose_the_label(write, refusal):
    path = write(table(a=A, kind=KINDS, x=noise(), b=B))
    assert read_dataset(path, label="A").encoding.label == "a"
    assert read_dataset(path, label=4).remarks[0] == "outcome: b (by option)"
    assert read_dataset(path, drop="a").encoding.label == "b"
    assert read_dataset(path, positive="u").encoding.label == "kind"
    assert "did you mean 'kind'" in refusal(read_dataset, path, label="knd")
    assert "drop names 'c'" in refusal(read_dataset, path, drop=["c"])


def test_a_named_class_does_not_settle_between_two_columns_that_hold_it(write, refusal):
    path = write(table(Died=A, age=noise(), biopsy=B))
    assert "Died, biopsy" in refusal(read_dataset, path, positive="1")
