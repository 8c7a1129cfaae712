"""Skewness and kurtosis. Two packages give these names other meanings, so each keeps its prefix."""

import numpy as np

from polyformula.calls.arguments import ArrayLike, Numbers, count
from polyformula.calls.function import r_function
from polyformula.values.coercion import present
from polyformula.values.kinds import Floats, Value, numbers


def _standardised(x: Numbers, na_rm: bool, power: int) -> tuple[float, int]:
    deviations = (values := present(x, na_rm)) - values.mean()
    return np.mean(deviations**power) / np.mean(deviations**2) ** (power / 2), len(values)


@r_function("e1071::skewness", package="e1071")
def e1071_skewness(x: Numbers, na_rm: bool = False, type: int = 3) -> float:
    """The skewness, by one of Joanes and Gill's (1998) three definitions."""
    g, n = _standardised(x, na_rm, 3)
    factors = 1, np.sqrt(n * (n - 1)) / (n - 2), (1 - 1 / n) ** 1.5
    return g * factors[count(type, "type", 1) - 1]


@r_function("e1071::kurtosis", package="e1071")
def e1071_kurtosis(x: Numbers, na_rm: bool = False, type: int = 3) -> float:
    """The kurtosis, which is 0 for a normal distribution, by one of the same three."""
    r, n = _standardised(x, na_rm, 4)
    unbiased = ((n + 1) * (r - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
    return (r - 3, unbiased, r * (1 - 1 / n) ** 2 - 3)[count(type, "type", 1) - 1]


@r_function("moments::skewness", package="moments")
def moments_skewness(x: ArrayLike, na_rm: bool = False) -> float:
    """The third standardised moment of a vector."""
    return _standardised(_one_column(x), na_rm, 3)[0]


@r_function("moments::kurtosis", package="moments")
def moments_kurtosis(x: ArrayLike, na_rm: bool = False) -> float:
    """The fourth standardised moment of a vector, which is 3 for a normal distribution."""
    return _standardised(_one_column(x), na_rm, 4)[0]


def _one_column(x: Value) -> Floats:
    return numbers(x).reshape(len(x))
