"""The curve that R draws through a profile likelihood."""

import numpy as np

from polyformula.values.kinds import Floats


def spline(x: Floats, y: Floats, points: Floats) -> Floats:
    """R's spline(), after Forsythe, Malcolm and Moler (1977), whose ends SciPy does not offer.

    At each end, the third derivative is that of the cubic through the last four points.
    """
    from scipy.linalg import solve_banded

    gaps = np.diff(x)
    slopes = np.diff(y) / gaps
    bends = np.zeros(len(x))  # second derivatives
    if len(x) > 2:
        seconds = np.diff(slopes) / (x[2:] - x[:-2])
        thirds = np.diff(seconds) / (x[3:] - x[:-3]) if len(x) > 3 else np.zeros(1)
        diagonal = np.r_[-gaps[0], 2 * (gaps[:-1] + gaps[1:]), -gaps[-1]]
        targets = np.r_[thirds[0] * gaps[0] ** 2, np.diff(slopes), -thirds[-1] * gaps[-1] ** 2]
        bends = solve_banded((1, 1), [np.r_[0, gaps], diagonal, np.r_[gaps, 0]], 6 * targets)
    piece = np.searchsorted(x, points).clip(1, len(x) - 1) - 1
    after = (points - x[piece]) / gaps[piece]
    before = 1 - after
    curve = (before**3 - before) * bends[piece] + (after**3 - after) * bends[piece + 1]
    return before * y[piece] + after * y[piece + 1] + curve * gaps[piece] ** 2 / 6
