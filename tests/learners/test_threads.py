"""Two copies of the BLAS must not both run threads."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from linlab.learners.linalg import _on_one_thread, routine


def threads():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}


def test_scipys_blas_alone_is_held_to_one_thread_and_only_during_a_call():
    A = 4 * np.eye(100)
    assert routine("potrf", A)(A)[0] == pytest.approx(2 * np.eye(100))
    with threadpool_limits(2):
        before, during = threads(), _on_one_thread(threads)
        assert threads() == before
    held = [path for path in before if during[path] != before[path]]
    assert held == [path for path in before if "/scipy.libs/" in path and before[path] > 1]
