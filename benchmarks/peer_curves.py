"""The `curves` study as a scikit-learn user would script it: `peer_curves.py DATA_FOLDER`.

Each learner has the fastest solver that benchmarks/b555.py finds correct for that data set.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, learning_curve

SOLVERS = {"A": ("newton-cholesky", 1e-5), "B": ("liblinear", 1e-6), "usps": ("newton-cg", 1e-7)}


def main(folder: Path) -> None:
    for name, (solver, tol) in SOLVERS.items():
        X = np.loadtxt(folder / f"{name}.csv", delimiter=",")
        t = np.loadtxt(folder / f"labels-{name}.csv")
        logistic = LogisticRegression(C=10, fit_intercept=False, solver=solver, tol=tol)
        learners = {
            "lda": (LinearDiscriminantAnalysis(solver="lsqr"), X),
            "blr": (logistic, np.column_stack([np.ones(len(t)), X])),
        }
        figure = Figure((4.2, 3.4), dpi=200, layout="constrained")
        axes = figure.subplots()
        for label, (learner, inputs) in learners.items():
            splits = ShuffleSplit(30, test_size=1 / 3, random_state=0)
            fractions = np.linspace(0.1, 1, 10)
            sizes, _, scores = learning_curve(
                learner, inputs, t, train_sizes=fractions, cv=splits, n_jobs=2
            )
            mean, std = 1 - np.nanmean(scores, axis=1), np.nanstd(scores, axis=1)
            axes.plot(sizes, mean, "o-", label=label)
            axes.fill_between(sizes, mean - std, mean + std, alpha=0.2)
            print(name, label, mean[-1])
        axes.set(title=name, xlabel="Training examples", ylabel="Test error")
        axes.legend()
        figure.savefig(f"{name}.png")
        figure.savefig(f"{name}.pdf")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
