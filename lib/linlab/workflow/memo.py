"""Answers remembered between runs, so that a run with nothing to do reads and imports little."""

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from linlab.store.files import replacing

SETTLED_SECONDS = 2  # the coarsest file times in use


class Memo:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.entries: dict[str, list[Any]] = json.loads(path.read_bytes())
        except (OSError, ValueError):
            self.entries = {}
        self.changed = False

    def recall(self, slot: str, key: Any, compute: Callable[[], Any]) -> Any:
        """`compute()` as JSON gives it back; it runs only if `key` differs from last time."""
        key = hashlib.sha256(json.dumps(key, default=str).encode()).hexdigest()
        if self.entries.get(slot, [None])[0] != key:
            self.entries[slot], self.changed = [key, json.loads(json.dumps(compute()))], True
        return self.entries[slot][1]

    def digest(self, path: Path) -> str:
        """The file's SHA-256. Any write moves a file's ctime, even one that keeps its mtime."""

        def compute() -> str:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()

        stat = path.stat()
        if time.time() - stat.st_ctime < SETTLED_SECONDS:
            return compute()
        key = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        return self.recall(f"digest {path}", key, compute)

    def save(self) -> None:
        if self.changed and self.path.parent.is_dir():
            with replacing(self.path) as (draft,):
                draft.write_text(json.dumps(self.entries))
