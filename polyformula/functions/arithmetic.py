"""R's arithmetic operators. All compute in floating point, so integers never overflow."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from polyformula.calls.arguments import check_size, number
from polyformula.calls.function import Learned
from polyformula.errors import PolyformulaError
from polyformula.functions.factors import interaction
from polyformula.functions.sequences import colon
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    Factor,
    Floats,
    Powers,
    Times,
    Value,
    computed,
    kind_of,
    numbers,
)
from polyformula.values.recycling import recycled, shaped

_HIGHEST_PENDING_POWER = 40


def identity(x: Value) -> Value:
    return x


def operand(value: Value) -> Floats:
    """The numbers of a value that arithmetic has a meaning for."""
    if isinstance(value, Factor | Times):
        advice = "as.numeric(as.character(x))" if kind_of(value) == "a factor" else "as.numeric(x)"
        raise PolyformulaError(
            f"This arithmetic needs numbers, but it was given {kind_of(value)}. "
            f"If numbers are meant, write {advice}."
        )
    return numbers(value)


def arithmetic(operation: Callable[..., Any], e1: Value, e2: Value) -> Value:
    return shaped(operation(*recycled(operand(e1), operand(e2))), e1, e2)


def plus(e1: Value, e2: Value | None = None) -> Value:
    if e2 is None:
        return shaped(operand(e1), e1)
    if isinstance(e1, Times):
        return _shifted(e1, operand(e2))
    return _shifted(e2, operand(e1)) if isinstance(e2, Times) else arithmetic(np.add, e1, e2)


def minus(e1: Value, e2: Value | None = None) -> Value | Learned:
    if e2 is None:
        return shaped(-operand(e1), e1)
    if not isinstance(e1, Times):
        return arithmetic(np.subtract, e1, e2)
    if not isinstance(e2, Times):
        return _shifted(e1, -operand(e2))
    # R picks the unit of a difference of date-times from the data, so the unit is learned.
    is_days = e1.is_date and e2.is_date
    unit = SECONDS_A_DAY if is_days else _unit_for(_elapsed(1, e1, e2))
    return Learned(_elapsed(unit, e1, e2), (e1, e2), partial(_elapsed, unit))


def _unit_for(seconds: Floats) -> int:
    shortest = np.fmin.reduce(np.abs(seconds), initial=np.inf)
    return next((unit for unit in (SECONDS_A_DAY, 3600, 60) if shortest >= unit), 1)


def _shifted(times: Times, amounts: Floats) -> Times:
    seconds = amounts.ravel() * (SECONDS_A_DAY if times.is_date else 1)
    return Times(np.add(*recycled(times.values, seconds)), times.is_date)


def _elapsed(unit: int, later: Value, earlier: Value) -> Floats:
    if not (isinstance(later, Times) and isinstance(earlier, Times)):
        raise PolyformulaError("The model was fitted to a difference of dates. Give dates here.")
    return np.subtract(*recycled(later.values, earlier.values)) / unit


def times(e1: Value, e2: Value) -> Value:
    if not (_is_plain(e1) and _is_plain(e2) and len(e1) == len(e2) > 1):
        return arithmetic(np.multiply, computed(e1), computed(e2))
    left = _as_powers(e1)
    right = left if e2 is e1 else _as_powers(e2)
    inputs: dict[int, Floats] = {}
    exponents: dict[int, int] = {}
    for x, exponent in zip(left.inputs + right.inputs, left.exponents[0] + right.exponents[0]):
        inputs[id(x)] = x
        exponents[id(x)] = exponents.get(id(x), 0) + exponent
    return _pending(tuple(inputs.values()), tuple(exponents.values()))


def power(e1: Value, e2: Value) -> Value:
    e2 = computed(e2)
    if _is_plain(e1) and isinstance(e2, np.ndarray) and len(e2) == 1:
        exponent = e2.item()
        if 2 <= exponent <= _HIGHEST_PENDING_POWER and exponent % 1 == 0:
            base = _as_powers(e1)
            return _pending(base.inputs, tuple(int(exponent) * e for e in base.exponents[0]))
    return arithmetic(np.power, computed(e1), e2)


def _is_plain(value: Value) -> bool:
    return isinstance(value, np.ndarray) or (isinstance(value, Powers) and not value.names)


def _as_powers(value: Value) -> Powers:
    return value if isinstance(value, Powers) else Powers((numbers(value),), ((1,),))


def _pending(inputs: tuple[Floats, ...], exponents: tuple[int, ...]) -> Value:
    product = Powers(inputs, (exponents,))
    return product if max(exponents) <= _HIGHEST_PENDING_POWER else computed(product)


def span(from_: Value, to: Value) -> Value | Learned:
    """R's `:`: a sequence, or the interaction of two factors."""
    if kind_of(from_) == kind_of(to) == "a factor":
        return interaction(from_, to, sep=":", lex_order=True)
    return colon(number(from_, "the left side of :"), number(to, "the right side of :"))


def matrix_product(x: Value, y: Value) -> Value:
    left, right = operand(x), operand(y)
    # A vector serves as a row or as a column, whichever fits.
    if left.ndim == 1:
        left = left[None, :] if len(left) == len(right) else left[:, None]
    if right.ndim == 1:
        right = right[:, None] if len(right) == left.shape[1] else right[None, :]
    if left.shape[1] != len(right):
        raise PolyformulaError(
            f"%*% cannot multiply {left.shape[1]} columns by {len(right)} rows. They must match."
        )
    check_size(len(left) * right.shape[1], "%*%")
    return shaped(left @ right, y)
