"""R's `:`, seq and rep, for formulas and for Python alike."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyformula.calls.arguments import check_size, count, number
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import as_floats, as_vector
from polyformula.values.kinds import SECONDS_A_DAY, Times, Value, take

# R lets a sequence reach an end that it misses by this share of a step, through rounding.
_FUZZ = 1e-10


def colon(start: float, end: float) -> NDArray[Any]:
    """R's `start:end`."""
    size = abs(end - start) + 1 + float(np.finfo(np.float32).eps)
    check_size(size // 1 if math.isfinite(size) else math.inf, "This sequence")
    steps = np.arange(int(size), dtype=np.int64)
    first = int(start) if start % 1 == 0 and abs(start) < 2**53 else start
    return first + steps if start <= end else first - steps


def positions(along_with: Value | None) -> NDArray[Any]:
    """R's seq_along()."""
    return np.arange(1, len(as_vector(along_with)) + 1, dtype=np.int64)


def sequence(
    from_: Value | None = None,
    to: Value | None = None,
    by: Value | None = None,
    length_out: Value | None = None,
    along_with: Value | None = None,
) -> Value:
    """R's seq()."""
    if to is None and by is None and length_out is None and along_with is None:
        if from_ is not None and len(as_vector(from_)) != 1:
            return positions(from_)
        return colon(1, _finite(from_, "from") or 0) if from_ is not None else colon(1, 1)
    start, end, step = _finite(from_, "from"), _finite(to, "to"), _finite(by, "by")
    size = None if along_with is None else len(as_vector(along_with))
    if size is None and length_out is not None:
        size = count(np.ceil(number(length_out, "length.out")), "length.out")
    if size is None:
        start, end = 1 if start is None else start, 1 if end is None else end
        values = colon(start, end) if step is None else _stepped(start, end, step)
    else:
        values = _of_length(start, end, step, size)
    dates = from_ if from_ is not None else to
    if isinstance(dates, Times):
        return Times(values * (float(SECONDS_A_DAY) if dates.is_date else 1.0), dates.is_date)
    given = [x for x in (from_, to, by) if x is not None]
    from_integers = all(isinstance(x, np.ndarray) and x.dtype.kind == "i" for x in given)
    return values.astype(np.int64) if from_integers and not (values % 1).any() else values


def _finite(value: Value | None, name: str) -> float | None:
    if value is None:
        return None
    amount = number(value, name)
    if not math.isfinite(amount):
        raise PolyformulaError(f"'{name}' must be a finite number.")
    return amount


def _stepped(start: float, end: float, step: float) -> NDArray[Any]:
    if abs(end - start) <= 100 * np.finfo(float).eps * max(abs(start), abs(end)):
        return np.array([start], dtype=np.float64)
    if step == 0 or (end - start) / step < 0:
        raise PolyformulaError(
            f"Steps of by = {step:g} never lead from {start:g} to {end:g}. Check its sign."
        )
    steps = np.floor((end - start) / step + _FUZZ)
    check_size(steps + 1, "seq()")
    return (np.minimum if step > 0 else np.maximum)(start + np.arange(steps + 1) * step, end)


def _of_length(start: float | None, end: float | None, step: float | None, size: int) -> Any:
    check_size(size, "seq()")
    if start is not None and end is not None:
        if step is not None:
            raise PolyformulaError("seq() takes at most three of from, to, by and length.out.")
        return np.linspace(start, end, size)
    offsets = np.arange(size) * (1.0 if step is None else step)
    return (1 if start is None else start) + offsets if end is None else end - offsets[::-1]


def repeated(
    x: Value, times: Value | None = None, length_out: object = None, each: object = 1
) -> Value:
    """R's rep()."""
    vector, run = as_vector(x), count(each, "each")
    size = len(vector) * run
    counts = np.ones(1) if times is None else np.trunc(as_floats(times))
    if length_out is None and (len(counts) not in (1, size) or not (counts >= 0).all()):
        raise PolyformulaError(
            f"'times' must be one count, or one for each of the {size} values, and not negative."
        )
    check_size(size, "rep()")
    if length_out is not None:
        total: float = count(length_out, "length.out")
    else:
        total = size * counts[0] if len(counts) == 1 else counts.sum()
    check_size(total, "rep()")
    if total and not size:
        raise PolyformulaError("rep() has no values to repeat.")
    rows = np.arange(len(vector)).repeat(run)
    if length_out is None and len(counts) != 1:
        return take(vector, rows.repeat(counts.astype(np.intp)))
    return take(vector, np.tile(rows, -(-int(total) // max(size, 1)))[: int(total)])
