"""Remarks on new rows that differ from the training rows, and silence on those that do not."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import linlab


def patients(n, seed):
    rng = np.random.default_rng(seed)
    columns = {
        "glucose": rng.lognormal(4.7, 0.25, n),
        "income": rng.pareto(1.2, n),
        "claims": rng.lognormal(6, 1, n) * (rng.random(n) < 0.1),
        "weight": np.where(rng.random(n) < 0.2, np.nan, rng.normal(75, 12, n)),
        "ward": rng.choice(["east", "west", "north"], n, p=[0.6, 0.3, 0.1]),
        "town": [f"town {k}" for k in rng.zipf(1.8, n)],
        "label": rng.integers(0, 2, n),
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("shift") / "m.npz"
    with warnings.catch_warnings(action="ignore"):
        linlab.fit("lda", patients(1000, 0), columns={"town": "category"}).save(path)
    return linlab.load_model(path)


def remarks(model, frame):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.predict(frame)
    return "; ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("rows", [1, 10, 500])
def test_fresh_rows_seldom_get_a_remark(model, rows):
    assert sum(bool(remarks(model, patients(rows, seed))) for seed in range(1, 61)) <= 3


@pytest.mark.parametrize(
    ("change", "rows", "remark"),
    [
        ({"glucose": lambda f: f.glucose / 18}, 1, "training: glucose (1 row)"),
        ({"weight": lambda f: f.weight * 2.2}, 20, "weight (median"),
        ({"income": lambda f: f.income / 1000}, 20, "income (median"),
        ({"claims": lambda f: f.claims / 100}, 300, "claims (non-zero median"),
        ({"claims": 0.1}, 50, "shifted since training: claims"),
        ({"weight": lambda f: f.weight.where(f.index % 4 == 0)}, 100, "weight (share unknown"),
        ({"ward": "north"}, 20, "ward (share of 'north' is 100%, was"),
        ({"town": "Atlantis"}, 20, "town never seen in training: Atlantis"),
        ({"glucose": lambda f: f.glucose.mask(f.index == 7, 9999)}, 1000, "glucose (1 row)"),
    ],
)
def test_a_change_is_named(model, change, rows, remark):
    assert remark in remarks(model, patients(rows, 1).assign(**change))


def test_a_slight_shift_in_many_rows_is_not_remarked_on(model):
    new = patients(20_000, 1)
    assert "glucose" not in remarks(model, new.assign(glucose=new.glucose * 1.03))


def test_the_visits_of_a_few_patients_are_not_a_shift():
    def visits(n, seed):
        frame = patients(n, seed).assign(patient=[f"p{i}" for i in range(n)])
        return frame.loc[frame.index.repeat(20), ["patient", "glucose", "ward", "label"]]

    model = linlab.fit("lda", visits(150, 0), group="patient")
    batches = [visits(2, seed) for seed in range(1, 21)]
    batches += [batch.drop(columns="patient") for batch in batches]
    assert sum(bool(remarks(model, batch)) for batch in batches) <= 2


def test_a_model_without_a_summary_still_knows_its_ranges(model):
    older = replace(model, encoding=replace(model.encoding, summary=None))
    assert "glucose (5 rows)" in remarks(older, patients(5, 1).assign(glucose=5000))


def test_a_count_whose_median_stays_is_described_by_a_share():
    rng = np.random.default_rng(0)

    def bookings(single):
        adults = rng.choice([1, 2, 3], 2000, p=[single, 0.9 - single, 0.1])
        return pd.DataFrame({"adults": adults, "x": rng.normal(size=2000)})

    model = linlab.fit("lda", bookings(0.3), rng.random(2000) < 0.5)
    with pytest.warns(match=r"adults \(share below 2 is [45]%, was 30%\)"):
        model.predict(bookings(0.05))
