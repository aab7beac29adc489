"""Open and decode files, and normalise text so that names can be compared."""

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from linlab.data.files import limits
from linlab.data.files.endings import JSON_LINES, LABELS_FILE, LITTER, READ, TEXT
from linlab.errors import LinlabError
from linlab.wording import listed

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
INVISIBLE = dict.fromkeys([0x00, 0x1A, 0x200B, 0xFEFF])
MOST_PACKED = 1100  # gzip and zip shrink nothing by more than this factor
DAMAGED_ZIP = "not a zip file, or damaged; fetch it again"


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open the file to read its bytes, unpacked if its name ends in .gz or .zip."""
    try:
        size = path.stat().st_size
        limits.check_bytes(path, size)
        if is_zip(path):
            with _open_zipped(path) as member:
                yield member
            return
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


def is_zip(path: Path) -> bool:
    """Say whether the file's name marks it as a zip file."""
    return path.suffix.lower() == ".zip"


def is_packed(path: Path) -> bool:
    """Say whether the file's content is compressed, with gzip or in a zip file."""
    return is_gzipped(path) or is_zip(path)


def zipped_table(path: Path) -> Path:
    """Return the name of the one table in a zip file."""
    with _open_zip(path) as archive:
        return Path(_only_table(path, archive).filename)


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise LinlabError(f"{path}: {DAMAGED_ZIP}") from None
    except OSError as error:
        raise LinlabError(f"{path}: {error.strerror}") from None


@contextmanager
def _open_zipped(path: Path) -> Iterator[BinaryIO]:
    """Open the one table in a zip file. `zipfile` gives no more bytes than the size it records."""
    with _open_zip(path) as archive:
        member = _only_table(path, archive)
        limits.check_bytes(path, member.file_size)
        if member.flag_bits & 1:
            raise LinlabError(f"{path}: this zip file is locked by a password; unpack it")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise LinlabError(f"{path}: this zip file uses an unusual compression; unpack it")
        try:
            with archive.open(member) as file:
                yield cast(BinaryIO, file)
        except (zipfile.BadZipFile, NotImplementedError, EOFError, zlib.error, OSError):
            raise LinlabError(f"{path}: {DAMAGED_ZIP}") from None


def _only_table(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """Return the archive's one table. A text file counts only if nothing else is a table."""
    files = [
        member
        for member in archive.infolist()
        if not any(map(LITTER.fullmatch, Path(member.filename).parts))
    ]

    def ending_in(*suffixes: str) -> list[zipfile.ZipInfo]:
        return [member for member in files if member.filename.lower().endswith(suffixes)]

    tables = ending_in(*READ, *JSON_LINES) or ending_in(*TEXT)
    if not tables:
        raise LinlabError(f"{path}: this zip file holds no table, such as a .csv file")
    # Without its declarations or its labels, the table would be misread.
    labels = [m for m in ending_in(".txt") if LABELS_FILE.fullmatch(Path(m.filename).stem)]
    tables = list(dict.fromkeys([*tables, *ending_in(".names"), *labels]))
    if len(tables) > 1:
        names = listed([tidy(member.filename) for member in tables], 4)
        raise LinlabError(
            f"{path}: this zip file holds several data files ({names}); unpack it, and name one"
        )
    return tables[0]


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
