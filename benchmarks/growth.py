"""Time and peak memory of one fit with its predictions, at ten times the rows or the columns."""

import tracemalloc
from collections.abc import Iterator

import linlab
from harness import timed
from inputs import generated
from linlab.config.layers import DEFAULTS, read_yaml

SHAPES = ((2000, 60), (20_000, 60), (2000, 600))


def cost(learner: str, n: int, d: int) -> tuple[float, float]:
    """Seconds, the best of two, and the MB that numpy allocated beyond the data."""
    X, t = generated(n, d)

    def work() -> None:
        linlab.fit(learner, X, t).log_odds(X)

    seconds = min(timed(work)[0] for _ in range(2))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def lines() -> Iterator[str]:
    yield "| Learner | 2,000 × 60 | 10 × the rows | 10 × the columns |"
    yield "|---|--:|--:|--:|"
    for learner in read_yaml(DEFAULTS)["learners"]:
        if not learner.startswith("eta-"):
            (seconds, memory), *larger = (cost(learner, *shape) for shape in SHAPES)
            factors = " | ".join(f"{s / seconds:.1f}×, {m / memory:.1f}×" for s, m in larger)
            yield f"| `{learner}` | {1000 * seconds:.1f} ms, {memory:.1f} MB | {factors} |"
