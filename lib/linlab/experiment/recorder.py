"""The one place that holds a clock."""

from collections.abc import Iterator
from time import perf_counter

from linlab.learners.base import Step


def clocked(steps: Iterator[Step]) -> Iterator[tuple[Step, float]]:
    """Each step with the seconds spent inside the learner so far. The caller's time is free."""
    seconds, start = 0.0, perf_counter()
    for step in steps:
        seconds += perf_counter() - start
        yield step, seconds
        start = perf_counter()
