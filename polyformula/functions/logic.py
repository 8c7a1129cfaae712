"""R's comparisons and logic, where NA means unknown, and the functions that choose by them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from polyformula.calls.arguments import flag
from polyformula.calls.function import Learned
from polyformula.errors import PolyformulaError, suggestion
from polyformula.functions.intervals import breaks_below
from polyformula.functions.levels import level_codes
from polyformula.values.coercion import (
    as_factor,
    as_floats,
    as_vector,
    by_level,
    combined,
    missing,
    parsed_times,
    text_of,
    used_levels,
)
from polyformula.values.kinds import Factor, Floats, Logical, Times, Value, kind_of, numbers
from polyformula.values.recycling import filled, logical, recycled, shaped

Operation = Callable[..., Any]


def compare(operation: Operation, e1: Value, e2: Value) -> Value | Learned:
    factors = [e for e in (e1, e2) if isinstance(e, Factor) and not e.is_text]
    if not factors or operation in (np.equal, np.not_equal):
        return logical(_compared(operation, *_comparable(e1, e2)), e1, e2)
    if not all(factor.ordered and factor.levels == factors[0].levels for factor in factors):
        raise PolyformulaError(
            "Only an ordered factor has greater and smaller levels, and two must have the same "
            "levels. Use ordered(), or compare with == or %in%."
        )
    # New data may give the levels as text, whose own order is another.
    by_order = partial(_compare_levels, operation, factors[0].levels)
    return Learned(by_order(e1, e2), (e1, e2), by_order)


def _compared(operation: Operation, left: Floats, right: Floats) -> Floats:
    left, right = recycled(left, right)
    result = operation(left, right).astype(np.float64)
    result[np.isnan(left) | np.isnan(right)] = np.nan
    return result


def _compare_levels(operation: Operation, levels: tuple[str, ...], *sides: Value) -> Logical:
    places = []
    for factor in map(as_factor, sides):
        codes = level_codes(factor.levels, levels)
        for level in (factor.levels[used] for used in used_levels(factor) if codes[used] < 0):
            raise PolyformulaError(
                f"'{level}' is not a level of the ordered factor.{suggestion(level, levels)}"
            )
        places.append(by_level(factor, codes))
    return Logical(_compared(operation, *places))


def _comparable(e1: Value, e2: Value) -> tuple[Floats, Floats]:
    """Numbers that compare as the two values do."""
    if isinstance(e1, Times) or isinstance(e2, Times):
        left, right = (parsed_times(e) if isinstance(e, Factor) else e for e in (e1, e2))
        if isinstance(left, Times) and isinstance(right, Times):
            return left.values, right.values
        return numbers(left), numbers(right)
    if not isinstance(e1, Factor) and not isinstance(e2, Factor):
        return numbers(e1), numbers(e2)
    first, second = as_factor(e1), as_factor(e2)
    # One spelling for a number that both sides hold.
    shared = level_codes(second.levels, first.levels)
    spelt = [first.levels[code] if code >= 0 else x for x, code in zip(second.levels, shared)]
    places = text_of([*first.levels, *spelt]).codes.tolist()
    split = len(first.levels)
    return by_level(first, places[:split]), by_level(second, places[split:])


def truth(value: Value) -> Floats:
    """A value as 0, 1 or NaN."""
    if isinstance(value, Logical):
        return value.values
    if isinstance(value, Factor | Times):
        raise PolyformulaError(
            f"TRUE or FALSE is needed here, but this is {kind_of(value)}. Compare it with a value."
        )
    return np.sign(np.abs(numbers(value)))


def negation(x: Value) -> Value:
    return logical(1 - truth(x), x)


def connective(decisive: int, e1: Value, e2: Value) -> Value:
    """`&` if FALSE on either side decides the result, `|` if TRUE does."""
    left, right = recycled(truth(e1), truth(e2))
    decided = (left == decisive) | (right == decisive)
    return logical(np.where(decided, decisive, left * right), e1, e2)


def single_connective(decisive: int, x: Value, y: Value) -> Value:
    if len(as_vector(x)) != 1 or len(as_vector(y)) != 1:
        raise PolyformulaError("&& and || take single values. For columns, write & or |.")
    return connective(decisive, x, y)


def xor(x: Value, y: Value) -> Value:
    return logical(np.abs(np.subtract(*recycled(truth(x), truth(y)))), x, y)


def any_or_all(decisive: int, *values: Value, na_rm: object = False) -> Logical:
    truths = truth(combined(values))
    if (truths == decisive).any():
        return Logical(np.array([float(decisive)]))
    unknown = not flag(na_rm, "na.rm") and np.isnan(truths).any()
    return Logical(np.array([np.nan if unknown else 1.0 - decisive]))


def is_na(x: Value) -> Value:
    return logical(missing(x), x)


def is_finite(x: Value) -> Value:
    return logical(np.isfinite(numbers(x)), x)


def is_in(x: Value, table: Value | None) -> Learned:
    among = partial(_among, as_vector(table))
    return Learned(among(x), (x,), among)


def _among(table: Value, x: Value) -> Logical:
    values, candidates = _comparable(as_vector(x), table)
    found = np.isin(values, candidates)
    if np.isnan(candidates).any():
        found |= np.isnan(values)
    return Logical(found.astype(np.float64))


def ifelse(test: Value, yes: Value, no: Value) -> Value:
    if "a factor" in (kind_of(yes), kind_of(no)):
        raise PolyformulaError(
            "ifelse() would give a factor's codes, not its levels. "
            "Write as.character() or as.numeric() around the factor."
        )
    truths = truth(test)
    # R's ifelse() drops the class of a date.
    branches = [as_floats(v) if isinstance(v, Times) else as_vector(v) for v in (yes, no)]
    pool, split = combined(branches), len(branches[0])
    cells: Any = pool.codes if isinstance(pool, Factor) else getattr(pool, "values", pool)
    first, second = (
        part if len(part) == 1 or part.shape == truths.shape else _fitted(part, truths.shape)
        for part in (cells[:split], cells[split:])
    )
    chosen, unknown = np.where(truths == 1, first, second), np.isnan(truths)
    if isinstance(pool, Factor):
        return replace(pool, codes=np.where(unknown, -1, chosen).ravel(order="F"))
    if unknown.any():
        chosen = np.where(unknown, np.nan, chosen)
    return logical(chosen, test) if isinstance(pool, Logical) else shaped(chosen, test)


def _fitted(branch: Any, shape: tuple[int, ...]) -> Any:
    if len(branch) > np.prod(shape):
        raise PolyformulaError(
            f"ifelse() has {len(branch)} values to choose from, but a test of length {shape[0]}."
        )
    return filled(branch, shape)


def parallel_extreme(
    operations: tuple[Operation, Operation], *values: Value, na_rm: object = False
) -> Value:
    """pmin() or pmax(). The operations are the one that keeps NA and the one that skips it."""
    if not values:
        raise PolyformulaError("pmin() and pmax() need at least one vector.")
    operation = operations[flag(na_rm, "na.rm")]
    dates = [value for value in values if isinstance(value, Times)]
    if len(dates) == len(values):
        seconds = reduce(operation, recycled(*(date.values for date in dates)))
        return Times(seconds, all(date.is_date for date in dates))
    return shaped(reduce(operation, recycled(*map(numbers, values))), values[0])


def find_interval(
    x: Value,
    vec: Value,
    rightmost_closed: object = False,
    all_inside: object = False,
    left_open: object = False,
) -> Learned:
    breaks = as_floats(vec)
    if not len(breaks) or np.isnan(breaks).any() or (breaks[1:] < breaks[:-1]).any():
        raise PolyformulaError("'vec' must be sorted from small to large, without NA.")
    closed, inside = flag(rightmost_closed, "rightmost.closed"), flag(all_inside, "all.inside")
    locate = partial(_interval_numbers, breaks, closed, inside, flag(left_open, "left.open"))
    return Learned(locate(x), (x,), locate)


def _interval_numbers(breaks: Floats, closed: bool, inside: bool, left_open: bool, x: Value) -> Any:
    values = as_floats(x)
    places = breaks_below(values, breaks, strictly=left_open).astype(np.float64)
    if closed:
        places[values == breaks[0 if left_open else -1]] = 1 if left_open else len(breaks) - 1
    if inside:
        places = places.clip(1, len(breaks) - 1)
    places[np.isnan(values)] = np.nan
    return places
