"""The curve that R draws through a profile likelihood."""

from collections.abc import Callable

import numpy as np

from polyformula.values.kinds import Floats


def cubic_spline(x: Floats, y: Floats) -> Callable[[Floats], Floats]:
    """R's spline(), after Forsythe, Malcolm and Moler (1977).

    At each end, the third derivative is that of the cubic through the last four points. SciPy
    lacks that condition, but the spline is linear in the two second derivatives at its ends.
    """
    from scipy.interpolate import CubicSpline

    if len(x) < 5:
        return CubicSpline(x, y)
    ends = [0, 1, 0], [0, 0, 1]
    parts = CubicSpline(x, np.outer(y, [1, 0, 0]), bc_type=[(2, np.array(k)) for k in ends])
    wanted = [CubicSpline(x[k], y[k]).c[0, 0] for k in (slice(4), slice(-4, None))]
    thirds = parts.c[0, [0, -1]]
    bends = np.linalg.solve(thirds[:, 1:], wanted - thirds[:, 0])
    return CubicSpline(x, y, bc_type=[(2, bend) for bend in bends])
