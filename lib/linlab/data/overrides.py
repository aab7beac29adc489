"""The options that overrule the reader, and the wording of messages that advise one.

Advice is worded as the user would type it: as flags, as keys of config.yaml or as keywords.
"""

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

Role = Literal["number", "category", "date", "text", "identifier", "ignore"]
HEADERS = {"none": 0, "no": 0, "false": 0, "yes": 1, "true": 1}
LINE = Rule(
    "a line number from 1, or none",
    lambda text: not text or text.lower() in HEADERS or bool(re.fullmatch("[1-9][0-9]{0,4}", text)),
)


@dataclass(frozen=True)
class Reading:
    """The options for reading a data set, which `linlab.data.loading.load` describes."""

    label: str = ""
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    group: str = ""
    time: str = ""
    columns: dict[str, Role] = field(default_factory=dict)
    header: Annotated[str, LINE] = ""
    missing: tuple[str, ...] | None = None  # None for the usual marks
    sheet: str = ""

    @property
    def header_line(self) -> int | None:
        """The header's line from 1; or 0 if there is none, or None if the reader is to find it."""
        return int(HEADERS.get(self.header.lower(), self.header)) if self.header else None

    @property
    def named(self) -> list[str]:
        """The columns that the options name, which a header is likely to hold."""
        return [n for n in (self.label, *self.drop, self.group, self.time, *self.columns) if n]


def refusal(problem: str, path: Source, **options: Any) -> LinlabError:
    """Return an error that states `problem` and advises `options` for the data set in `path`."""
    return LinlabError(f"{problem} {advice(path, **options)}")


def no_column(
    path: Source, names: Sequence[str], option: str, name: str, role: str = ""
) -> LinlabError:
    """Return the error for an option that names an absent column, suggesting any close name."""
    problem = f"{path}: {option} names {name!r}, not a column here;"
    for close in difflib.get_close_matches(name, names[:2000], n=1):
        value = {"columns": {close: role}, "drop": [close]}.get(option, close)
        return refusal(f"{problem} did you mean {close!r}? Instead", path, **{option: value})
    return LinlabError(f"{problem} there are {listed(names, 20)}; {inspection_advice(path)}")


def inspection_advice(path: Source) -> str:
    """Return advice to inspect the data, to end a message that has no option to advise."""
    if isinstance(path, Path):
        return f"see `linlab inspect {shlex.quote(str(path))}`"
    return "look over the columns and their values"


def as_flags(path: Source, options: Mapping[str, Any]) -> str:
    """Word the options as advice for the command line."""
    pairs = []
    for key, value in options.items():
        if key == "columns":
            pairs += [("column", f"{name}={role}") for name, role in value.items()]
        else:
            pairs += [(key, item) for item in (value if isinstance(value, list) else [value])]
    flags = (f"--{k}{'=' if v.startswith('-') else ' '}{shlex.quote(v)}" for k, v in pairs)
    return f"use `{' '.join(flags)}`"


def as_flags_or_keys(path: Source, options: Mapping[str, Any]) -> str:
    """Word the options as advice for both the command line and config.yaml."""
    line = f"reading: {_yaml({name_of(Path(path)): options})}"
    return f"{as_flags(path, options)}, or in config.yaml `{line}`"


def as_keywords(path: Source, options: Mapping[str, Any]) -> str:
    """Word the options as advice for a call from Python."""
    words = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in options.items())
    return f"use `{', '.join(words)}`"


Wording = Callable[[Source, Mapping[str, Any]], str]
WORDING: ContextVar[Wording] = ContextVar("wording", default=as_flags_or_keys)


@contextmanager
def advising(wording: Wording) -> Iterator[None]:
    """Use this wording for advice inside the block, or inside the function that this decorates."""
    token = WORDING.set(wording)
    try:
        yield
    finally:
        WORDING.reset(token)


def advice(path: Source, **options: Any) -> str:
    """Return advice to use these options, in the current wording."""
    return WORDING.get()(path, options)


def hint(path: Source, **options: Any) -> str:
    """Return brief advice for a remark: like `advice`, but without the form for config.yaml."""
    wording = WORDING.get()
    return (as_flags if wording is as_flags_or_keys else wording)(path, options)


def _yaml(value: Any) -> str:
    """Return the value as YAML on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(k)}: {_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    bare = re.fullmatch(r"\w([\w .-]*\w)?", value) and value.lower() != "null"
    return value if bare else json.dumps(value, ensure_ascii=False)
