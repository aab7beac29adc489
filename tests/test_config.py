from pathlib import Path

import numpy as np
import pytest
import yaml

import linlab
from linlab.config.definitions import resolve_scale
from linlab.config.layers import gather
from linlab.config.validation import validate
from problems import blobs
from workspace import ROOT


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def configured(text):
    Path("config.yaml").write_text(text)
    return validate(gather())


@pytest.mark.parametrize(
    "text, message",
    [
        ("alhpa: 1", "alhpa: unknown key; did you mean 'alpha'?"),
        ("alpha: -1", "alpha: expected a number above 0"),
        ("measure: acu", "measure: there is no 'acu'; did you mean 'auc'?"),
        ("seed: 1.5", "seed: expected a whole number"),
        ("studies: [curve]", "studies: there is no 'curve'; did you mean 'curves'?"),
        ("learners: {blr: {alhpa: 1}}", "learners.blr.alhpa: unknown key"),
        ("learners: {blr: {scale: yes}}", "learners.blr.scale: expected auto or standard or none"),
        ("learners: {gradient: {eta: fast}}", "learners.gradient.eta: expected a number"),
        ("learners: {lda: {colour: red}}", "learners.lda.colour: expected a colour"),
        ("learners: {kernel: {base: kernel}}", "learners.kernel.base: 'kernel' would wrap itself"),
        ("learners: {new: {alpha: 1}}", "learners.new.use: a new learner needs one"),
        ("learners: {new: 'absent:f'}", "learners.new: cannot import 'absent'"),
        ("learners: {../x: 'linlab.learners.svm:svm'}", "learners.../x: this name goes into file"),
        ("study: {curves: {learners: []}}", "study.curves.learners: expected a list that is not"),
        (
            "study: {curves: {learners: [lda, lda]}}",
            "study.curves.learners: expected no name twice",
        ),
        ("study: {curves: {learners: [ldaa]}}", "study.curves.learners: no learner 'ldaa'"),
        ("study: {curves: {split: {repeats: 0}}}", "study.curves.split.repeats: expected a whole"),
        ("study: {curves: {split: {fractions: [2]}}}", "study.curves.split.fractions: expected"),
        ("study: {curves: {figures: [pie]}}", "study.curves.figures: there is no 'pie'"),
        ("study: {mine: {learners: [lda]}}", "study.mine.split: this key is required"),
        ("reading: {iris: {postive: a}}", "reading.iris.postive: unknown key"),
        ("study: {curves: {figures: [race]}}", "study.curves.trace: the figure race needs"),
        ("learners: {new: 'code:f'}", "learners.new: an installed module has the same name"),
        (
            "learners: {new: 'linlab.seeds:np'}",
            "learners.new: 'linlab.seeds:np' names no",
        ),
        ("learners: {new: 'linlab.errors:say'}", "learners.new: 'linlab.errors:say' must take"),
        ("seed: 1\nseed: 2", "config.yaml, line 2: seed was set otherwise above"),
        ("learners: [lda]", "learners: expected keys with values"),
        ("seed: 1\n alpha: [", "config.yaml, line 2: not valid YAML"),
    ],
)
def test_a_mistake_is_named(text, message):
    Path("code.py").write_text("def f(X, t, rng): ...")
    with pytest.raises(linlab.LinlabError) as caught:
        configured(text)
    assert str(caught.value).startswith(message)


def test_values_arrive_as_people_mean_them():
    config = configured("alpha: 1e-3\npositive: no\ndatasets: usps\nlearners:\n")
    assert config["learners"]["kernel-blr"]["base"]["options"] == {"alpha": 0.001, "scale": "auto"}
    assert (config["positive"], config["datasets"]) == (("no",), ("usps",))


@pytest.mark.parametrize(
    "text, file, scale",
    [
        ("", "usps.csv", "none"),
        ("", "A.csv", "auto"),  # a table, not a course pair
        ("", "mine.csv", "auto"),
        ("scale: none", "A.csv", "none"),
        ("scale: standard", "usps.csv", "standard"),
        ("learners: {blr: {scale: standard}}", "usps.csv", "standard"),
        ("learners: {blr: {scale: auto}}", "usps.csv", "none"),
    ],
)
def test_only_the_courses_own_pairs_are_used_as_given(text, file, scale):
    for name in ("labels-usps.csv", "labels-mine.csv"):
        Path(name).touch()
    config = configured(text)
    assert resolve_scale(config["learners"]["blr"], config, Path(file))["options"]["scale"] == scale


def test_merge_keys_work():
    config = configured(
        "learners:\n"
        "  a: &base {use: 'linlab.learners.svm:svm', C: 2, kernel: linear}\n"
        "  b: {C: 3, <<: [*base, {C: 9, sigma: 4}]}\n"
    )
    assert config["learners"]["b"]["options"] == {"C": 3, "kernel": "linear", "sigma": 4}


def multiplying(value):
    """Twelve anchors, of which each is a `value` that holds the one before it nine times."""
    lines = (f"a{i + 1}: &a{i + 1} {value.replace('*', f'*a{i}')}\n" for i in range(12))
    return "a0: &a0 {x: 1}\n" + "".join(lines)


LISTS = multiplying(f"[{', '.join('*' * 9)}]")
MAPPINGS = multiplying("{" + ", ".join(f"k{j}: *" for j in range(9)) + "}")
CHAIN = "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(900))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LISTS, "line 7: aliases add more than 1,000,000 characters"),
        (MAPPINGS, "line 7: aliases add more than"),
        (f"a: &a {'x' * 99_999}\ndrop: [{', '.join(['*a'] * 20_000)}]", "line 2: aliases add"),
        ("seed: 1\ndrop: &a [x, *a]", "line 2: *a stands inside the value that it names"),
        ("reading: &a {b: {<<: *a}}", "line 1: *a stands inside"),
        ("drop: " + "[" * 900 + "]" * 900, "line 1: values are nested more than 50 deep"),
        (CHAIN, "line 50: values are nested more than 50 deep"),
    ],
    ids=["lists", "mappings", "long text", "cycle", "merged cycle", "deep", "deep by aliases"],
)
@pytest.mark.slow
def test_endless_or_exploding_yaml_is_refused_in_little_memory(capped, text, words):
    Path("more.yaml").write_text(text)
    status, message = capped("linlab", "run", "--configfile", "more.yaml")
    assert status == 2 and f"more.yaml, {words}" in message


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("more.yaml", MAPPINGS, ["linlab", "compare", "t.csv", "--configfile", "more.yaml"]),
        ("config.yaml", MAPPINGS, ["linlab", "compare", "t.csv"]),
        ("config.yaml", MAPPINGS, ["linlab", "run"]),
        ("more.yaml", LISTS, ["snakemake", "-ns", ROOT / "Snakefile", "--configfile", "more.yaml"]),
    ],
    ids=["compare", "config.yaml", "config.yaml in a run", "snakemake"],
)
@pytest.mark.slow
def test_every_way_in_refuses_exploding_yaml(capped, name, text, arguments):
    Path(name).write_text(text)
    status, message = capped(*arguments)
    assert status == 2 and f"{name}, line 7: aliases add" in message


@pytest.mark.parametrize("nothing", ["", "null", "~"])
def test_null_means_unset(nothing):
    text = "datasets: {0}\nalpha: {0}\nlabel: {0}\nlearners:\n  svm:\n    sigma: {0}\nstudy: {0}"
    assert configured(text.format(nothing)) == configured("")
    configured("datasets: [A]\nalpha: 5\nlabel: y")
    Path("over.yaml").write_text(text.format(nothing))
    assert validate(gather([Path("over.yaml")])) == configured("")
    assert configured("positive: 'null'")["positive"] == ("null",)


def test_a_repeated_key_adds_to_the_earlier_one():
    config = configured("reading: {a: {drop: x}}\nreading: {b: {drop: y}, a: {label: z}}")
    assert config["reading"] == {"a": {"drop": ("x",), "label": "z"}, "b": {"drop": ("y",)}}


def test_options_without_a_type_arrive_as_what_they_look_like():
    Path("untyped.py").write_text("def f(X: 'Absent', t, rng, k=None, sizes=(2, 3), **more): ...")
    config = configured("learners: {f: {use: './untyped.py:f', k: 5, sizes: [4, 1e-3], z: false}}")
    assert config["learners"]["f"]["options"] == {"k": 5, "sizes": [4, 0.001], "z": False}


def test_a_learner_cannot_change_the_callers_rows():
    with pytest.raises(ValueError, match="read-only"):
        linlab.fit(lambda X, t, rng: X.sort(), *blobs())


class Booleans(linlab.Model):
    def decision_function(self, X):
        return X[:, 0] > 0


@pytest.mark.parametrize(
    "model, message",
    [
        (Booleans(), "not true or false"),
        (linlab.Model(), "needs a method decision_function"),
        (linlab.Linear(np.full(5, np.nan)), "nor NaN"),
        (linlab.Linear(np.ones((5, 1))), "a vector of w₀"),
    ],
)
def test_a_faulty_model_gives_no_answers(model, message):
    X, t = blobs()
    with pytest.raises(linlab.LinlabError, match=message):
        linlab.fit(lambda X, t, rng: [linlab.Step(1, model)], X, t).predict(X)


def test_changing_one_study_leaves_its_twin_and_a_new_method_starts_afresh():
    config = configured("study: {curves: {split: {method: folds}}}")
    assert config["study"]["curves"]["split"]["options"] == {"folds": 10}
    assert config["study"]["covariance"]["split"]["options"]["repeats"] == 30


def test_every_learner_has_its_own_colour():
    mine = {f"mine{i}": "linlab.learners.gaussian:lda" for i in range(4)}
    colours = configured(yaml.dump({"learners": mine}))["colours"]
    assert len(set(colours.values())) == len(colours)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda X, t: linlab.fit("brl", X, t), "no learner 'brl'"),
        (lambda X, t: linlab.fit("blr", X, t, alpha=0), "blr.alpha: expected a number above 0"),
        (lambda X, t: linlab.fit("blr", X, t, seed=-1), "seed: expected"),
        (lambda X, t: linlab.fit("lda", X, t, alpha=1), "lda.alpha: unknown key"),
        (lambda X, t: linlab.fit("lda", X, 2 * t - 1), "t must hold only 0 and 1"),
        (lambda X, t: linlab.fit(lambda X, t, rng: X[0], X, t), "must `yield Step"),
        (lambda X, t: linlab.fit(lambda X, t, rng: iter(X), X, t), "must `yield Step"),
        (lambda X, t: linlab.fit("lda", X, t[1:]), "they must be"),
        (lambda X, t: linlab.fit("lda", X[:, 0], t), "one row per example"),
        (lambda X, t: linlab.fit("lda", X * np.inf, t), "infinite"),
        (lambda X, t: linlab.fit("lda", X, t).predict(X[:, 1:]), "X has 3 columns"),
        (lambda X, t: linlab.fit("perceptron", X, t).predict_proba(X), "no probabilities"),
    ],
)
def test_mistakes_in_python_calls_are_named(call, message):
    with pytest.raises(linlab.LinlabError, match=message):
        call(*blobs())
