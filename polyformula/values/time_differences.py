"""R's time differences in pandas. Days are a `timedelta64`, which has no other unit to remember.

Those of another unit are nullable floats in that unit, of a dtype that says which it is.
"""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from polyformula.text.undefined import is_undefined
from polyformula.values.kinds import SECONDS_A_DAY, Durations


class DifftimeDtype(pd.Float64Dtype):
    _metadata = ("unit",)

    def __init__(self, unit: str) -> None:
        self.unit = unit

    def __repr__(self) -> str:
        return f"difftime[{self.unit}]"

    def construct_array_type(self) -> Any:
        return _ARRAYS[self.unit]


class _Amounts(pd.arrays.FloatingArray):
    """pandas makes the parts of an array from its class alone, so each unit has one."""

    unit: ClassVar[str]

    @property
    def dtype(self) -> DifftimeDtype:
        return DifftimeDtype(self.unit)


class Seconds(_Amounts):
    unit = "secs"


class Minutes(_Amounts):
    unit = "mins"


class Hours(_Amounts):
    unit = "hours"


class Days(_Amounts):
    """For Inf and R's NaN, which a `timedelta64` cannot hold."""

    unit = "days"


class Weeks(_Amounts):
    unit = "weeks"


_ARRAYS = {array.unit: array for array in (Seconds, Minutes, Hours, Days, Weeks)}


def python_durations(durations: Durations) -> Any:
    amounts = durations.values.astype(np.float64)
    if durations.unit == "days" and not (np.isinf(amounts) | is_undefined(amounts)).any():
        return np.rint(amounts * (SECONDS_A_DAY * 1e6)).astype("timedelta64[us]")
    return _ARRAYS[durations.unit](amounts, np.isnan(amounts) & ~is_undefined(amounts))
