"""R's NaN (undefined) beside its NA (missing).

pandas and NumPy have one kind of NaN, and use it for missing values, so that is NA here. An
undefined result is a NaN with a mark in its spare bits, which is how R itself tells the two apart.
The mark changes only what is printed and what `is.nan` says. Every other rule treats both alike.

NumPy's integers have no NA, so integers with one are floats. Another mark on that NA says so.
"""

from typing import Any

import numpy as np

_MARK = np.uint64(0x4E614E)
NOT_A_NUMBER = float((np.float64(np.nan).view(np.uint64) | _MARK).view(np.float64))
_INTEGER_MARK = np.uint64(0x4C << 24)
INTEGER_NA = float((np.float64(np.nan).view(np.uint64) | _INTEGER_MARK).view(np.float64))
_INTEGER_BITS = np.float64(np.inf).view(np.uint64) | _INTEGER_MARK  # only a NaN has them all


def is_integer_na(values: np.ndarray) -> Any:
    """Where floats are R's NA_integer_."""
    return values.view(np.uint64) & _INTEGER_BITS == _INTEGER_BITS


def is_undefined(values: Any) -> Any:
    """Where floats are R's NaN."""
    return np.isnan(values) & (values.view(np.uint64) & _MARK == _MARK)


def undefined_as_nan(values: Any) -> np.ndarray:
    """The values, with each NaN marked as undefined."""
    return np.where(np.isnan(values), NOT_A_NUMBER, values)
