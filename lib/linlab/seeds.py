"""Random streams that depend on names alone, never on `hash()` or on the order of jobs."""

import hashlib

import numpy as np


def stream(*names: object) -> np.random.Generator:
    """Return a random generator that is seeded by a digest of the `names`."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode(errors="surrogateescape")).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))
