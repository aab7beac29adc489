"""A task makes one result. Its receipt holds the digests of all that really made it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from linlab.store.files import write_json
from linlab.workflow.memo import Memo, fingerprint


@dataclass
class Task:
    """Its stage's script is given the paths in `needs` and `parts` by their labels."""

    name: str  # such as train/curves/A/lda
    title: str  # for people
    settings: dict[str, Any]
    outputs: list[str]
    needs: dict[str, str] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)  # it goes on if at least one was made
    files: list[str] = field(default_factory=list)  # what it reads that no task makes
    makers: dict[str, str] = field(default_factory=dict)  # the task behind each need and part
    keeps: bool = False  # whether its earlier outputs stay when it fails
    optional: list[str] = field(default_factory=list)  # outputs that it may have no reason to write

    def read(self) -> list[str]:
        return [*self.needs.values(), *self.parts.values(), *self.files]

    def is_fresh(self, memo: Memo) -> bool:
        """Whether nothing has changed since it succeeded. Clocks have no say."""
        found = receipt(self.name)
        return (
            not found.get("failures", True)
            and found["settings"] == fingerprint([self.settings, self.needs, self.parts])
            and memo.is_current(found["code"])
            and found["digests"] == {p: memo.digest(p) for p in (*self.read(), *self.outputs)}
        )

    def sign(self, failures: dict[str, str], **evidence: Any) -> None:
        """`failures`, by title, are its own or those that left it a part short."""
        settings = fingerprint([self.settings, self.needs, self.parts])
        write_json(_path(self.name), {"failures": failures, "settings": settings, **evidence})


class Work(NamedTuple):
    """A task as its script sees it. The outputs are drafts, which appear whole or not at all."""

    settings: dict[str, Any]
    needs: dict[str, Path]
    parts: dict[str, Path]
    outputs: list[Path]
    failures: dict[str, str]  # why any parts are missing


def receipt(name: str) -> dict[str, Any]:
    """Empty, if there is none to trust."""
    try:
        found = json.loads(_path(name).read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _path(name: str) -> Path:
    return Path(f"intermediate/receipts/{name}.json")
