"""Find the data sets in a folder, and the files that belong together, by their names alone."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from linlab.errors import LinlabError

TABLES = (".csv", ".tsv")
DECLARED = (".data", ".test")
BINARY = (".xlsx", ".xls", ".ods", ".numbers", ".zip", ".gz", ".bz2", ".xz", ".npz", ".parquet")
LABELS = re.compile(r"labels[-_](.+)", re.I)
LITTER = re.compile(r"[.~].*|__MACOSX|__pycache__|(read_?me|licen[cs]e)\b.*", re.I)
CHECK, CHECK_WEIGHTS = "irlstest", "irlsw"


class PassedOver(LinlabError):
    """A file that proves, once it is read, to be no data set. A run remarks on it and goes on."""


@dataclass(frozen=True)
class Source:
    path: Path  # what to give `load`
    files: tuple[Path, ...]  # all that `load` then reads


def find(path: Path) -> dict[str, Source]:
    """The data sets in a folder, or the one in a file, sorted by name."""
    found: dict[str, Source] = {}
    for file in _data_files(path):
        name = name_of(file)
        if _key(name) in (CHECK, CHECK_WEIGHTS):
            continue
        if twin := next((found[other] for other in found if _key(other) == _key(name)), None):
            raise LinlabError(
                f"{twin.path} and {file} would both be the data set {name}; rename or remove one"
            )
        found[name] = _source(file)
    return dict(sorted(found.items()))


def find_check(path: Path) -> tuple[Source, Path] | None:
    """The check's data and the file of its expected weights, if the folder holds both."""
    files = {_key(file.stem): file for file in _data_files(path)}
    if CHECK in files and CHECK_WEIGHTS in files:
        return _source(files[CHECK]), files[CHECK_WEIGHTS]
    return None


def passed_over(folder: Path) -> list[Path]:
    """Files that may well be data, though `find` does not take them."""
    return [entry for entry in _entries(folder) if _suffix(entry) in (*BINARY, ".txt")]


def name_of(file: Path) -> str:
    return unicodedata.normalize("NFC", file.stem)


def data_file(file: Path) -> Path:
    """The file of examples that a `.names` or labels file belongs to; any other file itself."""
    if _suffix(file) == ".names":
        owners = [f for f in _beside(file, ".data") if names_file(f) == file]
        if not owners:
            raise LinlabError(f"{file}: there is no {file.stem}.data beside it; add that file")
        return min(owners, key=lambda owner: len(owner.stem))
    if (match := LABELS.fullmatch(file.stem)) and _suffix(file) in (*TABLES, ".txt"):
        owners = [f for f in _beside(file, *TABLES, ".txt") if _key(f.stem) == _key(match[1])]
        if not owners:
            raise LinlabError(
                f"{file}: these labels have no {match[1]}{file.suffix} beside them; add that file"
            )
        return owners[0]
    return file


def labels_file(file: Path) -> Path | None:
    """`labels-NAME.csv` for `NAME.csv`, in any letter case."""
    found = [
        other
        for other in _beside(file, *TABLES, ".txt")
        if (match := LABELS.fullmatch(other.stem)) and _key(match[1]) == _key(file.stem)
    ]
    if len(found) > 1:
        raise LinlabError(f"{found[0]} and {found[1]} both hold labels for {file.name}; remove one")
    return found[0] if found else None


def names_file(file: Path) -> Path | None:
    """`NAME.names` for `NAME.data` or `NAME_test.data`; else a lone one with no data of its own."""
    if _suffix(file) not in DECLARED:
        return None
    candidates = _beside(file, ".names")
    related = [
        other
        for other in candidates
        if re.search(rf"(^|[\W_]){re.escape(_key(other.stem))}($|[\W_\d])", _key(file.stem))
    ]
    if related:
        return max(related, key=lambda other: len(other.stem))
    taken = {_key(other.stem) for other in _beside(file, ".data")}
    return candidates[0] if len(candidates) == 1 and _key(candidates[0].stem) not in taken else None


def _source(file: Path) -> Source:
    companion = names_file(file) or labels_file(file)
    return Source(file, (file, companion) if companion else (file,))


def _data_files(path: Path, depth: int = 2) -> list[Path]:
    """Subfolders count if the folder itself holds no data, or if they repeat its name."""
    if path.is_file():
        return [data_file(path)]
    entries = _entries(path)
    files = [
        data_file(entry)
        for entry in entries
        if entry.is_file()
        and (
            _suffix(entry) in (*TABLES, ".data", ".names")
            or (_suffix(entry) == ".txt" and LABELS.fullmatch(entry.stem))
        )
    ]
    folders = [
        entry
        for entry in entries
        if depth and entry.name != "samples" and (not files or entry.name == path.name)
    ]
    deeper = [file for f in folders if f.is_dir() for file in _data_files(f, depth - 1)]
    return list(dict.fromkeys(files + deeper))


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not LITTER.fullmatch(entry.name))
    except OSError:
        return []


def _beside(file: Path, *suffixes: str) -> list[Path]:
    return [entry for entry in _entries(file.parent) if _suffix(entry) in suffixes]


def _suffix(file: Path) -> str:
    return file.suffix.lower()


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
