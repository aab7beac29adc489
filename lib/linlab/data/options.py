"""The options that overrule the reader, and how a message advises one."""

import difflib
import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from linlab.data.discover import name_of
from linlab.data.text import listed
from linlab.errors import LinlabError
from linlab.options import Rule

HEADERS = {"none": 0, "no": 0, "false": 0, "yes": 1, "true": 1}
LINE = Rule(
    "a line number from 1, or none",
    lambda text: not text or text.lower() in HEADERS or bool(re.fullmatch("[1-9][0-9]{0,4}", text)),
)


@dataclass(frozen=True)
class Reading:
    label: str = ""
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    group: str = ""
    time: str = ""
    columns: dict[str, Literal["number", "category", "identifier", "ignore"]] = field(
        default_factory=dict
    )
    header: Annotated[str, LINE] = ""
    missing: tuple[str, ...] | None = None  # None for the usual marks
    sheet: str = ""

    @property
    def header_line(self) -> int | None:
        """0 for no header, and None if the reader is to find it."""
        return int(HEADERS.get(self.header.lower(), self.header)) if self.header else None

    @property
    def named(self) -> list[str]:
        """The columns that the options name, which a header is likely to hold."""
        return [n for n in (self.label, *self.drop, self.group, self.time, *self.columns) if n]


class Refusal(LinlabError):
    """A refusal that options overcome. `brief` is its text where no config.yaml is read."""

    brief: str


def refusal(problem: str, path: Path, **options: Any) -> Refusal:
    """`problem`, and then the options as they must be typed for the data set in `path`."""
    error = Refusal(f"{problem} {advice(path, **options)}")
    error.brief = f"{problem} use `{flags(options)}`"
    return error


def no_column(
    path: Path, names: Sequence[str], option: str, name: str, role: str = ""
) -> LinlabError:
    """For an option that names a column which the file lacks."""
    problem = f"{path}: {option} names {name!r}, not a column here;"
    for close in difflib.get_close_matches(name, names[:2000], n=1):
        value = {"columns": {close: role}, "drop": [close]}.get(option, close)
        return refusal(f"{problem} did you mean {close!r}? Instead", path, **{option: value})
    return LinlabError(f"{problem} the file has {listed(names, 20)}; {inspection(path)}")


def inspection(path: Path) -> str:
    """The end of a message that has no option to advise."""
    return f"see `linlab inspect {shlex.quote(str(path))}`"


def advice(path: Path, **options: Any) -> str:
    line = f"reading: {_yaml({name_of(path): options})}"
    return f"use `{flags(options)}`, or in config.yaml `{line}`"


@contextmanager
def advising_flags_only() -> Iterator[None]:
    """For a command that reads no configuration."""
    try:
        yield
    except Refusal as error:
        raise LinlabError(error.brief) from None


def flags(options: Mapping[str, Any]) -> str:
    pairs = []
    for key, value in options.items():
        if key == "columns":
            pairs += [("column", f"{name}={role}") for name, role in value.items()]
        else:
            pairs += [(key, item) for item in (value if isinstance(value, list) else [value])]
    return " ".join(f"--{k}{'=' if v.startswith('-') else ' '}{shlex.quote(v)}" for k, v in pairs)


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(k)}: {_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    bare = re.fullmatch(r"\w([\w .-]*\w)?", value) and value.lower() != "null"
    return value if bare else json.dumps(value, ensure_ascii=False)
