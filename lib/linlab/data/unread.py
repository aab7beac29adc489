"""The files in a data folder that may well be data, and that a run does not read."""

from collections.abc import Collection, Iterator
from pathlib import Path

from linlab.data import discover
from linlab.data.discover import Files, key_of, suffix_of
from linlab.data.text import is_packed


def unread(folder: Path, sources: Collection[Files]) -> dict[str, list[Path]]:
    """The files for each reason. A reason goes on from the words "not read"."""
    read = {file for source in sources for file in source.files}
    names = {key_of(source.path) for source in sources}
    checks = discover.CHECK, discover.CHECK_WEIGHTS
    reasons: dict[str, list[Path]] = {}
    for file in _data_like(folder):
        if file not in read and (discover.labelled_by(file) or key_of(file)) not in checks:
            reasons.setdefault(_reason(file, names), []).append(file)
    return reasons


def _reason(file: Path, names: set[str]) -> str:
    suffix = suffix_of(file)
    if suffix == ".names":
        return "as a .names file needs a .data file of its name"
    if discover.labelled_by(file):
        return "as labels-NAME.csv needs NAME.csv beside it"
    if discover.SUBMISSION.fullmatch(key_of(file)):
        return "as an example of a submission is no data set"
    if suffix in discover.READ and key_of(file) in names:
        return "as another file has the same name"
    if suffix in discover.READ:
        return "being in a subfolder; to study one, name it as `data`"
    if suffix in discover.TEXT:
        return "as the ending does not say that it is data; end a table's name in .csv"
    return "being in a format that linlab does not know; unpack it, or save it as .csv"


def _data_like(folder: Path, depth: int = 4) -> Iterator[Path]:
    suffixes = (*discover.READ, *discover.TEXT, *discover.FOREIGN, ".names")
    for entry in discover.entries_of(folder):
        if not entry.is_dir():
            if suffix_of(entry) in suffixes or is_packed(entry):
                yield entry
        elif depth and entry.name not in ("samples", "figures", "intermediate"):
            yield from _data_like(entry, depth - 1)
