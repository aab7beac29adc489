"""Import a learner by its path, and report an exception in the user's own code in one line."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linlab.errors import LinlabError, in_one_line, suggestion

EXTRA = ("sklearn", "skops")
NEEDS_EXTRA = 'needs scikit-learn and skops; in linlab\'s folder, run pip install ".[sklearn]"'
NEEDS_LIGHTGBM = (
    "LightGBM cannot be loaded; run `pip install lightgbm`, and install OpenMP with `brew install "
    "libomp` on macOS or `apt install libgomp1` on Debian"
)


def module_name(use: str) -> str:
    """Return the module of an import path: `a.b` for both `a.b:f` and `./a/b.py:f`."""
    return use.partition(":")[0].removeprefix("./").removesuffix(".py").replace("/", ".")


def is_estimator(thing: Any) -> bool:
    """Say whether `thing` is a class or an instance with a `fit` method, as in scikit-learn."""
    return hasattr(thing, "fit")


def resolve_learner(use: Any, where: str) -> Any:
    """Return the function or estimator that `use` is, or that it names as `module:name`.

    `where` is the setting that `use` came from, with which any error message starts.
    """
    if callable(use) or is_estimator(use):
        return use
    if not isinstance(use, str):
        raise LinlabError(f"{where}: expected a learner's name, a function or an estimator")
    module, local_file = import_module(module_name(use), where), Path(f"{module_name(use)}.py")
    if local_file.is_file() and not local_file.samefile(getattr(module, "__file__", None) or "."):
        raise LinlabError(
            f"{where}: an installed module has the same name as {local_file}; rename yours"
        )
    function = getattr(module, name := use.partition(":")[2], None)
    if is_estimator(function):
        return function
    if name and function is None and hasattr(module, "__all__"):
        raise LinlabError(f"{where}: {use!r} names nothing; {suggestion(name, module.__all__)}")
    if not callable(function):
        raise LinlabError(f"{where}: {use!r} names no function; write module:function")
    try:
        inspect.signature(function).bind_partial("X", "t", "rng")
    except TypeError:
        raise LinlabError(f"{where}: {use!r} must take the arguments X, t and rng") from None
    return function


def import_module(name: str, where: str) -> Any:
    """Import and return an installed module, or a file in the working folder."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and str(error.name).split(".")[0] in EXTRA:
            raise LinlabError(f"{where}: {NEEDS_EXTRA}") from None
        raise LinlabError(
            f"{where}: cannot import {name!r}: {error}{_user_location(error)}"
        ) from None


@contextmanager
def blaming_users_code(foreign: bool = False, culprit: str = "") -> Iterator[None]:
    """Turn an exception from the user's own code into a one-line `LinlabError`.

    With `foreign`, which says that the block runs code other than linlab's, any exception is
    treated so. The message starts with `culprit`, if that is given.
    """
    try:
        yield
    except Exception as error:
        if _user_location(error) or (foreign and not isinstance(error, LinlabError)):
            line = in_one_line(error) + _user_location(error)
            raise LinlabError(f"{culprit}: {line}" if culprit else line) from error
        raise


def _user_location(error: Exception) -> str:
    """Return the file and line of the user's code that ran last, or "" if none ran.

    The user's code is any in or below the working folder, other than installed packages and linlab.
    """
    locations = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(str(Path.cwd()))
        and "site-packages" not in frame.f_code.co_filename
        and not frame.f_globals["__name__"].startswith(("linlab", "__main__", "__stage__"))
    ]
    return locations[-1] if locations else ""
