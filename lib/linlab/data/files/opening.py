"""From bytes to text, and when two pieces of text are the same."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from linlab.data.files import limits
from linlab.errors import LinlabError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
INVISIBLE = dict.fromkeys([0x00, 0x1A, 0x200B, 0xFEFF])
MOST_PACKED = 1100  # gzip shrinks nothing by more than this factor


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's content, unpacked if its name ends in .gz."""
    try:
        size = path.stat().st_size
        limits.check_bytes(path, size)
        if not is_packed(path):
            with path.open("rb") as file:
                yield file
            return
        with gzip.open(path) as packed:
            if size * MOST_PACKED > limits.MAX_BYTES:
                limits.check_bytes(path, packed.seek(limits.MAX_BYTES + 1, io.SEEK_SET))
                packed.rewind()
            yield cast(BinaryIO, packed)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise LinlabError(f"{path}: not a gzip file, or cut short; fetch it again") from None
    except OSError as error:
        raise LinlabError(f"{path}: {error.strerror}") from None


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_text(path: Path) -> str:
    """The file's text, with a line feed at each line's end."""
    from charset_normalizer import from_bytes  # clean numeric files never need it

    with open_bytes(path) as file:
        data = file.read()
    # Its statistics are made for prose and mistake tables, so give them next to nothing to judge:
    # the first encoding in which the whole file is valid then wins.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=99, cp_isolation=ENCODINGS).best()
    if match is None:
        raise LinlabError(f"{path}: not text in a known encoding; save it as CSV in UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def next_line(path: Path, file: TextIO) -> str:
    line = file.readline(limits.MAX_LINE)
    if len(line) == limits.MAX_LINE:
        raise LinlabError(f"{path}: a line passes the limit of {limits.MAX_LINE:,} characters")
    return line


def lines_of(text: str) -> Iterator[str]:
    """One line at a time, so that a large text is never held twice."""
    return (match[0] for match in re.finditer(r".+\n?|\n", text))


def tidy(cell: str) -> str:
    """The cell without what nobody sees: padding, control marks, the way accents are stored."""
    if cell.isascii() and cell.isprintable():
        return " ".join(cell.split())
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def folded(word: str) -> str:
    """What is left of a word when letter case and width do not count."""
    return unicodedata.normalize("NFKC", word).casefold()


def position(name: str, names: Sequence[str], numbered: bool = False) -> int | None:
    """Where `name` is among `names`: as spelled, in another letter case, or as a number from 1."""
    if name in names:
        return names.index(name)
    wanted = folded(tidy(name))
    found = next((i for i, other in enumerate(names) if folded(other) == wanted), None)
    if found is None and numbered and wanted.isdecimal() and 0 < float(wanted) <= len(names):
        return int(wanted) - 1
    return found
