"""No result is ever stale: not by a hidden import, an edit in mid-run, or any sequence of slips."""

import os
import shutil
import signal
import time

import numpy as np
import pytest

from linlab.store.rows import read_table
from workspace import Workspace

pytestmark = pytest.mark.slow

SUMMARY = "figures/curves/summary.csv"
LEARNER = """import numpy as np
from linlab import Linear, Step
def mine(X, t, rng):
    {}
    yield Step(1, Linear(np.array([0.0, SIGN, SIGN, SIGN])))
"""
ROUTES = {
    "sys.path": "import sys; sys.path.insert(0, 'far'); from sign import SIGN",
    "importlib": "import importlib; SIGN = importlib.import_module('far.sign').SIGN",
    "by location": "import importlib.util as u; s = u.spec_from_file_location('s', 'far/sign.py'); "
    "m = u.module_from_spec(s); s.loader.exec_module(m); SIGN = m.SIGN",
    "mapped": "SIGN = int(np.memmap('far/sign.py')[6:].tobytes())",
    "opened": "SIGN = int(open('far/sign.py').read()[6:])",
}


def own_learner(workspace, route, others=()):
    (workspace / "far").mkdir()
    (workspace / "far/sign.py").write_text("SIGN = +1")
    (workspace / "mine.py").write_text(LEARNER.format(route))
    workspace.configure({"study": {"curves": {"learners": [*others, "mine:mine"]}}})


def swap(path, old, new):
    """An edit that keeps the file's size and time."""
    before = path.stat()
    assert old in path.read_text() and len(old) == len(new)
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def error(workspace):
    workspace.run(SUMMARY)
    return read_table(workspace / SUMMARY)[-1]["error_mean"]


@pytest.mark.parametrize("route", ROUTES)
def test_a_module_is_followed_however_it_is_reached(built, route):
    own_learner(built, ROUTES[route])
    before = error(built)
    swap(built / "far/sign.py", "+1", "-1")
    assert error(built) == pytest.approx(1 - before) != pytest.approx(before)


def test_a_file_that_was_looked_for_in_vain_counts_when_it_comes(built):
    own_learner(
        built, "try:\n        from local import SIGN\n    except ImportError:\n        SIGN = 1"
    )
    before = error(built)
    (built / "local.py").write_text("SIGN = -1")
    assert error(built) == pytest.approx(1 - before) != pytest.approx(before)


@pytest.mark.parametrize(
    "name, old, new", [("mine.py", "SIGN = +1", "SIGN = -1"), ("in/one.csv", "+", "-")]
)
def test_an_edit_after_planning_and_its_undoing(built, name, old, new):
    own_learner(built, "SIGN = +1")
    expected = error(built)
    shutil.rmtree(built / "intermediate")
    original = (built / name).read_text()
    (built / "edited").write_text(original.replace(old, new))
    built.edit("Snakefile", f"onstart:\n    shell('cp edited {name}')\n")
    assert error(built) != pytest.approx(expected)
    (built / name).write_text(original)
    (built / "edited").write_text(original)
    assert error(built) == expected


class Meddler:
    """Each method is something that people do to a working folder."""

    def __init__(self, workspace, rng):
        self.space, self.rng, self.alpha, self.history = workspace, rng, 0.1, []

    def run(self, *more):
        return (SUMMARY, *more, "--config", f"alpha={self.alpha}")

    def result(self):
        files = [p for top in ("intermediate", "figures") for p in (self.space / top).rglob("*")]
        return self.rng.choice(sorted(filter(os.path.isfile, files)))

    def remember(self, name):
        self.history.append((name, (self.space / name).read_bytes()))

    def edit_data(self):
        self.remember("in/one.csv")
        lines = (self.space / "in/one.csv").read_text().splitlines(keepends=True)
        (self.space / "in/one.csv").write_text("".join([*lines[1::-1], *lines[:1:-1]]))

    def edit_code(self):
        self.remember("far/sign.py")
        sign = (self.space / "far/sign.py").read_text()[-2:]
        swap(self.space / "far/sign.py", sign, "-1" if sign == "+1" else "+1")

    def edit_settings(self):
        self.alpha = 30 if self.alpha == 0.1 else 0.1

    def undo(self):
        if self.history:
            name, content = self.history.pop()
            (self.space / name).write_bytes(content)

    def touch(self):
        for path in sorted(self.space.folder.rglob("*")):
            os.utime(path, (time.time() + self.rng.uniform(-1e5, 1e5),) * 2)

    def copy(self):
        copy = self.space.folder.with_name(self.space.folder.name + "+")
        self.space = Workspace(shutil.copytree(self.space.folder, copy, copy_function=shutil.copy))

    def delete(self):
        for _ in range(3):
            self.result().unlink()

    def truncate(self):
        for _ in range(3):
            os.truncate(path := self.result(), path.stat().st_size // 2)

    def kill(self):
        """Run, and be killed as soon as some job has begun to write."""
        before = self.space.results()
        process = self.space.start(*self.run())
        while process.poll() is None and not _has_changed(self.space, before):
            time.sleep(0.01)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def _has_changed(space, before):
    try:
        return space.results() != before
    except FileNotFoundError:  # a draft, which has just been renamed
        return True


@pytest.mark.parametrize("seed", range(3))
def test_after_any_meddling_the_tables_equal_those_from_nothing(built, tmp_path, seed):
    own_learner(built, ROUTES["sys.path"], ["blr"])
    meddler = Meddler(built, rng := np.random.default_rng(seed))
    built.run(*meddler.run())
    acts = [
        "edit_data",
        "edit_code",
        "edit_settings",
        "undo",
        "touch",
        "copy",
        "delete",
        "truncate",
    ]
    for stretch in np.array_split(rng.permutation([*acts, *acts[:4], "kill", "kill"]), 2):
        for act in stretch:
            getattr(meddler, act)()
        meddler.space.run(*meddler.run())
        left_out = shutil.ignore_patterns("intermediate", "figures", ".snakemake")
        clean = Workspace(
            shutil.copytree(meddler.space.folder, tmp_path / "clean", ignore=left_out)
        )
        shutil.rmtree(clean / "far/__pycache__", ignore_errors=True)
        clean.run(*meddler.run())
        assert meddler.space.tables() == clean.tables() != [], list(stretch)
        shutil.rmtree(clean.folder)
