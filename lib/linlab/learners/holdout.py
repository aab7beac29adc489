"""Setting rows aside, within the training rows."""

import numpy as np

from linlab.store.record import Array


def hold_out(t: Array, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Training rows in random order, and a random `share` for tuning, with classes in proportion.

    Every class keeps a training row. If no row can be spared, the training rows also tune.
    """
    order = rng.permutation(len(t))
    spare = np.argsort(t[order], kind="stable")[1:-1]
    count = min(round(share * len(t)), len(spare))
    if count == 0:
        return order, order
    held = spare[(2 * np.arange(count) + 1) * len(spare) // (2 * count)]
    return np.delete(order, held), order[held]
