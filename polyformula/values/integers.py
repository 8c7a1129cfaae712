"""One of R's integers, such as `nrow(d)` or a loop's counter, as Python's own kind of number.

R's `1` is a double, so a plain Python int stands for one too. Then `n - 1` is a double and `n - p`
an integer, in Python as in R.
"""

from collections.abc import Callable

import numpy as np

TOO_LARGE = "This is too large for R's integers, so R gives NA in place of the number."


class Integer(int):
    """An int that R's functions take for an integer."""

    __slots__ = ()

    def __neg__(self) -> "Integer":
        return Integer(-int(self))

    def __abs__(self) -> "Integer":
        return Integer(abs(int(self)))


def is_double(x: object) -> bool:
    """Whether it is one bare number that stands for R's double.

    From 100000 on, a plain int is taken for a count, which R prints in full and not as 1e+05.
    """
    return type(x) is float or type(x) is np.float64 or (type(x) is int and abs(x) < 100_000)


def _keeping_integers(compute: Callable[[int, object], int]) -> Callable[[int, object], int]:
    def method(self: int, other: object) -> int:
        result = compute(self, other)
        return Integer(result) if type(other) in (Integer, bool) and abs(result) < 2**63 else result

    return method


for _name in ("__add__", "__sub__", "__mul__", "__floordiv__", "__mod__"):
    setattr(Integer, _name, _keeping_integers(getattr(int, _name)))
