"""What the Snakefile asks for: the values of its wildcards, and each job's tasks and resources."""

import json
import os
import re
import shlex
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, wraps
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from linlab.config.definitions import declared_traits, is_foreign
from linlab.config.layers import gather, gather_for_module
from linlab.config.studies import members_of
from linlab.errors import one_line_errors
from linlab.store import paths
from linlab.workflow import manifest
from linlab.workflow.engine import Engine
from linlab.workflow.home import HOME, PACKAGE
from linlab.workflow.inventory import Survey
from linlab.workflow.receipts import Memo, Named, Task, encode
from linlab.workflow.settings import StageSettings
from linlab.workflow.supervisor import Supervisor

P = ParamSpec("P")
T = TypeVar("T")

BATCH_CELLS = 500_000  # on a data set of up to this size, a study's built-in learners share a job,
BATCH_WORK = 10**8  # unless its cells times a learner's fits come to more than this
# How many copies of X a stage holds at its peak.
COPIES = {"load": 3, "split": 2, "train": 6, "evaluate": 2, "recommend": 6}


class Batch(NamedTuple):
    """Learners that one job trains for these studies, on any one of these data sets."""

    rule: str
    studies: tuple[str, ...]
    learners: tuple[str, ...]
    datasets: list[str]

    @property
    def study(self) -> str:
        """The study whose splits are used. The others get copies of its results."""
        return self.studies[0]


class Gallery(NamedTuple):
    """The folders of the figures that one job draws for a study, on any one of these data sets."""

    rule: str
    study: str
    folders: tuple[str, ...]
    datasets: list[str]


def one_of(names: Iterable[str]) -> str:
    """Return a wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def run_script(name: str) -> str:
    """Return the shell command that runs a script in scripts/ on a job's `params.tasks`.

    The job imports the same linlab as the Snakefile did. The tasks go through a pipe, as they may
    be too long for an argument.
    """
    words = shlex.join(["sh", str(HOME / "scripts" / "run.sh"), sys.executable])
    if not PACKAGE.is_relative_to(sys.prefix):
        words = f"PYTHONPATH={shlex.quote(str(PACKAGE.parent))}:${{PYTHONPATH:-}} {words}"
    literal = words.replace("{", "{{").replace("}", "}}")
    return f"printf %s {{params.tasks:q}} | {literal} {name}"


def _refusing(function: Callable[P, T]) -> Callable[P, T]:
    """Make a user's mistake end the run with one line. Snakemake would wrap it in a page."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            with one_line_errors("linlab"):
                return function(*arguments, **keywords)
        except SystemExit:
            os._exit(2)

    return call


class Pipeline:
    """The studies, data sets and learners of a run, in the forms that Snakemake's rules take.

    It is made from the Snakefile's `workflow` and `config`. From then on, receipts decide what
    is fresh.
    """

    @_refusing
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self.engine = engine = Engine(workflow, config, run_script(""))
        supervisor = Supervisor(engine)
        layers = (
            gather_for_module(config)
            if engine.is_module
            else gather(engine.files, engine.overrides)
        )
        self.survey = survey = Survey(layers, Memo())
        self.discussion = manifest.Discussion(survey.config["discussion"])
        self.settings = StageSettings(survey, self.discussion)
        self.studies, self.chosen = survey.studies, survey.config["studies"]
        self.datasets = list(dict.fromkeys(d for s in self.studies for d in survey.datasets(s)))
        self.learners = list(survey.config["learners"])
        self.has_check = bool(survey.inventory.check)
        engine.judge_by_content(
            _refusing(lambda task: supervisor.is_stale(task, survey)),
            _refusing(lambda plan: supervisor.take_plan(plan, survey)),
        )

    # The files of a rule.

    def each(self, pattern: str, studies: Iterable[str]) -> list[str]:
        """Return the pattern filled in with each of the studies, and each of its data sets."""
        pairs = ((study, name) for study in studies for name in self.survey.datasets(study))
        return [pattern.format(study=study, dataset=dataset) for study, dataset in pairs]

    def each_dataset(self, pattern: str) -> Callable[[Any], list[str]]:
        """Return an input function: the pattern for each data set of the job's study."""
        return lambda wildcards: self.each(pattern, [wildcards.study])

    def each_learner(self, pattern: str) -> Callable[[Any], list[str]]:
        """Return an input function: the pattern for each learner of the job's study."""
        return lambda wildcards: [
            pattern.format(**wildcards, learner=learner)
            for learner in self.studies[wildcards.study]["learners"]
        ]

    def each_member(self, pattern: str) -> Callable[[Any], list[str]]:
        """Return an input function: the pattern for each member of the job's blend."""
        return lambda wildcards: [
            pattern.format(**dict(wildcards) | {"learner": member})
            for member in self._members.get((wildcards.study, wildcards.learner), ())
        ]

    def blending(self) -> list[str]:
        """Return the studies in which a blend is made from the other learners' fits."""
        return [study for study, _ in self._members]

    def blends(self) -> list[str]:
        """Return the names of those blends."""
        return [learner for _, learner in self._members]

    @cached_property
    def _members(self) -> dict[tuple[str, str], dict[str, int]]:
        definitions = self.survey.config["learners"]
        blends = [name for name, own in definitions.items() if declared_traits(own).combines]
        pairs = product(self.studies, blends)
        return {
            (s, k): own for s, k in pairs if (own := members_of(k, self.studies[s], definitions))
        }

    def with_data(self, studies: Iterable[str]) -> list[str]:
        """Return those of the studies that have a data set, and so are not skipped."""
        return [study for study in studies if self.survey.datasets(study)]

    def recommending(self, studies: Iterable[str]) -> list[str]:
        """Return those of the studies that recommend a model."""
        return [study for study in studies if self.studies[study]["recommend"]]

    def figures(self, studies: Iterable[str], *suffixes: str) -> list[str]:
        """Return the files of all the studies' figures that have these suffixes."""
        return [
            stem + suffix
            for study in studies
            for dataset in self.survey.datasets(study)
            for stem in paths.figures(study, dataset, self.studies[study]).values()
            for suffix in suffixes
        ]

    def data_files(self, dataset: str) -> Iterable[Path]:
        """Return the files that hold a data set. A generated one has none."""
        return self.survey.inventory.source(dataset)[1]

    def check_files(self) -> Iterable[Path]:
        """Return the files that the check of the weights reads."""
        assert self.survey.inventory.check
        source, weights = self.survey.inventory.check
        return (*source.files, weights)

    def discussion_files(self) -> Iterable[Path]:
        """Return the discussion and every file that it refers to."""
        return (*self.discussion.files.values(), *self.discussion.figures)

    def discussion_inputs(self) -> list[str]:
        """Return the discussion's files, with those in figures/ that some study makes."""
        results = {
            *self.figures(self.studies, ".png", ".pdf"),
            *(table.format(study=study) for table in paths.TABLES for study in self.studies),
            *(
                t.format(study=s)
                for t in paths.ANSWER_TABLES
                for s in self.recommending(self.studies)
            ),
            *self.each(paths.PREDICTIONS, self.recommending(self.studies)),
        }
        made = (file for file in self.discussion.figures if str(file) in results)
        return self.nameable([*self.discussion.files.values(), *made])

    def submitted(self) -> Iterable[Path]:
        """Return the files that the submission packs, and those that its discussion shows."""
        return (*manifest.submitted(self.discussion).values(), *self.discussion.figures)

    def author_prefix(self) -> str:
        """Return the start of the printout's name, such as "AdaLovelace-pp3-", or ""."""
        name = re.sub(r"\W", "", unicodedata.normalize("NFC", self.survey.config["author"]))[:60]
        return f"{name}-pp3-" if name else ""

    @staticmethod
    def nameable(files: Iterable[Path]) -> list[str]:
        """Return those of the user's files that a rule can name as inputs.

        Snakemake takes brackets for variables, and cannot log a name that is not UTF-8. A task's
        receipt covers such files all the same.
        """
        return [name for name in map(str, files) if name.isprintable() and not {*"{}<>"} & {*name}]

    # The results that share a job.

    def batches(self) -> list[Batch]:
        """Return the training jobs that write more than one file."""
        found: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = {}
        for dataset in self.datasets:
            jobs: dict[tuple[tuple[str, ...], str], list[str]] = {}
            for learner, studies in self._distinct_fits(dataset):
                alone = learner if self._trains_alone(studies[0], dataset, learner) else ""
                jobs.setdefault((studies, alone), []).append(learner)
            for (studies, _), learners in jobs.items():
                if len(studies) * len(learners) > 1:
                    found.setdefault((studies, tuple(learners)), []).append(dataset)
        names = _rule_names("train", ["_".join(studies) for studies, _ in found])
        return [Batch(name, *key, found[key]) for name, key in zip(names, found, strict=True)]

    def _distinct_fits(self, dataset: str) -> list[tuple[str, tuple[str, ...]]]:
        """Return each learner with each group of studies that would make the same fits of it."""
        groups: dict[tuple[str, str], list[str]] = {}
        for study in (study for study in self.studies if dataset in self.survey.datasets(study)):
            split = self.settings.split(study, dataset)
            for learner in self.studies[study]["learners"]:
                if (study, learner) in self._members:
                    continue
                fit = json.dumps(
                    [split, self.settings.train(study, dataset, learner)], sort_keys=True
                )
                groups.setdefault((learner, fit), []).append(study)
        return [(learner, tuple(studies)) for (learner, _), studies in groups.items()]

    def _trains_alone(self, study: str, dataset: str, learner: str) -> bool:
        """Say whether a learner gets a process of its own: it is slow, or not linlab's."""
        n, d = self.survey.shape(dataset)
        slow = n * d > BATCH_CELLS or n * d * self.survey.fits(study) > BATCH_WORK
        return slow or is_foreign(self.survey.config["learners"][learner])

    def with_one_figure(self) -> list[str]:
        """Return the studies that draw one figure for each data set, from its scores alone."""
        studies = self.studies.items()
        return [name for name, own in studies if len(own["figures"]) == 1 and not own["recommend"]]

    def galleries(self) -> list[Gallery]:
        """Return the plotting jobs of the other studies."""
        found: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for study in (study for study in self.studies if study not in self.with_one_figure()):
            for dataset in self.survey.datasets(study):
                folders = paths.figure_folders(dataset, self.studies[study]).values()
                found.setdefault((study, tuple(folders)), []).append(dataset)
        names = _rule_names("plot", [study for study, _ in found])
        return [Gallery(name, *key, found[key]) for name, key in zip(names, found, strict=True)]

    # The tasks of a job.

    def tasks(
        self,
        title: str,
        settings: Callable[..., dict[str, Any]],
        reads: Callable[..., Iterable[Path]] = lambda **_: (),
        keeps: bool = False,
    ) -> Callable[..., str]:
        """Return the function for a rule's `params.tasks`, which gives its job one `Task`.

        The job's wildcards fill in `title`, and are the arguments of `settings` and `reads`.
        """

        @_refusing
        def describe(wildcards: Any, input: Any, output: Any) -> str:
            files = _named(input), _named(output), list(map(str, reads(**wildcards)))
            return encode([Task(title.format(**wildcards), settings(**wildcards), *files, keeps)])

        return describe

    def training_tasks(self, batch: Batch | None = None) -> Callable[..., str]:
        """Return the function for `params.tasks` that gives a training job a task per learner."""

        def describe(wildcards: Any, input: Any, output: Any) -> str:
            study, dataset = _study_of(wildcards, batch), wildcards.dataset
            return encode(
                Task(
                    f"{learner} on {dataset}",
                    self.settings.train(study, dataset, learner),
                    _named(input),
                    {"trained": [path for path in output if Path(path).stem == learner]},
                )
                for learner in (batch.learners if batch else [wildcards.learner])
            )

        return describe

    # The resources of a job.

    def resources(self, stage: str, batch: Batch | None = None) -> dict[str, Callable[..., Any]]:
        """Return the functions for a rule's `resources:`, which grow with the job's data."""

        def size(wildcards: Any) -> tuple[int, int, int]:
            """Return the rows and columns of the largest data set, and a learner's fits."""
            study, dataset = _study_of(wildcards, batch), wildcards.get("dataset")
            shapes = map(self.survey.shape, [dataset] if dataset else self.datasets)
            n, d = max(shapes, key=lambda shape: shape[0] * shape[1])
            return n, d, self.survey.fits(study) if study else 100

        def mem_mb(wildcards: Any) -> int:
            """Allow for Python, copies of the data, held-out scores and a learner's matrices."""
            n, d, fits = size(wildcards)
            learners = len(self.studies[wildcards.study]["learners"]) if stage == "evaluate" else 1
            needed = 8 * n * d * COPIES.get(stage, 0) + 4 * n * fits * learners
            if stage in ("train", "recommend"):
                needed += 64 * min(n, d) ** 2 + min(40_000 * n, 600_000_000)
            return 400 + needed // 10**6

        def runtime(wildcards: Any) -> int:
            """Allow minutes for a thousand passes over the data per fit, at 10⁹ cells a second."""
            n, d, fits = size(wildcards)
            learners = len(batch.learners) if batch else 1
            return 15 + n * d * max(fits, 100) * learners // (60 * 10**6)

        def slurm_extra(wildcards: Any, input: Any, attempt: int, threads: int) -> str | None:
            """Add to the site's options that a timed job takes a whole node."""
            context = {"input": input, "attempt": attempt, "threads": threads}
            site = self.engine.default_resource("slurm_extra", wildcards, **context)
            timed = self._is_timed(_study_of(wildcards, batch))
            return f"{site or ''} --exclusive".strip() if timed else site

        resources: dict[str, Callable[..., Any]] = {"mem_mb": mem_mb, "runtime": runtime}
        return resources | {"slurm_extra": slurm_extra} if stage == "train" else resources

    def threads(self, batch: Batch | None = None) -> Callable[[Any], int]:
        """Return the function for `threads:`. A timed job takes every core, and so runs alone."""

        def threads(wildcards: Any) -> int:
            alone = self._is_timed(_study_of(wildcards, batch)) and self.engine.is_local
            return self.engine.workflow.cores if alone else 1

        return threads

    def priority(self, batch: Batch | None = None) -> Callable[[Any], int]:
        """Return the function for `priority:`, which starts long jobs first.

        Those are the jobs on the largest data, and then the later studies and learners, which
        tend to be slower. Timed fits come after other training, and then follow one another.
        """

        def priority(wildcards: Any) -> int:
            study, learner = _study_of(wildcards, batch), wildcards.get("learner")
            if (batch or learner) and self._is_timed(study):
                return 1
            n, d = self.survey.shape(wildcards.dataset)
            later = list(self.studies).index(study) if study else len(self.studies)
            return 1 + n * d + later + (self.learners.index(learner) if learner else 0)

        return priority

    def _is_timed(self, study: str) -> bool:
        return self.studies[study]["timings"] > 0


def _study_of(wildcards: Any, batch: Batch | None) -> str:
    """Return a job's study, or "" if it serves them all."""
    return batch.study if batch else wildcards.get("study", "")


def _named(files: Any) -> Named:
    """Return a job's inputs or outputs as plain strings and lists, by name."""
    return {name: one if isinstance(one, str) else list(one) for name, one in files.items()}


def _rule_names(stage: str, subjects: Iterable[str]) -> list[str]:
    """Return distinct names, such as train_crossval, that are safe in a cluster's commands."""
    names: list[str] = []
    for subject in subjects:
        name = stem = f"{stage}_{re.sub(r'[^A-Za-z0-9]', '_', subject)[:60]}"
        number = 1
        while name in names:
            name = f"{stem}_{(number := number + 1)}"
        names.append(name)
    return names
