"""Contributions sum to the log odds, are Shapley values, and do not depend on the batch."""

import io
import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import linlab
from linlab.classifier import trust_flags
from linlab.learners.base import Transformed
from mixed import awkward_rows, mixed_table
from workspace import ROOT

PENGUINS = ROOT / "pp3data" / "samples" / "penguins.data"
READING = {"label": "outcome", "columns": {"note": "text", "seen": "date"}, "time": "none"}
pytestmark = pytest.mark.filterwarnings("ignore:linlab")


@dataclass(frozen=True, eq=False)
class Opaque(Transformed):
    """A model whose structure is hidden, so that every step must be scored."""

    def transform(self, X):
        return X


def printed(command, *arguments):
    status, out, remarks = command("explain", *arguments)
    assert status == 0, remarks
    return pd.read_csv(io.StringIO(out)), remarks


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", ["blr-auto", "additive", "lda", "gp", "trees", "blend"])
def test_contributions_sum_to_the_log_odds_alone_as_in_a_batch(learner, classes):
    if (learner, classes) == ("blend", 3):
        learner = "qda"
    model, rows = linlab.fit(learner, mixed_table(300, classes), **READING), awkward_rows()
    contributions, base, explained = model.explanation(rows)
    assert model.features == list(rows) and contributions.shape == rows.shape
    a = model.log_odds(rows)
    if classes > 2:
        assert (explained == model.predict(rows)).all()
        a = [r[k] - np.logaddexp(*np.delete(r, k)) for r, k in zip(a, explained, strict=True)]
    assert base + contributions.sum(axis=1) == pytest.approx(a, rel=1e-9, abs=1e-9)
    for i in 2, 3, 9:
        assert model.explain(rows[i : i + 1])[0] == pytest.approx(contributions[i], abs=1e-7)
    plain = replace(model, model=Opaque(model.model)).explain(rows)
    assert plain == pytest.approx(contributions, rel=1e-7, abs=1e-7)


def test_an_additive_model_is_measured_exactly_from_the_typical_row():
    frame, rows = mixed_table(), awkward_rows()
    model = linlab.fit("additive", frame, **READING)
    known = {name: frame[name].dropna().sort_values() for name in rows}
    known["visits"] = known["visits"][known["visits"] >= 0]
    typical = {name: own.iloc[(len(own) - 1) // 2] for name, own in known.items()}
    typical |= {name: frame[name].mode()[0] for name in ("sex", "ward", "town")}
    start = pd.DataFrame([typical | {"note": "unheard"}] * len(rows))
    contributions, base, _ = model.explanation(rows)
    assert base == pytest.approx(model.log_odds(start))
    for j, name in enumerate(model.features):
        alone = model.log_odds(start.assign(**{name: rows[name]}))
        assert contributions[:, j] == pytest.approx(alone - base, abs=1e-9)


@pytest.mark.parametrize(("learner", "d", "orders"), [("gp", 4, None), ("qda", 6, 2)])
def test_they_are_shapley_values(learner, d, orders):
    X = np.random.default_rng(0).normal(size=(200, d))
    model = linlab.fit(learner, X, X[:, 0] * X[:, 1] + X[:, 2] > 0)
    exact = np.zeros((5, d))
    for j in range(d):
        for size in range(d):
            for held in combinations(set(range(d)) - {j}, size):
                before, after = (
                    model.log_odds(np.where(np.isin(range(d), own), X[:5], model.typical))
                    for own in (held, (*held, j))
                )
                exact[:, j] += (after - before) / (d * math.comb(d - 1, size))
    assert model.explain(X[:5], orders=orders) == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("learner", ["blr-auto", "additive"])
def test_wide_tables_give_what_scoring_every_step_gives(learner):
    X = np.random.default_rng(0).normal(size=(40, 900))
    model = linlab.fit(learner, X, X[:, 0] > 0)
    plain = replace(model, model=Opaque(model.model)).explain(X[:2])
    assert model.explain(X[:2]) == pytest.approx(plain, abs=1e-9)


def test_arrays_empty_batches_and_bad_input():
    data = linlab.load(mixed_table(), **READING)
    model = linlab.fit("blr-auto", data)
    for own in model, replace(model, typical=None):
        contributions, base, _ = own.explanation(data.X[:9])
        assert base + contributions.sum(axis=1) == pytest.approx(model.log_odds(data.X[:9]))
    assert model.explain(data.X[:0]).shape == (0, 8)
    with pytest.raises(linlab.LinlabError, match="columns"):
        model.explain(data.X[:, :2])
    with pytest.raises(linlab.LinlabError, match="orders"):
        model.explain(data.X, orders=0)


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/models/*/*.npz")), ids=lambda p: p.stem)
def test_released_models_are_explained(command, path):
    trust = trust_flags(path).split()
    status, _, refusal = command("predict", path, PENGUINS, *trust)
    if status and "pip install scikit-learn==" in f"{status}{refusal}":
        pytest.skip("this scikit-learn cannot open the model")
    model = linlab.load_model(path, trust=trust[1::2])
    table, remarks = printed(command, path, PENGUINS, *trust, "--orders", 2)
    assert list(table) == ["example", "probability", "base", *model.features]
    a = model.log_odds(linlab.load(PENGUINS).X)
    assert table.iloc[:, 2:].sum(axis=1).to_numpy() == pytest.approx(a, abs=1e-6)
    assert table.probability.isna().all() == ("no probabilities" in remarks) != model.probabilistic


def test_the_command_names_the_class_and_keeps_clashing_features_apart(command):
    names = {"age": "base", "income": "base_feature", "sex": "probability", "ward": "class"}
    frame = mixed_table(classes=3)[[*names, "outcome"]].rename(columns=names)
    frame.to_csv("t.csv", index=False)
    command("fit", "additive", "t.csv", "--label", "outcome", "-o", "m.npz")
    table, remarks = printed(command, "m.npz", "t.csv")
    features = ["base_feature_feature", "base_feature", "probability_feature", "class_feature"]
    assert list(table) == ["example", "class", "probability", "base", *features]
    assert "predicted class" in remarks and "'probability_feature'" in remarks
    predicted = pd.read_csv(io.StringIO(command("predict", "m.npz", "t.csv")[1]))
    assert table["class"].equals(predicted["class"])
    assert table.iloc[:, 3:].sum(axis=1).to_numpy() == pytest.approx(logit(table.probability))
