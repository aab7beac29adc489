"""The voted perceptron of Freund and Schapire (1999)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.base import Model, Step
from linlab.learners.traits import declares
from linlab.learners.wrappers import Scaled, noting_cap, rescale, standard_scaler
from linlab.options import Count
from linlab.store.record import Array

BLOCK = 256  # the number of voters that are applied to the rows at one time


@dataclass(frozen=True, eq=False)
class Voters(Model):
    """a = Σₖ cₖ sign(wₖ·x) / Σₖ cₖ, where wₖ is a row of `vectors` and cₖ its `votes`."""

    vectors: Array
    votes: Array

    def decision_function(self, X: Array) -> Array:
        ayes = np.zeros(len(X))
        for voters in row_blocks(len(self.votes), size=BLOCK):
            W = self.vectors[voters]
            ayes += (-W[:, 0] <= X @ W[:, 1:].T) @ self.votes[voters]
        return 2 * ayes / self.votes.sum() - 1


@declares("voted")
def voted(
    X: Array, t: Array, rng: np.random.Generator, *, epochs: Count = 10, max_voters: Count = 2000
) -> Iterator[Step]:
    """Fit a voted perceptron to the standardised columns, in `epochs` passes in random order.

    With t = ±1, each mistake makes a new voter, wₖ₊₁ = wₖ + tx, which gets a vote for every example
    that it lasts. Beyond `max_voters`, the longest-lived are kept. One step is yielded, whose model
    is their weighted vote.
    """
    from linlab.learners.loops import replay, visit

    centre, scale = standard_scaler(X)
    Z, y = rescale(X, centre, scale), 2.0 * t - 1
    rows = np.concatenate([rng.permutation(len(t)) for _ in range(epochs)])
    wrong = np.empty(len(rows), dtype=bool)
    visit(Z, y, rows, np.zeros(X.shape[1] + 1), wrong)

    mistakes = np.flatnonzero(wrong)
    votes = np.diff(mistakes, append=len(rows)).astype(float)
    kept = np.sort(np.argsort(votes, kind="stable")[-max_voters:])  # ties go to the later
    vectors = np.zeros((len(kept), X.shape[1] + 1))
    replay(Z, y, rows[mistakes], kept, vectors)
    model = Scaled(Voters(vectors, votes[kept]), centre, scale)
    yield Step(epochs, model, noting_cap({}, len(kept), len(votes), "voters"))
