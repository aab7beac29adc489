"""A job: `python -m linlab.workflow.launch ORDER` does those tasks in the order that are stale.

A task that fails costs its own result and no other, so the job itself succeeds.
"""

import gc
import json
import mmap
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from linlab.errors import NO_MEMORY, LinlabError, in_one_line
from linlab.store.files import replacing
from linlab.workflow import sources
from linlab.workflow.home import HOME, lend_caches
from linlab.workflow.memo import Memo, digest_of
from linlab.workflow.task import Task, Work, receipt


def main(order: dict[str, Any]) -> None:
    lend_caches()
    script, memo = HOME / "scripts" / f"{order['stage']}.py", Memo()
    tasks = [Task(**task) for task in order["tasks"]]
    waiting = [task for task in tasks if order["forced"] or not task.is_fresh(memo)]
    while waiting:
        waiting = _work_through(script, waiting, memo)
    for output in map(Path, order["outputs"]):  # Snakemake insists on them; empty ones go later
        output.touch()
    for path in map(Path, order["inputs"]):  # and on their being newer than every input
        if path.stat().st_mtime > time.time():
            path.touch()


def _work_through(script: Path, tasks: list[Task], memo: Memo) -> list[Task]:
    """Do the tasks in a child process. If one kills it, return those that come after."""
    done = memoryview(mmap.mmap(-1, 8)).cast("q")
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            sources.watch()
            for task in tasks:
                _attempt(script, task, memo)
                done[0] += 1
        finally:
            sys.stdout.flush()
            os._exit(0)  # without the search for garbage, which takes as long as a small task
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if -status == signal.SIGINT:
        time.sleep(1)  # the run had the same Ctrl-C, and is to end before it hears of this job
        sys.exit(130)
    if done[0] < len(tasks):
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        killed = f"was killed, so it probably {NO_MEMORY}"
        task = tasks[done[0]]
        _fail(task, {task.title: killed if -status == signal.SIGKILL else f"crashed ({cause})"})
    return tasks[done[0] + 1 :]


@cache
def _stage(script: Path) -> Callable[[Work], None]:
    """Imports make many objects and no garbage, so the collector waits until they are done."""
    spec = spec_from_file_location("__stage__", script)
    assert spec and spec.loader
    gc.disable()
    spec.loader.exec_module(module := module_from_spec(spec))
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    return module.main


def _attempt(script: Path, task: Task, memo: Memo) -> None:
    receipts = {path: receipt(maker) for path, maker in task.makers.items()}
    failures = {k: v for found in receipts.values() for k, v in found.get("failures", {}).items()}
    needs, parts = (
        {label: Path(path) for label, path in group.items() if "digests" in receipts[path]}
        for group in (task.needs, task.parts)
    )
    if len(needs) < len(task.needs) or (task.parts and not parts):
        return _fail(task, failures or {task.title: "lacks its inputs"})
    try:
        stage = _stage(script)
        with sources.apart(), replacing(*map(Path, task.outputs)) as drafts:
            digests, marks = {path: memo.digest(path) for path in task.read()}, _marks(task)
            stage(Work(dict(task.settings), needs, parts, drafts, failures))
            if marks != _marks(task) or digests != {p: memo.digest(p) for p in digests}:
                raise LinlabError("a file changed while it was being read")
            for output, draft in zip(task.outputs, drafts, strict=True):
                digests[output] = (
                    digest_of(draft) if draft.exists() or output not in task.optional else None
                )
            code = sources.snapshot()
        task.sign(failures, digests=digests, code=code)
    except (Exception, SystemExit) as error:
        _fail(task, {task.title: in_one_line(error)}, traceback.format_exc())


def _marks(task: Task) -> list[tuple[int, int]]:
    """These show even an edit to the user's files that was undone before the task ended."""
    return [(status.st_ino, status.st_ctime_ns) for status in map(os.stat, task.files)]


def _fail(task: Task, failures: dict[str, str], detail: str = "") -> None:
    task.sign(failures, detail=detail)
    for output in [] if task.keeps else task.outputs:
        Path(output).unlink(missing_ok=True)


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_bytes()))
