"""The paths of those results that code must find by name. The Snakefile lists them all."""

from collections.abc import Mapping
from typing import Any

TRAINED = "intermediate/{study}/{dataset}/{learner}.npz"
OUTCOME = "intermediate/{study}/{dataset}/results/outcome.npz"
DRAWN = "intermediate/{study}/{dataset}/figures.json"
TABLES = [
    f"figures/{{study}}/{table}.csv" for table in ("summary", "runs", "comparisons", "confusion")
]
RECOMMENDATION = "intermediate/{study}/{dataset}/results/recommendation.npz"
MODEL = "figures/{study}/models/{dataset}.npz"
PREDICTIONS = "figures/{study}/predictions/{dataset}.csv"
ANSWER_TABLES = [
    f"figures/{{study}}/{table}.csv"
    for table in (
        "recommendation",
        "importance",
        "odds",
        "shapes",
        "words",
        "classes",
        "thresholds",
    )
]
ANSWERS = "figures/{study}/report.pdf"
ADVICE = "intermediate/{study}/advice.json"
FINDINGS = "intermediate/{study}/findings.json"
MANIFEST = ".linlab/answer.json"  # inside a folder that `linlab compare` wrote to
CHECK = "figures/check.csv"
REPORT = "figures/report.pdf"


def figure_folders(dataset: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """Return each kind of figure's folder within that of the study with these settings.

    The first kind is the study's main one, and has none: its entry is "".
    """
    folders = {kind: f"{kind}/" for kind in settings["figures"]}
    if not (settings["recommend"] and dataset.casefold() == "report"):  # report.pdf is taken
        folders[settings["figures"][0]] = ""
    return folders


def figures(study: str, dataset: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """Return the file of each kind of figure of a study on a data set, without its suffix."""
    folders = figure_folders(dataset, settings)
    return {kind: f"figures/{study}/{folder}{dataset}" for kind, folder in folders.items()}
