"""R's arithmetic operators. All compute in floating point, so integers never overflow."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from polyformula.calls.arguments import ArrayLike, ObjectLike
from polyformula.calls.function import Learned, Reach, r_function
from polyformula.errors import PolyformulaError, departs_from_r, doubt, warn
from polyformula.solver.rows import Floats
from polyformula.text.undefined import NOT_A_NUMBER, is_integer_na, is_undefined
from polyformula.values.cells import unit_for
from polyformula.values.coercion import (
    as_doubles,
    comparable,
    has_missing,
    is_integer,
    whole_if_complete,
)
from polyformula.values.integers import TOO_LARGE
from polyformula.values.kinds import (
    AS_IS,
    SECONDS_A_DAY,
    Durations,
    Factor,
    List,
    Times,
    Value,
    Vector,
    is_matrix,
    kind_of,
    numbers,
    with_attribute,
    without_names,
)
from polyformula.values.recycling import elementwise, recycled, shaped

T = TypeVar("T")


def _quotient(x: Floats, y: Floats) -> Floats:
    return np.where(np.isinf(x), x / y, np.floor_divide(x, y))


_SUMS = (np.add, np.subtract, np.negative, np.positive)
_KEEPING_INTEGERS = (*_SUMS, np.multiply, np.mod, _quotient)
_LARGEST_INTEGER = 2**31 - 1


@r_function("I", reach=Reach.ROW, takes_pending=True)
def as_is(x: ObjectLike) -> Value | List:
    """The value itself. In a formula, the operators within it are arithmetic.

    `data_frame` takes such a list or matrix as one column.
    """
    return with_attribute(x, "class", AS_IS) if isinstance(x, List) or is_matrix(x) else x


@r_function("(", reach=Reach.ROW, takes_pending=True)
def parenthesis(x: ObjectLike) -> Value:
    return x


@r_function("identity")
def identity(x: T) -> T:
    """The value itself."""
    return x


@r_function("offset", reach=Reach.ROW, package="stats")
def offset(object: ArrayLike) -> Value:
    """The value itself. In a formula, a term whose coefficient is 1."""
    return object


def operand(vector: Vector) -> Floats:
    """The numbers of a vector that arithmetic has a meaning for."""
    if not isinstance(vector, Factor | Times):
        return numbers(vector)
    is_factor = kind_of(vector) == "a factor"
    message = (
        f"This arithmetic needs numbers, but it was given {kind_of(vector)}. If numbers are meant, "
        f"write {'as.numeric(as.character(x))' if is_factor else 'as.numeric(x)'}."
    )
    if not is_factor:
        raise PolyformulaError(message)
    doubt(message)
    return np.full(len(vector), np.nan)


def applied(operation: Callable[..., Any], *arguments: Any, warns: bool = False) -> Any:
    """A NumPy operation on R's values. A NaN that it makes of numbers is R's NaN, not NA."""

    def on_vectors(*vectors: Vector) -> Vector:
        if Durations in map(type, vectors):
            return _of_durations(on_vectors, operation, vectors)
        arrays = recycled(*map(operand, vectors))
        result = operation(*arrays)
        if operation in _KEEPING_INTEGERS and all(map(is_integer, vectors)):
            return as_integers(result)
        if not has_missing(result):
            return result
        made = reduce(np.logical_and, (array == array for array in arrays), np.isnan(result))
        if warns and made.any():
            warn(
                f"NaNs produced: the function is not defined for {made.sum()} of its values, "
                "so they count as missing."
            )
        return with_kinds_of_nan(result, operation, arrays)

    return elementwise(on_vectors, *arguments)


def with_kinds_of_nan(result: Floats, operation: object, operands: Sequence[Floats]) -> Floats:
    """Each NaN as R's NaN, or as its operand's NA. Where both meet, R's choice on x86 is made."""
    is_commuted = operation in (np.add, np.multiply) and len(operands[0]) == 1
    is_commuted &= (len(result) > 1) != any(is_integer_na(x).any() for x in operands)
    takes_last = is_commuted or operation in (np.power, np.minimum, np.maximum, np.fmin, np.fmax)
    absent = np.isnan(result)
    result = np.where(absent, NOT_A_NUMBER, result)
    for x in operands if takes_last else operands[::-1]:
        prevails = ~is_undefined(x) & (operands[1] != 0) if operation is np.mod else True
        np.copyto(result, x, where=absent & np.isnan(x) & prevails)
    return as_doubles(result)


def as_integers(result: Floats) -> Vector:
    """What was computed from integers: integers again, unless one is too large for R's."""
    if np.abs(result).max(initial=0) <= _LARGEST_INTEGER:
        return result.astype(np.int64)
    finite = np.where(np.isinf(result), np.nan, result)
    if (np.abs(finite) > _LARGEST_INTEGER).any():
        departs_from_r(TOO_LARGE)
        return as_doubles(finite)
    return whole_if_complete(finite)


def _of_durations(compute: Callable[..., Any], operation: Any, vectors: Sequence[Vector]) -> Vector:
    """Sums and multiples of time differences keep their unit. Two units give seconds."""
    units = [x.unit for x in vectors if isinstance(x, Durations)]
    unit = units[0] if len(set(units)) == 1 else "secs"
    result = compute(*(x.in_unit(unit).values if isinstance(x, Durations) else x for x in vectors))
    is_scaled = len(units) == 1 and (
        operation is np.multiply or (operation is np.divide and isinstance(vectors[0], Durations))
    )
    return Durations(result, unit) if is_scaled or operation in _SUMS else result


@r_function("+", reach=Reach.ROW, pairs=False)
def plus(e1: ObjectLike, e2: ObjectLike = ...) -> Value:
    if e2 is ...:
        return applied(np.positive, e1)
    for times, amounts in (e2, e1), (e1, e2):
        if isinstance(without_names(times), Times):
            return elementwise(partial(_shifted, 1), times, amounts)
    return applied(np.add, e1, e2)


@r_function("-", reach=Reach.ROW, pairs=False)
def minus(e1: ObjectLike, e2: ObjectLike = ...) -> Value | Learned:
    if e2 is ...:
        return applied(np.negative, e1)
    later, earlier = without_names(e1), without_names(e2)
    if not isinstance(later, Times):
        return applied(np.subtract, e1, e2)
    if not isinstance(earlier, Times):
        return elementwise(partial(_shifted, -1), e1, e2)
    if later.is_date and earlier.is_date:
        return shaped(elapsed("days", later, earlier), e1, e2)
    # R picks the unit of a difference of date-times from the data, so the unit is learned.
    unit = unit_for(elapsed("secs", later, earlier).values)
    return Learned(elapsed(unit, later, earlier), (e1, e2), partial(elapsed, unit))


def _shifted(sign: int, times: Times, amounts: Vector) -> Times:
    if isinstance(amounts, Durations):
        amounts = amounts.in_unit("days" if times.is_date else "secs").values
        amounts = amounts.round() if times.is_date else amounts
    unit = SECONDS_A_DAY if times.is_date else 1
    return Times(np.add(*recycled(times.values, operand(amounts) * (sign * unit))), times.zone)


def elapsed(unit: str, later: Value, earlier: Value) -> Durations:
    if not (isinstance(later, Times) and isinstance(earlier, Times)):
        raise PolyformulaError("The model was fitted to a difference of dates. Give dates here.")
    return Durations(np.subtract(*recycled(*comparable(later, earlier))), "secs").in_unit(unit)


def _define(name: str, operation: Callable[..., Any]) -> Callable[..., Any]:
    @r_function(name, reach=Reach.ROW, pairs=False)
    def operator(e1: ObjectLike, e2: ObjectLike) -> Value:
        return applied(operation, e1, e2)

    return operator


times, power = _define("*", np.multiply), _define("^", np.power)
_define("/", np.divide)
_define("%%", np.mod)
_define("%/%", _quotient)


def precision_for(terms: Floats) -> Any:
    """R adds in extended precision, and among a few values a last bit decides x > mean(x)."""
    return np.longdouble if len(terms) <= 10_000 else np.float64
