"""The mistakes that stop a run before any job, found in process."""

import re

import pytest
from snakemake.cli import parse_config

from linlab.config.layers import gather
from linlab.errors import LinlabError
from linlab.workflow.inventory import Survey
from linlab.workflow.receipts import Memo
from workspace import Workspace


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = Workspace(tmp_path)
    workspace.configure({})
    workspace.add_data("one")
    return workspace


def refusal(*settings):
    with pytest.raises(LinlabError) as refused:
        Survey(gather([], parse_config(settings)), Memo())
    return str(refused.value)


@pytest.mark.parametrize(
    "setting, message",
    [
        ("alhpa=1", "alhpa: unknown key"),
        ("learners={svm: {kernel: cubic}}", "learners.svm.kernel: expected"),
        ("datasets=[on]", "datasets: no data set 'on' in in; did you mean 'one'?"),
        ("data=nowhere", "data: nowhere does not exist"),
    ],
)
def test_bad_configuration_is_refused(folder, setting, message):
    assert message in refusal(setting)


@pytest.mark.parametrize(
    "name, spoil, message",
    [
        ("one.csv", lambda lines: [*lines[:4], "1,2", *lines[5:]], r"one.csv, line 5"),
        ("one.csv", lambda lines: [*lines[:4], "1,inf,2", *lines[5:]], r"one.csv, line 5.*inf"),
        ("one.csv", lambda lines: [], r"one.csv.*empty"),
        ("labels-one.csv", lambda lines: lines[1:], r"89.*90|90.*89"),
        ("labels-one.csv", lambda lines: ["1"] * 90, r"labels-one.csv.*class"),
    ],
)
def test_a_run_with_no_data_that_can_be_read_is_refused(folder, name, spoil, message):
    path = folder / "in" / name
    path.write_text("\n".join(spoil(path.read_text().splitlines())))
    assert re.search(message, refusal())
