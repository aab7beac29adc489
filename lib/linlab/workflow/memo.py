"""Answers remembered between runs, so that a run with nothing to do reads and imports little."""

import hashlib
import json
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from linlab.store.files import write_json
from linlab.workflow import sources

PATH = Path("intermediate/jobs/memo.json")
SETTLED_SECONDS = 2  # the coarsest file times in use


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Memo:
    """It only saves work: without it, every answer is the same."""

    def __init__(self) -> None:
        try:
            self.digests, self.answers = json.loads(PATH.read_bytes())
        except (OSError, ValueError):
            self.digests, self.answers = {}, {}
        self.code: dict[str, str | None] = {}

    def digest(self, path: Path | str) -> str | None:
        """The file's SHA-256, if it exists. Any write moves its ctime, which no tool can set."""
        try:
            status = Path(path).stat()
            mark = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            if not stat.S_ISREG(status.st_mode):
                return None
            if (known := self.digests.get(str(path))) and known[0] == mark:
                return known[1]
            settled = time.time() - status.st_ctime > SETTLED_SECONDS
            found = digest_of(Path(path))
        except OSError:
            return None
        if settled:
            self.digests[str(path)] = [mark, found]
        return found

    def is_current(self, code: sources.Snapshot) -> bool:
        """Whether the files and libraries of a `sources.snapshot` are as they were."""
        for name in code["files"].keys() - self.code.keys():
            self.code[name] = self.digest(sources.located(name))
        same = code["files"].items() <= self.code.items()
        return same and code["libraries"].items() <= sources.installed().items()

    def recall(self, slot: str, key: Any, compute: Callable[[], Any], within: str = "") -> Any:
        """`compute()` as JSON gives it back. It runs again if `key` or its code has changed.

        `within` narrows that code to one folder.
        """
        known = self.answers.get(slot)
        if not (known and known["key"] == fingerprint(key) and self.is_current(known["code"])):
            answer, code = json.loads(json.dumps(compute())), sources.snapshot()
            code["files"] = {k: v for k, v in code["files"].items() if k.startswith(within)}
            self.answers[slot] = {"key": fingerprint(key), "code": code, "answer": answer}
        return self.answers[slot]["answer"]

    def save(self) -> None:
        write_json(PATH, [self.digests, self.answers])
