"""A change reruns exactly the jobs that it affects."""

import os
import shutil
import signal
import time

import numpy as np

from linlab.store.tables import read_table
from workspace import CURVES, Workspace

HERE = "intermediate/curves/one"
FIGURES = {"figures/curves/one.png", "figures/curves/one.pdf", f"{HERE}/figures.json"}
TABLES = {f"figures/curves/{name}.csv" for name in ("summary", "runs", "comparisons", "confusion")}
AFTER_TRAINING = (
    {f"{HERE}/{name}" for name in ("outcome.npz", "errors.csv", "mistakes.csv")} | FIGURES | TABLES
)

WAITING = """
import pathlib, time
from linlab.learners.gaussian import lda

def waiting(X, t, rng):
    pathlib.Path("started").touch()
    deadline = time.time() + 60
    while not pathlib.Path("go").exists() and time.time() < deadline:
        time.sleep(0.05)
    return lda(X, t, rng)
"""


def test_a_second_run_does_nothing_even_without_snakemakes_records(built):
    assert built.run() == set()
    shutil.rmtree(built / ".snakemake")
    assert built.run() == set()


def test_alpha_reruns_only_what_uses_it(built):
    before = np.load(built / f"{HERE}/blr.npz")["weights"]
    assert built.run(CURVES, "--config", "alpha=1e1") == {f"{HERE}/blr.npz"} | AFTER_TRAINING
    assert np.abs(np.load(built / f"{HERE}/blr.npz")["weights"]).sum() < np.abs(before).sum()
    built.run()
    assert np.array_equal(np.load(built / f"{HERE}/blr.npz")["weights"], before)


def test_plotting_code_and_colours_redraw_and_retrain_nothing(built):
    built.edit("lib/linlab/plot/style.py")
    assert built.run() == FIGURES
    built.configure({"learners": {"lda": {"colour": "#123456"}}})
    assert built.run() == FIGURES


def test_a_learners_module_retrains_only_its_users(built):
    built.edit("lib/linlab/learners/perceptron/__init__.py")
    built.edit("lib/linlab/learners/gaussian/covariance.py")  # lda reaches it by an import
    assert built.run() == {f"{HERE}/lda.npz"} | AFTER_TRAINING


def test_a_new_data_set_runs_its_own_jobs_and_the_summaries(built):
    built.add_data("two", seed=1)
    assert {name for name in built.run() if "two" not in name} == TABLES
    assert built.run(CURVES, "--config", "datasets=[two]") == TABLES
    assert {row["dataset"] for row in read_table(built / "figures/curves/summary.csv")} == {"two"}


def test_new_content_of_the_same_size_with_an_older_time_is_noticed(built):
    time.sleep(2)  # so that the file's digest is remembered
    built.run()
    path = built / "in/one.csv"
    before = path.stat()
    path.write_text("".join(reversed(path.read_text().splitlines(keepends=True))))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - 10**12))
    assert built.run() == set(built.results())


def test_a_deleted_figure_comes_back(built):
    (built / "figures/curves/one.pdf").unlink()
    assert built.run() == FIGURES


def test_a_second_run_is_refused_and_a_killed_one_resumes(built):
    (built / "slow.py").write_text(WAITING)
    built.configure({"study": {"curves": {"learners": ["lda", "blr", "slow:waiting"]}}})
    first = built.start()
    try:
        while not (built / "started").exists():
            assert first.poll() is None, first.stdout.read()
            time.sleep(0.05)
        assert "another run is using this folder" in built.refusal()
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.communicate()
    (built / "go").touch()
    assert built.run() == {f"{HERE}/waiting.npz"} | AFTER_TRAINING


def test_results_other_than_times_are_the_same_under_j1_and_j4(tmp_path):
    tables = []
    for jobs in ("1", "4"):
        workspace = Workspace.create(tmp_path / jobs)
        workspace.configure({"study": {"curves": {"learners": ["lda", "blr", "mlp"]}}})
        workspace.run("-j", jobs, *TABLES)
        rows = [row for name in sorted(TABLES) for row in read_table(workspace / name)]
        tables.append([{k: v for k, v in row.items() if "seconds" not in k} for row in rows])
    assert tables[0] == tables[1]
    assert len(tables[0]) == 6 + 18 + 6 + 6
