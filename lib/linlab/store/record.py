"""What may be stored in an archive: records of arrays, some of them computed on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, overload

from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


class Record:
    """Base of the frozen dataclasses that `linlab.store.archive` saves.

    A field holds an array, a number, a string, None, a record, a fitted estimator, or a tuple or
    mapping of these. A class that files hold is listed in `linlab.store.names`.
    """


class Deferred(Generic[T]):
    """A value that costs nothing until `now` asks for it, and is then computed once."""

    def __init__(self, function: Callable[..., T], *arguments: Any) -> None:
        self.call: tuple[Callable[..., T], tuple[Any, ...]] | None = function, arguments
        self.value: T


@overload
def now(value: Deferred[T]) -> T: ...
@overload
def now(value: T | Deferred[T]) -> T: ...
def now(value: T | Deferred[T]) -> T:
    """Return `value` itself or, if it is deferred, its result, which is computed on first use."""
    if not isinstance(value, Deferred):
        return value
    if call := value.call:
        value.value, value.call = call[0](*call[1]), None  # lets go of the arguments
    return value.value
