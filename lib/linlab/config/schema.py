"""The configuration's keys and their types."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, Literal

from linlab.data.overrides import Reading
from linlab.errors import LinlabError, suggestion
from linlab.options import NOT_EMPTY, Positive, Rule, Share, Whole, check_options, convert

Names = Annotated[tuple[str, ...], Rule("no name twice", lambda v: len(set(v)) == len(v))]


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """The keys of one entry under `study`."""

    title: str = ""
    split: dict[str, Any]
    learners: Annotated[Names, NOT_EMPTY]
    figures: Annotated[Names, NOT_EMPTY] = ("curve",)
    measure: str = ""
    generated: Names = ()
    recommend: bool = False
    trace: bool = False
    timings: Whole = 0


@dataclass(frozen=True, kw_only=True)
class SubmissionSettings:
    """The keys under `submission`."""

    title: str
    headings: dict[str, str]
    printout: Literal["results", "all"]


@dataclass(frozen=True, kw_only=True)
class Config(Reading):
    """The top-level keys, which include the reading options."""

    data: Annotated[str, Rule("a folder or a file", bool)]
    datasets: Names
    studies: Names
    seed: Whole
    measure: str
    threshold: Share | None = None
    cost: Positive | None = None
    alpha: Positive
    scale: Literal["auto", "standard", "none"]
    as_given: Names
    author: str
    discussion: str
    submission: SubmissionSettings
    reading: dict[str, dict[str, Any]]
    study: dict[str, StudySettings]
    learners: dict[str, Any]


KEYS = {field.name for field in fields(Config)}


def parse(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings with their proper types. Refuse an unknown key or a bad value."""
    config = asdict(convert(settings, Config, ""))
    config["reading"] = {
        name: check_options(Reading, options, f"reading.{name}")
        for name, options in config["reading"].items()
    }
    for name in config["submission"]["headings"]:
        if name not in config["study"]:
            hint = suggestion(name, config["study"])
            raise LinlabError(f"submission.headings: there is no study {name!r}; {hint}")
    return config


def reading_of(
    config: Mapping[str, Any], dataset: str, flags: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Return the options of `linlab.load` for a data set.

    The data set's entry under `reading` overrides the top-level options, and `flags` override both.
    """
    options = {field.name: config[field.name] for field in fields(Reading)}
    own = [
        given for name, given in config["reading"].items() if name.casefold() == dataset.casefold()
    ]
    for layer in *own, flags or {}:
        options |= {**layer, "columns": options["columns"] | layer.get("columns", {})}
    return {k: v for k, v in options.items() if v or (k == "missing" and v is not None)}
