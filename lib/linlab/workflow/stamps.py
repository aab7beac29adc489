"""A stamp is the first input of a job: its settings, and digests of its raw data and its code.

It is rewritten only when that content changes. Snakemake's own checks miss an edited module, or a
file replaced by one with an older time; a stamp turns each into a newer input.
"""

import atexit
import fcntl
import json
import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError
from linlab.store.files import replacing
from linlab.workflow.code import Code
from linlab.workflow.home import HOME
from linlab.workflow.memo import Memo

FOLDER = Path("intermediate/stamps")


class Stamps:
    """Only the `main` process writes; a cluster's jobs read the Snakefile again, and must not."""

    def __init__(self, main: bool) -> None:
        self.main = main
        if main:
            FOLDER.mkdir(parents=True, exist_ok=True)
            _lock(FOLDER / "lock")
        self.memo = Memo(FOLDER / "memo.json")
        self.code = Code(self.memo)
        self._code_of = cache(self._fingerprints)
        if main:
            atexit.register(self.memo.save)

    def _fingerprints(self, script: str, *modules: str) -> dict[str, str]:
        return self.code.fingerprints(modules, HOME / "scripts" / f"{script}.py")

    def content(
        self,
        script: str,
        job: str,
        settings: Mapping[str, Any],
        modules: Iterable[str] = (),
        files: Iterable[Path] = (),
    ) -> dict[str, Any]:
        """`modules` are those that the script imports by name; `files` those that no job makes."""
        return {
            "job": f"{script} {job}".strip(),
            "settings": settings,
            "files": [(path.name, self.memo.digest(path)) for path in files],
            "code": self._code_of(script, *modules),
        }

    def write(self, content: Mapping[str, Any]) -> str:
        """Each has a folder to itself: Snakemake lists a folder once, and misses later files."""
        path = FOLDER / content["job"].replace(" ", "/", 1) / "stamp.json"
        text = json.dumps(content).encode()
        if self.main and not (path.exists() and path.read_bytes() == text):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as (draft,):
                draft.write_bytes(text)
        return str(path)


def _lock(path: Path) -> None:
    """Held until this process ends, however it ends; jobs do not inherit it."""
    try:
        fcntl.flock(os.open(path, os.O_CREAT | os.O_RDWR, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise LinlabError("another run is using this folder; wait for it or stop it") from None
