"""What the Snakefile asks for: names to expand, and each job's stamp and resources.

Mistakes in the configuration and in the data are found here, before any job starts.
"""

import os
import re
import shlex
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from linlab.config.definitions import for_data, modules
from linlab.config.layers import gather
from linlab.errors import LinlabError, one_line_errors, say
from linlab.imports import module_name
from linlab.plot.kinds import KINDS
from linlab.workflow.home import HOME, PACKAGE
from linlab.workflow.inventory import Inventory
from linlab.workflow.stamps import Stamps

P = ParamSpec("P")
T = TypeVar("T")
ONE_THREAD = " ".join(f"{name}_NUM_THREADS=1" for name in ("OMP", "OPENBLAS", "MKL"))


def refusing(function: Callable[P, T]) -> Callable[P, T]:
    """End the run with one line. Snakemake wraps any exception, even SystemExit, in a page."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            with one_line_errors("linlab"):
                return function(*arguments, **keywords)
        except SystemExit:
            os._exit(2)

    return call


def command(script: str) -> str:
    """The shell line of a rule. Jobs import the same linlab as the Snakefile did."""
    path = str(HOME / "scripts" / f"{script}.py")
    words = shlex.join([sys.executable, "-P", "-m", "linlab.workflow.launch", path])
    if not PACKAGE.is_relative_to(sys.prefix):
        words = f"PYTHONPATH={shlex.quote(str(PACKAGE.parent))}:${{PYTHONPATH:-}} {words}"
    literal = words.replace("{", "{{").replace("}", "}}")
    return f"{ONE_THREAD} VECLIB_MAXIMUM_THREADS=1 {literal} {{input:q}} -- {{output:q}}"


def finish() -> None:
    """Say where the results are, and cancel the timers that keep Snakemake alive a second more."""
    say(f"results are in {Path('figures').resolve()}")
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names))


class Plan:
    @refusing
    def __init__(self, files: Iterable[Path], overrides: Mapping[str, Any], main: bool) -> None:
        """`files` are those of --configfile, which linlab reads itself; `overrides`, --config."""
        self.stamps = Stamps(main)
        self.settings = gather(files, overrides)
        self.config = self._validated(self.settings)
        self.studies: dict[str, Any] = self.config["study"]
        self.inventory = Inventory(self.config)
        self.facts = cache(self._facts)
        if self.inventory.samples and main:
            say("pp3data/ holds no data, so this run uses the samples in pp3data/samples/")
        discussion = self.config["discussion"]
        if discussion and not Path(discussion).is_file():
            raise LinlabError(f"discussion: there is no file {discussion}")

    def _validated(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Checking imports every learner, so it is done only when something in it has changed."""

        def validate() -> dict[str, Any]:
            from linlab.config.validation import validate

            return validate(settings)

        paths = re.findall(r"[\w./-]+:\w+", repr([settings["learners"], settings["study"]]))
        code = self.stamps.code.fingerprints(["linlab.config.validation", *map(module_name, paths)])
        return self.stamps.memo.recall("config", [settings, code], validate)

    def datasets(self, study: str) -> list[str]:
        return [*self.inventory.names, *self.studies[study]["generated"]]

    def all_datasets(self) -> list[str]:
        return list(dict.fromkeys(d for study in self.studies for d in self.datasets(study)))

    def figures(self, study: str) -> list[str]:
        """The files that a plot job makes; the first kind of figure is the study's main one."""
        folders = ["", *(f"{kind}/" for kind in self.studies[study]["figures"][1:])]
        return [f"figures/{{study}}/{f}{{dataset}}.{e}" for f in folders for e in ("png", "pdf")]

    def _load_content(self, dataset: str) -> dict[str, Any]:
        settings, files = self.inventory.source(dataset)
        return self.stamps.content("load", dataset, settings, files=files)

    def _facts(self, dataset: str) -> dict[str, Any]:
        """Read a new or changed data set now, so that a bad one stops the run with nothing lost."""
        content = self._load_content(dataset)

        def read() -> dict[str, Any]:
            from linlab.data.loading import facts, load

            return facts(load(content["settings"]))

        facts = self.stamps.memo.recall(f"facts {dataset}", content, read)
        if self.stamps.main and dataset in self.inventory.sources:
            say(f"{dataset}: {facts['description']}")
        return facts

    def stamp(self, script: str, job: str, settings: Mapping[str, Any], **more: Any) -> str:
        return self.stamps.write(self.stamps.content(script, job, settings, **more))

    @refusing
    def load(self, job: Any) -> str:
        self.facts(job.dataset)
        return self.stamps.write(self._load_content(job.dataset))

    @refusing
    def check(self, _: Any) -> str:
        assert self.inventory.check
        source, weights = self.inventory.check
        paths = {"data": str(source.path), "weights": str(weights)}
        return self.stamp("check", "", paths, files=[*source.files, weights])

    @refusing
    def split(self, job: Any) -> str:
        split = self.studies[job.study]["split"]
        settings = {"dataset": job.dataset, "seed": self.config["seed"], **split}
        return self.stamp("split", f"{job.study}/{job.dataset}", settings)

    @refusing
    def train(self, job: Any) -> str:
        study, learner = self.studies[job.study], self.config["learners"][job.learner]
        source = self.inventory.sources.get(job.dataset)
        learner = for_data(learner, self.config, source.path if source else None)
        settings = {"learner": learner, "dataset": job.dataset, "seed": self.config["seed"]}
        settings |= {"trace": study["trace"], "timings": study["timings"]}
        if study["trace"]:
            settings["measure"] = study["measure"]
        name = f"{job.study}/{job.dataset}/{job.learner}"
        return self.stamp("train", name, settings, modules=modules(learner))

    @refusing
    def evaluate(self, job: Any) -> str:
        study = self.studies[job.study]
        settings = {"dataset": job.dataset, **{key: study[key] for key in ("learners", "measure")}}
        return self.stamp("evaluate", f"{job.study}/{job.dataset}", settings)

    @refusing
    def summarise(self, job: Any) -> str:
        return self.stamp("summarise", job.study, {"datasets": self.datasets(job.study)})

    @refusing
    def plot(self, job: Any) -> str:
        study = self.studies[job.study]
        colours = {name: self.config["colours"][name] for name in study["learners"]}
        settings = {"dataset": job.dataset, "figures": study["figures"], "colours": colours}
        drawers = [module_name(KINDS[kind].draw) for kind in study["figures"]]
        return self.stamp("plot", f"{job.study}/{job.dataset}", settings, modules=drawers)

    def _fits(self, job: Any) -> int:
        if not (study := self.studies.get(job.get("study"))):
            return 0
        options = study["split"]["options"]
        return options.get("repeats", options.get("folds", 1)) * len(study["split"]["fractions"])

    def _shape(self, job: Any) -> tuple[int, int]:
        """Of the job's data set or, for a job that covers them all, of the largest."""
        names = [job.dataset] if job.get("dataset") else self.inventory.names
        return max(((f["n"], f["d"]) for f in map(self.facts, names)), key=lambda s: s[0] * s[1])

    @refusing
    def memory(self, job: Any) -> int:
        """In MB: the interpreter and caches, copies of the data, square matrices, and scores."""
        n, d = self._shape(job)
        return 1000 + (48 * n * d + 64 * min(n, d) ** 2 + 4 * n * self._fits(job)) // 10**6

    @refusing
    def minutes(self, job: Any) -> int:
        """A generous limit: a thousand passes over the data for each fit, at 10⁹ cells a second."""
        n, d = self._shape(job)
        return 15 + n * d * max(self._fits(job), 100) // (60 * 10**6)
