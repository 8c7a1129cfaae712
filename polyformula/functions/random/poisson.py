"""Poisson draws: algorithm PD of Ahrens and Dieter (1982).

Below a mean of 10 it inverts the distribution. From 10 on it rounds a normal draw down, and where
that is rejected, draws from a double exponential that covers what the normal leaves out.
"""

from collections.abc import Callable
from math import exp, factorial, floor, log, pi, sqrt

import numpy as np

from polyformula.functions.random.counts import draw_counts
from polyformula.functions.random.exponential import next_exponential
from polyformula.functions.random.normal import next_normal

_NORMAL_PEAK = 1 / sqrt(2 * pi)
# The paper's approximation to (log(1 + v) - v) / v^2 near zero, from the highest power down.
_SERIES = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)


def poissons(mean: np.ndarray) -> np.ndarray:
    """One draw for each positive `mean`."""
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
