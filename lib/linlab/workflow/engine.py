"""Everything that linlab asks of Snakemake beyond its documented interface, as of release 9.27."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from linlab.errors import LinlabError
from linlab.workflow.receipts import Task, decode

SHELL_SPECIAL = set("$`\\")  # within double quotes


class Planned(NamedTuple):
    """A task of one of the jobs in Snakemake's graph."""

    task: Task
    rule: str
    runs: bool  # whether Snakemake will start its job
    follows: bool  # whether it will first start a job that makes one of the inputs
    forced: bool  # whether the user asked, with -F, -f or -R, that it be made again


class Engine:
    """Snakemake's `workflow` object, behind names that say what linlab needs of it.

    It is made while the Snakefile is read. `command` begins the shell command of linlab's rules,
    and tells them from those of a workflow that uses linlab as a module.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any], command: str) -> None:
        self.workflow, self.command = workflow, command
        self.is_module = not workflow.modifier.is_main_snakefile()
        self.is_main: bool = workflow.is_main_process  # and not a cluster's job, reading it again
        self.files: list[Path] = (
            [] if self.is_module else list(workflow.overwrite_configfiles or ())
        )
        self.overrides = config if self.is_module else workflow.config_settings.config
        if self.is_module and workflow.modifier.modify_path("figures") != "figures":
            raise LinlabError("as a module, linlab takes no prefix; use a `workdir:` instead")

    @property
    def is_running(self) -> bool:
        """Whether jobs will be run, and not only listed, summarised or touched."""
        flow = self.workflow
        return self.is_main and bool(flow.executor_plugin) and not (flow.dryrun or flow.touch)

    @property
    def is_local(self) -> bool:
        """Whether jobs run on this machine, and not on a cluster."""
        return self.workflow.local_exec

    @property
    def is_finished(self) -> bool:
        """Whether every job that had to run has done so."""
        return not any(self.workflow.dag.needrun_jobs())

    @property
    def is_quiet(self) -> bool:
        """Whether the user gave `--quiet all`."""
        return "all" in map(str, self.workflow.output_settings.quiet or ())

    @property
    def is_brief_dry_run(self) -> bool:
        """Whether the user gave `-n --quiet rules`, as `linlab run -n` does."""
        settings = self.workflow.output_settings
        brief = list(map(str, settings.quiet or ())) == ["rules"]
        return settings.dryrun and brief and not self.is_module

    @property
    def prints_commands(self) -> bool:
        """Whether the user gave `-p`."""
        return self.workflow.output_settings.printshellcmds

    @property
    def log(self) -> Path | None:
        """The run's log file, if it has one."""
        return next(map(Path, self.workflow.logger_manager.get_logfile()), None)

    def forget_files(self) -> None:
        """Drop what Snakemake has remembered of which files exist, after some were moved."""
        self.workflow.iocache.clear()

    def prefer(self, rule: str, other: str) -> None:
        """Do as the directive `ruleorder: rule > other`, which cannot take a computed name."""
        if all(map(self.workflow.modifier.avail_rulename, (rule, other))):  # a host may omit some
            self.workflow.ruleorder(rule, other)

    def judge_by_content(
        self, is_stale: Callable[[Task], bool], on_plan: Callable[[list[Planned]], None]
    ) -> None:
        """Have `is_stale`, and no file's time, decide which of linlab's jobs need to run.

        Snakemake still builds the graph, and adds the jobs that follow from those. `on_plan` is
        given every task once that is settled, before any job starts.
        """
        build = self.workflow._build_dag

        def build_dag() -> None:
            dag = self.workflow.dag
            self._ignore_clock_skew(dag)
            if self.is_main:
                self._judge(dag, is_stale, on_plan)
            else:
                self._decode_wildcards()
            dag.dag_processors.append(SimpleNamespace(process=lambda: self._prepare_remote(dag)))
            build()

        self.workflow._build_dag = build_dag

    def _is_own(self, rule: Any) -> bool:
        return str(rule.shellcmd).startswith(self.command)

    def _own_jobs(self, dag: Any) -> list[Any]:
        """Return linlab's unfinished jobs, each after those that make its inputs."""
        jobs = (job for level in dag.toposorted() for job in sorted(level, key=_first_output))
        return [job for job in jobs if self._is_own(job.rule) and not dag.finished(job)]

    def _judge(
        self, dag: Any, is_stale: Callable[[Task], bool], on_plan: Callable[[list[Planned]], None]
    ) -> None:
        update_needrun, files = dag.update_needrun, set(dag.forcefiles)
        # To force `train` or `plot` is also to force rules such as `train_crossval`.
        families = tuple(f"{rule.name}_" for rule in dag.forcerules if self._is_own(rule))
        tasks: dict[Any, list[Task]] = {}

        def is_forced(job: Any, task: Task) -> bool:
            by_rule = job.rule in dag.forcerules or job.rule.name.startswith(families)
            return by_rule or not files.isdisjoint(task.outputs)

        async def update(**options: Any) -> None:
            jobs = self._own_jobs(dag)
            for job in (job for job in jobs if job not in tasks):  # a checkpoint may add some
                tasks[job] = decode(job.params.tasks)
                if any(is_forced(job, task) or is_stale(task) for task in tasks[job]):
                    dag.forcefiles.update(job.output)
            # Snakemake ignores the time of an `ancient` input, but also that it is being made
            # again. So the jobs that follow others lose the flag for a second pass.
            for file in (file for job in jobs for file in job.input):
                file.flags["ancient"] = True
            await update_needrun(**options)
            if following := set(dag.bfs(dag.depending, *dag.needrun_jobs())) & set(jobs):
                for file in (file for job in following for file in job.input):
                    file.flags.pop("ancient", None)
                await update_needrun()

        def announce() -> None:
            on_plan(
                [
                    Planned(
                        task,
                        job.rule.name,
                        dag.needrun(job),
                        any(map(dag.needrun, dag.job_dependencies(job))),
                        is_forced(job, task),
                    )
                    for job in self._own_jobs(dag)
                    for task in tasks[job]
                ]
            )

        dag.update_needrun = update
        dag.dag_processors.append(SimpleNamespace(process=announce))

    def _ignore_clock_skew(self, dag: Any) -> None:
        """Snakemake fails a job with an input dated in the future, as in a zip from elsewhere."""
        check = dag.check_output_mtime

        async def check_others(job: Any, outputs: Any) -> None:
            if not self._is_own(job.rule):
                await check(job, outputs)

        dag.check_output_mtime = check_others

    def _prepare_remote(self, dag: Any) -> None:
        for job in () if self.is_local else self._own_jobs(dag):
            _quote_for_cluster(job)

    def _decode_wildcards(self) -> None:
        """In a cluster's job, undo the encoding of `_quote_for_cluster`."""
        for name, wildcards in self.workflow.dag_settings.target_jobs or ():
            if self._is_own(self.workflow.get_rule(name)):
                wildcards.update({key: unquote(value) for key, value in wildcards.items()})

    def run_locally_within(self, megabytes: int) -> None:
        """Limit the memory of the jobs that run at once, unless --resources has done so.

        This also lifts the limit on jobs per second, which is meant for clusters and costs 1 s.
        """
        if not {"mem", "mem_mb", "mem_mib"} & set(self.workflow.global_resources.keys()):
            self.workflow.register_resource("mem_mb", megabytes)
        if not self.is_module:
            self.workflow.scheduling_settings.max_jobs_per_timespan = None

    def default_resource(self, name: str, wildcards: Any, **context: Any) -> Any:
        """Return a resource's value from --default-resources, which a rule's own would replace."""
        defaults = self.workflow.resource_settings.default_resources
        if not defaults or name not in defaults.keys():  # noqa: SIM118
            return None
        more = {"rulename": "", "async_run": self.workflow.async_run}
        return defaults[name].evaluate(wildcards, **context, **more).value

    def hush(self, progress: Callable[[int, int], None], is_muted: Callable[[], bool]) -> None:
        """Keep Snakemake's running commentary off the terminal. Its log file has all of it.

        `progress` is told how many jobs are done, and of how many. While `is_muted()`, not even
        errors are shown.
        """
        settings = self.workflow.output_settings
        if (settings.dryrun and not self.is_brief_dry_run) or settings.verbose or not self.is_main:
            return

        def passes(record: logging.LogRecord) -> bool:
            event = str(getattr(record, "event", None))
            if event == "progress":
                progress(record.done, record.total)  # type: ignore[attr-defined]
            told = record.levelno > logging.INFO or event == "shellcmd"
            return not is_muted() and (told or str(record.msg).startswith("Nothing to be done"))

        for handler in self.workflow.logger_manager.logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(passes)


def _first_output(job: Any) -> str:
    return next(map(str, job.output), "")


def _quote_for_cluster(job: Any) -> None:
    """Keep awkward names out of the command that starts this job on a cluster's node.

    Snakemake splits its wildcards at commas, and the Slurm executor lets a shell expand it. So
    the wildcards are percent-encoded, and an input that a shell would alter is not listed among
    the files to wait for. The node waits for every input in any case.
    """
    [spec] = type(job).get_target_spec(job)
    encoded = {key: quote(value) for key, value in spec.wildcards_dict.items()}
    awaited = [file for file in type(job).get_wait_for_files(job) if not SHELL_SPECIAL & set(file)]
    job.get_target_spec = lambda: [spec._replace(wildcards_dict=encoded)]
    job.get_wait_for_files = lambda: awaited
