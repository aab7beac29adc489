"""One failure costs one result."""

import os
import shutil
import signal
import sys

import pytest

from linlab.store.rows import read_table
from workspace import CURVES

pytestmark = pytest.mark.slow

FAULTS = """import os, signal, sys
from linlab.learners.gaussian import lda
def raises(X, t, rng):
    yield 1 / 0
def greedy(X, t, rng):
    yield bytearray(10**15)
def killed(X, t, rng):
    os.kill(os.getpid(), signal.SIGKILL)
def quits(X, t, rng):
    sys.exit("enough")
def flaky(X, t, rng):
    assert "MENDED" in os.environ, "not yet"
    return lda(X, t, rng)
"""
DYING = """import os, sys
if "snakemake" not in sys.modules:
    os._exit(0)
"""
WAITING = """import pathlib, time
from linlab.learners.gaussian import lda
def waiting(X, t, rng):
    pathlib.Path("started").touch()
    deadline = time.time() + 60
    while not pathlib.Path("go").exists() and time.time() < deadline:
        time.sleep(0.05)
    return lda(X, t, rng)
"""


def column(workspace, name, study="curves"):
    return {row[name] for row in read_table(workspace / f"figures/{study}/summary.csv")}


def test_the_rest_is_finished_and_what_is_missing_is_named(built):
    (built / "mine.py").write_text(FAULTS)
    (built / "in/alike.csv").write_text("x,class\n" + "".join(f"{i / 7},a\n" for i in range(30)))
    faulty = [f"mine:{name}" for name in ("raises", "greedy", "killed", "quits")]
    built.configure({"studies": ["curves"], "study": {"curves": {"learners": ["lda", *faulty]}}})
    built.run("figures/all", status=1)
    assert (column(built, "learner"), column(built, "dataset")) == ({"lda"}, {"one"})
    ending, report = "\n".join(built.log.splitlines()[-5:]), built.text("figures/report.pdf")
    for cause in (
        "raises on one: ZeroDivisionError: division by zero (mine.py, line 4)",
        "greedy on one: ran out of memory",
        "killed on one: was killed, so it probably ran out of memory",
        "quits on one: SystemExit: enough",
        "two classes are needed",
    ):
        assert cause in ending and cause in report
    assert "yield 1 / 0" in max((built / ".snakemake/log").iterdir()).read_text()


def test_a_learner_that_kills_its_job_does_not_cost_the_others_in_it(built):
    built.edit("lib/linlab/learners/gaussian.py", DYING)
    same = {"split": {"repeats": 3, "fractions": [0.5, 1]}, "learners": ["lda", "blr"]}
    built.configure({"study": {"covariance": same | {"generated": []}}})  # it reads copies
    shutil.rmtree(built / "intermediate/curves")
    built.run("figures/covariance/summary.csv", status=1)
    assert built.log.splitlines()[-1] == "  lda on one: crashed (exit status 0)"
    assert column(built, "learner", "covariance") == {"blr"}
    assert not (built / "intermediate/curves/one/lda.npz").exists()


def test_a_failed_result_is_withdrawn_and_tried_again(built):
    (built / "mine.py").write_text(FAULTS)
    built.configure({"study": {"curves": {"learners": ["mine:flaky"]}}})
    built.run(status=1)
    assert not [path for path in (built / "figures").rglob("*") if path.is_file()]
    built.run(MENDED="yes")
    assert column(built, "learner") == {"flaky"}


def test_a_failed_report_keeps_the_earlier_one(built):
    built.configure({"studies": ["curves"], "discussion": "talk.typ"})
    (built / "talk.typ").write_text("Well formed.")
    (built / "README.md").write_text("# Read me")
    built.run("figures/all", "submission")
    (built / "talk.typ").write_text("It costs $5.")
    assert built.run("figures/all", status=1) == set()
    assert built.log.splitlines()[-1] == "  the report: talk.typ, line 1: unclosed delimiter"
    assert built.run("submission", status=1) == set()
    assert built.log.splitlines()[-1] == "  the submission: talk.typ, line 1: unclosed delimiter"
    for pdf in ("report", "pp3-report", "everything"):
        assert "Well formed." in built.text(f"figures/{pdf}.pdf")


def test_a_class_too_small_for_the_folds_gets_fewer(fresh):
    fresh.add_data("one", n=18)
    fresh.configure({"study": {"crossval": {"learners": ["lda", "blr"]}}})
    fresh.run("figures/crossval/summary.csv")
    assert column(fresh, "runs", "crossval") == {9}


def test_looking_changes_nothing_even_beside_a_run_and_ctrl_c_is_one_line(built):
    (built / "slow.py").write_text(WAITING)
    built.configure({"study": {"curves": {"learners": ["lda", "blr", "slow:waiting"]}}})
    first = built.start()
    try:
        built.wait_for("started", first)
        files = [path for path in (built / "intermediate").rglob("*") if path.is_file()]
        before = [path.stat().st_ctime_ns for path in files]
        assert "another run is using this folder" in built.refusal()
        for flag, shown in (
            ("-n", "rule train"),
            ("--summary", "one.png"),
            ("--list-rules", "split"),
        ):
            built.run(CURVES, flag, "--config", "alpha=7", "seed=3")
            assert shown in built.log
        assert [path for path in (built / "intermediate").rglob("*") if path.is_file()] == files
        assert [path.stat().st_ctime_ns for path in files] == before
    finally:
        os.killpg(first.pid, signal.SIGINT)
        said = first.communicate()[0].splitlines()
    assert first.returncode == 130
    assert said[-1].startswith("linlab: interrupted") and said[-2].startswith(("  one: ", "Done"))
    (built / "go").touch()
    assert "intermediate/curves/one/waiting.npz" in built.run()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_utf8_is_no_failure(built):
    for file in list((built / "in").glob("*one.csv")):
        file.rename(file.with_name(file.name.replace("one", os.fsdecode(b"caf\xe9"))))
    built.configure({"studies": ["curves"]})
    built.run("figures/all")
    assert column(built, "dataset") == {"caf\N{REPLACEMENT CHARACTER}"}
    assert "caf?.csv" in built.text("figures/report.pdf")
