"""A script's side of a job: `script.py STAMP INPUT ... -- OUTPUT ...`."""

import gc
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError, one_line_errors, say
from linlab.store.files import replacing

PROGRESS_SECONDS = 15


@dataclass
class Job:
    name: str
    settings: dict[str, Any]
    inputs: list[Path]
    outputs: list[Path]
    reported: float = field(default_factory=time.monotonic)

    def progress(self, done: int, total: int) -> None:
        if time.monotonic() - self.reported > PROGRESS_SECONDS:
            self.reported = time.monotonic()
            say(f"{self.name}: {done} of {total} fits")


@contextmanager
def running() -> Iterator[Job]:
    """The job that the command line describes. Its outputs appear whole, or not at all."""
    gc.freeze()
    gc.enable()
    divide = sys.argv.index("--")
    stamp, *inputs = map(Path, sys.argv[1:divide])
    before = [path.stat().st_mtime_ns for path in (stamp, *inputs)]
    order = json.loads(stamp.read_bytes())
    with (
        one_line_errors(f"linlab: {order['job']}"),
        replacing(*map(Path, sys.argv[divide + 1 :])) as outputs,
    ):
        yield Job(order["job"], order["settings"], inputs, outputs)
        # A job can outlive a killed run. It must not overwrite what a later run has asked for.
        if before != [path.stat().st_mtime_ns for path in (stamp, *inputs)]:
            raise LinlabError("its inputs were replaced while it ran")
