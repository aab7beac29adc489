"""The compiled loops' cache: where it cannot be written, and when it must not be believed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import linlab

pytestmark = pytest.mark.slow

FIT = """
import linlab
print(linlab.__file__)
for learner in ("perceptron", "voted", "svm"):
    print(*linlab.fit(learner, [[0], [1], [5], [6]], [0, 0, 1, 1]).predict([[0], [6]]))
"""
LOOP = """
from linlab.learners.loops import compiled

@compiled()
def answer():
    return {}

print(answer(), sum(answer.stats.cache_hits.values()))
"""


def python(*arguments, **settings):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment | settings, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_loops_run_where_no_cache_can_be_written(tmp_path):
    """Permissions do not bind root, so a file stands wherever a cache's folder would be made."""
    install, home = tmp_path / "linlab", tmp_path / "home"
    source = Path(linlab.__file__).parent
    shutil.copytree(source, install, ignore=shutil.ignore_patterns("__pycache__"))
    for path in [home, *(init.with_name("__pycache__") for init in install.rglob("__init__.py"))]:
        path.touch()
    printed = python("-c", FIT, PYTHONPATH=str(tmp_path), HOME=str(home))
    assert printed == [str(install / "__init__.py"), "0 1", "0 1", "0 1"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_the_cache_serves_until_an_edit_even_of_the_same_size_and_time(tmp_path):
    script, printed = tmp_path / "loop.py", []
    for answer in (1, 1, 2):
        script.write_text(LOOP.format(answer))
        os.utime(script, (1e9, 1e9))
        printed += python(script)
    assert printed == ["1 0", "1 1", "2 0"]
