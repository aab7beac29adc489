"""Time linlab beside its peers: same process, alternating, and only where the answers agree."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Work = Callable[[], Any]


@dataclass(frozen=True)
class Case:
    """One row of the table. `correct(answer, ours)` judges any contender, linlab included."""

    work: str
    data: str
    target: float  # the peer's time over ours that we aim for
    ours: Work
    peers: Mapping[str, Work] | Callable[[], Mapping[str, Work]]  # or a search for them
    correct: Callable[[Any, Any], bool]


class Result(NamedTuple):
    ours: float
    peer: str
    theirs: float


class Disagreement(Exception):
    """There is no ratio to report."""


def timed(work: Work) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def measure(case: Case, rounds: int) -> Result:
    """Try each peer once, keep the fastest correct ones, and take medians of alternating rounds."""
    answer = case.ours()
    if not case.correct(answer, answer):
        raise Disagreement("linlab's answer fails the check")
    peers = case.peers() if callable(case.peers) else case.peers
    trials = {name: timed(peer) for name, peer in peers.items()}
    correct = {name: took for name, (took, got) in trials.items() if case.correct(got, answer)}
    if not correct:
        raise Disagreement("no peer's answer passes the check")
    # A first call may pay for imports, so any peer near the best gets a proper timing.
    close = [name for name, took in correct.items() if took < 1.3 * min(correct.values()) + 0.1]
    contenders = {"linlab": case.ours} | {name: peers[name] for name in close}
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            times[name].append(timed(work)[0])
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    peer = min(close, key=medians.__getitem__)
    return Result(medians["linlab"], peer, medians[peer])
