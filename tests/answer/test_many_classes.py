"""The answer, the saved model and the commands, for more than two classes."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import linlab
from linlab.config.layers import gather
from linlab.workflow.inventory import Survey
from linlab.workflow.receipts import Memo
from problems import clusters

NAMES = np.array(["ash", "birch", "cedar", "elm"])


def trees(n, seed=0):
    X, t, _ = clusters(n, seed)
    return pd.DataFrame(X.round(4), columns=[*"abcd"]).assign(kind=NAMES[t])


@pytest.fixture(scope="module")
def result():
    return linlab.compare(trees(400), learners=["lda", "blr-auto", "blend"])


def test_the_answer_gives_the_log_loss_accuracy_and_confusions_of_the_held_out_rows(result):
    p, t = result.recommendation.probabilities, result.outcome.t
    said, matrix = " ".join(str(result).split()), metrics.confusion_matrix(t, p.argmax(axis=1))
    assert f"a log-loss of {metrics.log_loss(t, p):.3f}" in said
    assert f"an accuracy of {matrix.trace() / 400:.1%}" in said
    pairs = np.triu(matrix + matrix.T, 1)
    first, second = NAMES[list(np.unravel_index(pairs.argmax(), pairs.shape))]
    assert f"most often confuses '{first}' with '{second}' ({pairs.max()} rows)" in said
    assert "Decision rule" not in said


def test_a_saved_model_predicts_alike_from_the_command_line_and_from_python(result, command):
    new = trees(40, seed=1).drop(columns="kind")
    new.to_csv("new.csv", index=False)
    result.model.save("m.npz")
    status, out, _ = command("predict", "m.npz", "new.csv")
    printed, p = pd.read_csv(io.StringIO(out)), result.model.predict_proba(new)
    assert status == 0 and printed["class"].tolist() == NAMES[p.argmax(axis=1)].tolist()
    assert all(name in heading for name, heading in zip(NAMES, printed.columns[2:], strict=True))
    assert printed.iloc[:, 2:].to_numpy() == pytest.approx(p, abs=1e-5)
    assert linlab.load_model("m.npz").predict_proba(new) == pytest.approx(p, abs=1e-12)
    status, _, message = command("predict", "m.npz", "new.csv", "--threshold", "0.3")
    assert status == 2 and "needs two classes" in message


def test_studies_of_two_classes_skip_a_table_of_more(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    trees(100).to_csv("in/wood.csv", index=False)
    trees(100).query("kind < 'c'").to_csv("in/pair.csv", index=False)
    settings = {"data": "in", "studies": ["curves", "race", "stepsize"]}
    survey = Survey(gather([], settings), Memo())
    assert survey.datasets("curves") == ["pair", "wood"] and not survey.failures
    for study in "race", "stepsize":
        assert "pair" in survey.datasets(study) and "wood" not in survey.datasets(study)
        assert f"{study} is about two classes, and so skips wood" in survey.remarks
