"""Replace files whole, so that a reader or a crash never meets half of one."""

import hashlib
import json
import os
import platform
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError

# A draft's name holds its machine and its process, so that a later run can tell if it is abandoned.
DRAFT = f".draft-{zlib.crc32(platform.node().encode()):08x}-"


@contextmanager
def replacing(*paths: Path) -> Iterator[list[Path]]:
    """Yield a draft to write for each of the paths, with the same suffix.

    If the block succeeds, the drafts replace the paths, and a path whose draft was not written is
    removed. Drafts that a killed process left in the same folders are removed first.
    """
    drafts = [path.with_name(f"{DRAFT}{os.getpid()}.{path.name}") for path in paths]
    try:
        for folder in {path.parent for path in paths}:
            folder.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts(folder)
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            if draft.exists():
                draft.replace(path)
            else:
                path.unlink(missing_ok=True)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{DRAFT}[0-9]*"):
        from psutil import pid_exists  # imported late, as it is seldom needed

        process = draft.name.removeprefix(DRAFT).partition(".")[0]
        if process.isdecimal() and not pid_exists(int(process)):
            draft.unlink(missing_ok=True)


def protect_inputs(inputs: Iterable[Path | None], outputs: Iterable[Path], fix: str) -> None:
    """Refuse to go on if one of the outputs is one of the inputs, under any name.

    `fix` ends the message, and says what the user can do.
    """
    existing = [path for path in outputs if path.exists()]
    for source in inputs:
        if source and source.exists() and any(map(source.samefile, existing)):
            raise LinlabError(f"{source} is an input, and the results would replace it; {fix}")


def digest_of(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: Any) -> None:
    """Write `value` as JSON. The file is left alone if it already says this."""
    text = json.dumps(value).encode()
    if not (path.is_file() and path.read_bytes() == text):
        with replacing(path) as (draft,):
            draft.write_bytes(text)
