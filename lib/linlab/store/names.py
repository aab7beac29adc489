"""The names under which files store record classes. A name stays the same when its class moves."""

MODULES = {  # linlab's modules, each with its classes that files may hold
    "classifier": ("Classifier",),
    "data.documents": ("Documents",),
    "data.dataset": (
        "Attribute",
        "ColumnSummary",
        "Dataset",
        "Declarations",
        "Encoding",
        "Feature",
    ),
    "experiment.records": (
        "Comparison",
        "CurvePoint",
        "Fit",
        "Outcome",
        "Performance",
        "Profile",
        "RecordedStep",
        "Weights",
    ),
    "experiment.splitting": ("Splits",),
    "experiment.thresholds": ("Rates", "Threshold"),
    "learners.auto.additive": ("Curves",),
    "learners.auto.gp": ("Process", "Rough", "Smooth"),
    "learners.base": ("Linear",),
    "learners.blend": ("Blend",),
    "learners.boosted": ("Committee",),
    "learners.calibration": ("Averaged", "Calibrated"),
    "learners.coders": ("Coded", "DateParts", "LevelEffects", "WordScores"),
    "learners.foreign": ("Foreign",),
    "learners.gaussian": ("Discriminants", "Quadratic"),
    "learners.kernel": ("Similarities",),
    "learners.linalg": ("Gram",),
    "learners.logistic.objective": ("Laplace",),
    "learners.mlp": ("Network",),
    "learners.multiclass": ("AllClasses", "Members", "OneAgainstRest"),
    "learners.svm": ("Expansion",),
    "learners.trees": ("Widened",),
    "learners.trees.ensemble": ("Ensemble",),
    "learners.voted": ("Voters",),
    "learners.wrappers": ("Imputed", "Scaled", "Screened", "Shifted"),
    "recommend.recommendation": (
        "Forecast",
        "Growth",
        "Importance",
        "LatestRows",
        "OddsRatio",
        "Recommendation",
        "Shape",
        "TellingWord",
    ),
}
HOMES = {name: f"linlab.{module}" for module, names in MODULES.items() for name in names}


def saved_name(kind: type) -> str:
    """Return a class's stored name: `Linear` for one listed above, else `module:Class`."""
    listed = HOMES.get(kind.__name__) == kind.__module__
    return kind.__name__ if listed else f"{kind.__module__}:{kind.__name__}"


def locate_class(name: str) -> tuple[str, str]:
    """Return the module and the class that a stored name stands for.

    Format 1 wrote a module before each of linlab's own classes. It is ignored, as the class may
    have moved.
    """
    module, _, kind = name.rpartition(":")
    if kind in HOMES and (not module or module.startswith("linlab.")):
        return HOMES[kind], kind
    return module, kind
