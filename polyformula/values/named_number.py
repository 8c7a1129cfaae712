"""One number with a name, such as R's `coef(fit)[2]`.

As Series, two of them would be paired by label, and their sum would be two missing values.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from polyformula.errors import silently
from polyformula.values.integers import Integer

_GIVING_DOUBLES = (operator.truediv, operator.pow)


class NamedNumber(np.float64):
    """A float that `rprint` shows with its `name`. Arithmetic passes the name on, as R's does."""

    name: Any
    __array_priority__ = 1.0  # so that an array on the left of an operator asks us

    def __new__(cls, value: Any, name: Any = "") -> "NamedNumber":
        number = super().__new__(cls, value)
        number.name = name
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (float(self), self.name)

    def __repr__(self) -> str:
        return repr(float(self))

    def __neg__(self) -> "NamedNumber":
        return type(self)(-float(self), self.name)


class NamedInteger(NamedNumber):
    """One that is an integer in R, such as a count from a table."""


def _keeping_name(compute: Callable[[Any, Any], Any], is_left: bool) -> Callable[..., Any]:
    def method(self: NamedNumber, other: object) -> Any:
        own = np.float64(float(self))
        theirs = float(other) if isinstance(other, NamedNumber) else other
        result = silently(compute, own, theirs) if is_left else silently(compute, theirs, own)
        if type(result) is not np.float64:
            if np.shape(result) not in ((), (1,)) or np.asarray(result).dtype != float:
                return result
            result = np.asarray(result).item()
        is_whole = {type(self), type(other)} <= {NamedInteger, Integer, np.int64}
        kind = NamedInteger if is_whole and compute not in _GIVING_DOUBLES else NamedNumber
        return kind(result, self.name)

    return method


for _name in ("add", "sub", "mul", "truediv", "pow", "mod", "floordiv"):
    setattr(NamedNumber, f"__{_name}__", _keeping_name(getattr(operator, _name), True))
    setattr(NamedNumber, f"__r{_name}__", _keeping_name(getattr(operator, _name), False))
