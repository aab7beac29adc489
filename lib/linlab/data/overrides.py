"""The options that overrule the reader, and how a message advises one."""

import difflib
import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from linlab.data.files.discovery import name_of
from linlab.data.files.limits import Source
from linlab.errors import LinlabError
from linlab.options import Rule
from linlab.wording import listed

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


def refusal(problem: str, path: Source, **options: Any) -> LinlabError:
    """`problem`, and then the options as they must be typed for the data set in `path`."""
    return LinlabError(f"{problem} {advice(path, **options)}")


def no_column(
    path: Source, names: Sequence[str], option: str, name: str, role: str = ""
) -> LinlabError:
    """For an option that names a column which the file lacks."""
    problem = f"{path}: {option} names {name!r}, not a column here;"
    for close in difflib.get_close_matches(name, names[:2000], n=1):
        value = {"columns": {close: role}, "drop": [close]}.get(option, close)
        return refusal(f"{problem} did you mean {close!r}? Instead", path, **{option: value})
    return LinlabError(f"{problem} there are {listed(names, 20)}; {inspection(path)}")


def inspection(path: Source) -> str:
    """The end of a message that has no option to advise."""
    if isinstance(path, Path):
        return f"see `linlab inspect {shlex.quote(str(path))}`"
    return "look over the columns and their values"


def as_flags(path: Source, options: Mapping[str, Any]) -> str:
    pairs = []
    for key, value in options.items():
        if key == "columns":
            pairs += [("column", f"{name}={role}") for name, role in value.items()]
        else:
            pairs += [(key, item) for item in (value if isinstance(value, list) else [value])]
    flags = (f"--{k}{'=' if v.startswith('-') else ' '}{shlex.quote(v)}" for k, v in pairs)
    return f"use `{' '.join(flags)}`"


def as_flags_or_keys(path: Source, options: Mapping[str, Any]) -> str:
    line = f"reading: {_yaml({name_of(Path(path)): options})}"
    return f"{as_flags(path, options)}, or in config.yaml `{line}`"


def as_keywords(path: Source, options: Mapping[str, Any]) -> str:
    words = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in options.items())
    return f"use `{', '.join(words)}`"


Wording = Callable[[Source, Mapping[str, Any]], str]
WORDING: ContextVar[Wording] = ContextVar("wording", default=as_flags_or_keys)


@contextmanager
def advising(wording: Wording) -> Iterator[None]:
    """Inside the block, or the function that this decorates, advice is so worded."""
    token = WORDING.set(wording)
    try:
        yield
    finally:
        WORDING.reset(token)


def advice(path: Source, **options: Any) -> str:
    return WORDING.get()(path, options)


def hint(path: Source, **options: Any) -> str:
    """Advice in passing, for which one spelling is enough."""
    wording = WORDING.get()
    return (as_flags if wording is as_flags_or_keys else wording)(path, options)


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(k)}: {_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    bare = re.fullmatch(r"\w([\w .-]*\w)?", value) and value.lower() != "null"
    return value if bare else json.dumps(value, ensure_ascii=False)
