"""The Shapiro-Wilk test, by Royston's approximations (Applied Statistics algorithm R94, 1995).

scipy.stats has the same algorithm, but on a small sample its call takes several times R's.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.htest import HypothesisTest, sample_values
from polyformula.syntax.deparse import deparse
from polyformula.values.kinds import Floats

# Polynomials, from the constant up.
_END_CORRECTIONS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_SMALL_BOUND = (-2.273, 0.459)
_SMALL_MEAN = (0.544, -0.39978, 0.025054, -6.714e-4)
_SMALL_LOG_SD = (1.3822, -0.77857, 0.062767, -0.0020322)
_LARGE_MEAN = (-1.5861, -0.31082, -0.083751, 0.0038915)
_LARGE_LOG_SD = (-0.4803, -0.082676, 0.0030302)


@r_function("shapiro.test")
def shapiro_test(x: Any) -> HypothesisTest:
    """The Shapiro-Wilk test of normality, for 3 to 5,000 values. Missing ones are dropped.

    >>> r = residuals(lm("dist ~ speed", data=dataset("cars")))
    >>> round(shapiro_test(r).p_value, 5)
    0.02152
    """
    values = sample_values(x, "x")
    values = np.sort(values[~np.isnan(values)])
    count = len(values)
    if not 3 <= count <= 5000:
        raise PolyformulaError(
            f"The sample size must be between 3 and 5000, not {count}. Judge a larger sample "
            "with qqnorm()."
        )
    if values[0] == values[-1]:
        raise PolyformulaError("All the values of x are identical, so there is nothing to test.")
    centred = (values - values[0]) / (values[-1] - values[0])
    centred -= centred.sum() / count
    w = min(float(_coefficients(count) @ centred) ** 2 / float(centred @ centred), 1.0)
    name = deparse(Caller().spell(x, 0, "x", "x"))
    return HypothesisTest("Shapiro-Wilk normality test", name, {"W": w}, _p_value(w, count))


@lru_cache(maxsize=16)
def _coefficients(count: int) -> Floats:
    scores = -special.ndtri((np.arange(1, count // 2 + 1) - 0.375) / (count + 0.25))
    half = scores / math.sqrt(2 * scores @ scores)
    if count > 3:
        ends = 2 if count > 5 else 1
        half[:ends] += [_at(terms, count**-0.5) for terms in _END_CORRECTIONS[:ends]]
        half[ends:] *= math.sqrt((0.5 - half[:ends] @ half[:ends]) / (half[ends:] @ half[ends:]))
    return np.concatenate([-half, np.zeros(count % 2), half[::-1]])


def _p_value(w: float, count: int) -> float:
    if w == 1:
        return 1.0
    if count == 3:
        return max(0.0, 6 / math.pi * math.asin(math.sqrt(w)) - 2)
    y = math.log1p(-w)
    if count <= 11:
        y = -math.log(_at(_SMALL_BOUND, count) - y)
        mean, log_sd = _at(_SMALL_MEAN, count), _at(_SMALL_LOG_SD, count)
    else:
        mean, log_sd = _at(_LARGE_MEAN, math.log(count)), _at(_LARGE_LOG_SD, math.log(count))
    return float(special.ndtr((mean - y) / math.exp(log_sd)))


def _at(terms: tuple[float, ...], x: float) -> float:
    return sum(term * x**power for power, term in enumerate(terms))
