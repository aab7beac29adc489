import os
import subprocess
import sys
import zipfile

import pytest
import yaml
from pypdf import PdfReader

from linlab.workflow.home import HOME

LEARNER = """from helper import WEIGHTS
from linlab import Linear
from linlab import Step

def guess(X, t, rng):
    '''Always the same line.'''
    yield Step(1, Linear(WEIGHTS))
"""
SETTINGS = {
    "author": "Zoë O'Neil #1",
    "studies": ["race"],
    "study": {"race": {"learners": ["mine:guess"], "timings": 0}},
}
ROWS = "x,class\n" + "".join(f"{i % 2 - 0.5 + i / 100},{i % 2}\n" for i in range(30))


def snakemake(folder, snakefile, *arguments):
    command = [sys.executable, "-P", "-m", "snakemake", "-j2", "-s", snakefile, *arguments]
    clean = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def text_of(pdf, pages=slice(None)):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages[pages]).split())


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder, elsewhere = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "private.csv").write_text(ROWS)
    (elsewhere / "notes.md").write_text("My own thoughts.")
    (folder / "mine.py").write_text(LEARNER)
    (folder / "helper.py").write_text("import numpy as np\nWEIGHTS = np.array([0.0, 1.0])\n")
    paths = {"data": str(elsewhere), "discussion": str(elsewhere / "notes.md")}
    (folder / "config.yaml").write_text(yaml.safe_dump(SETTINGS | paths))
    snakemake(folder, HOME / "Snakefile", "submission")
    return folder


@pytest.mark.slow
def test_the_submission_is_complete_and_runs_when_unzipped(work, tmp_path):
    printout = work / "figures" / "ZoëONeil1-pp3-everything.pdf"
    text = text_of(printout, slice(10))
    for part in ("Zoë O'Neil #1", "My own thoughts.", "README", "yield Step(1, Linear(WEIGHTS))"):
        assert part in text

    with zipfile.ZipFile(work / "figures" / "pp3.zip") as archive:
        assert not [n for n in archive.namelist() if "private" in n or "__pycache__" in n]
        assert str(work.parent) not in archive.read("config.yaml").decode()
        archive.extractall(tmp_path)
    (tmp_path / "pp3data" / "private.csv").write_text(ROWS)
    (tmp_path / "discussion.md").write_text("First draft.")
    snakemake(tmp_path, "Snakefile", "figures/all")
    report = tmp_path / "figures" / "report.pdf"
    assert "The test error of guess is 0.0%." in text_of(report)

    figure = (tmp_path / "figures" / "race" / "private.pdf").stat().st_mtime_ns
    (tmp_path / "discussion.md").write_text("Second draft.")
    snakemake(tmp_path, "Snakefile", "figures/all")
    assert "Second draft." in text_of(report)
    assert (tmp_path / "figures" / "race" / "private.pdf").stat().st_mtime_ns == figure
