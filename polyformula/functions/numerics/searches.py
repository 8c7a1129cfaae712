"""R's two usual searches, after Nash (1990), Compact Numerical Methods, algorithms 19 and 21.

They stop at three or four correct digits, so only the same steps give R's numbers. SciPy's searches
of the same names take others.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polyformula.values.kinds import Floats

Height = Callable[[Floats], float]
_UNDEFINED = 1e35


class Found(NamedTuple):
    point: Floats
    value: float
    calls: float
    gradients: float
    convergence: int  # 0, or 1 if it ran out of steps, or 10 if the simplex collapsed
    message: str | None = None


def nelder_mead(height: Height, start: Floats, maxit: int, abstol: float, reltol: float) -> Found:
    size, calls, best, code = len(start), 0, 0, 1

    def tried(point: Floats) -> float:
        nonlocal calls
        calls += 1
        return found if math.isfinite(found := height(point)) else _UNDEFINED

    corners = start + (0.1 * np.abs(start).max() or 0.1) * np.eye(size + 1, size, -1)
    heights, extent = np.array(list(map(tried, corners))), np.abs(corners - start).sum()
    enough = reltol * (abs(heights[0]) + reltol)
    while code == 1:
        best = best if heights[best] == heights.min() else int(heights.argmin())
        worst = heights.argmax()
        low, high = heights[best], heights[worst]
        if high <= low + enough or low <= abstol:
            code = 0
            break
        centre = sum(corners, -corners[worst]) / size
        reflected = tried(point := 2 * centre - corners[worst])
        if reflected < high:
            corners[worst], heights[worst] = point, reflected
        point = 2 * point - centre if reflected < low else (corners[worst] + centre) / 2
        if (second := tried(point)) < heights[worst]:
            corners[worst], heights[worst] = point, second
        elif reflected >= high:
            corners = (corners - corners[best]) / 2 + corners[best]
            if (smaller := np.abs(corners - corners[best]).sum()) >= extent:
                code = 10
            elif calls <= maxit:
                heights = np.array([low if k == best else tried(x) for k, x in enumerate(corners)])
                extent = smaller
                continue
        if calls > maxit:
            break
    return Found(corners[best], heights[best], calls, math.nan, code)


def variable_metric(
    height: Height,
    gradient: Callable[[Floats], Floats],
    point: Floats,
    maxit: int,
    abstol: float,
    reltol: float,
) -> Found:
    """BFGS, which starts afresh downhill when a step gains nothing, and stops if that fails too."""
    size, least, slope, calls, gradients = len(point), height(point), gradient(point), 1, 1
    age = 0  # of the inverse Hessian, in updates
    while gradients < maxit:
        if not age:
            inverse = np.eye(size)
        step, share, value, old = -(inverse * slope).sum(axis=1), 1.0, least, point
        fall = (step * slope).sum()
        while fall < 0 and (10 + (point := old + share * step) != 10 + old).any():
            value, calls = height(point), calls + 1
            if -math.inf < value <= least + fall * share * 1e-4:
                break
            share *= 0.2
        is_moved = (10 + point != 10 + old).any()
        if value <= abstol or abs(value - least) <= reltol * (abs(least) + reltol):
            is_moved, least = False, value
        if not is_moved:
            if not age:
                return Found(point, least, calls, gradients, 0)
            age = 0
            continue
        least, before, slope, gradients = value, slope, gradient(point), gradients + 1
        step, change = share * step, slope - before
        bend, pulled = (step * change).sum(), (inverse * change).sum(axis=1)
        age = age + 1 if bend > 0 and age < 2 * size else 0
        if age:
            gain = np.outer((1 + (pulled * change).sum() / bend) * step, step)
            gain = (gain - np.outer(pulled, step) - np.outer(step, pulled)) / bend
            inverse += np.tril(gain) + np.tril(gain, -1).T
    return Found(point, least, calls, gradients, 1)
