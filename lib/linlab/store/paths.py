"""Where each stage leaves its results."""

from collections.abc import Mapping
from typing import Any

DATA = "intermediate/data/{dataset}.npz"
SPLITS = "intermediate/{study}/{dataset}/splits.npz"
TRAINED = "intermediate/{study}/{dataset}/{learner}.npz"
OUTCOME = "intermediate/{study}/{dataset}/results/outcome.npz"
DRAWN = "intermediate/{study}/{dataset}/figures.json"
ERRORS = "intermediate/{study}/{dataset}/errors.csv"
MISTAKES = "intermediate/{study}/{dataset}/mistakes.csv"
TABLES = [
    f"figures/{{study}}/{table}.csv" for table in ("summary", "runs", "comparisons", "confusion")
]
RECOMMENDATION = "intermediate/{study}/{dataset}/results/recommendation.npz"
MODEL = "figures/{study}/models/{dataset}.npz"
PREDICTIONS = "figures/{study}/predictions/{dataset}.csv"
ANSWER_TABLES = [
    f"figures/{{study}}/{table}.csv"
    for table in ("recommendation", "importance", "odds", "shapes", "thresholds")
]
ANSWERS = "figures/{study}/report.pdf"
ADVICE = "intermediate/{study}/advice.json"
FINDINGS = "intermediate/{study}/findings.json"
ORDER = "intermediate/jobs/{stage}/{job}.json"
DONE = "intermediate/jobs/{stage}/{job}.done"
CHECK = "figures/check.csv"
REPORT = "figures/report.pdf"


def figures(study: str, dataset: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """Each kind's file, without its suffix. The first kind is the study's main one."""
    kinds = settings["figures"]
    folders = [f"{kind}/" for kind in kinds]
    if not (settings["recommend"] and dataset.casefold() == "report"):  # the name of its pages
        folders[0] = ""
    return {k: f"figures/{study}/{f}{dataset}" for k, f in zip(kinds, folders, strict=True)}
