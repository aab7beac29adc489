"""Replace files whole, so that a reader or a crash never meets half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(*paths: Path) -> Iterator[list[Path]]:
    """Drafts to write, with the same suffixes. They replace the paths if the block succeeds."""
    drafts = [path.with_name(f".{os.getpid()}.{path.name}") for path in paths]
    try:
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            draft.replace(path)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
