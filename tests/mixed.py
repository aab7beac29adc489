"""A table with every kind of column, and new rows with unknown, unseen and wild values."""

import numpy as np
import pandas as pd

WORDS = ["good", "bad", "late", "fine", "noisy", "clean", "room", "staff", "view", "very", "not"]


def mixed_table(n=500, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    hours = rng.integers(0, 3 * 365 * 24, n)
    frame = pd.DataFrame(
        {
            "age": rng.normal(50, 10, n).round(1),
            "income": rng.lognormal(10, 0.5, n).round(),
            "visits": rng.integers(0, 9, n).astype(float),
            "sex": rng.choice(["F", "M"], n),
            "ward": rng.choice(["north", "south", "east wing"], n, p=[0.2, 0.6, 0.2]),
            "town": rng.choice([f"town {letter}" for letter in "abcdefghijklmnop"], n),
            "seen": (pd.Timestamp("2020-01-01") + pd.to_timedelta(hours, "h")).astype(str),
            "note": [" ".join(rng.choice(WORDS, 9)) for _ in range(n)],
        }
    )
    a = (frame.age - 50) / 8 + (frame.sex == "M") * (frame.visits - 3) / 2 + hours / 20_000
    a += (frame.town < "town f") + frame.note.str.count("good") + rng.logistic(size=n)
    frame["outcome"] = pd.qcut(a, classes, labels=["no", "yes", "very"][:classes]).astype(str)
    frame.loc[:1, "income"] = 1e9
    frame.loc[rng.random(n) < 0.06, "visits"] = -999
    for name in "age", "ward", "town", "seen", "note":
        frame.loc[rng.random(n) < 0.08, name] = None
    return frame


def awkward_rows():
    frame = mixed_table(60, seed=1).drop(columns="outcome")
    frame.loc[2] = None
    frame.loc[3, ["sex", "ward", "town", "note"]] = ["X", "west", "nowhere", "Zebra, zebra!"]
    frame.loc[4, ["age", "income", "seen"]] = [400, 1e12, "2090-05-05 07:30:00"]
    frame.loc[5, ["age", "income", "seen"]] = [-50, -1e7, "1931-02-03 23:59:00"]
    frame.loc[6, ["visits", "note"]] = [-999, "Good, GOOD; not bad."]
    return frame
