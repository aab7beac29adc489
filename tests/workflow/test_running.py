"""The workflow as people meet it: their mistakes, their own learners, and whole runs."""

import re
import shutil

import numpy as np
import pytest

from linlab.store.rows import read_table
from problems import logistic_optimum
from workspace import CURVES, ROOT

pytestmark = pytest.mark.slow


def test_bad_configuration_stops_the_run_before_any_job(built):
    assert "alhpa: unknown key" in built.refusal(CURVES, "--config", "alhpa=1")


def test_with_no_data_that_can_be_read_the_run_stops_with_results_intact(built):
    (built / "in/one.csv").write_text("")
    assert re.search(r"one.csv.*empty", built.refusal())


def test_the_irls_check_records_the_difference_and_can_fail(fresh):
    fresh.add_data("irlstest", seed=5)
    X, t = (np.loadtxt(fresh / f"in/{n}irlstest.csv", delimiter=",") for n in ("", "labels-"))
    weights = logistic_optimum(X, t) + np.array([0, 5e-5, 0, 0])
    np.savetxt(fresh / "in/irlsw.csv", weights)
    fresh.run("figures/check.csv")
    differences = [row["difference"] for row in read_table(fresh / "figures/check.csv")]
    assert differences == pytest.approx([0, 5e-5, 0, 0], abs=5e-6)
    np.savetxt(fresh / "in/irlsw.csv", weights + 1e-3)
    fresh.run(status=1)
    assert "irlsw.csv: our w1 differs by 0.00105" in fresh.log
    assert not (fresh / "figures/check.csv").exists()


def test_several_targets_from_nothing(fresh):
    fresh.add_data("two", seed=1)
    targets = {"figures/curves/two.png", "figures/curves/one.pdf"}
    assert {name for name in fresh.run(*targets) if name.endswith(("png", "runs.csv"))} == {
        "figures/curves/one.png",
        "figures/curves/two.png",
    }


def test_a_missing_image_or_an_unread_file_is_refused(built):
    (built / "talk.md").write_text('![a](my%20plot.png "Title") `![b](quoted.png)`')
    assert "no file my plot.png" in built.refusal("report", "--config", "discussion=talk.md")
    (built / "pp3data/survey.feather").touch()
    assert "survey.feather not read" in built.refusal(CURVES, "--config", "data=pp3data")


def test_without_data_the_samples_stand_in(fresh):
    written = fresh.run("figures/curves/summary.csv", "--config", "data=pp3data", "datasets=digits")
    assert fresh.log.count("uses the samples") == 1
    assert "intermediate/data/digits.npz" in written


def test_the_documented_learner_joins_a_study_and_reruns_alone(built):
    page = (ROOT / "docs" / "extending.md").read_text()
    (built / "centroid.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    (built / "mine.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    arguments = (CURVES, "--configfile", "mine.yaml")
    trained = {
        "intermediate/curves/one/centroid.npz",
        "intermediate/curves/one/results/outcome.npz",
    }
    assert {name for name in built.run(*arguments) if name.endswith(".npz")} == trained
    last = read_table(built / "figures/curves/summary.csv")[-1]
    assert last["learner"] == "centroid"
    assert last["error_mean"] < 0.3
    built.edit("centroid.py")
    assert {name for name in built.run(*arguments) if name.endswith(".npz")} == trained


def test_every_study_and_the_report_on_an_awkwardly_named_sorted_table(fresh):
    name = "$a_b$ #1 'é' {x}.v2"
    shutil.rmtree(fresh / "in")
    (fresh / "in").mkdir()
    rng = np.random.default_rng(0)
    rows = [
        f"{rng.normal(2 * (i >= 30)):.3f},{rng.choice(['$x', 'y_#'])},{'yes' if i >= 30 else 'no'}"
        for i in range(60)
    ]
    (fresh / "in" / f"{name}.csv").write_text("\n".join(["$cost$,kind,outcome", *rows]))
    few = {"split": {"repeats": 2, "fractions": [0.05, 1]}, "generated": ["gaussian-distinct"]}
    fresh.configure(
        {
            "study": {
                "covariance": few | {"learners": ["lda", "qda"]},
                "stepsize": {"learners": ["eta-1", "linesearch"]},
                "crossval": {"learners": ["perceptron", "kernel-blr", "blr"]},
            }
        }
    )
    fresh.run("figures/all")
    shown = name.replace("{x}", "(x)")

    assert "ordered by class" in fresh.text(f"figures/race/{shown}.pdf")
    assert "Bayes error" in fresh.text("figures/covariance/gaussian-distinct.pdf")
    assert "one class only" in fresh.text(f"figures/covariance/{shown}.pdf")
    assert "$cost$" in fresh.text(f"figures/crossval/weights/{shown}.pdf")
    assert "$a_b$ #1" in fresh.text(f"figures/curves/{shown}.pdf")
    assert "$a_b$ #1" in fresh.text("figures/report.pdf")
    assert f"The report is {fresh / 'figures/report.pdf'}" in fresh.log
    assert f"crossval on {shown}: " in fresh.log
    assert fresh.log.count("\n") < 30
    assert fresh.run("figures/all") == set()
