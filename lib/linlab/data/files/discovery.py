"""Find the data sets in a folder, and the files that belong together, by their names alone."""

import difflib
import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from linlab.data.files.opening import is_packed
from linlab.errors import LinlabError

# --------------------------------------------------------------------------------------------------
# Find the data sets in a folder, and the files that belong together, by their names alone.
# --------------------------------------------------------------------------------------------------

TABLES = (".csv", ".tsv")
DECLARED = (".data", ".test")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
READ = (*TABLES, ".data", ".arff", *WORKBOOKS)  # of two with one name, the earlier is taken
TEXT = (".txt", ".dat", ".tab", ".test", ".libsvm", ".svm")  # read only when asked for
FOREIGN = (
    *(".zip", ".bz2", ".xz", ".7z", ".rar", ".tar", ".tgz", ".zst", ".numbers", ".xlsb"),
    *(".json", ".jsonl", ".xml", ".parquet", ".feather", ".h5", ".hdf5", ".db", ".sqlite"),
    *(".npy", ".npz", ".pkl", ".mat", ".rds", ".rda", ".rdata", ".sav", ".dta", ".sas7bdat"),
)
LABELS = re.compile(r"labels[-_](.+)", re.I)
TEST = re.compile(r"(?<![a-z])(test(ing)?|new|unlabell?ed|predict)(?![a-z])")
TRAIN = re.compile(r"(?<![a-z])train(ing)?(?![a-z])")
SUBMISSION = re.compile(r"(sample|gender)[-_ ]?submission([-_ ].*)?")  # an example of an answer
LITTER = re.compile(r"[.~].*|__MACOSX|__pycache__|(read_?me|licen[cs]e|requirements)\b.*", re.I)
CHECK, CHECK_WEIGHTS = "irlstest", "irlsw"


class PassedOver(LinlabError):
    """A file that proves, once it is read, to be no data set. A run remarks on it and goes on."""


@dataclass(frozen=True)
class Files:
    """Those of one data set."""

    path: Path  # what to give `load`
    files: tuple[Path, ...]  # all that is then read
    training: Path | None = None  # a file to which this one may be the unlabelled test rows


def find(path: Path) -> dict[str, Files]:
    """The data sets in a folder, or the one in a file, sorted by name."""
    files: dict[str, Path] = {}
    for file in sorted(_data_files(path), key=_preference):
        twin = files.setdefault(key_of(file), file)
        if twin != file and (twin.parent != file.parent or _preference(twin) == _preference(file)):
            raise LinlabError(
                f"{twin} and {file} would both be the data set {name_of(file)}; rename one"
            )
    found = {
        name_of(file): _source(file, _training(key, files))
        for key, file in files.items()
        if key not in (CHECK, CHECK_WEIGHTS)
    }
    return dict(sorted(found.items()))


def find_check(path: Path) -> tuple[Files, Path] | None:
    """The check's data and the file of its expected weights, if the folder holds both."""
    files = {key_of(file): file for file in _data_files(path)}
    if CHECK in files and CHECK_WEIGHTS in files:
        return _source(files[CHECK]), files[CHECK_WEIGHTS]
    return None


def name_of(file: Path) -> str:
    """A byte that is no text, as from an old archive, becomes a replacement character."""
    return unicodedata.normalize("NFC", os.fsencode(_unpacked(file).stem).decode(errors="replace"))


def suffix_of(file: Path) -> str:
    """`.csv` for `a.CSV` and for `a.csv.gz`."""
    return _unpacked(file).suffix.lower()


def data_file(file: Path) -> Path:
    """The file of examples that a `.names` or labels file belongs to; any other file itself."""
    if owner := _owner(file):
        return owner
    if suffix_of(file) == ".names":
        raise LinlabError(f"{file}: there is no {name_of(file)}.data beside it; add that file")
    wanted = LABELS.sub(r"\1", file.name)
    raise LinlabError(f"{file}: these labels have no {wanted} beside them; add that file")


def files_read(file: Path) -> tuple[Path, ...]:
    """The data file, and its `.names` or labels file if it has one."""
    return _source(file).files


def labels_file(file: Path) -> Path | None:
    """`labels-NAME.csv` for `NAME.csv`, in any letter case."""
    found = [
        other for other in _beside(file, *TABLES, ".txt") if labelled_by(other) == key_of(file)
    ]
    if len(found) > 1:
        raise LinlabError(f"{found[0]} and {found[1]} both hold labels for {file.name}; remove one")
    return found[0] if found else None


def names_file(file: Path) -> Path | None:
    """`NAME.names` for `NAME.data` or `NAME_test.data`; else a lone one with no data of its own."""
    if suffix_of(file) not in DECLARED:
        return None
    candidates = _beside(file, ".names")
    if related := [other for other in candidates if are_related(other, file)]:
        return max(related, key=lambda other: len(other.stem))
    taken = set(map(key_of, _beside(file, *READ)))
    return candidates[0] if len(candidates) == 1 and key_of(candidates[0]) not in taken else None


def are_related(names: Path, data: Path) -> bool:
    return bool(re.search(rf"(^|[\W_]){re.escape(key_of(names))}($|[\W_\d])", key_of(data)))


def _owner(file: Path) -> Path | None:
    if suffix_of(file) == ".names":
        owners = [other for other in _beside(file, ".data") if names_file(other) == file]
        return min(owners, key=lambda owner: len(owner.stem), default=None)
    if name := labelled_by(file):
        owners = _beside(file, *TABLES, *WORKBOOKS, ".txt")
        return min((f for f in owners if key_of(f) == name), key=_preference, default=None)
    return file


def labelled_by(file: Path) -> str | None:
    """The data set whose labels the file holds, to judge by its name."""
    match = LABELS.fullmatch(key_of(file))
    return match[1] if match and suffix_of(file) in (*TABLES, ".txt") else None


def _source(file: Path, training: Path | None = None) -> Files:
    companion = names_file(file) or labels_file(file)
    files = (file, companion) if companion else (file,)
    if training and not labels_file(file):
        return Files(file, tuple(dict.fromkeys(files + _source(training).files)), training)
    return Files(file, files)


def _training(key: str, files: dict[str, Path]) -> Path | None:
    """`train.csv` for `test.csv`, and `NAME_train.csv` or `NAME.csv` for `NAME_test.csv`.

    Failing those, it is the one whose name is the same up to the word: `train_u6l` for `test_y3w`.
    """
    if not (test := TEST.search(key)):
        return None
    names = [TEST.sub(word, key).strip(" ._-") for word in ("train", "training", "")]
    start = key[: test.start()]
    alike = [n for n in files if n != key and n.startswith(start) and TRAIN.match(n, len(start))]
    names += difflib.get_close_matches(names[0], alike, n=1, cutoff=0)
    return next((files[name] for name in names if name in files), None)


def _preference(file: Path) -> int:
    """A text table goes before the archive, ARFF file or workbook that it may have come from."""
    later = READ[3:]
    return 2 * (1 + later.index(s) if (s := suffix_of(file)) in later else 0) + is_packed(file)


def _data_files(path: Path, depth: int = 2) -> list[Path]:
    """Subfolders count if the folder itself holds no data, or if they repeat its name."""
    if path.is_file():
        return [data_file(path)]
    entries = entries_of(path)
    wanted = (e for e in entries if e.is_file() and (suffix_of(e) in READ or labelled_by(e)))
    files = [f for f in map(_owner, wanted) if f and not SUBMISSION.fullmatch(key_of(f))]
    folders = [
        entry
        for entry in entries
        if depth and entry.name != "samples" and (not files or entry.name == path.name)
    ]
    deeper = [file for f in folders if f.is_dir() for file in _data_files(f, depth - 1)]
    return list(dict.fromkeys(files + deeper))


def entries_of(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not LITTER.fullmatch(entry.name))
    except OSError:
        return []


def _beside(file: Path, *suffixes: str) -> list[Path]:
    return [entry for entry in entries_of(file.parent) if suffix_of(entry) in suffixes]


def _unpacked(file: Path) -> Path:
    return file.with_suffix("") if is_packed(file) else file


def key_of(file: Path) -> str:
    return name_of(file).casefold()


# --------------------------------------------------------------------------------------------------
# The files in a data folder that may well be data, and that a run does not read.
# --------------------------------------------------------------------------------------------------


def unread(folder: Path, sources: Collection[Files]) -> dict[str, list[Path]]:
    """The files for each reason. A reason goes on from the words "not read"."""
    read = {file for source in sources for file in source.files}
    names = {key_of(source.path) for source in sources}
    checks = CHECK, CHECK_WEIGHTS
    reasons: dict[str, list[Path]] = {}
    for file in _data_like(folder):
        if file not in read and (labelled_by(file) or key_of(file)) not in checks:
            reasons.setdefault(_reason(file, names), []).append(file)
    return reasons


def _reason(file: Path, names: set[str]) -> str:
    suffix = suffix_of(file)
    if suffix == ".names":
        return "as a .names file needs a .data file of its name"
    if labelled_by(file):
        return "as labels-NAME.csv needs NAME.csv beside it"
    if SUBMISSION.fullmatch(key_of(file)):
        return "as an example of a submission is no data set"
    if suffix in READ and key_of(file) in names:
        return "as another file has the same name"
    if suffix in READ:
        return "being in a subfolder; to study one, name it as `data`"
    if suffix in TEXT:
        return "as the ending does not say that it is data; end a table's name in .csv"
    return "being in a format that linlab does not know; unpack it, or save it as .csv"


def _data_like(folder: Path, depth: int = 4) -> Iterator[Path]:
    suffixes = (*READ, *TEXT, *FOREIGN, ".names")
    for entry in entries_of(folder):
        if not entry.is_dir():
            if suffix_of(entry) in suffixes or is_packed(entry):
                yield entry
        elif depth and entry.name not in ("samples", "figures", "intermediate"):
            yield from _data_like(entry, depth - 1)
