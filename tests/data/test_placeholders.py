"""Values that stand for an unknown one, and values that a model has never met."""

import numpy as np
import pandas as pd
import pytest

import linlab
from invented import labelled, stamps


@pytest.mark.parametrize(("centre", "spread"), [(3, 1), (5, 1), (6, 1)])
def test_a_sentinel_in_a_lognormal_column_is_unknown_with_a_caution(centre, spread):
    rng = np.random.default_rng(0)
    income, marked = rng.lognormal(centre, spread, 500).round(2), np.arange(500) % 25 == 0
    data = linlab.load(labelled(np.zeros(500), rng, income=np.where(marked, -999, income)))
    assert np.array_equal(data.values[:, 0], np.where(marked, np.nan, income), equal_nan=True)
    (caution,) = data.cautions
    assert "read as unknown: -999 in income (20 rows)" in caution


@pytest.mark.parametrize("placeholder", ["9999-12-31", "0001-01-01"])
def test_a_placeholder_date_is_read_as_an_empty_cell_is(placeholder):
    rng = np.random.default_rng(0)
    blank = labelled(np.zeros(200), rng, ended=stamps(200, rng).strftime("%Y-%m-%d"))
    blank.loc[::10, "ended"] = None
    ours, expected = linlab.load(blank.fillna(placeholder)), linlab.load(blank)
    assert np.isnan(ours.values[:, 0]).tolist() == blank.ended.isna().tolist()
    assert np.array_equal(ours.X, expected.X, equal_nan=True)
    assert any("ended (20)" in remark for remark in ours.remarks)


def test_an_unseen_value_in_a_tick_box_is_named_and_not_taken_for_a_blank(command):
    rng = np.random.default_rng(0)
    ticked = rng.random(200) < 0.5
    frame = labelled(
        3 * ticked - 1.5, rng, x=rng.normal(size=200), member=np.where(ticked, "Y", "")
    )
    linlab.fit("blr", frame).save("m.npz")
    pd.DataFrame({"x": 0.5, "member": ["Y", "", "N", "maybe"]}).to_csv("new.csv", index=False)
    status, out, remarks = command("predict", "m.npz", "new.csv")
    yes, blank, no, unseen = (float(line.split(",")[-1]) for line in out.splitlines()[1:])
    assert status == 0 and no == blank < unseen < yes
    assert "member" in remarks and "maybe" in remarks
