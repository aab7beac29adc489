"""`compare` on tables with codes, text and dates: its model, and what it says."""

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

import linlab
from invented import labelled, orders, stamps
from linlab.parallel import WORKERS, all_cores

pytestmark = pytest.mark.filterwarnings("ignore:linlab")


@pytest.fixture(scope="module")
def result():
    return linlab.compare(orders(500))


def said(result):
    return " ".join(str(result).split())


def test_the_answer_speaks_of_the_users_own_columns(result):
    columns, importance = set(orders(5).columns) - {"label"}, result.rows("importance")
    assert {row["feature"] for row in importance} == columns
    assert importance[0]["feature"] == "note"
    assert {row["feature"] for row in result.rows("odds")} == {"x", "lab", "member", "shop"}
    (member,) = (row for row in result.rows("odds") if row["feature"] == "member")
    assert member["change"] == "Y vs blank" and member["low"] < np.e < member["high"]


def test_the_most_telling_words_are_shown(result):
    assert "In note, '1' is favoured by “superb”" in said(result)
    assert "'0' is favoured by “awful”" in said(result)


def test_a_row_alone_predicts_as_in_a_batch(result, tmp_path):
    fresh = orders(12, seed=1)
    fresh.loc[1, "note"], fresh.loc[2, "note"], fresh.loc[3, "shop"] = None, "superb", "new"
    fresh.loc[4, "when"], fresh.loc[5, "when"] = None, "2022-03-04"
    result.model.save(tmp_path / "model.npz")
    model = linlab.load_model(tmp_path / "model.npz")
    alone = [model.log_odds(fresh[row : row + 1])[0] for row in range(12)]
    assert alone == pytest.approx(result.model.log_odds(fresh), abs=1e-5)
    assert len(set(alone)) == 12


@pytest.mark.parametrize(
    ("form", "sunday"), [("%d/%m/%Y", "06/03/2022"), ("%m/%d/%Y", "03/06/2022")]
)
def test_a_lone_date_is_read_in_the_order_of_training(form, sunday):
    rng = np.random.default_rng(0)
    when = stamps(400, rng)
    frame = labelled(5.0 * (when.day_of_week == 6) - 2.5, rng, when=when.strftime(form))
    friday = "/".join(np.array(sunday.split("/"))[[1, 0, 2]])
    model = linlab.fit("blr-auto", linlab.load(frame))
    assert [model.predict(pd.DataFrame({"when": [day]}))[0] for day in (sunday, friday)] == [1, 0]


@pytest.mark.parametrize("learner", ["lda", "blr-auto", "trees"])
def test_a_model_takes_the_matrix_of_its_data(learner):
    frame = orders(200).drop(columns="note")
    frame.loc[:9, "shop"] = frame.loc[5:14, "when"] = None
    model = linlab.fit(learner, data := linlab.load(frame))
    assert model.log_odds(data.X) == pytest.approx(model.log_odds(frame))
    assert model.predict(data.X).tolist() == model.predict(frame).tolist()


def test_a_matrix_holds_no_text_and_the_model_says_so(result):
    with pytest.warns(UserWarning, match="note is unknown; give a DataFrame"):
        found = result.model.log_odds(result.data.X)
    assert found == pytest.approx(result.model.log_odds(orders(500).assign(note=None)))


def test_the_numbers_are_the_same_on_one_thread_and_on_two():
    def answer(threads):
        with threadpool_limits(threads):
            with all_cores():
                assert WORKERS.get() == threads
            found = linlab.compare(orders(200))
        tables = [list(found.rows(name)) for name in ("recommendation", "importance", "odds")]
        return tables, list(found.table), found.model.log_odds(orders(20, seed=1)).tolist()

    assert answer(1) == answer(2)


def changing(turns):
    """The log odds are 3x, and with `turns` they are −3x in the latest fifth of the rows."""
    rng = np.random.default_rng(0)
    day, x = rng.permutation(600), rng.normal(size=600)
    when = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")
    odds = np.where(turns & (day >= 480), -3 * x, 3 * x)
    return labelled(odds, rng, x=x, when=when.strftime("%Y-%m-%d"))


def test_a_worse_score_on_the_latest_rows_is_reported():
    frame = changing(turns=True)
    result = linlab.compare(frame, learners=["blr-auto", "trees", "blend"])
    assert result.table[0]["auc"] > 0.8
    (caution,) = (text for text in result.cautions if "too good for future rows" in text)
    score = result.rows("recommendation")[0]["latest_score"]
    assert score < 0.2
    assert f"before {sorted(frame.when)[480]} and tested on 120 later ones" in caution
    assert f"the model has an AUC of {score:.3f}" in caution
    assert f"but only {score:.3f} on the latest rows" in " ".join(repr(result).split())


def test_a_steady_relation_earns_no_caution_about_dates():
    result = linlab.compare(changing(turns=False), learners=["blr-auto"])
    assert result.rows("recommendation")[0]["latest_score"] > 0.85
    assert not result.cautions


def test_a_study_that_runs_forward_in_time_needs_no_second_test():
    result = linlab.compare(changing(turns=False), learners=["blr-auto"], time="when")
    assert result.best and result.recommendation.latest is None


@pytest.mark.slow
def test_noise_with_codes_text_and_dates_is_seldom_recommended():
    def noise(seed):
        codes = np.random.default_rng([seed, 1]).integers(100, size=200)
        return orders(200, seed, strength=0).assign(product=[f"p{k}" for k in codes])

    results = [linlab.compare(noise(seed)) for seed in range(16)]
    assert sum(bool(result.best) for result in results) <= 2
    assert np.mean([result.table[0]["auc"] for result in results]) < 0.55


@pytest.mark.slow
def test_copies_of_noise_with_codes_and_text_get_no_recommendation():
    frame = pd.concat([orders(100, strength=0)] * 4).sample(frac=1, random_state=0)
    assert linlab.compare(frame.reset_index(drop=True)).best is None


def test_columns_that_are_left_out_are_listed_unless_the_user_dropped_them():
    frame = orders(150).assign(ticket=[f"T-{k}" for k in range(150)], spare=None)
    text = said(linlab.compare(frame, learners=["blr-auto"], drop="shop"))
    assert "Columns left out: ticket (a different text in every row), spare (empty)." in text
    assert text.count("shop") == 1 and "dropped shop" in text.partition(" Data: ")[2]
