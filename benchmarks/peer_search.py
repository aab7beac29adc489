"""The search that a scikit-learn user would write, as the peer of `linlab compare`.

As a script, on two cores: python benchmarks/peer_search.py TABLE.csv, whose last column is 0 or 1.
"""

import sys

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def search(X: ArrayLike, t: ArrayLike, n_jobs: int = 1) -> GridSearchCV:
    """The best of twelve models by 5-fold AUC, refitted on all the rows."""
    d = np.shape(X)[1]
    grid = [
        {"model": [LogisticRegression(max_iter=1000)], "model__C": [0.01, 0.1, 1, 10]},
        {"model": [SVC()], "model__C": [1, 10, 100], "model__gamma": [0.2 / d, 1 / d]},
        {"model": [RandomForestClassifier(random_state=0)]},
        {"model": [HistGradientBoostingClassifier(random_state=0)]},
    ]
    pipeline = Pipeline([("scale", StandardScaler()), ("model", LogisticRegression())])
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return GridSearchCV(pipeline, grid, scoring="roc_auc", cv=folds, n_jobs=n_jobs).fit(X, t)


if __name__ == "__main__":
    table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
    found = search(table[:, :-1], table[:, -1], n_jobs=2)
    print(f"{found.best_params_['model']}: AUC {found.best_score_:.3f}")
