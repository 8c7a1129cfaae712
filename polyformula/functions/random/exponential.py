"""Standard exponential draws: algorithm SA of Ahrens and Dieter (1972).

The leading zero bits of a uniform give a multiple of log 2. The bits after them give the rest,
either directly or by choosing how many more uniforms to take the least of. On arrays, we work out
how many uniforms a draw would use if it began at each place in the stream, then hop from the first.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from itertools import accumulate

import numpy as np

from polyformula.functions.random.stream import (
    BLOCK,
    STREAM,
    as_uniforms,
    draw_starts,
    looked_up,
    tabulated,
)

_LOG_2 = math.log(2)
# The paper's table: partial sums of log(2)^k / k!, which reach 1.
_SUMS = [*accumulate(_LOG_2**k / math.factorial(k) for k in range(1, 16)), 1.0]
LONGEST = len(_SUMS) + 1  # the most uniforms that one draw uses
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
        block = _block(min(2 * BLOCK, count - done))
        draws[done : done + len(block)] = block
        done += len(block)
    with STREAM.one_by_one() as uniform:
        draws[done:] = [next_exponential(uniform) for _ in range(count - done)]
    return draws


def exponential_lengths(words: np.ndarray) -> np.ndarray:
    """How many uniforms a draw would use if it began with each of these."""
    lengths, unsure = looked_up(_length_table(), words)
    lengths[unsure] = _lengths(as_uniforms(words[unsure]))
    return lengths


def exponentials_at(uniforms: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The draws that begin at these places and use these numbers of uniforms."""
    zeros, draws = _split(uniforms.take(starts))
    pending = (lengths > 1).nonzero()[0]
    first, length = starts.take(pending), lengths.take(pending)
    least = np.minimum(uniforms.take(first + 1), uniforms.take(first + 2))
    longer, step = (length > 3).nonzero()[0], 3
    while len(longer):
        least[longer] = np.minimum(least[longer], uniforms[first[longer] + step])
        step += 1
        longer = longer[length[longer] > step]
    draws[pending] = least * _LOG_2
    draws += _MULTIPLES.take(zeros)
    return draws


def _block(span: int) -> np.ndarray:
    """The draws that begin within the next `span` uniforms."""
    words = STREAM.words(span + LONGEST)
    lengths = exponential_lengths(words[:span])
    starts = draw_starts(lengths)
    STREAM.give_back(len(words) - int(starts[-1] + lengths[starts[-1]]))
    return exponentials_at(as_uniforms(words), starts, lengths.take(starts))


def _split(uniforms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of leading zero bits of each, and the fraction after its first 1."""
    # Read from the floats' own bits, which is several times quicker than frexp and ldexp. One less,
    # so that an exact power of two is doubled once more, as in next_exponential.
    bits = uniforms.view(np.int64)
    doublings = 1023 - (bits - 1 >> 52)
    return doublings - 1, (bits + (doublings << 52)).view(float) - 1


def _lengths(uniforms: np.ndarray) -> np.ndarray:
    further = np.searchsorted(_SUMS, _split(uniforms)[1])
    return 1 + further + (further > 0)


@cache
def _length_table() -> np.ndarray:
    return tabulated(_lengths)
