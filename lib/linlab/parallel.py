"""Spread independent tasks over the processor's cores, with the same results on any number.

The tasks run in threads, since numpy and LightGBM do their work outside Python's lock. Each task
has the BLAS to itself on one thread, so that no sum depends on how many cores there are.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

WORKERS = ContextVar("workers", default=1)
PROGRESS = ContextVar("progress", default=False)


@contextmanager
def all_cores() -> Iterator[None]:
    """Let `results` use as many cores, inside the block, as the BLAS was allowed outside it."""
    import scipy.linalg  # noqa: F401 (its own BLAS must be loaded to be limited)
    from threadpoolctl import ThreadpoolController

    blas = ThreadpoolController().select(user_api="blas")
    token = WORKERS.set(
        min((one["num_threads"] for one in blas.info()), default=os.cpu_count() or 1)
    )
    try:
        with blas.limit(limits=1):
            yield
    finally:
        WORKERS.reset(token)


def results(tasks: Sequence[Callable[[], T]], title: str) -> list[T]:
    """Run the tasks and return their results in order. `title` labels any progress bar."""
    if WORKERS.get() == 1:
        return _collected((task() for task in tasks), len(tasks), title)
    pool = ThreadPoolExecutor(WORKERS.get())
    try:
        return _collected(pool.map(lambda task: task(), tasks), len(tasks), title)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _collected(found: Iterator[T], count: int, title: str) -> list[T]:
    if not PROGRESS.get():
        return list(found)
    from tqdm import tqdm

    look = "{desc} {bar:30} {n}/{total} in {elapsed}"
    return list(tqdm(found, title, count, leave=False, bar_format=look))
