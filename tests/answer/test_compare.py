"""What `linlab.compare` says, against known truth, scikit-learn and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn import metrics

import linlab
from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.learners.auto.linear import blr_auto
from problems import blobs
from studies import dataset


def drawn(n, seed=0):
    """x1 acts in a straight line, x2 as a U, and x3 and x4 not at all."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 4))
    return X, (rng.random(n) < expit(X[:, 0] + 1.5 * (X[:, 1] ** 2 - 1))).astype(int)


@pytest.fixture(scope="module")
def curved():
    return linlab.compare(*drawn(800))


def test_a_curve_beats_a_line_and_the_interval_holds_the_score_on_fresh_rows(curved):
    assert curved.best == "blend" and "blr-auto" not in curved.tied
    X, t = drawn(20_000, seed=1)
    fresh = metrics.roc_auc_score(t, curved.model.predict_proba(X)[:, 1])
    assert curved.table[0]["low"] < fresh < curved.table[0]["high"] < curved.table[0]["low"] + 0.08
    assert [row["learner"] for row in curved.table][-2:] == ["blr-auto", "baseline"]


def test_what_matters_and_its_shape_are_found(curved):
    rows = curved.rows("importance")
    assert [row["feature"] for row in rows if row["low"] > 0] == ["x2", "x1"]
    X, t = drawn(20_000, seed=1)
    before = metrics.roc_auc_score(t, curved.model.log_odds(X))
    X[:, 0] = X[::-1, 0]
    assert (
        rows[1]["low"]
        < before - metrics.roc_auc_score(t, curved.model.log_odds(X))
        < rows[1]["high"]
    )
    u = curved.recommendation.shapes[0]
    assert np.corrcoef(u.effect, u.values**2)[0, 1] > 0.95


def test_thresholds_are_scikit_learns_on_the_held_out_probabilities(curved):
    p, t = curved.recommendation.probabilities, curved.outcome.t
    for row in curved.rows("thresholds")[9:90:20]:
        called = p >= row["threshold"]
        assert (row["sensitivity"], row["specificity"], row["precision"]) == pytest.approx(
            (
                metrics.recall_score(t, called),
                metrics.recall_score(t, called, pos_label=0),
                metrics.precision_score(t, called),
            )
        )
    assert metrics.log_loss(t, p) == pytest.approx(curved.table[0]["log_loss"], abs=1e-4)


def test_it_shows_itself_as_text_html_and_figures(curved):
    auc = curved.table[0]["auc"]
    assert repr(curved).startswith(f"Recommended: the blend, with an AUC of {auc:.3f} (95%")
    assert len(list(filter(None, repr(curved).splitlines()))) <= 24
    assert curved._repr_html_().count("<tr>") == 7
    assert curved.figure("importance")._repr_png_()[0].startswith(b"\x89PNG")


@pytest.mark.parametrize("seed", range(5))
def test_on_noise_nothing_is_recommended(seed):
    result = linlab.compare(*blobs(150, 5, seed, gap=0))
    assert (result.best, result.model) == (None, None)
    assert repr(result).startswith("No recommendation: No learner is significantly better than")
    assert "Recommended" not in repr(result) and "Expect" not in repr(result)
    assert result.rows("recommendation")[0]["learner"] is None


@pytest.mark.parametrize("seed", range(15, 25))
def test_the_verdict_agrees_with_the_interval(seed):
    result = linlab.compare(*blobs(70, 3, seed, gap=1.1), learners=["lda", "blr"])
    assert bool(result.best) == (result.table[0]["low"] > 0.5)


@pytest.mark.parametrize("measure", ["sensitivity", "specificity"])
@pytest.mark.parametrize("share", [0.45, 0.55])
def test_a_measure_that_a_constant_would_win_is_set_against_guessing(measure, share):
    noise, signal = (
        linlab.compare(*blobs(300, gap=gap, share=share), learners=["lda"], measure=measure)
        for gap in (0, 2)
    )
    assert (noise.best, signal.best) == (None, "lda")
    expected = share if measure == "sensitivity" else 1 - share
    assert signal.table[-1][measure] == pytest.approx(expected, abs=0.01)


def test_a_learner_may_take_the_name_of_one_that_explains():
    result = linlab.compare(*blobs(), learners={"additive": "lda", "blr-auto": "qda"})
    assert result.rows("odds") and result.rows("shapes")


def test_rows_lost_to_keeping_groups_whole_in_time_are_a_caution():
    data = dataset(*blobs(300), groups=np.arange(300) % 30, times=np.arange(300.0))
    result = linlab.compare(data, learners=["lda"])
    lost = 150 - np.count_nonzero(result.outcome.test >= 0)
    assert lost > 100 and f"so {lost} of the later rows are not tested" in result.cautions[0]


def test_with_a_rare_class_the_threshold_finds_positives_unless_one_is_given():
    (X, t), (new, truth) = (blobs(1500, seed=seed, gap=1.3, share=0.05) for seed in (0, 1))
    model = linlab.compare(X, t, learners=["blr-auto"]).model
    assert model.threshold == 0.05
    assert model.predict(new)[truth == 1].mean() > 0.6
    assert np.array_equal(model.predict(new), model.predict_proba(new)[:, 1] >= 0.05)
    given = linlab.compare(X, t, learners=["blr-auto"], threshold=0.5).model
    assert given.predict(new)[truth == 1].mean() < 0.2


def test_a_leader_without_probabilities_is_given_good_ones():
    (X, t), (new, truth) = (blobs(600, seed=seed, gap=2) for seed in (0, 1))
    p = linlab.compare(X, t, learners=["svm"]).model.predict_proba(new)[:, 1]
    assert metrics.log_loss(truth, p) < metrics.log_loss(truth, expit(new.sum(axis=1))) + 0.05


def test_odds_ratios_are_maximum_likelihoods_where_rows_are_plenty():
    rng = np.random.default_rng(0)
    age, colour = rng.normal(50, 11, 6000), rng.choice(3, 6000, p=[0.2, 0.5, 0.3])
    t = (rng.random(6000) < expit(0.08 * (age - 50) + np.array([1, 0, -0.7])[colour])).astype(int)
    features = (Feature("age"), Feature("colour", ("blue", "green", "red")))
    data = Dataset(np.column_stack([age, colour]), t, Encoding(features, "y", ("0", "1")))
    rows = {row["change"]: row for row in linlab.compare(data, learners=["lda"]).rows("odds")}
    peer = sm.Logit(t, sm.add_constant(np.column_stack([age / 10, colour == 0, colour == 2]))).fit(
        disp=0
    )
    expected = np.exp(np.column_stack([peer.params, peer.conf_int()])[1:])
    ours = [
        [rows[c][k] for k in ("ratio", "low", "high")]
        for c in ("+10", "blue vs green", "red vs green")
    ]
    assert np.array(ours) == pytest.approx(expected, rel=0.01)


def test_repeated_visits_do_not_narrow_an_odds_ratios_interval():
    X, t = blobs(300, 2, gap=1.5)
    groups = np.repeat(np.arange(300), 6)
    visits = X[groups] + 1e-3 * np.random.default_rng(0).standard_normal((1800, 2))
    once, often = (
        linlab.compare(data, learners=["lda"]).rows("odds")
        for data in (dataset(X, t), dataset(visits, t[groups], groups=groups))
    )
    widths = [np.mean([np.log(r["high"] / r["low"]) for r in rows]) for rows in (once, often)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)


@pytest.mark.slow
def test_the_forecast_rises_where_more_rows_do_help():
    truth, forecasts, now = [], [], []
    for seed in range(6):
        X, t = blobs(4640, 60, seed, gap=1.8)
        result = linlab.compare(X[:160], t[:160], learners=["blr-auto"])
        model = linlab.fit("blr-auto", X[:512], t[:512])
        truth.append(metrics.roc_auc_score(t[640:], model.log_odds(X[640:])))
        [row] = result.rows("recommendation")
        forecasts.append(row["score_4x"])
        now.append(row["score"])
    assert (
        np.abs(np.subtract(forecasts, truth)).mean() < 0.7 * np.abs(np.subtract(now, truth)).mean()
    )


def test_a_cap_on_the_training_rows_is_said_wherever_they_are_counted():
    def frugal(X, t, rng):
        yield from blr_auto(X, t, rng, max_rows=100)

    result = linlab.compare(*blobs(300), learners=[frugal])
    assert result.cautions == ["The saved model used 100 rows, not 300."]
    said = " ".join(repr(result).split())
    assert "At the largest size, frugal used 100 rows, not 240." in said
    assert "could not make full use of them" in said and "Expect" not in said


def test_only_an_equivalent_learner_is_offered_as_the_simpler_choice():
    few = linlab.compare(*drawn(70, seed=2))
    assert few.recommendation.verdicts["blr-auto"] == "undecided"
    assert few.recommendation.simplest == few.best and "simpler" not in repr(few)
    gap = few.outcome.tests(few.best, "blr-auto")[-1].high
    assert f"undecided, gap at most {gap:.3f}" in repr(few)

    def wrapped(X, t, rng):
        yield from blr_auto(X, t, rng)

    many = linlab.compare(*blobs(1000, gap=1.5), learners=[wrapped, "blr-auto"])
    assert (many.best, many.recommendation.simplest) == ("wrapped", "blr-auto")
    offer = "Logistic regression (blr-auto) scores about the same, and is the simpler choice."
    assert offer in " ".join(repr(many).split())


def test_repeated_visits_do_not_narrow_the_calibration_intervals():
    (X, t), groups = blobs(200, 2, gap=1.5), np.repeat(np.arange(200), 6)
    widths = []
    for data in (dataset(X, t), dataset(X[groups], t[groups], groups=groups)):
        panels = linlab.compare(data, learners=["lda"]).figure("use").axes
        (bars,) = (axes.collections[0] for axes in panels if axes.get_title() == "Calibration")
        widths.append(min(np.ptp(bar[:, 1]) for bar in bars.get_segments()))
    assert widths[1] == pytest.approx(widths[0], rel=0.3)


def test_with_more_columns_than_rows_there_are_no_odds_ratios():
    result = linlab.compare(*blobs(60, 80, gap=5), learners=["blr-auto"])
    assert result.best and result.rows("importance") and not result.rows("odds")
    assert "too many columns for these rows to give odds ratios" in " ".join(repr(result).split())


def test_a_good_ranking_with_bad_probabilities_is_a_caution():
    def cocksure(X, t, rng):
        yield linlab.Step(1, linlab.Linear(np.r_[0.0, np.full(X.shape[1], 50.0)], logistic=True))

    sure, modest = (linlab.compare(*blobs(300, gap=1.5), learners=[k]) for k in (cocksure, "lda"))
    assert "its probabilities are no better than the class share" in sure.cautions[0]
    assert not modest.cautions


def test_a_gain_too_small_to_matter_is_not_called_improving():
    result = linlab.compare(*blobs(8000, 8, gap=2), learners=["lda"])
    assert abs(result.recommendation.growth.gain) < 0.002
    assert "More data: More rows would hardly help." in repr(result)


def test_with_times_there_is_no_forecast():
    result = linlab.compare(dataset(*blobs(300), times=np.arange(300.0)), learners=["lda"])
    assert result.outcome.method == "forward"
    assert result.best and "training rows" in repr(result) and "Expect" not in repr(result)


def test_a_learner_that_fails_is_a_caution():
    def broken(X, t, rng):
        yield 1 / 0

    result = linlab.compare(*blobs(), learners=["lda", broken])
    assert result.best == "lda"
    assert result.cautions[0].startswith("The learner broken is missing: ZeroDivisionError")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"learners": ["gpp"]}, "no learner 'gpp'; did you mean 'gp'"),
        ({"measure": "acu"}, "did you mean 'auc'"),
        ({"threshold": 2}, "threshold: expected a number between 0 and 1"),
        ({"folds": 1}, "folds: expected a whole number, 2 or more"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(linlab.LinlabError, match=message):
        linlab.compare(*blobs(), **options)


def test_the_strongest_predictor_of_buying_a_caravan_policy(shared):
    result = linlab.compare(shared / "datasets/tables/caravan.csv", learners=["blr-auto"])
    assert result.rows("importance")[0]["feature"] == "PPERSAUT"
    assert result.recommendation.rates.sensitivity > 0.5
