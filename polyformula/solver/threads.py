"""A second thread for long passes. Only NumPy's calls overlap, so more would gain little."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SHARED_COPY_FROM = 400_000  # elements


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """It is kept, since a new thread shares its maker's core at first. A fork needs its own."""
    return ThreadPoolExecutor(1, "polyformula")


def on_two_cores(work: Callable[[], None]) -> None:
    """Run work that takes its tasks from a common queue, here and in the second thread."""
    try:
        other = _pool(os.getpid()).submit(np.errstate(**np.geterr())(work))
    except RuntimeError:  # Python is shutting down, or runs in a browser
        return work()
    try:
        work()
    finally:
        if not other.cancel():
            other.result()


def copied(vector: NDArray[Any]) -> NDArray[Any]:
    """Two threads share a long one, since new memory is slow to touch."""
    if len(vector) < _SHARED_COPY_FROM:
        return vector.copy()
    copy = np.empty(len(vector), vector.dtype)
    halves = iter(list(zip(np.array_split(copy, 2), np.array_split(vector, 2))))

    def fill() -> None:
        for target, source in halves:
            target[:] = source

    on_two_cores(fill)
    return copy
