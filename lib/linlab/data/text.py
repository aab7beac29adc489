"""From bytes to text, and when two pieces of text are the same."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from linlab.errors import LinlabError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
MISSING = frozenset({"", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
INVISIBLE = dict.fromkeys([0x00, 0x1A, 0x200B, 0xFEFF])


def read_text(path: Path) -> str:
    """The file's text, with a line feed at each line's end."""
    from charset_normalizer import from_bytes  # clean numeric files never need it

    try:
        data = path.read_bytes()
    except OSError as error:
        raise LinlabError(f"{path}: {error.strerror}") from None
    # Its statistics are made for prose and mistake tables, so give them next to nothing to judge:
    # the first encoding in which the whole file is valid then wins.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=99, cp_isolation=ENCODINGS).best()
    if match is None:
        raise LinlabError(f"{path}: not text in a known encoding; save it as CSV in UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> Iterator[str]:
    """One line at a time, so that a large text is never held twice."""
    return (match[0] for match in re.finditer(r".+\n?|\n", text))


def tidy(cell: str) -> str:
    """The cell without what nobody sees: padding, control marks, the way accents are stored."""
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def folded(word: str) -> str:
    """What is left of a word when letter case and width do not count."""
    return unicodedata.normalize("NFKC", word).casefold()


def is_missing(word: str) -> bool:
    return word.lower() in MISSING


def position(name: str, names: Sequence[str]) -> int | None:
    """Where `name` is among `names`, as spelled or else in another letter case."""
    if name in names:
        return names.index(name)
    wanted = folded(tidy(name))
    return next((i for i, other in enumerate(names) if folded(other) == wanted), None)


def listed(words: Sequence[str], most: int = 8) -> str:
    """The first few words, for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(word[:60] for word in words[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
