"""What `linlab.compare` returns, and how it shows itself on a terminal and in a notebook."""

import html
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linlab.answer import advice, tables
from linlab.answer.records import Recommendation
from linlab.classifier import Classifier
from linlab.data.dataset import Dataset
from linlab.data.discover import files_read
from linlab.errors import LinlabError, choices, say
from linlab.experiment.results import Outcome
from linlab.plot.kinds import KINDS
from linlab.store.display import Rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
        return Rows(tables.ranking(self.outcome, self.recommendation))

    def rows(self, name: str) -> Rows:
        """The table recommendation, importance, odds, shapes or thresholds."""
        if name not in tables.TABLES:
            raise LinlabError(f"there is no table {name!r}; {choices(name, tables.TABLES)}")
        return Rows(tables.TABLES[name](self.outcome, self.recommendation))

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
