"""`each`: Python's operators with R's rules, where pandas pairs by label and skips NA."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.errors import RError, silently
from polyformula.functions.vectors.single_cells import (
    FLOATS,
    WHOLE_NUMBERS,
    has_only_column_names,
    is_named_vector,
    wrapping,
)
from polyformula.values.coercion import has_missing
from polyformula.values.integers import Integer, is_double
from polyformula.values.kinds import FEW_VALUES, FLOAT
from polyformula.values.named_number import NamedNumber
from polyformula.values.storage import series_array

_EXACT = frozenset(["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="])
_OWN_NUMBERS = frozenset([int, Integer, float])  # Python's, and not NumPy's


def _of_single_numbers(name: str, own: Callable[..., Any], a: Any, b: Any = None) -> Any:
    """A short way for loops: where Python's arithmetic is R's, and meets no NaN. Or else None."""
    if name not in _EXACT or not (_is_number(a) and _is_number(b)) or (name == "/" and b == 0):
        return None
    result = own(float(a), float(b))
    if type(result) is bool:
        return result if a == a and b == b else None
    if result != result or not (is_double(a) or is_double(b)):
        return None
    is_own = type(a) in _OWN_NUMBERS and type(b) in _OWN_NUMBERS
    return _in_python(result, name, a, b) if is_own else np.float64(result)


def _is_number(x: Any) -> bool:
    return type(x) in FLOATS or type(x) in WHOLE_NUMBERS and -(2**31) < x < 2**31


def _in_python(result: float, name: str, a: Any, b: Any = None) -> float:
    """Python's own numbers give one of its own, just as its operators would."""
    is_whole = float not in (type(a), type(b)) and name != "/" and abs(result) < 100_000
    return int(result) if is_whole and result % 1 == 0 else float(result)


def _of_plain_numbers(name: str, own: Callable[..., Any], a: Any, b: Any = None) -> Any:
    """As `_of_single_numbers`, for NumPy's."""
    if name == "%*%":  # it drops the names of a vector, and of the columns on its left
        if type(a) is pd.DataFrame and a.attrs.get("class") == "matrix":
            a = a.values if has_only_column_names(a) else a
        a = series_array(a) if type(a) is pd.Series else a
        b = series_array(b) if type(b) is pd.Series else b
    left, right = _floats(a, b), _floats(b, a)
    if left is None or right is None or name not in ("+", "-", "*", "/", "^", "%*%"):
        return None
    if name == "%*%":
        left = left[None] if left.ndim == 1 else left
        if left.ndim != 2 or right.shape[:1] != left.shape[1:] or len(right) == 1:
            return None
        right = right.reshape(len(right), -1)
    elif left.ndim and right.ndim and left.shape != right.shape:
        if left.ndim == right.ndim or len(left) != len(right):
            return None
        left, right = (x if x.ndim == 2 else x[:, None] for x in (left, right))  # down each column
    result = silently(own, left, right)
    return None if has_missing(result) else result


def _of_words(name: str, own: Callable[..., Any], a: Any, b: Any = None) -> Any:
    """As `_of_single_numbers`, for whether text is a word. A number may have two spellings."""
    if name not in ("==", "!="):
        return None
    is_many = type(a) is np.ndarray and a.ndim == 1 and 1 < len(a) <= FEW_VALUES
    if is_many and is_named_vector(b) and len(held := series_array(b)) == 1:
        b = None if isinstance(held, pd.Categorical) else held[0]  # one name is too few to be kept
    is_text = {*map(type, a)} == {str} if is_many else type(a) is str
    return own(a, b) if is_text and type(b) is str and b[:1].isalpha() else None


def _floats(x: Any, other: Any) -> Any:
    if type(x) is np.ndarray:
        return x if x.dtype == FLOAT and x.ndim in (1, 2) else None
    loses_name = type(x) is NamedNumber and type(other) is np.ndarray and other.ndim == 2
    is_beside_double = type(x) is Integer and type(other) is not Integer
    return np.float64(float(x)) if is_double(x) or loses_name or is_beside_double else None


def _operator(name: str, own: Callable[..., Any]) -> Callable[..., Any]:
    def operate(self: "_Operand", *other: Any) -> Any:
        x = self.x
        result = _of_single_numbers(name, own, x, *other)
        if result is not None:
            return result
        operands = x, *other
        if (result := _of_plain_numbers(name, own, *operands)) is None:
            if (result := _of_words(name, own, *operands)) is not None:
                return result
            if type(x).__module__.startswith(("plotnine", "polyformula.plots.grammar")):
                return own(*operands)
            if any(each is ... for each in operands):
                raise RError("An argument is missing, with no default.")
            result = required_function(name).call_from_python(*operands)
        elif type(result) is np.ndarray:
            return result
        is_report = any(isinstance(x, float) and hasattr(x, "with_values") for x in operands)
        is_report = is_report and np.asarray(result).dtype == float
        if type(result) in (np.float64, np.int64) or is_report:
            return _single_result(result, name, operands)
        column = next((x for x in operands if type(x) is pd.Series), None)
        if column is None or column.dtype.kind != "O" or column.dtype != "category" or column.attrs:
            return result
        # R drops a factor's names, but a frame's column keeps its rows.
        is_bare = not isinstance(result, pd.Series) and np.shape(result) == column.shape
        return pd.Series(result, column.index) if is_bare else result

    return operate


def _single_result(result: Any, name: str, operands: tuple[Any, ...]) -> Any:
    for report in (x for x in operands if hasattr(type(x), "with_values")):
        return report.with_values(result)
    kinds = set(map(type, operands))
    if kinds == {Integer} and type(result) is np.int64:
        return Integer(result)
    return _in_python(result, name, *operands) if kinds <= _OWN_NUMBERS else result


@dataclass(slots=True, eq=False)
class _Operand:
    x: Any

    __add__, __sub__ = _operator("+", operator.add), _operator("-", operator.sub)
    __mul__, __truediv__ = _operator("*", operator.mul), _operator("/", operator.truediv)
    __pow__, __matmul__ = _operator("^", operator.pow), _operator("%*%", operator.matmul)
    __mod__, __floordiv__ = _operator("%%", operator.mod), _operator("%/%", operator.floordiv)
    __lt__, __le__ = _operator("<", operator.lt), _operator("<=", operator.le)
    __gt__, __ge__ = _operator(">", operator.gt), _operator(">=", operator.ge)
    __eq__, __ne__ = _operator("==", operator.eq), _operator("!=", operator.ne)
    __and__, __or__ = _operator("&", operator.and_), _operator("|", operator.or_)
    __invert__, __neg__ = _operator("!", operator.invert), _operator("-", operator.neg)
    __pos__ = _operator("+", operator.pos)


@r_function("each", package="polyformula", shortcut=wrapping(_Operand))
def each(x: Any) -> Any:
    """R's rules for the next operator: `each(x) - y`, `each(x) > 2`, `each(X) @ b`, `~each(x)`.

    Values pair by position and recycle, matrices fill by column, and a comparison with NA is NA.

    >>> from polyformula import r
    >>> rprint(r.each([1, None, 3]) > 2)
    [1] FALSE    NA  TRUE
    """
    return _Operand(x)
