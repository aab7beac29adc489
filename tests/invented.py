"""Invented data frames with codes, text and dates, whose true log odds are known."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

WORDS = [a + b + c for a in "bdfgklmnpr" for b in "aeiou" for c in "sx"]


def labelled(odds, rng, **columns):
    """A frame of the columns, and a `label` that is drawn with these log odds."""
    return pd.DataFrame({**columns, "label": (rng.random(len(odds)) < expit(odds)).astype(int)})


def stamps(n, rng, days=900):
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(days * 1440, size=n), "min")


def notes(endings, rng):
    """For each of the endings, five random words and then that one."""
    return [" ".join([*rng.choice(WORDS, 5), ending]) for ending in endings]


def orders(n, seed=0, strength=1):
    """A column of each kind. Each adds to the log odds, in proportion to `strength`."""
    rng = np.random.default_rng(seed)
    x, lab, shop = rng.normal(size=n), rng.normal(50, 5, n), rng.integers(20, size=n)
    when, (member, pleased) = stamps(n, rng), rng.random((2, n)) < 0.5
    odds = x + (lab - 50) / 10 + member + 3 * pleased + shop % 2 + (when.day_of_week > 4) - 2.8
    return labelled(
        strength * odds,
        rng,
        x=x.round(4),
        lab=np.where(np.arange(n) % 10, lab.round(1), -999),
        member=np.where(member, "Y", ""),
        shop=[f"s{k}" for k in shop],
        when=when.strftime("%Y-%m-%d %H:%M"),
        note=notes(np.where(pleased, "superb", "awful"), rng),
    )


def shortfall(model, frame, odds):
    """By how much the model's AUC on the frame falls short of that of the true log odds."""
    return roc_auc_score(frame.label, odds) - roc_auc_score(frame.label, model.log_odds(frame))
