import csv
import io
import json
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from snakemake.cli import parse_config

import linlab
from linlab.classifier import trust_flags
from linlab.commands import run
from linlab.data.loading import read_examples
from linlab.store import archive
from problems import LEARNERS, TREES
from workspace import ROOT

MODELS = ROOT / "tests" / "models"
PENGUINS = ROOT / "pp3data" / "samples" / "penguins.data"


@pytest.fixture
def table(command):
    rng = np.random.default_rng(0)
    rows = [
        f"=p{i},{'=ill' if i % 2 else 'well'},{rng.normal(4 * (i % 2)):.3f},{'abc'[i % 3]}"
        for i in range(80)
    ]
    Path("t.csv").write_text("\n".join(["id,state,dose,ward", *rows]))
    return "t.csv"


def test_fit_then_predict_matches_columns_by_name_and_defuses_formulas(command, table):
    status, summary, _ = command(
        "fit", "blr", table, "-o", "m.npz", "--label", "state", "--positive", "=ill"
    )
    assert status == 0
    assert "ward=b" in summary
    assert "posterior s.d." in summary
    Path("new.csv").write_text("ward,extra,dose,id\nb,1,5,=cmd\nnew,2,-1,q\n")
    rows = list(csv.DictReader(io.StringIO(command("predict", "m.npz", "new.csv")[1])))
    assert [(row["example"], row["class"]) for row in rows] == [("'=cmd", "'=ill"), ("q", "well")]
    data = linlab.load(table, label="state", positive="=ill")
    expected = linlab.fit("blr", data.X, data.t).predict_proba([[5, 0, 1, 0], [-1, *[np.nan] * 3]])
    assert [float(row["probability"]) for row in rows] == pytest.approx(expected[:, 1])
    assert summary.split("\nSaved")[0] in command("show", "m.npz")[1]


def test_fit_follows_the_configuration_and_its_own_flags(command, table):
    Path("config.yaml").write_text("alpha: 5\nreading: {t: {label: state, drop: ward}}")
    command("fit", "blr", table, "-o", "a.npz")
    command("fit", "blr", table, "-o", "b.npz", "--set", "alpha=2")
    data = linlab.load(table, label="state", drop=["ward"])
    for name, alpha in (("a.npz", 5), ("b.npz", 2)):
        expected = linlab.fit("blr", data.X, data.t, alpha=alpha).weights
        assert linlab.load_model(name).weights == pytest.approx(expected)


STUMPS = """from dataclasses import dataclass
from linlab import Model, Step
open("ran", "w").close()
@dataclass(frozen=True)
class Stump(Model):
    cut: float
    def decision_function(self, X): return self.cut - X[:, 0]
def stump(X, t, rng): yield Step(1, Stump(X[:, 0].mean()))
"""


@pytest.fixture
def own_model(command, table):
    """A model of a user's class, whose module has not been imported and leaves a mark if it is."""
    Path("stumps.py").write_text(STUMPS)
    said = command("fit", "stumps:stump", table, "-o", "m.npz", "--label", "state")[1]
    assert said.endswith("linlab predict needs --trust stumps\n")
    del sys.modules["stumps"]
    Path("ran").unlink()
    yield "m.npz"
    sys.modules.pop("stumps", None)


def test_opening_a_model_runs_nobodys_code(command, table, own_model):
    assert "Training accuracy" in command("show", own_model)[1]
    assert "add --trust stumps" in command("predict", own_model, table)[2]
    with pytest.raises(linlab.LinlabError, match="trust='stumps'"):
        linlab.load_model(own_model)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "flags, config",
    [
        (["--trust", "stumps"], ""),
        (["--trust", "stumps.py"], ""),
        ([], "learners: {mine: 'stumps:stump'}"),
        ([], "study: {curves: {learners: ['stumps:stump']}}"),
    ],
)
def test_a_module_that_the_user_names_is_imported(command, table, own_model, flags, config):
    Path("config.yaml").write_text(config)
    _, out, remarks = command("predict", own_model, table, *flags)
    assert out.startswith("example,class\n")
    assert "accuracy 0.9" in remarks or "accuracy 1.0" in remarks


def test_trust_from_python(own_model):
    assert linlab.load_model(own_model, trust="stumps").model.model.cut == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("fit blr t.csv -o t.csv", "expected a name ending in .npz"),
        ("fit blr t.csv -o m.npz", "--label state"),
        ("fit blr t.csv -o m.npz --column dose", "expected COLUMN=ROLE"),
        ("inspect t.csv --column dose=real", "expected number or category"),
        ("fit blr t.csv -o m.npz --set alpha", "expected OPTION=VALUE"),
        ("fit blr t.csv -o m.npz --seed x", "seed: expected a whole number"),
        ("fit blr absent.csv -o m.npz", "absent.csv"),
        ("predict t.csv t.csv", "t.csv: not a file that linlab wrote"),
        ("predict plain.npz t.csv", "plain.npz: holds no Classifier"),
        ("fit kernel t.csv -o m.npz --set sigmas=1,x", "sigmas: expected a number, got 'x'"),
        ("run --config alpha=1 figures/all", "targets go before --config"),
        ("run --configfile absent.yaml", "absent.yaml: No such file"),
        ("show later.npz", "by a later linlab"),
    ],
)
def test_a_mistake_is_one_line(command, table, arguments, message):
    archive.write_arrays(Path("plain.npz"), {"a": np.arange(3)})
    np.savez("later.npz", format_version=archive.FORMAT_VERSION + 1)
    status, out, err = command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_show_prints_data_sets_and_plain_arrays(command):
    archive.save(Path("d.npz"), linlab.load(PENGUINS))
    assert "island=Dream" in command("show", "d.npz")[1]
    archive.write_arrays(Path("t.npz"), {"iteration": np.arange(100), "weights": np.ones((100, 3))})
    out = command("show", "t.npz")[1]
    assert "60 more rows" in out
    assert "weights: 100 × 3" in out


@pytest.mark.parametrize(
    "arguments, adds",
    [
        ("", True),
        ("-n --config alpha=1", True),
        ("-j1", False),
        ("-nc 2", False),
        ("--cores=all", False),
    ],
)
def test_run_adds_j4_unless_told_otherwise(command, monkeypatch, arguments, adds):
    calls = []
    monkeypatch.setattr(run.os, "execv", lambda _, words: calls.append(words))
    command("run", *arguments.split())
    assert ("-j4" in calls[0]) == adds
    assert " ".join(calls[0]).endswith(f"{ROOT}/Snakefile {arguments}".strip())


def test_run_tells_data_from_a_target(command, monkeypatch):
    calls = []
    monkeypatch.setattr(run.os, "execv", lambda _, words: calls.append(words))
    for folder in ("my data", "figures/curves", "submission"):
        Path(folder).mkdir(parents=True)
    status, _, refusal = command("run", "my data")
    assert status == 2 and refusal.endswith("use --data 'my data'\n") and not calls
    for target in ("figures/curves", "submission"):
        command("run", target)
        assert calls[-1][-1] == target


def test_run_passes_reading_options_on_as_text(command, monkeypatch):
    calls = []
    monkeypatch.setattr(run.os, "execv", lambda _, words: calls.append(words))
    command("run", "--label", "1.10", "--drop", "no", "--column", "a b=ignore", "-C", "seed=1")
    assert parse_config(calls[0][calls[0].index("--config") + 1 :]) == {
        "seed": 1,
        "label": "1.10",
        "drop": ["no"],
        "columns": {"a b": "ignore"},
    }
    status, screen, _ = command("run", "--help")
    assert status == 0 and "--positive" in screen and screen.count("\n") < 50


@pytest.mark.parametrize("path", sorted(MODELS.glob("*/*.npz")), ids=lambda path: path.stem)
def test_released_models_still_open_and_answer_as_they_did(path, command):
    expected = json.loads(path.with_name("log-odds.json").read_text())[path.stem]
    foreign = path.stem in ("forest", "boosting")
    try:
        model = linlab.load_model(path, trust=TREES if foreign else ())
    except linlab.LinlabError as refusal:  # Another scikit-learn need not open its estimators.
        assert foreign and version("scikit-learn") != "1.9.1"
        assert "`pip install scikit-learn==1.9.1`" in str(refusal)
        return
    X = read_examples(PENGUINS, model.encoding).X[: len(expected)]
    assert model.log_odds(X) == pytest.approx(expected, rel=1e-4, abs=1e-6)
    shown = command("show", path)[1]
    assert all(heading in shown for heading, _ in model.history)
    assert ("Threshold" if path.stem == "compare" else "Training accuracy") in dict(model.history)


@pytest.mark.parametrize("name", ["blr", "forest"])
@pytest.mark.slow
def test_arrays_that_a_model_does_not_use_are_not_loaded(tmp_path, capped, name):
    path = tmp_path / "m.npz"
    linlab.fit(name, PENGUINS).save(path)
    with zipfile.ZipFile(path, "a") as file:
        for key in "spare", "spare.skops":
            with file.open(f"{key}.npy", "w") as member:  # Loading would first reserve its 8 GB.
                header = {"descr": "<f8", "fortran_order": False, "shape": (10**9,)}
                np.lib.format.write_array_header_1_0(member, header)
    flags = trust_flags(path)
    assert flags == ("--trust sklearn.tree._tree.Tree" if name == "forest" else "")
    status, remarks = capped("linlab", "predict", path, PENGUINS, *flags.split())
    assert status == 0 and "accuracy" in remarks
    assert capped("linlab", "show", path) == (0, "")


def test_a_released_recommendation_keeps_its_threshold():
    model = linlab.load_model(MODELS / "format-2" / "compare.npz")
    X = read_examples(PENGUINS, model.encoding).X
    p = model.predict_proba(X)[:, 1]
    assert np.array_equal(model.predict(X), p >= 0.3) and ((p >= 0.3) & (p < 0.5)).any()


@pytest.mark.filterwarnings("ignore:linlab")
@pytest.mark.parametrize(
    "name", ["mixed-blend", *(f"many-classes-{k}" for k in ("blend", "lda", "qda", "trees"))]
)
def test_saved_models_of_mixed_columns_and_many_classes_answer_as_they_did(name, command):
    path = MODELS / "format-3" / "generated" / f"{name}.npz"
    rows = path.with_name(f"{name.rpartition('-')[0]}.csv")
    expected = np.array(json.loads(path.with_name("probabilities.json").read_text())[name])
    p = linlab.load_model(path).predict_proba(pd.read_csv(rows))
    assert p == pytest.approx(expected, rel=1e-4, abs=1e-6)
    status, out, _ = command("predict", path, rows)
    printed = [float(line.split(",")[-1]) for line in out.splitlines()[1:]]
    assert status == 0 and printed == pytest.approx(expected[:, -1], abs=1e-5)


def test_every_kind_of_learner_has_a_released_model():
    saved = {path.stem for path in MODELS.glob("*/*.npz")}
    assert {name for name in LEARNERS if not name.startswith("eta-")} <= saved
