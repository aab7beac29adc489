"""The formula that `linlab show` prints is read as text, and must give what `predict` prints."""

import io
import json
import math
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import linlab
from linlab import formula
from mixed import awkward_rows, mixed_table
from workspace import ROOT

CELL = re.compile(r'(?:\w+\()?"(?:[^"\\]|\\.)*"\)?|\S+(?: \S+)*')
ROLES = ["--label", "outcome", "--column", "note=text", "--column", "seen=date", "--time", "none"]


def table(text, *header):
    """Return the cells of the table with this header, which ends at a blank line."""
    found = re.search(r"(?m)^" + " +".join(header) + r".*\n((?:.+\n)*)", text)
    return [CELL.findall(line) for line in found[1].splitlines()] if found else []


def value_of(name, row, text):
    """Return an input's value, or None if it is unknown."""
    part, quoted = re.fullmatch(r'(?:(\w+)\()?(".*")\)?', name).groups()
    cell = row[json.loads(quoted)]
    marks = re.search(re.escape(quoted) + r" counts as unknown when it is (.*)\.", text)
    if pd.isna(cell) or (marks and cell in map(float, re.split(", | or ", marks[1]))):
        return None
    if not part:
        return cell
    if part.startswith("score"):
        words = re.findall(r"\w+", cell.lower())
        counts = Counter([*words, *map(" ".join, pairwise(words))])
        listed = table(text.partition(f"Words of {quoted}")[2], "word", "idf")
        own = [(counts[word], *rest) for w, *rest in listed if (word := w[1:-1]) in counts]
        if not own:
            return 0
        own = np.array(own, float)
        u = (1 + np.log(own[:, 0])) * own[:, 1]
        return u @ own[:, 1 + int(part[5:] or 1)] / np.sqrt(u @ u)
    if part == "weekday":
        return pd.Timestamp(cell).day_name()
    s = pd.Timestamp(cell).timestamp()
    if part == "days":
        return s / float(re.search(r"days = s / (\d+)", text)[1])
    period = float(re.search(part + r".* 2 \* pi \* \(s mod (\d+)\)", text)[1])
    return round(getattr(math, part[:3])(2 * math.pi * (s % period) / period), 9)


def looked_up(cases, value, otherwise):
    key = "(unknown)" if value is None else json.dumps(value)
    return float(cases[key] if key in cases else cases[otherwise])


def grouped(rows):
    groups = {}
    for *name, case, value in rows:
        groups.setdefault(tuple(name), {})[case] = value
    return groups.items()


def score(section, row, text):
    a, x = float(re.search(r"intercept = (\S+)", section)[1]), {}
    for name, *numbers in table(section, "input", "slope"):
        slope, low, high, fill, unknown = map(float, numbers)
        value = value_of(name, row, text)
        x[name] = fill if value is None else min(max(value, low), high)
        a += unknown if value is None else slope * x[name]
    for (name,), points in grouped(table(section, "input", "knot")):
        unknown, value = float(points.pop("(unknown)")), value_of(name, row, text)
        a += unknown if value is None else np.interp(value, *np.array([*points.items()], float).T)
    for (name,), cases in grouped(table(section, "input", "level")):
        a += looked_up(cases, value_of(name, row, text), "(unseen)")
    if "b = a / sqrt(1 + pi * v / 8) + offset" not in text:
        return a
    rows = [line.split() for line in re.findall(r"(?m)^S\[\d+\](.*)", section)]
    S = np.array([[*line, *[0] * (len(rows) - len(line))] for line in rows], float)
    z = np.ones(len(S))
    for (which, name), cases in grouped(table(section, "z", "input")):
        value = value_of(name, row, text)
        if "(any)" in cases:
            z[int(which[1:])] = x[name] + float(cases["(any)"][1:].replace(" ", ""))
        else:
            listed = dict(grouped(table(section, "input", "level"))).get((name,), {})
            unseen = value is not None and json.dumps(value) not in listed and "(unseen)" in cases
            z[int(which[1:])] = looked_up(cases, value, "(unseen)" if unseen else "(other)")
    v = z @ (S + np.tril(S, -1).T) @ z
    return a / np.sqrt(1 + np.pi * v / 8) + float(re.search(r"offset = (\S+)", section)[1])


def evaluated(text, frame):
    sections = text.split("\nTerms for class ")[1:]
    a = np.array([[score(own, row, text) for own in sections] for row in frame.to_dict("records")])
    if "gives no probabilities" in text:
        return a
    power = float(found[1]) if (found := re.search(r"\)\) \^ (\S+)", text)) else -1
    q = np.exp(a - a.max(1, keepdims=True) if "q = exp(" in text else power * np.logaddexp(0, -a))
    return q / q.sum(axis=1, keepdims=True) if "q / the sum of q" in text else q


def check(command, model, frame):
    frame.to_csv("new.csv", index=False)
    status, text, _ = command("show", model)
    assert status == 0 and "incomplete" not in text
    predicted = pd.read_csv(io.StringIO(command("predict", model, "new.csv")[1]))
    expected = predicted.filter(like="probability").to_numpy()
    assert expected.size and evaluated(text, frame) == pytest.approx(expected, abs=1e-6, rel=0)
    return text


@pytest.mark.parametrize(
    ("learner", "classes", "options"),
    [
        *((name, classes, []) for name in ("blr-auto", "additive", "blr") for classes in (2, 3)),
        ("lda", 2, []),
        ("lda", 3, ["--column", "note=ignore"]),
        ("lda", 3, []),
    ],
)
def test_the_printed_formula_reproduces_predict(command, learner, classes, options):
    mixed_table(classes=classes).to_csv("t.csv", index=False)
    assert command("fit", learner, "t.csv", "-o", "m.npz", *ROLES, *options)[0] == 0
    text = check(command, "m.npz", awkward_rows())
    assert '"visits" counts as unknown when it is -999.' in text
    assert all(f'{part}("seen")' in text for part in ("days", "weekday", "sin_year", "cos_day"))


@pytest.mark.parametrize("name", ["1/blr", "1/lda", "2/additive", "2/blr-auto", "3/capped"])
def test_released_models_have_a_formula(command, name):
    path = ROOT / "tests" / "models" / f"format-{name}.npz"
    rng, frame = np.random.default_rng(0), pd.DataFrame(index=range(30))
    model = linlab.load_model(path)
    typical = linlab.fit("lda", ROOT / "pp3data" / "samples" / "penguins.data").typical
    for feature, value in zip(model.encoding.features, typical, strict=True):
        values = value * rng.normal(1, 0.05, 30)
        frame[feature.name] = rng.choice([*feature.levels, "new"], 30) if feature.levels else values
    check(command, path, frame.mask(rng.random(frame.shape) < 0.1))


@pytest.mark.parametrize(("learner", "d"), [("blr-auto", 90), ("additive", 850), ("blr", 3)])
def test_wide_tables_and_large_offsets_keep_their_precision(command, learner, d):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, d))).add_prefix("x")
    t = frame.x0 + frame.x1 > 0
    frame["x0"] += 1e8
    frame.loc[::5, "x1"] = np.nan
    linlab.fit(learner, frame[:50], t[:50]).save("m.npz")
    check(command, "m.npz", frame[50:])


def test_a_model_without_probabilities_has_a_formula_for_its_score(command):
    frame = mixed_table()[["age", "sex", "outcome"]]
    (model := linlab.fit("perceptron", frame, label="outcome")).save("m.npz")
    scores = evaluated(command("show", "m.npz")[1], frame[:40])[:, 0]
    assert scores == pytest.approx(model.decision_function(frame[:40]), abs=1e-6)


@pytest.mark.parametrize("name", ["3/blend", "3/trees", "2/gp", "1/qda", "2/forest"])
def test_other_models_say_how_to_get_a_formula(command, name):
    text = command("show", ROOT / "tests" / "models" / f"format-{name}.npz")[1]
    assert "has no formula" in text and "linlab fit additive" in text


def test_a_formula_says_what_it_omits(command, monkeypatch):
    monkeypatch.setattr(formula, "MOST_WORDS", 10)
    monkeypatch.setattr(formula, "MOST_COVARIANCES", 10)
    mixed_table().to_csv("t.csv", index=False)
    command("fit", "blr-auto", "t.csv", "-o", "m.npz", *ROLES)
    text = command("show", "m.npz")[1]
    assert text.count("This formula is incomplete") == 2
    assert "S[0]" not in text and "Words of" not in text


def test_the_summary_of_a_fit_is_short_and_gives_a_trend_by_the_year(command):
    mixed_table().to_csv("t.csv", index=False)
    summary = command("fit", "blr-auto", "t.csv", "-o", "m.npz", *ROLES)[1]
    assert "town=" not in summary and "the 16 levels of town" in summary
    assert "intercept =" not in summary and "linlab show m.npz" in summary
    daily = float(re.search(r'days\("seen"\) +(\S+)', command("show", "m.npz")[1])[1])
    yearly = float(re.search(r"seen \(per year\) +(\S+)", summary)[1])
    assert yearly == pytest.approx(365.2425 * daily, abs=1e-3)
