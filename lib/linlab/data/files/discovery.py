"""Find the data sets in a folder, and the files that belong together, by file names alone.

A data file may have a companion: a `.names` file of declarations, or a `labels-NAME.csv` file of
labels. `find` returns the data sets, and `unread` explains why other files that look like data are
not read.
"""

import difflib
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from linlab.data.files.endings import (
    APPLICATION_FILES,
    DECLARED,
    FOREIGN,
    JSON_LINES,
    LABELS_FILE,
    LAST_RESORT,
    LITTER,
    READ,
    TABLES,
    TEXT,
    TYPED,
    WORKBOOKS,
)
from linlab.data.files.opening import is_gzipped, is_zip, zipped_table
from linlab.errors import LinlabError

TEST = re.compile(r"(?<![a-z])(test(ing)?|new|unlabell?ed|predict)(?![a-z])")
TRAIN = re.compile(r"(?<![a-z])train(ing)?(?![a-z])")
SUBMISSION = re.compile(r"(sample|gender)[-_ ]?submission([-_ ].*)?")  # an example of an answer
CHECK, CHECK_WEIGHTS = "irlstest", "irlsw"  # data and expected weights, to check the IRLS fit


# --------------------------------------------------------------------------------------------------
# Data sets and their companion files
# --------------------------------------------------------------------------------------------------


class PassedOver(LinlabError):
    """A file that proves, once it is read, to be no data set. A run remarks on it and goes on."""


@dataclass(frozen=True)
class Files:
    """The files of one data set."""

    path: Path  # what to give `load`
    files: tuple[Path, ...]  # all that is then read
    training: Path | None = None  # a file to which this one may be the unlabelled test rows


def find(path: Path) -> dict[str, Files]:
    """Return the files of each data set in a folder, or of the one in a file, sorted by name."""
    files: dict[str, Path] = {}
    for file in sorted(_data_files(path) or _data_files(path, _is_last_resort), key=_preference):
        twin = files.setdefault(key_of(file), file)
        if twin != file and (twin.parent != file.parent or _preference(twin) == _preference(file)):
            raise LinlabError(
                f"{twin} and {file} would both be the data set {name_of(file)}; rename one"
            )
    found = {
        name_of(file): _files_of(file, _training_file(key, files))
        for key, file in files.items()
        if key not in (CHECK, CHECK_WEIGHTS)
    }
    return dict(sorted(found.items()))


def find_check(path: Path) -> tuple[Files, Path] | None:
    """Return the IRLS check's data and its file of expected weights, or None without both."""
    files = {key_of(file): file for file in _data_files(path)}
    if CHECK in files and CHECK_WEIGHTS in files:
        return _files_of(files[CHECK]), files[CHECK_WEIGHTS]
    return None


def name_of(file: Path) -> str:
    """Return the name of the data set in a file, which is the file's name without its suffix.

    A byte that cannot be decoded, as from an old archive, becomes a replacement character.
    """
    stem = _without_zip(_without_gz(file)).stem
    return unicodedata.normalize("NFC", os.fsencode(stem).decode(errors="replace"))


def suffix_of(file: Path) -> str:
    """Return the suffix of a file's format: `.csv` for `a.CSV` and for `a.csv.gz`."""
    return _without_gz(file).suffix.lower()


def format_of(file: Path) -> str:
    """Return what `suffix_of` does, but for a zip file the suffix of the table in it."""
    return suffix_of(zipped_table(file) if is_zip(file) else file)


def data_file(file: Path) -> Path:
    """Return the data file that a `.names` or labels file belongs to, or any other file itself."""
    if owner := _owner(file):
        return owner
    if suffix_of(file) == ".names":
        raise LinlabError(f"{file}: there is no {name_of(file)}.data beside it; add that file")
    wanted = LABELS_FILE.sub(r"\1", file.name)
    raise LinlabError(f"{file}: these labels have no {wanted} beside them; add that file")


def files_read(file: Path) -> tuple[Path, ...]:
    """Return the data file, and its `.names` or labels file if it has one."""
    return _files_of(file).files


def labels_file(file: Path) -> Path | None:
    """Return `labels-NAME.csv` for `NAME.csv`, in any letter case, or None if there is none."""
    found = [
        other for other in _siblings(file, *TABLES, ".txt") if labelled_by(other) == key_of(file)
    ]
    if len(found) > 1:
        raise LinlabError(f"{found[0]} and {found[1]} both hold labels for {file.name}; remove one")
    return found[0] if found else None


def names_file(file: Path) -> Path | None:
    """Return the `.names` file that declares a `.data` or `.test` file, or None.

    It is `NAME.names` for `NAME.data` or `NAME_test.data`. Failing that, it is the folder's only
    `.names` file, if that has no data of its own.
    """
    if suffix_of(_without_zip(file)) not in DECLARED:
        return None
    candidates = _siblings(file, ".names")
    if related := [other for other in candidates if are_related(other, file)]:
        return max(related, key=lambda other: len(other.stem))
    taken = set(map(key_of, _siblings(file, *READ)))
    return candidates[0] if len(candidates) == 1 and key_of(candidates[0]) not in taken else None


def are_related(names: Path, data: Path) -> bool:
    """Say whether the data file's name contains that of the `.names` file as a word."""
    return bool(re.search(rf"(^|[\W_]){re.escape(key_of(names))}($|[\W_\d])", key_of(data)))


def _owner(file: Path) -> Path | None:
    """Return what `data_file` does, but None for a companion file whose data are absent."""
    if suffix_of(file) == ".names":
        owners = [other for other in _siblings(file, ".data") if names_file(other) == file]
        return min(owners, key=lambda owner: len(owner.stem), default=None)
    if name := labelled_by(file):
        owners = _siblings(file, *TABLES, *WORKBOOKS, *TYPED, ".txt")
        return min((f for f in owners if key_of(f) == name), key=_preference, default=None)
    return file


def labelled_by(file: Path) -> str | None:
    """Return the key of the data set whose labels the file holds, to judge by its name; or None."""
    match = LABELS_FILE.fullmatch(key_of(file))
    return match[1] if match and suffix_of(file) in (*TABLES, ".txt") else None


def _files_of(file: Path, training: Path | None = None) -> Files:
    companion = names_file(file) or labels_file(file)
    files = (file, companion) if companion else (file,)
    if training and not labels_file(file):
        return Files(file, tuple(dict.fromkeys(files + _files_of(training).files)), training)
    return Files(file, files)


def _training_file(key: str, files: dict[str, Path]) -> Path | None:
    """Return the training file that goes with the test file named `key`, or None.

    It is `train.csv` for `test.csv`, and `NAME_train.csv` or `NAME.csv` for `NAME_test.csv`.
    Failing those, it is one whose name is the same up to that word: `train_u6l` for `test_y3w`.
    """
    if not (test := TEST.search(key)):
        return None
    names = [TEST.sub(word, key).strip(" ._-") for word in ("train", "training", "")]
    start = key[: test.start()]
    alike = [n for n in files if n != key and n.startswith(start) and TRAIN.match(n, len(start))]
    names += difflib.get_close_matches(names[0], alike, n=1, cutoff=0)
    return next((files[name] for name in names if name in files), None)


def _preference(file: Path) -> int:
    """Return a sort key that puts a text table before any other file of its name.

    The text table may well have been made from that other file.
    """
    later = (*APPLICATION_FILES, *LAST_RESORT)
    return 2 * (1 + later.index(s) if (s := suffix_of(file)) in later else 0) + is_gzipped(file)


def _is_data(file: Path) -> bool:
    return suffix_of(file) in READ or bool(labelled_by(file))


def _is_last_resort(file: Path) -> bool:
    """Say whether the file is JSON Lines, or a zip file of one table."""
    try:
        return suffix_of(file) in LAST_RESORT and format_of(file) in (*READ, *JSON_LINES)
    except LinlabError:
        return False


def _data_files(path: Path, test: Callable[[Path], bool] = _is_data, depth: int = 2) -> list[Path]:
    """Return the data files at a path, which in a folder are those that pass the test.

    Subfolders count if the folder itself holds no data, or if they repeat its name.
    """
    if path.is_file():
        return [data_file(path)]
    entries = entries_of(path)
    wanted = (e for e in entries if e.is_file() and test(e))
    files = [f for f in map(_owner, wanted) if f and not SUBMISSION.fullmatch(key_of(f))]
    folders = [
        entry
        for entry in entries
        if depth and entry.name != "samples" and (not files or entry.name == path.name)
    ]
    deeper = [file for f in folders if f.is_dir() for file in _data_files(f, test, depth - 1)]
    return list(dict.fromkeys(files + deeper))


def entries_of(folder: Path) -> list[Path]:
    """Return a folder's entries in order, without hidden files, READMEs and similar clutter."""
    try:
        return sorted(entry for entry in folder.iterdir() if not LITTER.fullmatch(entry.name))
    except OSError:
        return []


def _siblings(file: Path, *suffixes: str) -> list[Path]:
    return [entry for entry in entries_of(file.parent) if suffix_of(entry) in suffixes]


def _without_gz(file: Path) -> Path:
    return file.with_suffix("") if is_gzipped(file) else file


def _without_zip(file: Path) -> Path:
    """Return `a.csv` for `a.csv.zip`, and any other file as it is."""
    named = Path(file.stem).suffix.lower() in (*READ, *JSON_LINES, *TEXT)
    return file.with_suffix("") if named and is_zip(file) else file


def key_of(file: Path) -> str:
    """Return the name of the data set in a file, case-folded for comparison."""
    return name_of(file).casefold()


# --------------------------------------------------------------------------------------------------
# Files that look like data but are not read
# --------------------------------------------------------------------------------------------------


def unread(folder: Path, sources: Collection[Files]) -> dict[str, list[Path]]:
    """Return the files that look like data but belong to none of the `sources`, by reason.

    Each reason is worded to follow "not read".
    """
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
    if suffix in (*READ, *LAST_RESORT) and key_of(file) in names:
        return "as another file has the same name"
    if _is_last_resort(file):
        return "as the folder holds other data; to study one, name it as `data`"
    if suffix == ".zip":
        return "as a zip file must be intact and hold just one table; unpack it"
    if suffix in READ:
        return "being in a subfolder; to study one, name it as `data`"
    if suffix in TEXT:
        return "as the ending does not say that it is data; end a table's name in .csv"
    return "being in a format that linlab does not know; unpack it, or save it as .csv"


def _data_like(folder: Path, depth: int = 4) -> Iterator[Path]:
    suffixes = (*READ, *LAST_RESORT, *TEXT, *FOREIGN, ".names")
    for entry in entries_of(folder):
        if not entry.is_dir():
            if suffix_of(entry) in suffixes or is_gzipped(entry):
                yield entry
        elif depth and entry.name not in ("samples", "figures", "intermediate"):
            yield from _data_like(entry, depth - 1)
