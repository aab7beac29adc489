"""Replace files whole, so that a reader or a crash never meets half of one."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(*paths: Path) -> Iterator[list[Path]]:
    """Drafts to write, with the same suffixes. If the block succeeds they replace the paths,
    and a path whose draft was not written is removed."""
    drafts = [path.with_name(f".{os.getpid()}.{path.name}") for path in paths]
    try:
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            if draft.exists():
                draft.replace(path)
            else:
                path.unlink(missing_ok=True)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    """The file is left alone if it already says this."""
    text = json.dumps(value).encode()
    if not (path.is_file() and path.read_bytes() == text):
        with replacing(path) as (draft,):
            draft.write_bytes(text)
