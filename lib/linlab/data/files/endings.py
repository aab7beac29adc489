"""The endings of data files' names, by format, and the names of labels files and of litter."""

import re

TABLES = (".csv", ".tsv")
DECLARED = (".data", ".test")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TYPED = (".parquet", ".dta", ".sav")
JSON_LINES = (".jsonl", ".ndjson")
APPLICATION_FILES = (".arff", *WORKBOOKS, *TYPED)  # other programs' own formats
READ = (*TABLES, ".data", *APPLICATION_FILES)  # of two with one name, the earlier is taken
LAST_RESORT = (*JSON_LINES, ".zip")  # often logs and downloads, so read only if nothing else is
TEXT = (".txt", ".dat", ".tab", ".test", ".libsvm", ".svm")  # read only when asked for
FOREIGN = (
    *(".bz2", ".xz", ".7z", ".rar", ".tar", ".tgz", ".zst", ".numbers", ".xlsb"),
    *(".json", ".xml", ".feather", ".h5", ".hdf5", ".db", ".sqlite"),
    *(".npy", ".npz", ".pkl", ".mat", ".rds", ".rda", ".rdata", ".sas7bdat"),
)
LABELS_FILE = re.compile(r"labels[-_](.+)", re.I)
LITTER = re.compile(r"[.~].*|__MACOSX|__pycache__|(read_?me|licen[cs]e|requirements)\b.*", re.I)
