"""A run from start to finish: the lock, the memory limit, Ctrl-C, and what the user is told."""

import atexit
import fcntl
import gc
import json
import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError
from linlab.store import paths
from linlab.wording import counted, joined
from linlab.workflow.engine import Engine, Planned
from linlab.workflow.inventory import Survey
from linlab.workflow.receipts import NEW, Task, changed, receipt_path
from linlab.workflow.terminal import Terminal

LOCK = Path("intermediate/jobs/lock")
FORCED = "the command forced it"
USABLE = 0.85  # of the machine's memory
LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Supervisor:
    """What happens around Snakemake's jobs. As a module, it leaves Ctrl-C to its host."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.terminal = engine, Terminal()
        self.begun, self.interrupted = False, False
        # By first output: each task of the run, and the mark of its receipt before any job.
        self.tasks: dict[str, Task] = {}
        self.marks: dict[str, tuple[int, int] | None] = {}
        if engine.is_main and not engine.is_module:
            engine.hush(self.terminal.progress, lambda: self.interrupted)
            signal.signal(signal.SIGINT, self._interrupt)

    def is_stale(self, task: Task, survey: Survey) -> bool:
        """Say whether a task must be done. A run that will do any first locks the folder."""
        self._begin(survey)
        if self.engine.is_running:
            self._spare_answers(task)
        return bool(task.why_stale(survey.memo))

    def _spare_answers(self, task: Task) -> None:
        """Move aside an answer of `linlab compare` that lies where the task is to write."""
        studies = {Path(*Path(path).parts[:2]) for path in task.outputs}
        for folder in (folder for folder in studies if (folder / paths.MANIFEST).exists()):
            from linlab.store.folder import AnswerFolder  # which imports numpy

            if aside := AnswerFolder(folder).vacate():
                self.engine.forget_files()
                self.terminal.say(f"The answer that linlab compare wrote was moved to {aside}")

    def take_plan(self, plan: list[Planned], survey: Survey) -> None:
        """Note the tasks that a run covers or, in a brief dry run, list those that it would do."""
        if self.engine.is_brief_dry_run:
            _list_work(plan, survey)
        if not (plan and self.engine.is_running):
            return
        self._begin(survey)
        for planned in plan:
            if (name := planned.task.outputs[0]) not in self.tasks:
                if planned.forced and planned.runs and planned.task.receipt():
                    planned.task.withdraw(FORCED)  # which even a cluster's job will see
                self.tasks[name], self.marks[name] = planned.task, _mark(name)

    def _interrupt(self, *_: Any) -> None:
        self.interrupted = True
        self.terminal.say("linlab: interrupted; the same command goes on from here", always=True)
        self.terminal.live = False
        if self.engine.is_local:  # whose jobs were interrupted too, and leave nothing half done
            os._exit(130)
        raise KeyboardInterrupt  # for Snakemake to cancel the cluster's jobs

    def _begin(self, survey: Survey) -> None:
        """Lock the folder and say what was read, once, if jobs are to be run."""
        if self.begun or not self.engine.is_running:
            return
        self.begun = True
        LOCK.parent.mkdir(parents=True, exist_ok=True)
        try:  # held until this process ends, however it ends; jobs do not inherit it
            fcntl.flock(os.open(LOCK, os.O_CREAT | os.O_RDWR, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LinlabError("another run is using this folder; wait for it or stop it") from None
        survey.memo.save()  # for a cluster's jobs, each of which reads the Snakefile again
        if self.engine.is_local:
            self.engine.run_locally_within(machine_memory())
        terminal = self.terminal
        terminal.log = self.engine.log
        terminal.quiet = self.engine.is_quiet or self.engine.is_module
        if survey.inventory.samples:
            terminal.say("pp3data/ holds no data, so this run uses the samples in pp3data/samples/")
        read = [f"{name}: {facts['description']}" for name, facts in survey.facts.items()]
        terminal.section("Read", read, 6)
        terminal.section("Passed over", survey.remarks, 4)
        if not self.engine.prints_commands:
            terminal.animate()
        atexit.register(self._end, survey)  # Snakemake skips `onsuccess` in a module, or if idle

    def _end(self, survey: Survey) -> None:
        """Clear away the stand-ins, say what came of the run, and exit with 1 if any failed."""
        self.terminal.settle()
        survey.memo.save()
        gc.freeze()  # or Python searches all of Snakemake for garbage before it ends
        if self.interrupted or not self.tasks or not self.engine.is_finished:
            return
        failures, made, remade = dict(survey.failures), set[str](), []
        for name, task in self.tasks.items():
            found = task.receipt()
            failures |= found.get("failures", {})
            if found.get("detail"):
                self.terminal.record(f"{task.title}: {found['detail']}")
            written = {path for path in task.outputs if found.get("digests", {}).get(path)}
            for path in map(Path, set(task.outputs) - written):
                if path.exists() and not path.stat().st_size:
                    path.unlink()
            made |= written
            if written and _mark(name) != self.marks[name] and found["reason"] != NEW:
                remade.append((task, found["reason"]))
        self._tell_remade(remade)
        self._tell_findings(survey, made)
        if failures:
            lines = [f"{title}: {cause}" for title, cause in failures.items()]
            self.terminal.section("Missing, and to be tried again next time", lines, 8, always=True)
            os._exit(1)

    def _tell_remade(self, remade: list[tuple[Task, str]]) -> None:
        """Say in one line which results were made again, and the first causes. Log each one's."""
        if remade:
            knock_on = {changed(path) for task, _ in remade for path in task.outputs}
            causes = (reason for _, reason in remade if reason not in knock_on)
            titles = _few([task.title for task, _ in remade], 3, "more result")
            self.terminal.say(f"Made again, {_because(causes)}: {titles}")
            self.terminal.record("\n".join(f"  {task.title}: {why}" for task, why in remade))

    def _tell_findings(self, survey: Survey, made: set[str]) -> None:
        """Show the cautions and findings in the files that were `made`, and where to read on."""
        cautions = [
            f"{k}: {text}" for k, facts in survey.facts.items() for text in facts["cautions"]
        ]
        findings = []
        for study in survey.studies:
            if (path := paths.FINDINGS.format(study=study)) in made:
                found = json.loads(Path(path).read_bytes())
                cautions += found["cautions"]
                lines = found["findings"]
                if (path := paths.ADVICE.format(study=study)) in made:
                    lines = json.loads(Path(path).read_bytes())
                findings += [f"{study} on {line}" for line in lines]
        self.terminal.section("Cautions", list(dict.fromkeys(cautions)), 6)
        self.terminal.section("Findings", findings, 20)
        reports = [paths.REPORT, *(paths.ANSWERS.format(study=study) for study in survey.studies)]
        if handed_in := sorted(path for path in made if path.endswith((".zip", "everything.pdf"))):
            self.terminal.say(f"To hand in: {' and '.join(handed_in)}")
        if report := next(filter(made.__contains__, reports), None):
            self.terminal.say(f"The report is {Path(report).resolve()}")
        elif any(path.startswith("figures/") for path in made):
            self.terminal.say(f"The results are in {Path('figures').resolve()}")
        if self.terminal.log and self.terminal.total:
            self.terminal.say(f"The log is {os.path.relpath(self.terminal.log)}")


def machine_memory() -> int:
    """Return the MB that local jobs may take together, of the machine's or the container's."""
    size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit in LIMITS:
        with suppress(OSError, ValueError):
            size = min(size, int(Path(limit).read_text()))
    return int(USABLE * size) // 10**6


def _list_work(plan: list[Planned], survey: Survey) -> None:
    """Print why a run would start, and a line for each stage with the results it would make."""
    stages: dict[str, list[str]] = {}
    causes = []
    for planned in (planned for planned in plan if planned.runs):
        reason = FORCED if planned.forced else planned.task.why_stale(survey.memo)
        if reason or planned.follows:
            stages.setdefault(planned.rule.partition("_")[0], []).append(planned.task.title)
        if reason and not planned.follows:
            causes.append(reason)
    if causes:
        print(f"To be made, {_because(causes)}:")
        for stage, titles in stages.items():
            print(f"  {stage:<10} {len(titles):>4}  {_few(titles, 2, 'other')}")
        print("A result whose inputs come out the same is kept. Add --verbose to see every file.")


def _because(reasons: Iterable[str]) -> str:
    """Return a clause that gives the first two distinct reasons."""
    distinct = list(dict.fromkeys(reasons))
    return f"because {joined(distinct[:2])}{', among other reasons' * (len(distinct) > 2)}"


def _few(items: list[str], most: int, noun: str) -> str:
    """Return the first few distinct items in a phrase, and count the others with `noun`."""
    shown = list(dict.fromkeys(items))[:most]
    rest = len(items) - len(shown)
    return joined([*shown, counted(rest, noun)] if rest else shown)


def _mark(output: str) -> tuple[int, int] | None:
    """Return a mark that changes whenever this result's receipt is written."""
    with suppress(OSError):
        status = receipt_path(output).stat()
        return status.st_ino, status.st_mtime_ns
    return None
