"""Arrays of about 32 significant digits, each number the unevaluated sum of two doubles.

The error-free sum is Knuth's and the product Dekker's (1971). `longdouble` would not do: it is only
a double on Windows and on Apple's Arm chips.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True, slots=True, eq=False)
class DoubleDouble:
    high: NDArray[Any]
    low: NDArray[Any]

    @staticmethod
    def of(values: NDArray[Any]) -> "DoubleDouble":
        return DoubleDouble(values, np.zeros(values.shape))

    @staticmethod
    def stack(parts: list["DoubleDouble"]) -> "DoubleDouble":
        return DoubleDouble(np.vstack([x.high for x in parts]), np.vstack([x.low for x in parts]))

    def __getitem__(self, index: Any) -> "DoubleDouble":
        return DoubleDouble(self.high[index], self.low[index])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.high.shape

    def reshape(self, *shape: int) -> "DoubleDouble":
        return DoubleDouble(self.high.reshape(shape), self.low.reshape(shape))

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + DoubleDouble(-other.high, -other.low)

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        total, error = _exact_sum(self.high, other.high)
        return DoubleDouble(*_exact_sum(total, error + (self.low + other.low)))

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        (a, a_rest), (b, b_rest) = _halves(self.high), _halves(other.high)
        product = self.high * other.high
        error = ((a * b - product) + a * b_rest + a_rest * b) + a_rest * b_rest
        return DoubleDouble(product, error + (self.high * other.low + self.low * other.high))

    def sum(self, axis: int) -> "DoubleDouble":
        """Sums by Rump, Ogita and Oishi's extraction: parts cut to one grid add exactly."""
        headroom = 2.0 ** (self.high.shape[axis].bit_length() + 1)
        largest = np.abs(self.high).max(axis, keepdims=True)
        grid = np.ldexp(headroom, np.frexp(largest)[1])
        coarse = (self.high + grid) - grid
        rest = self.high - coarse
        grid *= headroom * 2.0**-53
        fine = (rest + grid) - grid
        total, error = _exact_sum(coarse.sum(axis), fine.sum(axis))
        return DoubleDouble(*_exact_sum(total, error + ((rest - fine) + self.low).sum(axis)))


def _exact_sum(a: Any, b: Any) -> tuple[Any, Any]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(values: np.ndarray) -> tuple[Any, Any]:
    scaled = values * _SPLITTER
    upper = scaled - (scaled - values)
    return upper, values - upper
