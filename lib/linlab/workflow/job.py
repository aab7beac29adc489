"""A job: a stage's script, run on those of the job's tasks that are stale.

A task that fails costs its own result and no other. Its receipt records the cause, empty files
stand in for its outputs until the run ends, and the job itself succeeds. scripts/run.sh starts
`main`, and `recover` if the process dies.
"""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from linlab.errors import NO_MEMORY, LinlabError, in_one_line
from linlab.store.files import digest_of, replacing
from linlab.workflow import sources
from linlab.workflow.home import HOME, lend_caches
from linlab.workflow.receipts import Memo, Named, Task, decode, encode, receipt_of

FINISHED = 99  # the exit status of `main`; a learner that ends the process may well do so with 0
RESULTS = ("intermediate/", "figures/")


class Work(NamedTuple):
    """A task as its script sees it. `input` and `output` hold paths by their names in the rule.

    A list of inputs lacks any result that failed. The outputs are drafts, which take their places
    only if the script succeeds.
    """

    settings: dict[str, Any]
    input: SimpleNamespace
    output: SimpleNamespace
    made: set[Path]  # all the inputs that are there
    failures: dict[str, str]  # why the others are missing, by title


def main() -> None:
    """Run the script that the first argument names on the stale tasks of standard input."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lend_caches()
    sources.watch()
    memo = Memo()
    for task in decode(sys.stdin.read()):
        if reason := task.why_stale(memo):
            task.withdraw("the last run was interrupted", started=True)
            _attempt(HOME / "scripts" / sys.argv[1], task, memo, reason)
        _stand_in(task)
    sys.stdout.flush()
    os._exit(FINISHED)  # without the search for garbage, which takes as long as a small task


def recover() -> None:
    """Record the failure of the task that ended `main`, and print the tasks that follow it.

    The first argument is the exit status of `main`, as the shell gives it.
    """
    tasks, status = decode(sys.stdin.read()), int(sys.argv[1])
    started = [i for i, task in enumerate(tasks) if task.receipt().get("started")]
    if not started:
        sys.exit(f"linlab: a job ended with status {status} outside its tasks")
    if status - 128 == signal.SIGKILL:
        cause = f"was killed, so it probably {NO_MEMORY}"
    elif status - 128 in signal.valid_signals():
        cause = f"crashed ({signal.strsignal(status - 128)})"
    else:
        cause = f"crashed (exit status {status})"
    culprit, *rest = tasks[started[0] :]
    _fail(culprit, {culprit.title: cause})
    _stand_in(culprit)
    print(encode(rest))


def _attempt(script: Path, task: Task, memo: Memo, reason: str) -> None:
    """Make the task's result if it can be made, and sign its receipt either way."""
    receipts = {p: found for p in task.inputs if p.startswith(RESULTS) and (found := receipt_of(p))}
    failures = {k: v for found in receipts.values() for k, v in found.get("failures", {}).items()}
    missing = {path for path, found in receipts.items() if "digests" not in found}
    needed = {path for path in task.input.values() if isinstance(path, str)}
    listed = receipts.keys() - needed  # it can go on with any one of these
    if needed & missing or (listed and listed <= missing):
        return _fail(task, failures or {task.title: "lacks its inputs"})
    try:
        stage = _stage(script)
        with sources.apart(), replacing(*map(Path, task.outputs)) as files:
            inputs = {path: Path(path) for path in task.inputs if path not in missing}
            drafts = dict(zip(task.outputs, files, strict=True))
            digests, marks = {path: memo.digest(path) for path in task.inputs}, _marks(task)
            named = _named(task.input, inputs), _named(task.output, drafts)
            stage(Work(deepcopy(task.settings), *named, set(inputs.values()), failures))
            if marks != _marks(task) or digests != {path: memo.digest(path) for path in digests}:
                raise LinlabError("a file changed while it was being read")
            digests |= {k: digest_of(v) if v.exists() else None for k, v in drafts.items()}
            code = sources.snapshot()
        task.sign(failures, digests=digests, code=code, reason=reason)
    except (Exception, SystemExit) as error:
        _fail(task, {task.title: in_one_line(error)}, traceback.format_exc())


@cache
def _stage(script: Path) -> Callable[[Work], None]:
    """Import a script and return its `main`.

    Imports make many objects and no garbage, so the collector waits until they are done.
    """
    spec = spec_from_file_location("__stage__", script)
    assert spec and spec.loader
    gc.disable()
    spec.loader.exec_module(module := module_from_spec(spec))
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    return module.main


def _named(files: Named, paths: Mapping[str, Path]) -> SimpleNamespace:
    """Replace each of a rule's files by its entry in `paths`, and drop those that have none."""
    return SimpleNamespace(
        **{
            name: paths[one] if isinstance(one, str) else [paths[p] for p in one if p in paths]
            for name, one in files.items()
        }
    )


def _marks(task: Task) -> list[tuple[int, int]]:
    """Return marks that show even an edit to the user's files that was undone in mid-task."""
    own = (path for path in task.inputs if not path.startswith(RESULTS))
    return [(status.st_ino, status.st_ctime_ns) for status in map(os.stat, own)]


def _fail(task: Task, failures: dict[str, str], detail: str = "") -> None:
    task.sign(failures, detail=detail)
    for output in [] if task.keeps else task.outputs:
        Path(output).unlink(missing_ok=True)


def _stand_in(task: Task) -> None:
    """Leave an empty file for each output that was not made, as Snakemake insists on them all."""
    for output in map(Path, task.outputs):
        if not output.exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            output.touch()
