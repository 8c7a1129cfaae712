"""Poisson draws: algorithm PD of Ahrens and Dieter (1982).

Below a mean of 10 it inverts the distribution. From 10 on it rounds a normal draw down, and where
that is rejected, draws from a double exponential that covers what the normal leaves out.
"""

from collections.abc import Callable
from math import exp, factorial, floor, log, pi, sqrt

import numpy as np

from polyformula.functions.random.counts import draw_counts, is_constant
from polyformula.functions.random.exponential import (
    LONGEST,
    exponential_lengths,
    exponentials_at,
    next_exponential,
)
from polyformula.functions.random.normal import next_normal, normals_from
from polyformula.functions.random.stream import (
    BLOCK,
    STREAM,
    as_uniforms,
    draw_starts,
    looked_up,
    tabulated,
)

_NORMAL_PEAK = 1 / sqrt(2 * pi)
# The paper's approximation to (log(1 + v) - v) / v^2 near zero, from the highest power down.
_SERIES = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)


def poissons(mean: np.ndarray) -> np.ndarray:
    """One draw for each positive `mean`."""
    # The tables for one mean pay for themselves only over many draws.
    if len(mean) > 1000 and is_constant(mean) and 10 <= mean[0] < (len(mean) / 300) ** 2:
        return _ManyDraws(float(mean[0])).draw(len(mean))
    return draw_counts(mean < 10, (mean,), _invert, _reject)


def _invert(u: np.ndarray, mean: np.ndarray) -> np.ndarray:
    # Even the largest uniform, 1 - 2^-32, is reached by the count of 35.
    counts = np.zeros(len(u), np.int8)
    mass = np.exp(-mean)
    total, k = mass.copy(), 0
    while (beyond := u > total).any():
        counts += beyond.view(np.int8)
        k += 1
        mass *= mean / k
        total += mass
    return counts


def _reject(uniform: Callable[[], float], mean: float) -> int:
    spread = sqrt(mean)
    count = floor(mean + spread * next_normal(uniform))
    if count >= 0:
        if count >= floor(mean - 1.1484):
            return count
        u, shortfall = uniform(), mean - count
        if 6 * mean * mean * u >= shortfall**3:
            return count
        log_p, p, log_f, f = _masses(count, mean, spread)
        if f - u * f <= p * exp(log_p - log_f):
            return count
    while True:
        e, u = next_exponential(uniform), 2 * uniform() - 1
        t = 1.8 + (e if u >= 0 else -e)
        if t > -0.6744:
            count = floor(mean + spread * t)
            log_p, p, log_f, f = _masses(count, mean, spread)
            if 0.1069 / mean * abs(u) <= p * exp(log_p + e) - f * exp(log_f + e):
                return count


class _ManyDraws:
    """`_reject` on arrays, for one mean, with its tests tabulated by count.

    A draw is begun at every place in the stream, and their lengths then say which of them are made.
    """

    def __init__(self, mean: float):
        self.mean, self.spread = mean, sqrt(mean)
        # No normal draw is below -9, and no exponential one above 24.
        self.least = max(0, floor(mean - 9 * self.spread))
        counts = range(self.least, floor(mean + 26 * self.spread))
        log_p, p, log_f, f = np.array([_masses(k, mean, self.spread) for k in counts]).T
        p, f = p * np.exp(log_p), f * np.exp(log_f)
        self.excess = p - f
        self.hurdles = np.minimum((mean - np.array(counts)) ** 3 / (6 * mean * mean), 1 - p / f)
        self.table = tabulated(lambda u: self._normal_counts(u, np.zeros(len(u))))

    def draw(self, wanted: int) -> np.ndarray:
        blocks = []
        while wanted:
            blocks.append(self._block(min(8 * BLOCK, 3 * wanted), wanted))
            wanted -= len(blocks[-1])
        return np.concatenate(blocks)

    def _normal_counts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.floor(self.mean + self.spread * normals_from(first, second)).astype(np.int64)

    def _block(self, span: int, wanted: int) -> np.ndarray:
        words = STREAM.words(span + 8 * LONGEST)
        uniforms = as_uniforms(words)
        counts, unsure = looked_up(self.table, words[:span])
        counts[unsure] = self._normal_counts(uniforms[unsure], uniforms[unsure + 1])
        is_low, negative = counts < floor(self.mean - 1.1484), unsure[counts[unsure] < 0]
        is_low[negative] = False
        lengths = is_low + 2
        fails = uniforms[2 : span + 2] < self.hurdles.take(counts - self.least, mode="clip")
        places = np.append((is_low & fails).nonzero()[0], negative)
        ends = places + lengths[places]
        while len(places) and ends.max() + LONGEST < len(words):
            used = exponential_lengths(words.take(ends))
            e = exponentials_at(uniforms, ends, used)
            ends += used + 1
            u = 2 * uniforms.take(ends - 1) - 1
            t = 1.8 + np.copysign(e, u)
            tried = (self.mean + self.spread * t).astype(np.int64)
            counts[places], lengths[places] = tried, ends - places
            excess = self.excess.take(tried - self.least, mode="clip") * np.exp(e)
            again = ((0.1069 / self.mean * np.abs(u) > excess) | (t <= -0.6744)).nonzero()[0]
            places, ends = places.take(again), ends.take(again)
        # A draw that ran out of uniforms ends the block, so the last is always made afresh.
        lengths[places] = span
        starts = draw_starts(lengths)[:wanted]
        STREAM.give_back(len(words) - int(starts[-1]))
        with STREAM.one_by_one() as uniform:
            counts[starts[-1]] = _reject(uniform, self.mean)
        return counts.take(starts)


def _masses(count: int, mean: float, spread: float) -> tuple[float, float, float, float]:
    """The Poisson and the rounded normal probability of `count`, each as exponent and factor."""
    shortfall = mean - count
    if count < 10:
        log_p, p = -mean, mean**count / factorial(count)
    else:
        correction = 1 / (12 * count)
        correction -= 4.8 * correction**3
        v = shortfall / count
        if abs(v) <= 0.25:
            series = 0.0
            for coefficient in _SERIES:
                series = series * v + coefficient
            log_p = count * v * v * series - correction
        else:
            log_p = count * log(1 + v) - shortfall - correction
        p = _NORMAL_PEAK / sqrt(count)
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7
    c2, c1, c0 = b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3
    x = ((0.5 - shortfall) / spread) ** 2
    return log_p, p, -0.5 * x, _NORMAL_PEAK / spread * (((c3 * x + c2) * x + c1) * x + c0)
