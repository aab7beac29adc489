"""The decorator of every compiled loop. Importing this module imports numba."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """`numba.njit`, with the machine code kept on disk if there is anywhere to write it.

    The code kept is judged by a digest of the loop's own file, so its options belong there.
    """

    def decorate(loop: F) -> F:
        try:
            return njit(cache=True, **options)(loop)
        except RuntimeError:  # neither beside the source nor in the user's home
            return njit(**options)(loop)

    return decorate
