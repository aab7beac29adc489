"""The small files in ../shared/cases, each read with no options."""

import pytest

from linlab.data.loading import read_dataset, read_examples

SHAPES = {
    "not-prefix-without-gap/d.csv": (80, 2),
    "copy-of-label/d.csv": (80, 1),
    "counter-other-heading/d.csv": (80, 1),
    "index-with-gaps/d.csv": (80, 1),
    "counter-and-blank-label/d.csv": (79, 1),
    "id-numbers-unremarked/headed.csv": (80, 2),
    "id-numbers-unremarked/nohead.data": (80, 2),
    "na-is-a-category/d.csv": (80, 2),
    "dash-for-missing/d.csv": (80, 2),
    "codes-merged-as-numbers/d.csv": (80, 7),
    "few-codes-digits-and-letters/d.csv": (80, 7),
    "codes-digits-and-letters/d.csv": (80, 1),
    "month-name-dates/d.csv": (80, 2),
    "numbers-in-header/spectrum.csv": (80, 3),
    "numbers-in-header/years.csv": (80, 3),
    "comment-lines-above-header/d.csv": (80, 2),
    "line-break-in-cell/d.csv": (80, 1),
    "arff/seeds.arff": (80, 2),
    "libsvm/d.txt": (80, 3),
    "prose-names/seeds.data": (80, 2),
    "unrelated-names/seeds.data": (80, 2),
}


@pytest.mark.parametrize(("name", "shape"), SHAPES.items())
def test_shapes(shared, name, shape):
    assert read_dataset(shared / "cases" / name).X.shape == shape


def test_na_among_categories_is_announced(shared):
    remarks = read_dataset(shared / "cases" / "na-is-a-category" / "d.csv").remarks
    assert "unknown cells in region (40) (if NA is a category, use `--missing ''`)" in remarks


@pytest.mark.parametrize(
    ("name", "named"),
    [("label-not-last", "Arrived"), ("label-first-last-is-binary", "Died, biopsy")],
)
def test_a_doubtful_label_is_asked_for(shared, refusal, name, named):
    assert f"Two values: {named}." in refusal(read_dataset, shared / "cases" / name / "d.csv")


def test_a_new_identifier_shifts_no_column(shared):
    folder = shared / "cases" / "new-id-column-shifts"
    encoding = read_dataset(folder / "train.csv").encoding
    ours, truth = (
        read_examples(folder / name, encoding) for name in ("new.csv", "new-without-id.csv")
    )
    assert (ours.X == truth.X).all()
