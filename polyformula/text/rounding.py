"""R's rules for rounding, which both formulas and printing follow."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST_EXPONENT = sys.float_info.max_10_exp


def to_decimals(values: NDArray[Any], decimals: int) -> NDArray[Any]:
    """R's round(): the nearer of the two candidates as doubles, and the even one on a tie."""
    if decimals == 0:
        return np.rint(values)
    if decimals > _LARGEST_EXPONENT:
        return np.array([round(x, decimals) for x in values.ravel().tolist()]).reshape(values.shape)
    scale = 10.0 ** max(decimals, -_LARGEST_EXPONENT)
    with np.errstate(all="ignore"):
        rounded = np.rint(scaled := values * scale)
        doubtful = ~((np.abs(scaled - rounded) < 0.499) & (np.abs(scaled) < 1e9))
        rounded /= scale
        rounded[doubtful] = _nearer(values[doubtful], decimals, scale)
    return rounded


def _nearer(values: NDArray[Any], decimals: int, scale: float) -> NDArray[Any]:
    size = np.abs(values)
    whole = np.floor(size * scale)
    below, above = whole / scale, np.ceil(size * scale) / scale
    down, up = size - below, above - size
    rounded = np.where((down < up) | ((down == up) & (whole % 2 == 0)), below, above)
    has_room = decimals + (np.frexp(values)[1] - 0.5) * math.log10(2) <= sys.float_info.dig
    return np.where(has_room & np.isfinite(values), np.copysign(rounded, values), values)


def to_significant(values: NDArray[Any], digits: float) -> NDArray[Any]:
    """R's signif(). Scaling first, as R does, decides a tie such as 0.15 by the even digit."""
    with np.errstate(all="ignore"):
        decimals = max(digits, 1) - 1 - np.floor(np.log10(np.abs(values)))
        excess = 10.0 ** np.maximum(decimals - _LARGEST_EXPONENT, 0)  # for the tiniest values
        scale = 10.0 ** np.minimum(np.abs(decimals), _LARGEST_EXPONENT)
        rounded = np.where(
            decimals > 0,
            np.rint(values * scale * excess) / scale / excess,
            np.rint(values / scale) * scale,
        )
    return np.where(np.isfinite(rounded) & (digits <= 22), rounded, values)
