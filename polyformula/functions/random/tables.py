"""Random tables with given margins: Patefield's algorithm AS 159 (1981)."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import gammaln

from polyformula.functions.random.stream import STREAM
from polyformula.values.kinds import Floats
from polyformula.values.limits import check_size


def random_tables(like: Floats, count: int) -> Floats:
    """Tables with the margins of this one, along the first axis."""

    @cache
    def outcomes(row: int, column: int, total: int) -> tuple[list[int], list[float]]:
        """A cell's counts from the likeliest outwards, and their weights so far."""
        middle, reach = int(row * (column / total) + 0.5), 10 + 10 * int(min(row, column) ** 0.5)
        low, high = max(0, row + column - total, middle - reach), min(row, column, middle + reach)
        counts = sorted(range(low, high + 1), key=lambda k: abs(k - middle - 0.25))
        cells = np.outer([1, -1, -1, 1], counts).T + [0, row, column, total - row - column]
        logs = -gammaln(cells + 1).sum(axis=1)
        return counts, np.exp(logs - logs[0]).cumsum().tolist()

    def table(uniform: Callable[[], float]) -> list[list[int]]:
        left, cells = list(columns), []
        for row in rows[:-1]:
            cells.append([0] * len(left))
            for k, column in enumerate(left[:-1]):
                if total := sum(left[k:]):
                    counts, chances = outcomes(row, column, total)
                    cells[-1][k] = counts[bisect_left(chances, uniform() * chances[-1])]
                    row, left[k] = row - cells[-1][k], column - cells[-1][k]
            cells[-1][-1], left[-1] = row, left[-1] - row
        return [*cells, left]

    check_size(count * like.size, "A simulated p-value")
    rows, columns = (like.sum(axis).astype(int).tolist() for axis in (1, 0))
    with STREAM.lock, STREAM.one_by_one() as uniform:
        return np.array([table(uniform) for _ in range(count)], float)
