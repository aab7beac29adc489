"""Finding a learner by its import path, and blaming the user's own code for its faults."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError, in_one_line


def module_name(use: str) -> str:
    return use.partition(":")[0].removeprefix("./").removesuffix(".py").replace("/", ".")


def imported(use: str | Callable[..., Any], where: str) -> Callable[..., Any]:
    """The function that `module:function` names."""
    if callable(use):
        return use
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
def blaming_users_code(foreign: bool = False) -> Iterator[None]:
    """An exception from a user's own code becomes one line. So does any, if `foreign`."""
    try:
        yield
    except Exception as error:
        if _place(error) or (foreign and not isinstance(error, LinlabError)):
            raise LinlabError(in_one_line(error) + _place(error)) from error
        raise


def _place(error: Exception) -> str:
    """The last line that ran in a file of the user's, in or below the working folder."""
    theirs = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(str(Path.cwd()))
        and "site-packages" not in frame.f_code.co_filename
        and not frame.f_globals["__name__"].startswith(("linlab", "__main__", "__stage__"))
    ]
    return theirs[-1] if theirs else ""
