"""`linlab compare` harms none of the user's files, and its answer appears whole or not at all."""

import errno
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import linlab
from linlab.store.files import DRAFT, replacing
from linlab.store.folder import AnswerFolder
from linlab.store.rows import read_table
from problems import blobs

QUICK = ("--learners", "lda")


def write(name, seed=0, gap=3):
    X, t = blobs(80, 2, seed, gap)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(name, np.column_stack([X, t]), "%.3f", ",", header="a,b,label", comments="")
    return name


def contents(folder="."):
    """Every file but the manifest, the lock and any draft."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): p.read_bytes() for p in files if ".linlab" not in p.parts}


@pytest.mark.parametrize("name", ["odds.csv", "summary.csv", "predictions/d.csv"])
def test_the_input_is_not_replaced(command, name):
    write(name)
    before = contents()
    status, said, complaint = command("compare", name, "-o", ".")
    assert (status, said, contents()) == (2, "", before)
    assert f"{name} is an input" in complaint


def test_fit_does_not_replace_its_input_under_another_name(command):
    Path("link.csv").symlink_to(write("model.npz"))
    before = contents()
    assert command("fit", "lda", "link.csv", "-o", "model.npz")[0] == 2
    assert contents() == before


@pytest.mark.parametrize("name", ["report.pdf", "models/d.npz", "d.png", "use", "runs.csv/notes"])
def test_a_users_file_in_the_way_is_refused_before_any_work(command, name):
    write(f"out/{name}"), write("d.csv")
    before = sorted(Path().rglob("*")), contents()
    status, said, complaint = command("compare", "d.csv", "-o", "out")
    assert (status, said) == (2, "")
    assert "is in the way" in complaint and complaint.count("\n") == 1
    assert (sorted(Path().rglob("*")), contents()) == before


def test_a_model_fitted_over_the_answers_own_is_kept(command):
    assert command("compare", write("d.csv"), "-o", "out", *QUICK)[0] == 0
    assert command("fit", "qda", "d.csv", "-o", "out/models/d.npz")[0] == 0
    before = contents()
    assert command("compare", "d.csv", "-o", "out", *QUICK)[0] == 2
    assert contents() == before


def test_the_same_question_again_replaces_its_answer_and_nothing_else(command):
    write("notes.csv")
    assert command("compare", write("d.csv"), "-o", ".", *QUICK)[0] == 0
    first = contents()
    assert command("compare", "d.csv", "-o", ".", "--learners", "qda")[0] == 0
    assert contents().keys() == first.keys() and contents()["notes.csv"] == first["notes.csv"]
    assert read_table(Path("recommendation.csv"))[0]["learner"] == "qda"


@pytest.mark.parametrize("second", ["e.csv", "elsewhere/d.csv"])
@pytest.mark.parametrize("manifest", [True, False])
def test_an_answer_about_another_file_is_moved_aside_whole(command, second, manifest):
    command("compare", write("d.csv"), "-o", "out", *QUICK)
    if not manifest:  # as the workflow leaves it
        shutil.rmtree("out/.linlab")
    first = contents("out")
    status, said, _ = command("compare", write(second, 1, gap=0), "-o", "out", *QUICK)
    assert status == 0 and "was moved to out/earlier/d" in said
    assert contents("out/earlier/d") == first
    assert not any(Path("out/models").iterdir())  # noise gets no model, and none is left over


def test_a_full_disk_leaves_the_earlier_answer_as_it_was(command, monkeypatch):
    command("compare", write("d.csv"), "-o", "out", *QUICK)
    before = contents()

    def full(answers, author, output):
        raise OSError(errno.ENOSPC, "No space left on device", str(output))

    monkeypatch.setattr("linlab.report.document.write_answers", full)
    status, _, complaint = command("compare", "d.csv", "-o", "out", "--learners", "qda")
    assert status == 2 and "No space left" in complaint
    assert contents() == before and not Path("out/.linlab/draft").exists()


NAMES = ["a.csv", "b.csv", "report.pdf"]


def publish(folder, text, pause=0.0):
    def write(draft):
        for name in NAMES:
            (draft / name).write_text(text)
            time.sleep(pause)

    AnswerFolder(folder, lambda _: NAMES).publish(text, text, write)


@pytest.mark.parametrize("failing", range(8))
def test_an_interruption_at_any_move_puts_everything_back(tmp_path, monkeypatch, failing):
    publish(tmp_path, "old")
    before, rename, moves = contents(tmp_path), Path.rename, iter(range(100))

    def interrupted(source, target):
        rename(source, target)
        if next(moves) == failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, "new")
    assert contents(tmp_path) == before


def test_runs_that_overlap_leave_whole_answers(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: publish(tmp_path, text, 0.01), "wxyz"))
    folders = [tmp_path, *(tmp_path / "earlier").iterdir()]
    texts = sorted("".join((folder / name).read_text() for name in NAMES) for folder in folders)
    assert texts == ["www", "xxx", "yyy", "zzz"]


@pytest.mark.slow
def test_the_drafts_of_a_killed_run_are_removed_by_the_next(tmp_path):
    killed = f"""
import os, pathlib
from linlab.store.folder import AnswerFolder
from linlab.store.files import replacing
folder = pathlib.Path({str(tmp_path)!r})
with replacing(folder / "model.npz") as (draft,):
    draft.touch()
    AnswerFolder(folder, lambda _: []).publish("d", "", lambda new: os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert (tmp_path / ".linlab/draft").exists() and any(tmp_path.glob(f"{DRAFT}*"))
    publish(tmp_path, "next")
    with replacing(tmp_path / "one.npz") as (live,):
        live.touch()
        with replacing(tmp_path / "two.npz") as (other,):
            other.touch()
    assert contents(tmp_path).keys() == {*NAMES, "one.npz", "two.npz"}
    assert not (tmp_path / ".linlab/draft").exists()


def test_python_and_the_command_write_the_same_answer_on_a_course_pair(command):
    X, t = blobs(120, 3)
    np.savetxt("A.csv", X * [1, 100, 0.01], delimiter=","), np.savetxt("labels-A.csv", t, "%d")
    command("compare", "A.csv", "-o", "command", "--learners", "blr")
    linlab.compare("A.csv", learners=["blr"]).save("python")
    ours, theirs = contents("python"), contents("command")
    assert ours.keys() == theirs.keys()
    assert {k for k in ours if ours[k] != theirs[k]} == {"runs.csv", "summary.csv", "report.pdf"}
    assert read_table(Path("python/runs.csv"))[0]["inputs"] == "as given"
