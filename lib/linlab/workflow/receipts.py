"""Freshness by content: each result has a receipt that records everything that made it."""

import hashlib
import json
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linlab.store.files import digest_of, write_json
from linlab.workflow import sources

FOLDER = Path("intermediate/receipts")
MEMO = Path("intermediate/jobs/memo.json")
SETTLED_SECONDS = 2  # the coarsest file times in use
NEW = "there was no earlier result"

Named = dict[str, str | list[str]]  # a rule's files by name, as in its `input:` or `output:`


class Memo:
    """A cache of digests and other answers, kept between runs so that an idle run reads little.

    It only saves work: without its file, every answer is the same.
    """

    def __init__(self) -> None:
        try:
            self.digests, self.answers = json.loads(MEMO.read_bytes())
        except (OSError, ValueError):
            self.digests, self.answers = {}, {}
        self.code: dict[str, str | None] = {}

    def digest(self, path: Path | str) -> str | None:
        """Return a file's SHA-256, or None if there is no such file.

        A remembered digest holds while the file's ctime does, which every write moves.
        """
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

    def code_change(self, code: sources.Snapshot) -> str:
        """Say which file or library differs from a `sources.snapshot`, or return "" if none."""
        for name, digest in code["files"].items():
            if name not in self.code:
                self.code[name] = self.digest(sources.located(name))
            if self.code[name] != digest:
                return f"{sources.shown(name)} changed"
        for name, version in code["libraries"].items():
            if sources.installed().get(name) != version:
                return f"the version of {name} changed"
        return ""

    def recall(self, slot: str, key: Any, compute: Callable[[], Any], within: str = "") -> Any:
        """Return `compute()` as JSON gives it back, remembered under the name `slot`.

        It is computed again if `key` or the code has changed. `within` narrows that code to the
        files whose names begin with it.
        """
        known = self.answers.get(slot)
        key = hashlib.sha256(json.dumps(key, default=str).encode()).hexdigest()
        if not known or known["key"] != key or self.code_change(known["code"]):
            answer, code = json.loads(json.dumps(compute())), sources.snapshot()
            code["files"] = {k: v for k, v in code["files"].items() if k.startswith(within)}
            self.answers[slot] = {"key": key, "code": code, "answer": answer}
        return self.answers[slot]["answer"]

    def save(self) -> None:
        """Write the cache for the next run."""
        write_json(MEMO, [self.digests, self.answers])


@dataclass
class Task:
    """The making of one result. A job holds one task, or one for each learner of a batch."""

    title: str  # such as "lda on A"
    settings: dict[str, Any]
    input: Named
    output: Named  # the first is the result proper; if it is a list, its files are copies
    reads: list[str] = field(default_factory=list)  # other files, which no rule makes
    keeps: bool = False  # whether its earlier outputs stay when it fails

    @property
    def inputs(self) -> list[str]:
        """The paths of all the files that it reads."""
        return list(dict.fromkeys([*_flat(self.input), *self.reads]))

    @property
    def outputs(self) -> list[str]:
        """The paths of all the files that it writes."""
        return _flat(self.output)

    @property
    def copies(self) -> list[str]:
        """The paths of the result proper and of its copies. Each has the same receipt."""
        return _listed(next(iter(self.output.values())))

    def receipt(self) -> dict[str, Any]:
        """Return its receipt, as `receipt_of` does."""
        return receipt_of(self.outputs[0])

    def why_stale(self, memo: Memo) -> str:
        """Say why the result must be made, as a clause to follow "because", or return "".

        Only content counts. The files' times have no say.
        """
        found = self.receipt()
        if "pending" in found:
            return found["pending"]
        if found.get("failures"):
            return "the last run left a result missing"
        if "digests" not in found or not all(map(receipt_of, self.copies[1:])):
            return NEW
        digests, inputs = found["digests"], self.inputs
        if inputs != found["inputs"]:
            return _list_change(found["inputs"], inputs)
        for path in inputs:
            if memo.digest(path) != digests[path]:
                return changed(path)
        if json.dumps(found["settings"]) != json.dumps(self.settings):
            return f"the setting {_changed_key(found['settings'], self.settings)} changed"
        if change := memo.code_change(found["code"]):
            return change
        for path in self.outputs:
            if path not in digests or memo.digest(path) != digests[path]:
                return f"{path} was missing or altered"
        return ""

    def withdraw(self, reason: str, started: bool = False) -> None:
        """Make the result stale, for this reason, until a new receipt is signed."""
        write_json(receipt_path(self.outputs[0]), {"pending": reason, "started": started})

    def sign(self, failures: Mapping[str, str], **evidence: Any) -> None:
        """Write the receipt.

        `failures` gives causes by title: its own, or those of the inputs that it did without.
        The `evidence` of a result that was made holds its `digests` and `code`.
        """
        record = {"failures": failures, "settings": self.settings, "inputs": self.inputs}
        for path in reversed(self.copies):  # the first, which says that all is done, goes last
            write_json(receipt_path(path), record | evidence)


def encode(tasks: Iterable[Task]) -> str:
    """Return the tasks as the one line of JSON that a job is given."""
    return json.dumps(list(map(vars, tasks)))


def decode(text: str) -> list[Task]:
    """Return the tasks that `encode` wrote."""
    return [Task(**fields) for fields in json.loads(text)]


def receipt_path(output: str) -> Path:
    """Return the receipt's file for the task whose first output is `output`."""
    return FOLDER / f"{output.removeprefix('intermediate/')}.json"


def receipt_of(output: str) -> dict[str, Any]:
    """Return the receipt of the task whose first output this is, or {} if none can be read."""
    try:
        found = json.loads(receipt_path(output).read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def changed(path: str) -> str:
    """Return the reason that `Task.why_stale` gives when this input has other content."""
    return f"{path} changed"


def _flat(files: Named) -> list[str]:
    return [path for one in files.values() for path in _listed(one)]


def _listed(files: str | list[str]) -> list[str]:
    return [files] if isinstance(files, str) else files


def _list_change(before: list[str], now: list[str]) -> str:
    for path in now:
        if path not in before:
            return f"{path} is a new input"
    for path in before:
        if path not in now:
            return f"{path} is no longer an input"
    return "the order of the inputs changed"


def _changed_key(before: Mapping[str, Any], now: Mapping[str, Any], outer: str = "order") -> str:
    """Return the innermost key under which two unequal mappings first differ."""
    for key in (*now, *before):
        old, new = before.get(key), now.get(key)
        if (key in before) != (key in now) or json.dumps(old) != json.dumps(new):
            nested = isinstance(old, dict) and isinstance(new, dict)
            return _changed_key(before[key], now[key], key) if nested else key
    return outer
