"""Open and decode files, and normalise text so that names can be compared."""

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
    """Open the file to read its bytes, decompressed if its name ends in .gz."""
    try:
        size = path.stat().st_size
        limits.check_bytes(path, size)
        if not is_gzipped(path):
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


def is_gzipped(path: Path) -> bool:
    """Say whether the file's name marks it as compressed with gzip."""
    return path.suffix.lower() == ".gz"


def read_text(path: Path) -> str:
    """Return the file's text, in whichever of `ENCODINGS` fits, with line feeds as line ends."""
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
    """Return the file's next line, or empty text at its end. An overlong line is refused."""
    line = file.readline(limits.MAX_LINE)
    if len(line) == limits.MAX_LINE:
        raise LinlabError(f"{path}: a line passes the limit of {limits.MAX_LINE:,} characters")
    return line


def lines_of(text: str) -> Iterator[str]:
    """Yield one line at a time, so that a large text is never held twice."""
    return (match[0] for match in re.finditer(r".+\n?|\n", text))


def tidy(cell: str) -> str:
    """Return the cell without extra spaces or invisible characters, and with accents composed."""
    if cell.isascii() and cell.isprintable():
        return " ".join(cell.split())
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def tidied(cells: list[str]) -> list[str]:
    """Return `tidy` of each cell. A thousand at a time are passed if none of them needs it."""
    result = []
    for start in range(0, len(cells), 1000):
        some = cells[start : start + 1000]
        joined = " ".join(["", *some, ""])
        clean = joined.isascii() and joined.isprintable() and "  " not in joined
        result += some if clean else list(map(tidy, some))
    return result


def folded(word: str) -> str:
    """Return the word in a form that ignores letter case and character width."""
    return unicodedata.normalize("NFKC", word).casefold()


def position(name: str, names: Sequence[str], numbered: bool = False) -> int | None:
    """Return the index of `name` in `names`, as spelled or in another letter case; or None.

    If `numbered`, the name may also be a position, counted from 1.
    """
    if name in names:
        return names.index(name)
    wanted = folded(tidy(name))
    found = next((i for i, other in enumerate(names) if folded(other) == wanted), None)
    if found is None and numbered and wanted.isdecimal() and 0 < float(wanted) <= len(names):
        return int(wanted) - 1
    return found
