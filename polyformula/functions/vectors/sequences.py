"""R's `:`, seq and rep."""

import math
from collections.abc import Callable
from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.calls.arguments import Numbers, ObjectLike, VectorLike, count, finite, number
from polyformula.calls.function import Learned, Reach, body_of, defined, r_function
from polyformula.calls.returning import PandasObject, PlainValues, r_function_returning
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.factors.crossing import interaction
from polyformula.functions.vectors.dates import calendar_steps
from polyformula.values.coercion import as_vector, is_integer, text_vector, without_contrasts
from polyformula.values.from_python import from_python, value_of
from polyformula.values.indexing import as_list, length_of, subscript
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    VALUE_TYPES,
    Array,
    List,
    Logical,
    Times,
    Value,
    cells,
    kind_of,
    with_cells,
)
from polyformula.values.limits import check_size

# R lets a sequence reach an end that it misses by this share of a step, through rounding.
_FUZZ = 1e-10


def colon(start: float, end: float) -> NDArray[Any]:
    """R's `start:end`."""
    size = abs(end - start) + 1 + float(np.finfo(np.float32).eps)
    check_size(size // 1 if math.isfinite(size) else math.inf, "This sequence")
    steps = np.arange(int(size), dtype=np.int64)
    first = int(start) if start % 1 == 0 and abs(start) < 2**53 else start
    return first + steps if start <= end else first - steps


@r_function(":", reach=Reach.ROW, pairs=False)
def span(from_: VectorLike, to: VectorLike) -> Value | Learned:
    if kind_of(from_) == kind_of(to) == "a factor":
        return body_of(interaction)(from_, to, sep=":", lex_order=True)
    return colon(number(from_, "the left side of :"), number(to, "the right side of :"))


@r_function("seq_along", reach=Reach.POSITION, gives_index=True)
def seq_along(along_with: ObjectLike) -> Value:
    """The numbers from 1 to the length of a vector."""
    return np.arange(1, length_of(along_with) + 1)


@r_function("seq_len", reach=Reach.POSITION, gives_index=True)
def seq_len(length_out: int) -> Value:
    """The numbers from 1 to `length_out`; none if that is 0."""
    check_size(count(length_out, "length.out"), "seq_len()")
    return np.arange(1, length_out + 1)


@r_function_returning[np.ndarray](
    "seq", "seq.int", reach=Reach.POSITION, pairs=False, keeps_ints=True
)
def seq(
    from_: object = None,
    to: Any = None,
    by: object = None,
    length_out: float | None = None,
    along_with: ObjectLike = None,
) -> Value:
    """Evenly spaced numbers or dates, both ends included. Whole steps from integers stay integers.

    >>> seq(1, 5)
    array([1, 2, 3, 4, 5])
    >>> rprint(seq(0, 1, length=5))
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    if to is None and by is None and length_out is None and along_with is None:
        value = np.ones(1) if from_ is None else from_python(from_)
        is_end = length_of(value) == 1 and kind_of(value) == "numeric"
        return colon(1, finite(value, "from")) if is_end else body_of(seq_along)(value)
    given = [
        x if x is None else as_vector(value_of(x, "seq()'s argument")) for x in (from_, to, by)
    ]
    size = None if length_out is None else count(np.ceil(length_out), "length.out")
    size = size if along_with is None else length_of(along_with)
    if isinstance(given[0], Times) and isinstance(by, str):
        return calendar_steps(given[0], given[1], by, size)
    ends = zip(given, ("from", "to", "by"))
    start, end, step = (None if x is None else finite(x, name) for x, name in ends)
    if size is not None:
        values = _of_length(start, end, step, size)
    else:
        start, end = 1 if start is None else start, 1 if end is None else end
        values = colon(start, end) if step is None else _stepped(start, end, step)
    for dates in (x for x in given if isinstance(x, Times)):
        seconds = np.floor(values) * SECONDS_A_DAY if dates.is_date else values * 1.0
        return Times(seconds, dates.zone)
    from_integers = all(x is None or is_integer(x) for x in given)
    return values.astype(np.int64) if from_integers and not (values[:2] % 1).any() else values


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


def _of_length(start: float | None, end: float | None, step: float | None, size: int) -> np.ndarray:
    check_size(size, "seq()")
    if start is not None and end is not None:
        if step is not None:
            raise PolyformulaError("seq() takes at most three of from, to, by and length.out.")
        return np.linspace(start, end, size)
    offsets = np.arange(size) * (1.0 if step is None else step)
    return (1 if start is None else start) + offsets if end is None else end - offsets[::-1]


@overload
def rep(
    x: PandasObject, times: Numbers = None, length_out: int | None = None, each: int = 1
) -> PandasObject: ...
@overload
def rep(
    x: PlainValues | None, times: Numbers = None, length_out: int | None = None, each: int = 1
) -> np.ndarray: ...
@r_function("rep", reach=Reach.POSITION, pairs=False)
def rep(
    x: ObjectLike, times: Numbers = None, length_out: int | None = None, each: int = 1
) -> Value:
    """`x` repeated: `each` element in turn, then the whole `times` over or up to `length_out`.

    `times` may also give a count for each element. One number, or None, gives floats: R scripts
    fill `rep(0, 10)` with results, which an array of integers would cut short.

    >>> rprint(rep(["a", "b"], each=2))
    [1] "a" "a" "b" "b"
    >>> rep([1, 2], times=[3, 1])
    array([1, 1, 1, 2])
    >>> rep(0, 3)
    array([0., 0., 0.])
    """
    if x is None:
        departs_from_r("rep() takes NULL for NA, where R gives NULL.")
    x = np.array([np.nan]) if x is None else as_list(x) if isinstance(x, pd.DataFrame) else x
    size = length_of(x) * count(each, "each")
    counts = np.ones(1) if times is None or length_out is not None else np.trunc(times)
    if len(counts) not in (1, size) or not (counts >= 0).all():
        raise PolyformulaError(
            f"'times' must be one count, or one for each of the {size} values, and not negative."
        )
    total = size * counts[0] if len(counts) == 1 else counts.sum()
    total = total if length_out is None else count(length_out, "length.out")
    check_size(max(size, total), "rep()")
    if total and not size:
        raise PolyformulaError("rep() has no values to repeat.")

    def repeated(values: NDArray[Any]) -> NDArray[Any]:
        runs = values if each == 1 else values.repeat(each)
        if len(counts) != 1:
            return runs.repeat(counts.astype(np.intp))
        return np.tile(runs, -(-int(total) // max(size, 1)))[: int(total)]

    if isinstance(x, VALUE_TYPES) and not isinstance(x, Array):
        return with_cells(without_contrasts(x), repeated(cells(x)))
    return subscript(x, repeated(np.arange(1, length_of(x) + 1)))


@r_function("rep_len", reach=Reach.POSITION)
def rep_len(x: VectorLike, length_out: int) -> Value:
    """`x` repeated up to this length."""
    return body_of(rep)(x, length_out=length_out)


@r_function("vector")
def vector(
    mode: Literal["logical", "numeric", "double", "integer", "character", "list"] = "logical",
    length: int = 0,
) -> Value | List:
    """A vector of FALSE, of zeros or of blanks, or a list of None, to be filled."""
    check_size(count(length, "length"), "This vector")
    if mode in ("list", "character"):
        return List([None] * length) if mode == "list" else text_vector(np.zeros(length, int), [""])
    zeros = np.zeros(length, {"logical": bool, "integer": np.int64}.get(mode, float))
    return Logical(zeros) if mode == "logical" else zeros


def _empty(mode: str) -> Callable[..., Any]:
    def function(length: int = 0) -> Value:
        return body_of(vector)(mode, length)

    summary = f"A `vector` of the mode {mode}, to be filled."
    return defined(function, mode, summary, reach=Reach.POSITION)


numeric, double = _empty("numeric"), _empty("double")
integer, logical, character = _empty("integer"), _empty("logical"), _empty("character")
