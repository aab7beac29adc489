"""Codes, text and dates become numbers that carry their signal, and never a row's own label."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

import linlab
from invented import labelled, notes, orders, shortfall, stamps


def seen_by_learner(frame, **reading):
    """Return the matrix that a learner is given, and a model that returns its first column."""
    seen = []

    def spy(X, t, rng):
        seen.append(X.copy())
        yield linlab.Step(1, linlab.Linear(np.eye(X.shape[1] + 1)[1], logistic=True))

    model = linlab.fit(spy, linlab.load(frame, **reading))
    return seen[-1], model


def visits(n=600):
    """Each household has six rows, which share a code and a word."""
    rng, household = np.random.default_rng(0), np.arange(n) // 6
    return labelled(
        rng.normal(0, 2, 70)[household % 70],
        rng,
        code=[f"c{k % 70}" for k in household],
        note=notes([f"street{k % 70}" for k in household], rng),
        household=household,
    )


@pytest.mark.parametrize("row", [101, 599])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_row_is_coded_without_its_own_label_or_its_groups(row, grouped):
    frame = visits()
    reading = {"group": "household"} if grouped else {"drop": "household", "group": "none"}
    own = frame.household == frame.household[row] if grouped else frame.index == row
    before, _ = seen_by_learner(frame, **reading)
    after, _ = seen_by_learner(frame.assign(label=frame.label ^ own), **reading)
    assert before.shape == (600, 2)
    assert after[own].tolist() == before[own].tolist()
    assert (after != before).any(axis=0).all()  # other rows do learn from those labels


def test_an_effect_is_the_log_odds_ratio_and_shrinks_with_few_rows():
    rng = np.random.default_rng(0)
    k = rng.integers(70, size=14_000)
    frame = labelled(rng.normal(size=70)[k], rng, code=[f"c{i}" for i in k])
    rare = pd.DataFrame({"code": ["rare"], "label": [1]})
    _, model = seen_by_learner(pd.concat([frame, rare], ignore_index=True))
    shares, overall = frame.groupby("code").label.mean(), frame.label.mean()
    plain = np.log(shares / (1 - shares) * (1 - overall) / overall).to_numpy()
    found = model.log_odds(shares.index.to_frame())
    assert found == pytest.approx(plain, rel=0.15, abs=0.02)
    assert 0 < model.log_odds(rare)[0] < 0.5


def test_a_text_score_is_ridge_regression_on_tf_idf():
    frame, fresh = orders(300)[["note", "label"]], orders(50, seed=1)
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(frame.note)
    peer = Ridge(1.5, fit_intercept=False, tol=1e-10)
    peer.fit(words.transform(frame.note), frame.label - frame.label.mean())
    expected = peer.predict(words.transform(fresh.note))
    assert seen_by_learner(frame)[1].log_odds(fresh) == pytest.approx(expected, abs=1e-3)


def postcodes(n, rng):
    k = rng.integers(80, size=n)
    return "office", [f"{1237 * i + 501:05}" for i in k], 2.0 * (k % 2) - 1


def zips(n, rng):
    k = rng.integers(80, size=n)
    return "zip", 10_001 + 1013 * k, 2.0 * (k % 2) - 1


def products(n, rng):
    k = rng.integers(400, size=n)
    return "product", [f"AB-{i}" for i in k], 4.0 * (k % 2) - 2


def reviews(n, rng):
    pleased = rng.random(n) < 0.5
    return "review", notes(np.where(pleased, "Superb!", "awful."), rng), 4.0 * pleased - 2


def chinese(n, rng):
    pleased, filler = rng.random(n) < 0.5, list("的一是了人我在有他这中大来上")
    texts = ["".join(rng.choice(filler, 8)) + "差好"[k] for k in pleased.astype(int)]
    return "review", texts, 4.0 * pleased - 2


def weekends_and_nights(n, rng):
    when = stamps(n, rng)
    odds = 2.0 * (when.day_of_week > 4) + 1.5 * np.cos(when.hour.to_numpy() * np.pi / 12)
    return "when", when.strftime("%Y-%m-%dT%H:%M"), odds


def winters(n, rng):
    when = stamps(n, rng)
    return "when", when.strftime("%m/%d/%Y"), 2 * np.cos(when.day_of_year.to_numpy() / 58.1)


def drift(n, rng):
    when = stamps(n, rng)
    return "when", when.strftime("%d/%m/%Y"), (when - when.mean()).days.to_numpy() / 150


@pytest.mark.filterwarnings("ignore:linlab")
@pytest.mark.parametrize("learner", ["blr-auto", "trees"])
@pytest.mark.parametrize(
    ("make", "role"),
    [
        *((make, "category") for make in (postcodes, zips, products)),
        *((make, "text") for make in (reviews, chinese)),
        *((make, "date") for make in (weekends_and_nights, winters, drift)),
    ],
)
def test_a_column_gives_nearly_all_its_signal(learner, make, role, tmp_path):
    rng = np.random.default_rng(0)
    name, values, odds = make(3000, rng)
    frame = labelled(odds, rng, z=rng.random(3000), **{name: values})
    frame[:2000].to_csv(tmp_path / "rows.csv", index=False)
    data = linlab.load(tmp_path / "rows.csv")
    assert data.encoding.features[1].role == role
    assert shortfall(linlab.fit(learner, data), frame[2000:], odds[2000:]) < 0.04


def test_a_measurement_by_which_the_file_is_sorted_is_a_feature():
    rng = np.random.default_rng(0)
    salary = np.sort(rng.choice(np.arange(20_000, 120_000), 300, replace=False))
    data = linlab.load(labelled((salary - 70_000) / 1e4, rng, salary=salary, z=rng.random(300)))
    assert data.X[:, 0].tolist() == salary.tolist()
    assert data.encoding.columns == ["salary", "z"]


@pytest.mark.parametrize(
    ("form", "days", "reading", "parts"),
    [
        ("%Y-%m-%d %H:%M", 900, {}, ("trend", "month", "weekday", "hour")),
        ("%Y-%m-%d %H:%M", 900, {"time": "when"}, ("month", "weekday", "hour")),
        ("%Y-%m-%d", 100, {}, ("trend", "weekday")),
        ("%Y%m%d", 900, {}, ("trend", "month", "weekday")),
        ("%Y-%m", 900, {}, ("trend", "month")),
        ("%H:%M", 900, {}, ("hour",)),
    ],
)
def test_a_date_gives_the_parts_that_vary(form, days, reading, parts):
    rng = np.random.default_rng(0)
    when = stamps(200, rng, days).strftime(form)
    frame = labelled(np.zeros(200), rng, z=rng.random(200), when=when)
    assert linlab.load(frame, **reading).encoding.features[1].parts == parts


@pytest.mark.filterwarnings("ignore:linlab")
def test_a_category_may_have_more_values_than_x_may_have_columns():
    rng = np.random.default_rng(0)
    k = rng.integers(25_000, size=80_000)
    frame = labelled(odds := 6.0 * (k % 2) - 3, rng, product=[f"p{i}" for i in k])
    data = linlab.load(frame[:75_000])
    assert len(data.encoding.features[0].levels) > 20_000
    assert shortfall(linlab.fit("blr-auto", data), frame[75_000:], odds[75_000:]) < 0.04
