"""All that linlab asks of Snakemake beyond its documented interface. Checked against 9.27."""

import logging
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError


class Engine:
    """Made while the Snakefile is read. Most of it answers only once the graph is being built."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self.workflow = workflow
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
        return self.workflow.local_exec

    @property
    def is_finished(self) -> bool:
        return not any(self.workflow.dag.needrun_jobs())

    @property
    def is_quiet(self) -> bool:
        return any(str(choice) == "all" for choice in self.workflow.output_settings.quiet or ())

    def is_forced(self, output: str) -> bool:
        """Whether the user asked, with -F, -f or -R, that this be made again."""
        dag = self.workflow.dag
        return output in dag.forcefiles or any(rule.is_producer(output) for rule in dag.forcerules)

    def force(self, outputs: Iterable[str]) -> None:
        """As -R would, but without making targets of them."""
        self.workflow.dag.forcefiles.update(outputs)

    def run_locally_within(self, megabytes: int) -> None:
        """A limit given with --resources stays. The rate limit, meant for clusters, costs 1 s."""
        if not {"mem", "mem_mb", "mem_mib"} & set(self.workflow.global_resources.keys()):
            self.workflow.register_resource("mem_mb", megabytes)
        if not self.is_module:
            self.workflow.scheduling_settings.max_jobs_per_timespan = None

    def default_resource(self, name: str, wildcards: Any, **context: Any) -> Any:
        """The site's, from --default-resources, which a rule's own value would replace."""
        defaults = self.workflow.resource_settings.default_resources
        if not defaults or name not in defaults.keys():  # noqa: SIM118
            return None
        more = {"rulename": "", "async_run": self.workflow.async_run}
        return defaults[name].evaluate(wildcards, **context, **more).value

    def hush(self, progress: Callable[[int, int], None], is_muted: Callable[[], bool]) -> None:
        """Keep Snakemake's running commentary off the terminal. Its log file has all of it."""
        settings = self.workflow.output_settings
        if settings.dryrun or settings.verbose or not self.is_main:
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

    @property
    def prints_commands(self) -> bool:
        return self.workflow.output_settings.printshellcmds

    @property
    def log(self) -> Path | None:
        return next(map(Path, self.workflow.logger_manager.get_logfile()), None)
