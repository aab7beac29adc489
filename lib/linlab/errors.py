"""The exception for a user's mistake, and how errors and remarks reach the user."""

import difflib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

NO_MEMORY = "ran out of memory; use fewer rows, columns or categories, or a larger machine"


class LinlabError(ValueError):
    """A mistake in data, configuration or arguments.

    Its message is one line that gives the place, the cause and, where there is one, the fix.

    Examples
    --------
    >>> import linlab
    >>> try:
    ...     linlab.fit("ldaa", "pp3data/samples/penguins.data")
    ... except linlab.LinlabError as error:
    ...     print(error)
    fit: no learner 'ldaa'; did you mean 'lda'?
    """


def suggestion(word: object, known: Iterable[str]) -> str:
    """Return a hint for an unknown `word`: the closest of the `known` words, or all of them."""
    known = list(known)
    close = difflib.get_close_matches(str(word), known, n=1)
    if close:
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(known)}" if known else "there are none to choose from"


def say(text: str) -> None:
    """Print a remark on standard error, apart from any results on standard output."""
    print(f"linlab: {text}", file=sys.stderr, flush=True)


def in_one_line(error: BaseException) -> str:
    """Return a one-line message for any exception."""
    if isinstance(error, MemoryError):
        return NO_MEMORY
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, LinlabError | OSError):
        return str(error)
    return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')}"


@contextmanager
def one_line_errors(program: str) -> Iterator[None]:
    """Turn a user's mistake inside the block into one line on standard error and exit status 2."""
    try:
        yield
    except BrokenPipeError:  # As after `| head`. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (LinlabError, OSError, MemoryError) as error:
        print(f"{program}: {in_one_line(error)}", file=sys.stderr, flush=True)
        sys.exit(2)
    except KeyboardInterrupt:
        print(f"{program}: interrupted", file=sys.stderr, flush=True)
        sys.exit(130)
