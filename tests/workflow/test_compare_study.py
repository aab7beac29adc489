"""The compare study gives the same answer as a workflow, as a command and from Python."""

import os
import shlex
import subprocess
import sys

import numpy as np
import pytest
from pypdf import PdfReader

import linlab
from linlab.store.rows import read_table

pytestmark = pytest.mark.slow


def command(workspace, *words):
    start = [sys.executable, "-c", "from linlab.commands.cli import main; main()"]
    environment = os.environ | {"PYTHONPATH": str(workspace / "lib")}
    done = subprocess.run(
        [*start, *words], cwd=workspace.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def files(folder):
    found = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
    return {path for path in found if path.parts[0] != ".linlab"}


def test_the_workflow_spares_the_commands_answer_and_its_own_input(fresh):
    fresh.add_data("other", seed=1)
    (fresh / "in/other.csv").rename(fresh / "other.csv")
    (fresh / "in/labels-other.csv").rename(fresh / "labels-other.csv")
    command(fresh, "compare", "other.csv")
    folder = fresh / "figures/compare"
    answer = {path: (folder / path).read_bytes() for path in files(folder)}
    fresh.run("figures/compare/all")
    assert "was moved to figures/compare/earlier/other" in fresh.log
    assert answer == {path: (folder / "earlier/other" / path).read_bytes() for path in answer}
    assert [row["dataset"] for row in read_table(folder / "recommendation.csv")] == ["one"]
    refusal = fresh.refusal("figures/compare/all", "--config", "data=figures/compare/odds.csv")
    assert "move the data elsewhere" in refusal


def test_three_ways_to_one_answer(fresh):
    fresh.add_data("one", n=200)
    rng = np.random.default_rng(0)
    noise = "".join(f"{rng.random():.4f},{rng.random():.4f},{i % 2}\n" for i in range(80))
    (fresh / "in/report.csv").write_text("a,b,class\n" + noise)
    fresh.configure({"studies": ["compare", "curves"]})
    fresh.run("figures/all")
    assert "compare on report: No learner is significantly better than guessing" in fresh.log
    findings, _, rest = fresh.text("figures/report.pdf").partition("Contents")
    assert findings.startswith("Classifiers compared on one and report Findings")
    assert "Which classifier for one?" in findings
    assert rest.index("Predicting “label” in one") < rest.index("Learning curves")
    assert len(PdfReader(fresh / "figures/compare/report.pdf").pages) == 3
    assert not (fresh / "figures/compare/models/report.npz").exists()
    assert fresh.run("figures/all") == set() and "Nothing to be done" in fresh.log

    said = command(fresh, "compare", "in/one.csv", "-o", "my answer")
    assert len(list(filter(None, said.splitlines()))) <= 24
    theirs = {
        path
        for path in files(fresh / "figures/compare")
        if path.stem != "report" or len(path.parts) == 1
    }
    assert files(fresh / "my answer") == theirs
    result = linlab.compare(fresh / "in/one.csv")
    for name in ("recommendation", "importance", "odds", "shapes", "thresholds"):
        rows = [
            r for r in read_table(fresh / f"figures/compare/{name}.csv") if r["dataset"] == "one"
        ]
        assert rows == read_table(fresh / f"my answer/{name}.csv")
        for row, ours in zip(rows, result.rows(name), strict=True):
            numbers = [key for key in ours if isinstance(ours[key], float)]
            assert [row[key] for key in numbers] == pytest.approx([ours[key] for key in numbers])

    [line] = [line for line in said.splitlines() if "linlab predict" in line]
    assert line.partition(": ")[2] in fresh.text("my answer/report.pdf")
    words = shlex.split(line.partition("linlab ")[2].replace("new.csv", "in/one.csv"))
    for more, threshold in (((), 0.5), (("--threshold", "0.9"), 0.9)):
        rows = [row.split(",") for row in command(fresh, *words, *more).splitlines()[1:]]
        p = result.model.predict_proba(linlab.load(fresh / "in/one.csv").X)[:, 1]
        assert [float(row[2]) for row in rows] == pytest.approx(p)
        assert [row[1] == "1" for row in rows] == list(p >= threshold)
    held_out = [row["probability"] for row in read_table(fresh / "my answer/predictions/one.csv")]
    assert held_out == pytest.approx(result.recommendation.probabilities)
