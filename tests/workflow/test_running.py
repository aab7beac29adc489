"""The workflow as people meet it: their mistakes, their own learners, and whole runs."""

import re
import shutil

import numpy as np
import pytest

from linlab.store.tables import read_table
from problems import logistic_optimum
from workspace import CURVES, ROOT


@pytest.mark.parametrize(
    "setting, message",
    [
        ("alhpa=1", "alhpa: unknown key"),
        ("learners={svm: {kernel: cubic}}", "learners.svm.kernel: expected"),
        ("datasets=[on]", "datasets: no data set 'on' in in; did you mean 'one'?"),
        ("data=nowhere", "data: nowhere does not exist"),
    ],
)
def test_bad_configuration_stops_the_run_before_any_job(built, setting, message):
    assert message in built.refusal(CURVES, "--config", setting)


@pytest.mark.parametrize(
    "name, spoil, message",
    [
        ("one.csv", lambda lines: [*lines[:4], "1,2", *lines[5:]], r"one.csv, line 5"),
        ("one.csv", lambda lines: [*lines[:4], "1,inf,2", *lines[5:]], r"one.csv, line 5.*inf"),
        ("one.csv", lambda lines: [], r"one.csv.*empty"),
        ("labels-one.csv", lambda lines: lines[1:], r"89.*90|90.*89"),
        ("labels-one.csv", lambda lines: ["1"] * 90, r"labels-one.csv.*class"),
    ],
)
def test_bad_data_stops_the_run_with_results_intact(built, name, spoil, message):
    path = built / "in" / name
    path.write_text("\n".join(spoil(path.read_text().splitlines())))
    assert re.search(message, built.refusal(CURVES, "figures/crossval/all"))


def test_the_irls_check_records_the_difference_and_can_fail(fresh):
    fresh.add_data("irlstest", seed=5)
    X, t = (np.loadtxt(fresh / f"in/{n}irlstest.csv", delimiter=",") for n in ("", "labels-"))
    weights = logistic_optimum(X, t) + np.array([0, 5e-5, 0, 0])
    np.savetxt(fresh / "in/irlsw.csv", weights)
    fresh.run("figures/check.csv")
    differences = [row["difference"] for row in read_table(fresh / "figures/check.csv")]
    assert differences == pytest.approx([0, 5e-5, 0, 0], abs=5e-6)
    np.savetxt(fresh / "in/irlsw.csv", weights + 1e-3)
    process = fresh.start()
    assert "irlsw.csv: our w1 differs by 0.00105" in process.communicate()[0]
    assert process.returncode != 0


def test_several_targets_from_nothing(fresh):
    fresh.add_data("two", seed=1)
    targets = {"intermediate/data/two.npz", "intermediate/data/one.npz"}
    assert fresh.run(*targets) == targets


def test_a_missing_image_or_an_unread_spreadsheet_is_refused(built):
    (built / "talk.md").write_text('![a](my%20plot.png "Title") `![b](quoted.png)`')
    assert "no file my plot.png" in built.refusal("report", "--config", "discussion=talk.md")
    (built / "pp3data/survey.xlsx").touch()
    assert "survey.xlsx: not read" in built.refusal(CURVES, "--config", "data=pp3data")


def test_without_data_the_samples_stand_in(fresh):
    written = fresh.run("figures/curves/summary.csv", "--config", "data=pp3data", "datasets=digits")
    assert fresh.log.count("uses the samples") == 1
    assert "intermediate/data/digits.npz" in written


def test_the_documented_learner_joins_a_study_and_reruns_alone(built):
    page = (ROOT / "docs" / "extending.md").read_text()
    (built / "centroid.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    (built / "mine.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    arguments = (CURVES, "--configfile", "mine.yaml")
    trained = {"intermediate/curves/one/centroid.npz"}
    assert {name for name in built.run(*arguments) if name.endswith(".npz")} == trained
    last = read_table(built / "figures/curves/summary.csv")[-1]
    assert last["learner"] == "centroid"
    assert last["error_mean"] < 0.3
    built.edit("centroid.py")
    assert {name for name in built.run(*arguments) if name.endswith(".npz")} == trained


def test_a_fault_in_a_users_learner_is_one_line_with_its_place(built):
    (built / "mine.py").write_text("def broken(X, t, rng):\n    yield 1 / 0\n")
    built.configure({"study": {"curves": {"learners": ["mine:broken"]}}})
    log = built.start().communicate()[0]
    assert "curves/one/broken: ZeroDivisionError: division by zero (mine.py, line 2)" in log
    assert "Traceback" not in log


def test_timed_jobs_run_alone_on_one_thread(fresh):
    (fresh / "spy.py").write_text(
        "import os, time\nfrom linlab.learners.gaussian import lda\n"
        "def spy(X, t, rng):\n"
        "    start = time.time(); time.sleep(0.2)\n"
        "    with open('spied', 'a') as file:\n"
        "        print(start, time.time(), os.environ['OPENBLAS_NUM_THREADS'], file=file)\n"
        "    return lda(X, t, rng)\n"
    )
    fresh.configure(
        {"learners": dict.fromkeys("ab", "spy:spy"), "study": {"race": {"learners": ["a", "b"]}}}
    )
    fresh.run("figures/race/summary.csv")
    starts, ends, threads = np.loadtxt(fresh / "spied").T
    assert np.all(starts[1:] >= ends[:-1])
    assert set(threads) == {1}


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
    assert f"results are in {fresh / 'figures'}" in fresh.log
    assert fresh.run("figures/all") == set()
