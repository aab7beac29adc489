"""A learner as the configuration defines it: an import path, options, and perhaps a base."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from linlab.errors import LinlabError, choices
from linlab.options import Guess, checked


class Definition(TypedDict):
    use: str
    options: dict[str, Any]
    base: "Definition | None"  # the learner that a wrapper wraps


def define(
    name: str,
    config: dict[str, Any],
    where: str,
    extra: dict[str, Any] | None = None,
    within: tuple[str, ...] = (),
) -> Definition:
    """Look `name` up under `learners`, or take it as an import path, and check its options."""
    entry = {"use": name} if ":" in name else config["learners"].get(name)
    if entry is None:
        raise LinlabError(f"{where}: no learner {name!r}; {choices(name, config['learners'])}")
    if name in within:
        raise LinlabError(f"{where}: {name!r} would wrap itself")
    where = where if ":" in name else f"learners.{name}"
    options = {"use": entry} if isinstance(entry, str) else entry
    if not isinstance(options, dict) or not isinstance(options.get("use"), str):
        raise LinlabError(f"{where}.use: a new learner needs one, as in `use: myfile:myfunction`")
    options = {
        key: config["alpha"] if value == "$alpha" else value
        for key, value in (options | (extra or {})).items()
        if key != "colour"
    }
    use = options.pop("use")
    options = checked(imported(use, where), options, where, skip=3, loose=Guess)
    base = options.pop("base", None)
    inner = (
        None if base is None else define(str(base), config, f"{where}.base", {}, (*within, name))
    )
    return {"use": use, "options": options, "base": inner}


def build(definition: Definition) -> Callable[..., Any]:
    """The learner, with its options filled in."""
    base = {"base": build(definition["base"])} if definition["base"] else {}
    return partial(imported(definition["use"], "use"), **definition["options"], **base)


def modules(definition: Definition) -> list[str]:
    """The modules that `build` imports."""
    inner = modules(definition["base"]) if definition["base"] else []
    return [module_name(definition["use"]), *inner]


def module_name(use: str) -> str:
    return use.partition(":")[0].removeprefix("./").removesuffix(".py").replace("/", ".")


def imported(use: str, where: str) -> Callable[..., Any]:
    """The function that `module:function` names."""
    module, own = import_module(module_name(use), where), Path(f"{module_name(use)}.py")
    if own.is_file() and not own.samefile(getattr(module, "__file__", None) or "."):
        raise LinlabError(f"{where}: an installed module has the same name as {own}; rename yours")
    function = getattr(module, use.partition(":")[2], None)
    if not callable(function):
        raise LinlabError(f"{where}: {use!r} names no function; write module:function")
    try:
        inspect.signature(function).bind_partial("X", "t", "rng")
    except TypeError:
        raise LinlabError(f"{where}: {use!r} must take the arguments X, t and rng") from None
    return function


def import_module(name: str, where: str) -> Any:
    """An installed module, or a file in the working folder."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        return importlib.import_module(name)
    except Exception as error:
        raise LinlabError(f"{where}: cannot import {name!r}: {error}{_place(error)}") from None


@contextmanager
def blaming_users_code(definition: Definition | None = None) -> Iterator[None]:
    """An exception from a user's own learner or model becomes one line."""
    foreign = definition and any(not name.startswith("linlab.") for name in modules(definition))
    try:
        yield
    except Exception as error:
        if _place(error) or (foreign and not isinstance(error, LinlabError)):
            raise LinlabError(f"{type(error).__name__}: {error}{_place(error)}") from None
        raise


def _place(error: Exception) -> str:
    """The last line that ran in a file of the user's, in or below the working folder."""
    theirs = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(str(Path.cwd()))
        and "site-packages" not in frame.f_code.co_filename
        and not frame.f_globals["__name__"].startswith(("linlab", "__main__"))
    ]
    return theirs[-1] if theirs else ""
