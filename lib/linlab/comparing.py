"""The `compare` study in memory: its stages in a row, and the result that they give."""

import html
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linlab.classifier import Classifier
from linlab.config.definitions import for_data, is_foreign
from linlab.config.kinds import KINDS
from linlab.config.studies import STUDY, answering, evaluating, seeding
from linlab.data.dataset import Dataset
from linlab.data.files.discovery import files_read
from linlab.errors import LinlabError, choices, in_one_line, say
from linlab.experiment.evaluation import Trained, evaluate
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import split, structure_of
from linlab.experiment.training import train
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.learners.base import Model
from linlab.recommend import advice
from linlab.recommend.outputs import TABLES, ranking
from linlab.recommend.recommendation import Recommendation
from linlab.recommend.stage import recommend
from linlab.store.rows import Rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# --------------------------------------------------------------------------------------------------
# What `linlab.compare` returns, and how it shows itself on a terminal and in a notebook.
# --------------------------------------------------------------------------------------------------

WIDTH = 100


def paragraph(heading: str, text: str) -> str:
    """Long words, such as paths and options to paste, stay whole."""
    return textwrap.fill(
        f"{heading}: {text}",
        WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`model` is the best learner refitted on all the rows. With no `best`, there is none."""

    outcome: Outcome
    recommendation: Recommendation
    model: Classifier | None
    failures: Mapping[str, str]
    data: Dataset
    config: Mapping[str, Any]
    file: Path | None  # that the data came from

    @property
    def colours(self) -> dict[str, str]:
        return {learner: self.config["colours"][learner] for learner in self.outcome.learners}

    def save(self, folder: str | Path) -> None:
        """Write the report, the model, the tables and the figures, as `linlab compare` does.

        An earlier answer about other data is moved aside, and no other file is replaced.
        """
        from linlab.publishing import write_answer

        if aside := write_answer(self, Path(folder), files_read(self.file) if self.file else ()):
            say(f"the earlier answer in {folder} was moved to {aside}")

    @property
    def best(self) -> str | None:
        """None if nothing is detectably better than ignoring the features."""
        return self.recommendation.best

    @property
    def tied(self) -> tuple[str, ...]:
        return self.recommendation.tied

    @property
    def cautions(self) -> list[str]:
        return advice.cautions(self.outcome, self.recommendation, self.failures)

    @property
    def table(self) -> Rows:
        """A row for each learner, the best first, and one for the baseline."""
        return Rows(ranking(self.outcome, self.recommendation))

    def rows(self, name: str) -> Rows:
        """The table recommendation, importance, odds, shapes or thresholds."""
        if name not in TABLES:
            raise LinlabError(f"there is no table {name!r}; {choices(name, TABLES)}")
        return Rows(TABLES[name](self.outcome, self.recommendation))

    def figure(self, kind: str = "growth") -> "Figure":
        """growth, importance, shapes, use, or any kind that needs no trace: roc, folds, …"""
        from linlab.plot.style import Subject, drawn

        kinds = [name for name in KINDS if not KINDS[name].traced]
        if kind not in kinds:
            raise LinlabError(f"there is no figure {kind!r}; {choices(kind, kinds)}")
        return drawn(kind, Subject(self.outcome, self.colours, self.recommendation))[0]

    def _parts(self) -> Iterator[tuple[str, str] | Rows]:
        yield from (("Caution", text) for text in self.cautions)
        which, *others = advice.sections(self.outcome, self.recommendation).items()
        yield which
        yield self.table
        yield from others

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


# --------------------------------------------------------------------------------------------------
# The stages of the `compare` study in a row, in memory.
# --------------------------------------------------------------------------------------------------


def run(data: Dataset, name: str, config: Mapping[str, Any], file: Path | None) -> Result:
    """On a validated configuration. A learner that fails is left out, and named in the cautions."""
    study, seeds = config["study"][STUDY], seeding(config, STUDY, name)
    splits = split(structure_of(data), **seeds, **study["split"])
    trained, failures, models = {}, {}, {k: list[Model]() for k in study["learners"]}
    for learner in study["learners"]:
        definition = for_data(config["learners"][learner], config, file)
        try:
            with blaming_users_code(is_foreign(definition)):
                own = assemble(definition, calibrate=True)
                arrays = train(own, data, splits, models=models[learner], **seeds)
            trained[learner] = Trained(arrays, splits)
        except (LinlabError, MemoryError) as error:
            failures[learner] = in_one_line(error)
    if not trained:
        raise LinlabError("; ".join(f"{learner}: {cause}" for learner, cause in failures.items()))
    outcome = evaluate(trained, data, splits, **evaluating(config, STUDY, name))
    settings = answering(config, STUDY, name, file)
    with blaming_users_code():
        found, model = recommend(outcome, data, splits, models=models, **settings)
    return Result(outcome, found, model, failures, data, config, file)
