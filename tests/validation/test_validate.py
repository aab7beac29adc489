"""`linlab validate` and `linlab.validate`, checked against scikit-learn and statsmodels."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pypdf import PdfReader
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import linlab
from linlab.plot.validating import roc_curve
from linlab.recommend.validation import net_benefit
from workspace import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:linlab")


def cohort(n, seed, classes=2):
    rng = np.random.default_rng(seed)
    age, dose = rng.normal(60, 10, n).round(), rng.normal(size=n)
    risk = (age - 65) / 8 + dose + rng.logistic(size=n)
    label = np.digitize(risk, [0] if classes == 2 else [-2, 0.5])
    return pd.DataFrame({"age": age, "dose": dose, "label": label})


@pytest.fixture(scope="module")
def model():
    return replace(linlab.fit("blr", cohort(300, 0)), threshold=0.3, thresholded=True)


def of(check, subgroup="all"):
    rows = (row for row in check.table if row["subgroup"] == subgroup)
    return {row["measure"]: (row["value"], row["low"], row["high"]) for row in rows}


def sizes(check):
    return {row["subgroup"]: row["rows"] for row in check.table}


def logit(p):
    return np.log(p / (1 - p))


def test_the_measures_agree_with_scikit_learn_and_statsmodels(model):
    new = cohort(500, 1)
    found, t, p = of(linlab.validate(model, new)), new.label, model.predict_proba(new)[:, 1]
    called = p >= 0.3
    expected = {
        "auc": metrics.roc_auc_score(t, p),
        "average_precision": metrics.average_precision_score(t, p),
        "sensitivity": metrics.recall_score(t, called),
        "specificity": metrics.recall_score(t, called, pos_label=0),
        "precision": metrics.precision_score(t, called),
        "error": 1 - metrics.accuracy_score(t, called),
        "balanced_error": 1 - metrics.balanced_accuracy_score(t, called),
        "log_loss": metrics.log_loss(t, p),
        "brier": metrics.brier_score_loss(t, p),
        "observed_over_expected": t.sum() / p.sum(),
        "prevalence": t.mean(),
    }
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)
    fit = sm.Logit(t.values, sm.add_constant(logit(p))).fit(disp=0)
    assert found["calibration_slope"] == pytest.approx((fit.params[1], *fit.conf_int()[1]))
    wilson = proportion_confint(np.sum(called & (t == 1)), t.sum(), method="wilson")
    assert found["sensitivity"][1:] == pytest.approx(wilson)


def test_the_curves_agree_with_their_definitions():
    rng = np.random.default_rng(0)
    p = rng.random(200).round(1)
    t = (rng.random(200) < p).astype(int)
    assert np.allclose(roc_curve(t, p), metrics.roc_curve(t, p, drop_intermediate=False)[:2])
    _, false, _, true = metrics.confusion_matrix(t, p >= 0.2).ravel()
    assert net_benefit(t, p, np.array([0.2])) == pytest.approx((true - false / 4) / 200)


def test_three_classes_have_pooled_calibration(tmp_path):
    model, new = linlab.fit("lda", cohort(300, 0, 3)), cohort(400, 1, 3)
    check, p = linlab.validate(model, new, by="age"), model.predict_proba(new)
    found = of(check)
    assert "sensitivity" not in found
    assert found["auc"][0] == pytest.approx(metrics.roc_auc_score(new.label, p, multi_class="ovr"))
    assert found["log_loss"][0] == pytest.approx(metrics.log_loss(new.label, p))
    fit = sm.Logit(np.eye(3)[new.label].ravel(), sm.add_constant(logit(p).ravel())).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": np.arange(400).repeat(3)}
    )
    assert found["calibration_slope"] == pytest.approx((fit.params[1], *fit.conf_int()[1]), 1e-3)
    check.save(tmp_path)


def test_copies_within_a_group_do_not_narrow_the_intervals():
    def visits(frame, times):
        return pd.concat([frame.assign(patient=[f"p{i}" for i in frame.index])] * times)

    model, new = linlab.fit("blr", visits(cohort(200, 0), 2), group="patient"), cohort(300, 1)
    once, often = (of(linlab.validate(model, visits(new, times))) for times in (1, 9))
    for name in once:
        assert often[name] == pytest.approx(once[name], abs=0.005)
    assert "lack the group column patient" in str(linlab.validate(model, new))


def test_subgroups_come_from_any_column(model):
    new = cohort(400, 1)
    new["site"] = ["all"] * 3 + [None] * 20 + ["north"] * 377
    new["seen"] = pd.date_range("2020-01-01", periods=400)
    by_age = linlab.validate(model, new, by="AGE")
    _, first, *_ = sizes(by_age)
    young = new[new.age <= float(first.removeprefix("age ≤ "))]
    assert len(sizes(by_age)) == 5 and sum(sizes(by_age).values()) == 800
    assert of(by_age, first) == of(linlab.validate(model, young))
    assert sizes(linlab.validate(model, new, by="seen"))["seen ≤ 2020-04-09"] == 100

    by_site = linlab.validate(model, new, by="site")
    assert sizes(by_site) == {"all": 400, "site=all": 3, "site=north": 377, "site unknown": 20}
    assert set(of(by_site, "site=all").values()) == {(None, None, None)}
    one_class = of(linlab.validate(model, new, by="label"), "label=1")
    assert one_class["auc"][0] is one_class["specificity"][0] is None
    assert one_class["sensitivity"][0] > 0.5
    with pytest.raises(linlab.LinlabError, match="did you mean 'site'"):
        linlab.validate(model, new, by="sitte")


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_a_few_rows_can_be_validated(model, rows, tmp_path):
    check = linlab.validate(model, cohort(rows, 3), by="dose")
    check.save(tmp_path)
    assert "nan" not in str(check) + (tmp_path / "validation.csv").read_text()


def test_a_model_without_probabilities_has_no_calibration(tmp_path):
    check = linlab.validate(linlab.fit("perceptron", cohort(200, 0)), cohort(100, 1), by="age")
    assert "auc" in of(check) and not {"log_loss", "calibration_slope"} & of(check).keys()
    check.save(tmp_path)


def test_the_training_rows_are_recognised(model):
    assert "training rows" in " ".join(str(linlab.validate(model, cohort(300, 0))).split())
    assert "Caution" not in str(linlab.validate(model, cohort(300, 1)))


@pytest.mark.parametrize("name", ["format-1/svm", "format-1/blr", "format-2/compare"])
def test_older_models_validate(name):
    path = ROOT / "tests" / "models" / f"{name}.npz"
    check = linlab.validate(path, ROOT / "pp3data" / "samples" / "penguins.data")
    assert of(check)["auc"][0] > 0.8 and "Development (" not in str(check)


@pytest.fixture
def files(command, model):
    replace(model, development=(("auc", 0.912, 0.9, 0.925),)).save("m.npz")
    new = cohort(200, 1).assign(site=["#panic() $x$ *a", "=b"] * 100)
    new.to_csv("new.csv", index=False)
    return "m.npz", "new.csv"


def test_the_command_prints_and_writes(command, files):
    status, said, _ = command("validate", *files, "--by", "site", "-o", "out")
    assert status == 0 and "0.912 (0.900 to 0.925)" in said
    with Path("out/validation.csv").open(encoding="utf-8") as file:
        header, first, *_ = csv.reader(file)
    assert header == ["subgroup", "measure", "value", "low", "high", "rows"]
    assert first[:2] == ["all", "auc"]
    pages = PdfReader("out/validation.pdf").pages
    assert len(pages) <= 2 and "#panic() $x$ *a" in "".join(p.extract_text() for p in pages)
    remarks = command("predict", *files)[2]
    assert "for always predicting '0'" in remarks and "linlab validate" in remarks


def test_only_its_own_files_are_replaced(command, files):
    assert command("validate", *files, "-o", ".")[0] == 0
    assert command("validate", *files, "-o", ".", "--by", "age")[0] == 0
    Path("validation.csv").write_text(mine := Path("new.csv").read_text())
    assert "is in the way" in command("validate", *files, "-o", ".")[2]
    assert "is an input" in command("validate", "m.npz", "validation.csv", "-o", ".")[2]
    assert "expected a folder" in command("validate", *files, "-o", "new.csv")[2]
    assert Path("validation.csv").read_text() == mine


def test_a_failed_save_leaves_nothing(model, tmp_path, monkeypatch):
    monkeypatch.setattr("linlab.validating.write_pdf", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        linlab.validate(model, cohort(50, 1)).save(tmp_path)
    assert not list(tmp_path.iterdir())


def test_rows_without_labels_are_left_out_or_refused(model):
    new = cohort(50, 1)
    check = linlab.validate(model, new.assign(label=new.label.where(new.index >= 5)))
    assert sizes(check) == {"all": 45} and "leaves out 5 rows" in " ".join(str(check).split())
    with pytest.raises(linlab.LinlabError, match="needs a column label"):
        linlab.validate(model, new.drop(columns="label"))
