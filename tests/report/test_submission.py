import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from pypdf import PdfReader

from linlab.config.layers import over_defaults
from linlab.config.validation import validate
from linlab.errors import LinlabError
from linlab.workflow import manifest
from linlab.workflow.home import HOME
from workspace import Workspace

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
    command = [sys.executable, "-P", "-m", "snakemake", "-j1", "-s", snakefile, *arguments]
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


HEADINGS = ["Task 1: Generative", "Task 2: Newton", "Extra credit 1: Line", "Extra credit 2: Non"]
QUICK = {"split": {"repeats": 2, "fractions": [0.5, 1]}}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The default hand-in, on more data sets than the general report plots step sizes for."""
    project = Workspace.create(tmp_path_factory.mktemp("course"))
    (project / "README.md").write_bytes((HOME / "README.md").read_bytes())
    (project / "docs").symlink_to(HOME / "docs")
    for seed, name in enumerate(["A", "B", "usps"], 1):
        project.add_data(name, seed)
    project.configure({"study": {"covariance": QUICK}, "datasets": ["A", "B", "usps"]})
    project.run("submission", "-j1")
    return project


@pytest.mark.slow
def test_the_default_report_has_the_assignments_studies_in_order_with_every_plot(course):
    text = course.text("figures/pp3-report.pdf")
    findings, contents, sections = re.split(r"Contents|Reproducing this report", text)[:3]
    for part in (findings, contents, sections):
        places = [part.index(heading) for heading in HEADINGS]
        assert places == sorted(places)
    assert HEADINGS[0] in text_of(course / "figures/pp3-report.pdf", slice(1, 2))
    for name in ("A", "B", "usps"):
        assert text.count(f"{name}: learning curves") == 2
        assert f"{name}: test error against training time" in text
        assert f"{name}: fixed steps against line search" in text
    assert not (course / "intermediate/crossval").exists()
    assert not (course / "intermediate/compare").exists()


@pytest.mark.slow
def test_every_file_in_the_zip_is_printed_or_listed(course):
    reader = PdfReader(course / "figures/everything.pdf")
    assert len(reader.pages) < 70
    printed = [entry.title for part in reader.outline if isinstance(part, list) for entry in part]
    names = [Path(name).name for name in printed]
    order = ["gaussian.py", "objective.py", "racers.py", "training.py", "scores.py", "Snakefile"]
    assert [name for name in names if name in order] == order and "perceptron.py" not in names
    listed = course.text("figures/everything.pdf").rpartition("Other files in the zip file")[2]
    listed = re.sub(r"[\s\xad-]", "", listed)
    with zipfile.ZipFile(course / "figures/pp3.zip") as archive:
        for name in {*archive.namelist()} - {*printed, "report.pdf", "README.md"}:
            assert Path(name).name.replace("-", "") in listed
        studies = yaml.safe_load(archive.read("config.yaml"))["studies"]
        assert archive.read("report.pdf") == (course / "figures/pp3-report.pdf").read_bytes()
    assert studies == ["curves", "race", "stepsize", "covariance"]


@pytest.mark.slow
def test_settings_add_a_study_and_print_all_the_code(course):
    assert course.run("submission", "-j1") == set()
    study = {"covariance": QUICK, "mine": {"split": {"method": "leading"}, "learners": ["lda"]}}
    submission = {"headings": {"mine": "My own trial"}, "printout": "all"}
    course.configure({"study": study, "submission": submission, "datasets": ["A"]})
    course.run("submission", "-j1")
    text = course.text("figures/pp3-report.pdf")
    assert text.index(HEADINGS[-1]) < text.index("My own trial")
    outline = PdfReader(course / "figures/everything.pdf").outline
    printed = {entry.title for part in outline if isinstance(part, list) for entry in part}
    sources = {str(path.relative_to(course.folder)) for path in (course / "lib").rglob("*.py")}
    assert sources <= printed


def test_the_printed_code_follows_the_learners_and_figures():
    known = validate(over_defaults())["learners"]
    study = {"figures": {"D": {"roc": ""}}, "generated": [], "recommend": False}
    files = manifest.computing({"studies": {"s": study}, "learners": {"k": known["kernel"]}})
    names = {Path(name).name for name in files}
    assert {"kernel.py", "perceptron.py", "loops.py", "probabilities.py"} <= names
    assert not {"gaussian.py", "racers.py", "racing.py"} & names
    assert all((HOME / name).is_file() for name in files)


@pytest.mark.parametrize(
    ("submission", "message"),
    [({"headings": {"curve": "One"}}, "no study 'curve'"), ({"printout": "some"}, "printout")],
)
def test_a_mistaken_setting_is_refused(submission, message):
    with pytest.raises(LinlabError, match=message):
        validate(over_defaults({"submission": submission}))
