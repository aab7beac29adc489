"""scikit-learn and skops are imported only when used, and without them one line says what to do."""

import os
import subprocess
import sys

import pytest

from workspace import ROOT

PENGUINS = str(ROOT / "pp3data/samples/penguins.data")
FOREST = str(ROOT / "tests/models/format-2/forest.npz")
ABSENT = "import sys; sys.modules['sklearn'] = sys.modules['skops'] = None\n"
COMMAND = "from linlab.commands.cli import main; main()\n"
VALIDATE = """
from linlab.config.layers import gather
from linlab.config.validation import validate
from linlab.errors import one_line_errors
with one_line_errors("linlab"):
    assert {"forest", "boosting"} <= validate(gather())["learners"].keys()
"""
INSTALL = 'pip install ".[sklearn]"\n'


@pytest.fixture
def python(tmp_path):
    def run(code, *arguments):
        done = subprocess.run(
            [sys.executable, "-c", code, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT / "lib")},
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize("arguments", [["show", FOREST], ["fit", "lda", PENGUINS, "-o", "m.npz"]])
@pytest.mark.slow
def test_neither_is_imported_unless_used(python, arguments):
    check = "import sys; assert not {'sklearn', 'skops'} & set(sys.modules)"
    assert python(VALIDATE + COMMAND + check, *arguments) == (0, "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["fit", "forest", PENGUINS, "-o", "m.npz"],
        ["fit", "boosting", PENGUINS, "-o", "m.npz", "--set", "max_iter=3"],
        ["fit", "sklearn.svm:SVC", PENGUINS, "-o", "m.npz"],
        ["predict", FOREST, PENGUINS],
    ],
)
@pytest.mark.slow
def test_a_command_says_how_to_install_the_extra(python, arguments):
    status, refusal = python(ABSENT + COMMAND, *arguments)
    assert status == 2 and refusal.count("\n") == 1 and refusal.endswith(INSTALL)


@pytest.mark.slow
def test_only_a_study_that_needs_the_extra_is_refused(python, tmp_path):
    assert python(ABSENT + VALIDATE) == (0, "")
    (tmp_path / "config.yaml").write_text("study: {curves: {learners: [lda, forest]}}")
    status, refusal = python(ABSENT + VALIDATE)
    assert status == 2 and refusal.startswith("linlab: learners.forest: ")
    assert refusal.endswith(INSTALL)


@pytest.mark.slow
def test_the_import_of_our_estimator_says_so_too(python):
    assert python(ABSENT + "import linlab.sklearn")[1].endswith(INSTALL)
