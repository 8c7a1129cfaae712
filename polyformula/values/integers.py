"""One of R's integers, such as `nrow(d)` or a loop's counter, as Python's own kind of number.

R's `1` is a double, so a plain Python int stands for one too. Then `n - 1` is a double and `n - p`
an integer, in Python as in R.
"""

from collections.abc import Callable


class Integer(int):
    """An int that R's functions take for an integer."""

    __slots__ = ()

    def __neg__(self) -> "Integer":
        return Integer(-int(self))

    def __abs__(self) -> "Integer":
        return Integer(abs(int(self)))


def _keeping_integers(compute: Callable[[int, object], int]) -> Callable[[int, object], int]:
    def method(self: int, other: object) -> int:
        result = compute(self, other)
        return Integer(result) if type(other) in (Integer, bool) else result

    return method


for _name in ("__add__", "__sub__", "__mul__", "__floordiv__", "__mod__"):
    setattr(Integer, _name, _keeping_integers(getattr(int, _name)))
