"""Recording and evaluating, apart from Snakemake."""

import io
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

import linlab
from linlab.experiment import training
from linlab.experiment.evaluation import evaluate, mistakes
from linlab.experiment.records import Outcome, profile
from linlab.experiment.tables import comparisons, confusion, runs, summary
from linlab.experiment.training import train
from linlab.learners.assembly import assemble
from linlab.plot.probabilities import roc_points
from linlab.store.archive import restore, save
from linlab.store.rows import read_table, write_rows, write_table
from linlab.workflow.home import HOME
from problems import blobs
from studies import dataset, splits_of, study, trained


def test_times_leave_out_evaluation_and_average_the_timed_runs(monkeypatch):
    clock, costs = [0.0], itertools.chain([50, 70], [1, 2, 6])  # warm-up, recording, then timed
    monkeypatch.setattr(training, "perf_counter", lambda: clock[0])

    class Slow(linlab.Model):
        def decision_function(self, X):
            clock[0] += 1000
            return X[:, 0]

    def learner(X, t, rng):
        cost = next(costs)
        for update in (1, 2):
            clock[0] += cost
            yield linlab.Step(update, Slow())

    data = dataset(*blobs(30))
    splits = splits_of(data, "leading")
    assembled = assemble({"use": learner, "options": {}, "base": None})
    arrays = train(assembled, data, splits, dataset="d", seed=0, trace=True, timings=3)
    assert arrays["seconds"].tolist() == [3, 6]
    assert [seconds for _, seconds in training.clocked(iter("ab"))] == [0, 0]


def test_rows_agree_with_refitting_and_scikit_learns_metrics():
    data = dataset(*blobs(103, gap=1.5))
    splits = splits_of(data, "folds", [0.5, 1])
    found = {learner: trained(data, splits, learner) for learner in ("blr", "svm")}
    outcome, missed, cells = evaluate(found, data, splits, "d", "auto"), {}, 0
    for row in runs(outcome):
        rows, test = splits.run(row["run"])
        rows, X, t = rows[: row["n_train"]], data.X[test], data.t[test]
        model = linlab.fit(row["learner"], data.X[rows], data.t[rows])
        wrong = model.predict(X) != t
        assert row["error"] == row["score"] == wrong.mean()
        assert row["auc"] == pytest.approx(metrics.roc_auc_score(t, model.log_odds(X)))
        assert row["majority_error"] == np.mean(t != (data.t[rows].mean() >= 0.5))
        if row["learner"] == "svm":
            assert "log_loss" not in row
            continue
        p, plug_in = model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-model.decision_function(X)))
        assert row["log_loss"] == pytest.approx(metrics.log_loss(t, p))
        assert row["brier"] == pytest.approx(metrics.brier_score_loss(t, p))
        assert row["plug_in_log_loss"] == pytest.approx(metrics.log_loss(t, plug_in))
        if row["fraction"] == 1:
            missed |= {name: str(row["run"]) for name in data.names(test[wrong])}
            cells += metrics.confusion_matrix(t, model.predict(X), labels=[1, 0]).ravel()
    assert {m["example"]: m["missed_in"] for m in mistakes(found["blr"], data, splits)} == missed
    table = list(confusion(outcome))[1]
    names = ("true_positives", "false_negatives", "false_positives", "true_negatives")
    assert [table[name] for name in names] == cells.tolist()
    assert table["specificity"] == cells[3] / (cells[2] + cells[3])


@pytest.mark.parametrize(
    "share, asked, measure",
    [(0.2, "auto", "error"), (0.19, "auto", "auc"), (0.81, "auto", "auc"), (0.5, "brier", "brier")],
)
def test_the_measure_decides_ranks_intervals_and_tests(share, asked, measure):
    outcome = study(dataset(*blobs(200, gap=1.5, share=share)), ["qda", "blr"], measure=asked)
    rows, [test] = list(summary(outcome)), comparisons(outcome)
    for row in rows:
        assert (row["measure"], row["baseline"]) == (measure, row[f"{measure}_baseline"])
        assert row["score_low"] < row["score_mean"] < row["score_high"]
        assert row["score_mean"] == pytest.approx(row[f"{measure}_mean"])
    assert test["difference"] == pytest.approx(rows[0]["score_mean"] - rows[1]["score_mean"])
    best = (max if measure == "auc" else min)(rows, key=lambda row: row["score_mean"])
    assert outcome.ranked()[0] == best["learner"]


def test_a_measure_that_needs_probabilities_passes_over_learners_without():
    data = dataset(*blobs())
    assert study(data, ["svm", "lda"], measure="log_loss").ranked() == ["lda"]
    with pytest.raises(linlab.LinlabError, match="log_loss needs probabilities"):
        study(data, ["svm"], measure="log_loss")


def test_auto_is_error_where_no_run_tests_the_rare_class():
    X, t = blobs(90)
    data = dataset(X, t * (np.arange(90) < 25), times=np.arange(90.0))
    assert study(data, ["lda"], "leading").measure_name == "error"


def test_a_traced_step_is_scored_by_the_measure():
    data = dataset(*blobs(150, gap=1, share=0.15))
    outcome = study(data, ["newton"], "leading", trace=True)
    first = linlab.fit("newton", data.X[:100], data.t[:100], updates=1).log_odds(data.X[100:])
    expected = metrics.roc_auc_score(data.t[100:], first)
    assert outcome.learners["newton"].trace[0].score == pytest.approx(expected)


def test_each_test_is_adjusted_over_its_own_claim():
    outcome = study(
        dataset(*blobs(150, gap=2)), ["lda", "qda", "svm"], fractions=[0.1, 0.3, 0.6, 1]
    )
    curve, ranking = outcome.tests("lda", "qda"), [t for t in outcome.comparisons if t.at == 0]
    for tests, adjusted in ((curve, "p_curve"), (ranking, "p_ranking")):
        expected = multipletests([test.p for test in tests], method="holm")[1]
        assert [getattr(test, adjusted) for test in tests] == pytest.approx(expected)
    lda, qda = ([fit.score for fit in outcome.learners[k].curve[0].fits] for k in ("lda", "qda"))
    assert curve[0].p_paired_t == pytest.approx(stats.ttest_rel(lda, qda).pvalue)


def test_an_outcome_survives_its_file(tmp_path):
    outcome = study(dataset(*blobs(60)), ["blr", "perceptron"], fractions=[0.5, 1])
    save(tmp_path / "outcome.npz", outcome)
    restored = restore(tmp_path / "outcome.npz", Outcome)
    for table in (summary, runs, comparisons):
        assert list(table(restored)) == list(table(outcome))


def test_the_drawn_curves_are_scikit_learns():
    outcome = study(dataset(*blobs(150, gap=1)), ["lda"], "leading")
    [(t, a)] = outcome.held_out(scores := outcome.learners["lda"].scores)
    alarms, recall, precision = roc_points(outcome, scores)
    expected = metrics.roc_curve(t, a, drop_intermediate=False)[:2]
    assert np.array([alarms, recall]) == pytest.approx(np.array(expected))
    assert precision[:0:-1] == pytest.approx(metrics.precision_recall_curve(t, a)[0][:-1])


@pytest.mark.parametrize("learner", ["lda", "blr"])
def test_a_weights_uncertainty_is_its_spread_between_data_sets(learner):
    drawn = [linlab.fit(learner, *blobs(270, 8, seed, gap=1)).weights for seed in range(200)]
    weights = study(dataset(*blobs(300, 8, gap=1)), [learner]).learners[learner].weights
    assert weights.std[1:].mean() == pytest.approx(np.std(drawn, axis=0)[1:].mean(), rel=0.2)


def test_one_class_subsets_are_counted_not_dropped():
    data = dataset(*blobs(60, share=0.1))
    [row] = summary(study(data, ["blr"], "holdout", [0.1]))
    one_class = sum(np.ptp(data.t[rows[:4]]) == 0 for rows in splits_of(data, "holdout").train)
    assert (row["runs"], row["one_class_only"], row["converged"]) == (30, one_class, 30 - one_class)
    assert one_class > 0


def test_only_pictures_are_drawn_as_pictures():
    digits = linlab.load(HOME / "pp3data" / "samples" / "digits.csv")
    assert [profile(data).side for data in (digits, dataset(*blobs(300, 64, gap=30)))] == [8, 0]


def test_text_cannot_become_a_formula():
    out = io.StringIO()
    write_rows(out, ["name"], [[cell] for cell in ("=1+1", "@x", "+a", "-b", " =c", "-1", "a=b")])
    assert out.getvalue().splitlines()[1:] == ["'=1+1", "'@x", "'+a", "'-b", "' =c", "-1", "a=b"]


@given(st.text("'=+-@ \t1a,\"é", min_size=1))
def test_names_survive_a_table(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    write_table(path, [{"dataset": name, "error": 0.25}])
    assert read_table(path) == [{"dataset": name, "error": 0.25}]
