"""Their estimators in the workflow."""

import json

import pytest
import sklearn

from linlab.store.rows import read_table
from workspace import Workspace

pytestmark = pytest.mark.slow

STUDY = {
    "studies": ["curves"],
    "study": {"curves": {"learners": ["forest", "lda", "hasty", "shrub:Stump"]}},
    "learners": {
        "forest": {"n_estimators": 5},
        "hasty": {"use": "sklearn.linear_model:LogisticRegression", "max_iter": 1},
    },
}
STUMP = """
class Stump:
    "Cuts the first column at its mean."

    def __init__(self, n_jobs=-1):
        self.n_jobs = n_jobs

    def fit(self, X, y):
        assert self.n_jobs == 1
        self.cut = X[:, 0].mean()

    def decision_function(self, X):
        return X[:, 0] - self.cut
"""


def install(site, distribution, version, files=""):
    """A library's record in `site`, in place of any other version's."""
    for old in site.glob(f"{distribution}-*"):
        old.rename(site / f"{distribution}-{version}.dist-info")
    (info := site / f"{distribution}-{version}.dist-info").mkdir(exist_ok=True)
    (info / "RECORD").write_text(files)
    (info / "METADATA").write_text(f"Name: {distribution}\nVersion: {version}\n")


@pytest.fixture
def site(tmp_path):
    """A second site-packages, with a library whose distribution has another name."""
    (package := tmp_path / "site-packages/shrub").mkdir(parents=True)
    (package / "__init__.py").write_text(STUMP)
    install(package.parent, "low_trees", "1.0", "shrub/__init__.py,,\n")
    return package.parent


def test_a_study_runs_quietly_is_described_and_follows_each_librarys_version(tmp_path, site):
    project = Workspace.create(tmp_path / "project")
    project.configure(STUDY)

    def trained(*targets):
        written = project.run(*targets, PYTHONPATH=str(site))
        names = ("lda", "forest", "hasty", "Stump")
        return {name for name in names if f"intermediate/curves/one/{name}.npz" in written}

    assert len(trained("figures/all")) == 4 and "Warning" not in project.log
    rows = read_table(project / "figures/curves/runs.csv")
    assert {row["status"] for row in rows if row["learner"] == "hasty"} == {"hit the cap"}
    report = project.text("figures/report.pdf").replace("\u200b", "")
    assert "Random forest (forest)" in report
    assert f"(scikit-learn {sklearn.__version__}), with n_estimators = 5." in report
    assert "(low_trees 1.0), with no option changed. Cuts the first column" in report
    receipt = json.loads((project / "intermediate/receipts/curves/one/lda.npz.json").read_text())
    assert "scikit_learn" not in receipt["code"]["libraries"]
    assert not any("foreign" in name for name in receipt["code"]["files"])

    install(site, "scikit_learn", "99.0")
    assert trained() == {"forest", "hasty"}
    install(site, "low_trees", "2.0", "shrub/__init__.py,,\n")
    assert trained() == {"Stump"}
