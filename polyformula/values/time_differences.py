"""R's time differences in pandas. Days are a `timedelta64`, which has no other unit to remember.

Those of another unit are nullable floats in that unit, of a dtype that says which it is.
"""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from polyformula.solver.rows import Floats
from polyformula.text.undefined import is_undefined
from polyformula.values.kinds import SECONDS_A_DAY, TIME_UNITS, Durations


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

    def __reduce__(self) -> tuple[Any, ...]:
        return _amounts, (self.unit, self.to_numpy(float, na_value=np.nan), self.isna())


# Days are among them for Inf and R's NaN, which a `timedelta64` cannot hold.
_ARRAYS = {unit: type(unit.title(), (_Amounts,), {"unit": unit}) for unit in TIME_UNITS}


def _amounts(unit: str, values: Floats, is_missing: Any) -> Any:
    return _ARRAYS[unit](values, is_missing)


def python_durations(durations: Durations) -> Any:
    amounts = durations.values.astype(np.float64)
    if durations.unit == "days" and not (np.isinf(amounts) | is_undefined(amounts)).any():
        return np.rint(amounts * (SECONDS_A_DAY * 1e6)).astype("timedelta64[us]")
    return _amounts(durations.unit, amounts, np.isnan(amounts) & ~is_undefined(amounts))
