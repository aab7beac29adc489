"""Finding a learner by its import path, and blaming the user's own code for its faults."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError, choices, in_one_line

EXTRA = ("sklearn", "skops")
NEEDS_EXTRA = 'needs scikit-learn and skops; in linlab\'s folder, run pip install ".[sklearn]"'


def module_name(use: str) -> str:
    return use.partition(":")[0].removeprefix("./").removesuffix(".py").replace("/", ".")


def is_estimator(thing: Any) -> bool:
    """Whether it is a class or an instance in the manner of scikit-learn."""
    return hasattr(thing, "fit")


def imported(use: Any, where: str) -> Any:
    """The function or estimator that `module:name` names, or that `use` already is."""
    if callable(use) or is_estimator(use):
        return use
    if not isinstance(use, str):
        raise LinlabError(f"{where}: expected a learner's name, a function or an estimator")
    module, own = import_module(module_name(use), where), Path(f"{module_name(use)}.py")
    if own.is_file() and not own.samefile(getattr(module, "__file__", None) or "."):
        raise LinlabError(f"{where}: an installed module has the same name as {own}; rename yours")
    function = getattr(module, name := use.partition(":")[2], None)
    if is_estimator(function):
        return function
    if name and function is None and hasattr(module, "__all__"):
        raise LinlabError(f"{where}: {use!r} names nothing; {choices(name, module.__all__)}")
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
        if isinstance(error, ModuleNotFoundError) and str(error.name).split(".")[0] in EXTRA:
            raise LinlabError(f"{where}: {NEEDS_EXTRA}") from None
        raise LinlabError(f"{where}: cannot import {name!r}: {error}{_place(error)}") from None


@contextmanager
def blaming_users_code(foreign: bool = False, culprit: str = "") -> Iterator[None]:
    """An exception from a user's own code becomes one line. So does any, if `foreign`."""
    try:
        yield
    except Exception as error:
        if _place(error) or (foreign and not isinstance(error, LinlabError)):
            line = in_one_line(error) + _place(error)
            raise LinlabError(f"{culprit}: {line}" if culprit else line) from error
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
