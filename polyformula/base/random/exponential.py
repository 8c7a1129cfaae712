"""Standard exponential draws: algorithm SA of Ahrens and Dieter (1972).

The leading zero bits of a uniform give a multiple of log 2. The bits after them give the rest,
either directly or by choosing how many more uniforms to take the least of. On arrays, we work out
how many uniforms a draw would use if it began at each place in the stream, then hop from the first.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

import numpy as np

from polyformula.base.random.stream import BLOCK, STREAM, draw_starts

_LOG_2 = math.log(2)
# The paper's table: partial sums of log(2)^k / k!, which reach 1.
_SUMS = [*accumulate(_LOG_2**k / math.factorial(k) for k in range(1, 16)), 1.0]
# Added up one at a time, so that they round as R's do.
_MULTIPLES = np.array([*accumulate([_LOG_2] * 34, initial=0.0)])


def next_exponential(uniform: Callable[[], float]) -> float:
    """One draw."""
    whole, u = 0.0, 2 * uniform()
    while u <= 1:
        whole, u = whole + _LOG_2, 2 * u
    u -= 1
    if u <= _LOG_2:
        return whole + u
    return whole + min([uniform() for _ in range(bisect_left(_SUMS, u) + 1)]) * _LOG_2


def exponentials(count: int) -> np.ndarray:
    """`count` draws."""
    draws = np.empty(count)
    done = 0
    while count - done > 200:
        block = _block(min(BLOCK, count - done))
        draws[done : done + len(block)] = block
        done += len(block)
    with STREAM.one_by_one() as uniform:
        draws[done:] = [next_exponential(uniform) for _ in range(count - done)]
    return draws


def _block(span: int) -> np.ndarray:
    """The draws that begin within the next `span` uniforms."""
    uniforms = STREAM.take(span + len(_SUMS))
    # Just below u, so that an exact power of two is doubled once more, as in next_exponential.
    _, exponents = np.frexp(uniforms[:span] * (1 - 2.0**-53))
    fractions = np.ldexp(uniforms[:span], 1 - exponents) - 1
    further = 2 * (fractions > _LOG_2).view(np.int8)
    longer = np.flatnonzero(fractions > _SUMS[1])
    further[longer] = np.searchsorted(_SUMS, fractions[longer]) + 1

    starts = draw_starts(1 + further)
    further, rest = further[starts], fractions[starts]
    STREAM.give_back(len(uniforms) - int(starts[-1]) - 1 - int(further[-1]))

    pending, step = np.flatnonzero(further > 0), 1
    rest[pending] = np.inf
    while len(pending):
        rest[pending] = np.minimum(rest[pending], uniforms[starts[pending] + step] * _LOG_2)
        pending, step = pending[further[pending] > step], step + 1
    return _MULTIPLES.take(-exponents[starts]) + rest
