"""Freshness and failure, in process: a result is stale just when something that made it differs."""

import gc
import io
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from linlab.workflow import job, receipts, sources
from linlab.workflow.receipts import NEW, Memo, Task, decode, encode

RESULT = "intermediate/joined.txt"
JOIN = Task(
    "the join",
    {"learner": {"options": {"alpha": 0.1}}, "seed": 0},
    {"first": "a.txt", "others": ["b.txt"]},
    {"joined": RESULT, "unused": "figures/optional.txt"},
)
SCRIPT = """
def main(work):
    if work.settings.pop("fails", False):
        raise ValueError("no good")
    files = [work.input.first, *work.input.others]
    work.output.joined.write_text("".join(file.read_text() for file in files))
"""


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    """Return a function that does a task as a job would, in a folder that holds its inputs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sources, "seen", {})
    for name in ("freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *_: None)
    for name, text in {"a.txt": "a", "b.txt": "b", "join.py": SCRIPT}.items():
        Path(name).write_text(text)
    os.utime("a.txt", (0, 0))
    sources.note("join.py")
    return lambda task: job._attempt(tmp_path / "join.py", task, Memo(), NEW)


@pytest.fixture
def made(attempt):
    assert JOIN.why_stale(Memo()) == NEW
    attempt(JOIN)
    assert Path(RESULT).read_text() == "ab"
    assert JOIN.why_stale(Memo()) == ""


def test_a_copy_with_other_times_is_fresh(made, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("other") / "copy"))
    os.utime("a.txt", (2e9, 2e9))
    os.utime(RESULT, (0, 0))
    assert JOIN.why_stale(Memo()) == ""


@pytest.mark.parametrize(
    "name, reason",
    [
        ("a.txt", "a.txt changed"),
        ("b.txt", "b.txt changed"),
        ("join.py", "join.py changed"),
        (RESULT, f"{RESULT} was missing or altered"),
        (f"intermediate/receipts/{Path(RESULT).name}.json", NEW),
    ],
)
def test_an_altered_or_deleted_file_is_the_reason_until_it_is_restored(made, name, reason):
    original = Path(name).read_text()
    Path(name).write_text(original.swapcase()[::-1])
    assert JOIN.why_stale(Memo()) == reason
    Path(name).unlink()
    assert JOIN.why_stale(Memo()) == reason
    Path(name).write_text(original)
    assert JOIN.why_stale(Memo()) == ""


@pytest.mark.parametrize(
    "change, reason",
    [
        ({"settings": {"learner": {"options": {"alpha": 1}}, "seed": 0}}, "setting alpha changed"),
        ({"settings": {"learner": JOIN.settings["learner"]}}, "setting seed changed"),
        ({"settings": JOIN.settings | {"threshold": None}}, "setting threshold changed"),
        ({"input": {"first": "a.txt", "others": []}}, "b.txt is no longer an input"),
        ({"input": {"first": "b.txt", "others": ["a.txt"]}}, "order of the inputs changed"),
        ({"reads": ["c.txt"]}, "c.txt is a new input"),
        ({"output": JOIN.output | {"copy": "c.txt"}}, "c.txt was missing or altered"),
    ],
)
def test_another_task_for_the_same_result_is_stale(made, change, reason):
    assert replace(JOIN, **change).why_stale(Memo()).endswith(reason)


def test_a_new_version_of_a_library_is_the_reason(made, monkeypatch):
    assert JOIN.receipt()["code"]["libraries"]["numpy"] == np.__version__
    upgraded = sources.installed() | {"numpy": "99"}
    monkeypatch.setattr(sources, "installed", lambda: upgraded)
    assert JOIN.why_stale(Memo()) == "the version of numpy changed"


def test_a_remembered_digest_does_not_hide_new_content_of_the_same_size_and_time(made, monkeypatch):
    monkeypatch.setattr(receipts, "SETTLED_SECONDS", -1)
    memo = Memo()
    assert JOIN.why_stale(memo) == "" and "a.txt" in memo.digests
    memo.save()
    before = Path("a.txt").stat().st_ctime_ns
    while Path("a.txt").stat().st_ctime_ns == before:  # until the file system's clock ticks
        Path("a.txt").write_text("z")
        os.utime("a.txt", (0, 0))
    assert JOIN.why_stale(Memo()) == "a.txt changed"


@pytest.mark.parametrize("keeps", [False, True])
def test_a_failure_is_stale_and_withdraws_the_result_unless_it_is_kept(made, attempt, keeps):
    attempt(failing := replace(JOIN, settings={"fails": True}, keeps=keeps))
    assert failing.receipt()["failures"] == {"the join": "ValueError: no good"}
    assert failing.why_stale(Memo()) == "the last run left a result missing"
    assert Path(RESULT).exists() == keeps


def test_a_task_goes_on_without_a_listed_input_but_not_without_all_or_a_needed_one(attempt):
    good, bad = "intermediate/good.txt", "intermediate/bad.txt"
    attempt(replace(JOIN, output={"joined": good}))
    attempt(replace(JOIN, title="bad", settings={"fails": True}, output={"joined": bad}))
    for first, others, text in [
        ("a.txt", [bad, good], "aab"),
        ("a.txt", [bad], None),
        (bad, [good], None),
    ]:
        attempt(task := replace(JOIN, input={"first": first, "others": others}))
        assert (Path(RESULT).read_text() if Path(RESULT).exists() else None) == text
        assert task.receipt()["failures"] == {"bad": "ValueError: no good"}
        assert task.why_stale(Memo())


@pytest.mark.parametrize(
    "status, cause",
    [(137, "was killed"), (139, "crashed (Segmentation fault"), (0, "crashed (exit status 0)")],
)
def test_a_dead_job_blames_its_task_and_hands_on_the_rest(made, monkeypatch, capsys, status, cause):
    culprit, later = (replace(JOIN, title=k, output={"joined": f"intermediate/{k}"}) for k in "xy")
    culprit.withdraw("interrupted", started=True)
    monkeypatch.setattr(sys, "stdin", io.StringIO(encode([JOIN, culprit, later])))
    monkeypatch.setattr(sys, "argv", ["-c", str(status)])
    job.recover()
    assert decode(capsys.readouterr().out) == [later]
    assert culprit.receipt()["failures"]["x"].startswith(cause)
    assert JOIN.why_stale(Memo()) == ""


def test_a_failure_reaches_the_readers_of_a_copy_in_another_study(attempt):
    good, bad, copy = (f"intermediate/{name}.txt" for name in ("good", "bad", "copy"))
    attempt(replace(JOIN, output={"joined": good}))
    attempt(shared := replace(JOIN, title="bad", input={}, output={"joined": [bad, copy]}))
    job._stand_in(shared)
    attempt(reader := replace(JOIN, input={"first": "a.txt", "others": [copy, good]}))
    assert list(reader.receipt()["failures"]) == ["bad"]
    assert Path(RESULT).read_text() == "aab"
