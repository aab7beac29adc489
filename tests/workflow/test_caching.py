"""A change makes again exactly the results that it affects."""

import os
import shutil
import time

import numpy as np
import pytest

from linlab.store.rows import read_table
from workspace import CURVES, Workspace

pytestmark = pytest.mark.slow

HERE = "intermediate/curves/one"
FIGURES = {"figures/curves/one.png", "figures/curves/one.pdf", f"{HERE}/figures.json"}
TABLES = {f"figures/curves/{name}.csv" for name in ("summary", "runs", "comparisons", "confusion")}
SUMMARY = TABLES | {"intermediate/curves/findings.json"}
EVALUATED = {f"{HERE}/{name}" for name in ("results/outcome.npz", "errors.csv", "mistakes.csv")}
AFTER_TRAINING = EVALUATED | FIGURES | SUMMARY


def test_clocks_and_snakemakes_records_decide_nothing(built):
    shutil.rmtree(built / ".snakemake")
    rng = np.random.default_rng(0)
    for path in built.folder.rglob("*"):
        os.utime(path, (moment := time.time() + rng.uniform(-1e5, 1e5), moment))
    assert built.run() == set()
    assert "Nothing to be done" in built.log


def test_alpha_reruns_only_what_uses_it_though_the_results_are_dated_tomorrow(built):
    before = np.load(built / f"{HERE}/blr.npz")["weights"]
    for path in built.folder.rglob("*"):
        os.utime(path, (time.time() + 86_400,) * 2)
    assert built.run(CURVES, "--config", "alpha=1e1") == {f"{HERE}/blr.npz"} | AFTER_TRAINING
    assert (
        "Made again, because the setting alpha changed: blr on one, the scores of curves on one, "
        "the tables of curves and 1 more result"
    ) in built.log.splitlines()
    assert np.abs(np.load(built / f"{HERE}/blr.npz")["weights"]).sum() < np.abs(before).sum()
    built.run()
    assert np.array_equal(np.load(built / f"{HERE}/blr.npz")["weights"], before)


def test_plotting_code_and_colours_redraw_and_retrain_nothing(built):
    built.edit("lib/linlab/plot/style.py")
    assert built.run() == FIGURES
    assert "because linlab/plot/style.py changed: the figures of curves on one\n" in built.log
    built.configure({"learners": {"lda": {"colour": "#123456"}}})
    assert built.run() == FIGURES


def test_the_validator_and_the_workflow_are_no_part_of_a_result(built):
    for name in ("config/validation.py", "config/definitions.py", "workflow/pipeline.py", "api.py"):
        built.edit(f"lib/linlab/{name}")
    assert built.run() == set()


def test_a_stage_that_gives_the_same_result_again_costs_no_training(built):
    built.edit("lib/linlab/data/loading.py")
    assert built.run() == {"intermediate/data/one.npz"}


@pytest.mark.parametrize("module, learner", [("gaussian.py", "lda"), ("logistic/newton.py", "blr")])
def test_a_learners_module_retrains_only_its_users(built, module, learner):
    built.edit("lib/linlab/learners/perceptron.py")
    built.edit(f"lib/linlab/learners/{module}")
    assert built.run() == {f"{HERE}/{learner}.npz"} | AFTER_TRAINING


def test_a_module_that_two_learners_of_one_job_import_retrains_both(built):
    built.edit("lib/linlab/learners/linalg.py")
    assert built.run() == {f"{HERE}/lda.npz", f"{HERE}/blr.npz"} | AFTER_TRAINING


def test_a_new_version_of_a_library_reruns_what_imported_it(built):
    (built / "site/matplotlib-99.dist-info").mkdir(parents=True)
    assert built.run(PYTHONPATH=str(built / "site")) == FIGURES


def test_studies_that_make_the_same_fits_make_them_once(built):
    same = {"split": {"repeats": 3, "fractions": [0.5, 1]}, "learners": ["blr"], "generated": []}
    built.configure({"study": {"covariance": same}})
    built.run()
    written = built.run("figures/covariance/summary.csv")
    assert "intermediate/covariance/one/results/outcome.npz" in written
    assert not [name for name in written if name.endswith("blr.npz")]


def test_a_new_data_set_runs_its_own_tasks_and_the_summaries(built):
    built.add_data("two", seed=1)
    assert {name for name in built.run() if "two" not in name} == SUMMARY
    assert built.run(CURVES, "--config", "datasets=[two]") == SUMMARY
    assert {row["dataset"] for row in read_table(built / "figures/curves/summary.csv")} == {"two"}


def test_new_content_of_the_same_size_with_an_older_time_is_noticed(built):
    path = built / "in/one.csv"
    before = path.stat()
    path.write_text("".join(reversed(path.read_text().splitlines(keepends=True))))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - 10**12))
    assert built.run() >= {f"{HERE}/lda.npz", f"{HERE}/blr.npz"} | AFTER_TRAINING


def test_a_deleted_emptied_or_truncated_result_comes_back(built):
    (built / "figures/curves/one.pdf").write_bytes(b"")
    assert built.run() == FIGURES
    os.truncate(built / "figures/curves/runs.csv", 500)
    (built / f"{HERE}/errors.csv").unlink()
    assert built.run() == SUMMARY | EVALUATED


def test_forcing_a_rule_makes_its_results_again(built):
    trained = {f"{HERE}/lda.npz", f"{HERE}/blr.npz"}
    assert built.run(CURVES, "--forcerun", "train") == trained | AFTER_TRAINING


def test_results_other_than_times_are_the_same_under_j1_and_j4(tmp_path):
    tables = []
    for jobs in ("1", "4"):
        workspace = Workspace.create(tmp_path / jobs)
        workspace.configure({"study": {"curves": {"learners": ["lda", "blr", "mlp"]}}})
        workspace.run("-j", jobs, *TABLES)
        tables.append(workspace.tables())
    assert tables[0] == tables[1]
    assert len(tables[0]) == 6 + 18 + 6 + 6
