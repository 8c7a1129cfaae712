"""R's arithmetic operators. All compute in floating point, so integers never overflow."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike, ObjectLike
from polyformula.calls.function import Learned, Reach, r_function
from polyformula.errors import IN_FORMULA, PolyformulaError, doubt, warn
from polyformula.solver.rows import Floats
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.cells import unit_for
from polyformula.values.coercion import comparable, has_missing
from polyformula.values.kinds import (
    AS_IS,
    SECONDS_A_DAY,
    Durations,
    Factor,
    List,
    Powers,
    Times,
    Value,
    Vector,
    computed,
    is_matrix,
    kind_of,
    numbers,
    with_attribute,
    without_names,
)
from polyformula.values.recycling import elementwise, recycled, shaped

_HIGHEST_PENDING_POWER = 40


@r_function("I", reach=Reach.ROW, takes_pending=True)
def as_is(x: ObjectLike) -> Value | List:
    """The value itself. In a formula, the operators within it are arithmetic.

    `data_frame` takes such a list or matrix as one column.
    """
    return with_attribute(x, "class", AS_IS) if isinstance(x, List) or is_matrix(x) else x


@r_function("(", reach=Reach.ROW, takes_pending=True)
def parenthesis(x: ObjectLike) -> Value:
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
        if has_missing(result):
            made = reduce(np.logical_and, (array == array for array in arrays), np.isnan(result))
            result[made] = NOT_A_NUMBER
            if warns and made.any():
                warn(
                    f"NaNs produced: the function is not defined for {made.sum()} of its values, "
                    "so they count as missing."
                )
        return result

    return elementwise(on_vectors, *arguments)


def _of_durations(compute: Callable[..., Any], operation: Any, vectors: Sequence[Vector]) -> Vector:
    """Sums and multiples of time differences keep their unit. Two units give seconds."""
    units = [x.unit for x in vectors if isinstance(x, Durations)]
    unit = units[0] if len(set(units)) == 1 else "secs"
    result = compute(*(x.in_unit(unit).values if isinstance(x, Durations) else x for x in vectors))
    is_scaled = len(units) == 1 and (
        operation is np.multiply or (operation is np.divide and isinstance(vectors[0], Durations))
    )
    is_kept = is_scaled or operation in (np.add, np.subtract, np.negative, np.positive)
    return Durations(result, unit) if is_kept else result


@r_function("+", reach=Reach.ROW, pairs=False)
def plus(e1: ObjectLike, e2: ObjectLike = ...) -> Value:
    if e2 is ...:
        return applied(np.positive, e1)
    if isinstance(without_names(e2), Times):
        e1, e2 = e2, e1
    if isinstance(without_names(e1), Times):
        return elementwise(partial(_shifted, 1), e1, e2)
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


@r_function("*", reach=Reach.ROW, pairs=False, takes_pending=True)
def times(e1: ObjectLike, e2: ObjectLike) -> Value:
    if not (_is_plain(e1) and _is_plain(e2) and len(e1) == len(e2) > 1):
        return applied(np.multiply, computed(e1), computed(e2))
    left = _as_powers(e1)
    right = left if e2 is e1 else _as_powers(e2)
    inputs: dict[int, Floats] = {}
    exponents: dict[int, int] = {}
    for x, exponent in zip(left.inputs + right.inputs, left.exponents[0] + right.exponents[0]):
        inputs[id(x)] = x
        exponents[id(x)] = exponents.get(id(x), 0) + exponent
    return _pending(tuple(inputs.values()), tuple(exponents.values()))


@r_function("^", reach=Reach.ROW, pairs=False, takes_pending=True)
def power(e1: ObjectLike, e2: ObjectLike) -> Value:
    e2 = computed(e2)
    if _is_plain(e1) and isinstance(e2, np.ndarray) and len(e2) == 1:
        exponent = e2.item()
        if 2 <= exponent <= _HIGHEST_PENDING_POWER and exponent % 1 == 0:
            base = _as_powers(e1)
            return _pending(base.inputs, tuple(int(exponent) * e for e in base.exponents[0]))
    return applied(np.power, computed(e1), e2)


def _is_plain(value: Value) -> bool:
    """Only a design gains from powers that are left unmultiplied."""
    is_vector = isinstance(value, np.ndarray) or (isinstance(value, Powers) and not value.names)
    return is_vector and IN_FORMULA.get()


def _as_powers(value: Value) -> Powers:
    return value if isinstance(value, Powers) else Powers((numbers(value),), ((1,),))


def _pending(inputs: tuple[Floats, ...], exponents: tuple[int, ...]) -> Value:
    product = Powers(inputs, (exponents,))
    return product if max(exponents) <= _HIGHEST_PENDING_POWER else computed(product)


def _define(name: str, operation: Callable[..., Any]) -> None:
    @r_function(name, reach=Reach.ROW, pairs=False)
    def operator(e1: ObjectLike, e2: ObjectLike) -> Value:
        return applied(operation, e1, e2)


_define("/", np.divide)
_define("%%", np.mod)
_define("%/%", np.floor_divide)


def precision_for(terms: Floats) -> Any:
    """R adds in extended precision, and among a few values a last bit decides x > mean(x)."""
    return np.longdouble if len(terms) <= 10_000 else np.float64
