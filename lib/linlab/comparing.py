"""Run the `compare` study in memory, and show its result on a terminal or in a notebook.

`run` calls the workflow's stages in order: split, train, evaluate and recommend. It returns the
`Result` that `linlab.compare` hands to the user.
"""

import html
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from linlab.classifier import Classifier
from linlab.config.definitions import Definition, is_foreign
from linlab.config.kinds import KINDS
from linlab.config.studies import (
    STUDY,
    evaluate_settings,
    members_of,
    recommend_settings,
    seed_settings,
)
from linlab.data.dataset import Dataset
from linlab.data.files.discovery import files_read
from linlab.errors import LinlabError, in_one_line, say, suggestion
from linlab.experiment.blending import combine
from linlab.experiment.evaluation import Trained, evaluate
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import Splits, split, structure_of
from linlab.experiment.thresholds import asked_threshold
from linlab.experiment.training import TrainedRun, gathered, run_tasks
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.learners.base import Model
from linlab.parallel import all_cores, results
from linlab.recommend import advice
from linlab.recommend.outputs import TABLES, learner_rows
from linlab.recommend.recommendation import Recommendation
from linlab.recommend.stage import recommend
from linlab.store.record import Array
from linlab.store.rows import Rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure


T = TypeVar("T")

WIDTH = 100  # characters in a printed line


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The result of `linlab.compare`. Printing it gives the advice and the ranking.

    Attributes
    ----------
    outcome : Outcome
        The learners' held-out scores, and the tests of their differences.
    recommendation : Recommendation
        The choice of learner, with the feature importances, effects and error rates.
    model : Classifier or None
        The best learner refitted on all the rows, or None if `best` is None.
    failures : mapping of str to str
        The cause for each learner that failed.
    data : Dataset
        The data on which the learners were compared.
    config : mapping
        The validated configuration.
    file : Path or None
        The file that the data came from, if any.

    Examples
    --------
    >>> import linlab
    >>> result = linlab.compare("pp3data/samples/penguins.data", learners=["lda"])
    >>> result.best, result.model.classes
    ('lda', ('female', 'male'))
    """

    outcome: Outcome
    recommendation: Recommendation
    model: Classifier | None
    failures: Mapping[str, str]
    data: Dataset
    config: Mapping[str, Any]
    file: Path | None

    @property
    def colours(self) -> dict[str, str]:
        """Each learner's colour in the figures."""
        return {learner: self.config["colours"][learner] for learner in self.outcome.learners}

    def save(self, folder: str | Path) -> None:
        """Write the report, model, tables and figures into `folder`, as `linlab compare` does.

        An earlier answer about other data is moved aside, and no other file is replaced.

        Examples
        --------
        >>> import linlab, pathlib, tempfile
        >>> result = linlab.compare("pp3data/samples/penguins.data", learners=["lda"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.save(folder)
        ...     pathlib.Path(folder, "recommendation.csv").is_file()
        True
        """
        from linlab.publishing import write_answer

        if aside := write_answer(self, Path(folder), files_read(self.file) if self.file else ()):
            say(f"the earlier answer in {folder} was moved to {aside}")

    @property
    def best(self) -> str | None:
        """The recommended learner, or None if none is significantly better than the baseline."""
        return self.recommendation.best

    @property
    def tied(self) -> tuple[str, ...]:
        """The learners that are not significantly worse than the top-ranked one."""
        return self.recommendation.tied

    @property
    def cautions(self) -> list[str]:
        """Sentences on what may make the result misleading."""
        return advice.cautions(self.outcome, self.recommendation, self.failures)

    @property
    def table(self) -> Rows:
        """A row for each learner, the best first, and one for the baseline."""
        return Rows(learner_rows(self.outcome, self.recommendation))

    def rows(self, name: str) -> Rows:
        """Return the table `name` as a list of dicts, which `pandas.DataFrame` accepts.

        `name` is "recommendation", "importance", "odds", "shapes", "words", "classes" or
        "thresholds".

        Examples
        --------
        >>> import linlab
        >>> result = linlab.compare("pp3data/samples/penguins.data", learners=["lda"])
        >>> list(result.rows("importance")[0])
        ['feature', 'loss', 'low', 'high', 'shuffled_with']
        """
        if name not in TABLES:
            raise LinlabError(f"there is no table {name!r}; {suggestion(name, TABLES)}")
        return Rows(TABLES[name](self.outcome, self.recommendation))

    def figure(self, kind: str = "growth") -> "Figure":
        """Return a matplotlib figure of the given `kind`.

        `kind` is "growth", "importance", "shapes", "use", or any other kind that needs no trace of
        the fits, such as "roc" or "folds".

        Examples
        --------
        >>> import linlab
        >>> result = linlab.compare("pp3data/samples/penguins.data", learners=["lda"])
        >>> result.figure("roc").axes[0].get_ylabel()
        'Sensitivity'
        """
        from linlab.plot.style import FigureData, drawn

        kinds = [name for name in KINDS if not KINDS[name].traced]
        if kind not in kinds:
            raise LinlabError(f"there is no figure {kind!r}; {suggestion(kind, kinds)}")
        return drawn(kind, FigureData(self.outcome, self.colours, self.recommendation))[0]

    def _parts(self) -> Iterator[tuple[str, str] | Rows]:
        """Yield what is shown, in order: paragraphs as (heading, text), and tables."""
        first, *others = advice.sections(self.outcome, self.recommendation).items()
        yield first
        yield self.table
        yield from (("Caution", text) for text in self.cautions)
        for heading, text in others:
            yield heading, text
            if heading == advice.CLASSES:
                yield self.rows("classes")

    def __repr__(self) -> str:
        return "\n\n".join(
            textwrap.indent(repr(part), "  ") if isinstance(part, Rows) else paragraph(*part)
            for part in self._parts()
        )

    def _repr_html_(self) -> str:
        return "\n".join(
            part._repr_html_()
            if isinstance(part, Rows)
            else f"<p><b>{part[0]}:</b> {html.escape(part[1])}</p>"
            for part in self._parts()
        )


def run(data: Dataset, name: str, config: Mapping[str, Any], file: Path | None) -> Result:
    """Split the data, train and evaluate each learner, and recommend one.

    `name` is the data set's name, `config` a validated configuration, and `file` the data's source,
    if any. A learner that fails is left out, and named in the result's cautions.
    """
    study, seeds = config["study"][STUDY], seed_settings(config, STUDY, name)
    asked_threshold(config["threshold"], config["cost"], len(data.encoding.classes))  # fail early
    splits = split(structure_of(data), **seeds, **study["split"])
    settings = recommend_settings(config, STUDY, name, file)
    # Other people's code may not be safe in threads, and may well use the cores by itself.
    foreign = any(map(is_foreign, settings["learners"].values()))
    with nullcontext() if foreign else all_cores():
        arrays, models, failures = _train_all(settings["learners"], data, splits, seeds, study)
        if not arrays:
            causes = (f"{learner}: {cause}" for learner, cause in failures.items())
            raise LinlabError("; ".join(causes))
        trained = {k: Trained(arrays[k], splits) for k in study["learners"] if k in arrays}
        outcome = evaluate(trained, data, splits, **evaluate_settings(config, STUDY, name))
        with blaming_users_code():
            recommendation, model = recommend(outcome, data, splits, models=models, **settings)
    return Result(outcome, recommendation, model, failures, data, config, file)


def _train_all(
    learners: Mapping[str, Definition],
    data: Dataset,
    splits: Splits,
    seeds: Mapping[str, Any],
    study: Mapping[str, Any],
) -> tuple[dict[str, dict[str, Array]], dict[str, list[Model]], dict[str, str]]:
    """Return each learner's arrays and its runs' models, and the cause for each that failed."""
    failures: dict[str, str] = {}

    def attempt(name: str, task: Callable[[], T]) -> T | None:
        try:
            with blaming_users_code(is_foreign(learners[name])):
                return None if name in failures else task()
        except (LinlabError, MemoryError) as error:
            failures[name] = in_one_line(error)
            return None

    def tasks_of(name: str) -> list[Callable[[], TrainedRun]]:
        learner = assemble(learners[name], calibrate=True)
        return run_tasks(learner, data, splits, keep_models=True, **seeds)

    members = {name: members_of(name, study, learners) for name in learners}
    queue = [  # The later learners tend to be slower, so they start first.
        (name, partial(attempt, name, task))
        for name in reversed(list(learners))
        if not members[name]
        for task in attempt(name, partial(tasks_of, name)) or ()
    ]
    runs: dict[str, list[Any]] = {name: [] for name in learners if not members[name]}
    done = results([task for _, task in queue], "Cross-validating")
    for (name, _), found in zip(queue, done, strict=True):
        runs[name].append(found)
    runs = {name: own for name, own in runs.items() if name not in failures}
    arrays = {name: gathered(own, splits) for name, own in runs.items()}
    for name in (name for name in learners if members[name] and runs):
        own = {k: arrays[k] for k in runs}
        if blend := attempt(name, partial(combine, own, members[name], data.t, splits)):
            arrays[name] = blend
    return arrays, {name: [run.model for run in own] for name, own in runs.items()}, failures


def paragraph(heading: str, text: str) -> str:
    """Return "heading: text" wrapped to `WIDTH`. Long words, such as paths, stay whole."""
    return textwrap.fill(
        f"{heading}: {text}",
        WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )
