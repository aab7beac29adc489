"""Where each stage leaves its results: patterns for the Snakefile, and for the report to fill."""

DATA = "intermediate/data/{dataset}.npz"
SPLITS = "intermediate/{study}/{dataset}/splits.npz"
TRAINED = "intermediate/{study}/{dataset}/{learner}.npz"
OUTCOME = "intermediate/{study}/{dataset}/outcome.npz"
DRAWN = "intermediate/{study}/{dataset}/figures.json"
ERRORS = "intermediate/{study}/{dataset}/errors.csv"
MISTAKES = "intermediate/{study}/{dataset}/mistakes.csv"
TABLES = [
    f"figures/{{study}}/{table}.csv" for table in ("summary", "runs", "comparisons", "confusion")
]
CHECK = "figures/check.csv"
REPORT = "figures/report.pdf"
