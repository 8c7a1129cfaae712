"""R's comparisons and logic, where NA means unknown, and the functions that choose by them."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.calls.arguments import ArrayLike, ObjectLike, VectorLike
from polyformula.calls.function import Learned, Reach, body_of, r_function
from polyformula.errors import PolyformulaError, doubt, refuse_in_formula, suggestion
from polyformula.functions.numbers.arithmetic import with_kinds_of_nan
from polyformula.solver.rows import Floats
from polyformula.text.undefined import is_undefined
from polyformula.values.coercion import (
    as_factor,
    as_vector,
    bare,
    by_level,
    combined,
    comparable,
    has_missing,
    in_one_kind,
    is_integer,
    level_codes,
    matching_keys,
    missing,
    numbers_like,
    used_levels,
    whole_if_complete,
)
from polyformula.values.kinds import (
    Durations,
    Factor,
    Items,
    List,
    Logical,
    Times,
    Value,
    Vector,
    cells,
    kind_of,
    numbers,
    with_cells,
    with_names,
    without_names,
)
from polyformula.values.recycling import elementwise, filled, recycled, shaped

_Operation: TypeAlias = Callable[..., Any]
_COMPARISONS = (np.equal, np.not_equal, np.less, np.greater, np.less_equal, np.greater_equal)
NA = Logical(np.array([np.nan]))


def _define_comparison(name: str, operation: _Operation) -> None:
    @r_function(name, reach=Reach.ROW, pairs=False)
    def compare(e1: ObjectLike, e2: ObjectLike) -> Value | Learned:
        factors = [without_names(e) for e in (e1, e2) if kind_of(e) == "a factor"]
        if not factors or name in ("==", "!="):
            sides = (without_names(e) if kind_of(e) == "a factor" else e for e in (e1, e2))
            return elementwise(partial(_compare_vectors, operation), *sides)
        if not all(factor.ordered and factor.levels == factors[0].levels for factor in factors):
            doubt(
                "Only an ordered factor has greater and smaller levels, and two must have the same "
                "levels. Use ordered(), or compare with == or %in%."
            )
            return Logical(np.full(max(len(e1), len(e2)), np.nan))
        # New data may give the levels as text, whose own order is another.
        by_order = partial(_compare_levels, operation, factors[0].levels)
        return Learned(by_order(e1, e2), (e1, e2), by_order)


for _name, _operation in zip(("==", "!=", "<", ">", "<=", ">="), _COMPARISONS):
    _define_comparison(_name, _operation)


def _compare_vectors(operation: _Operation, *sides: Vector) -> Logical:
    keys: Any = comparable(sides[0], sides[1], operation not in (np.equal, np.not_equal))
    if "a factor" in map(kind_of, sides):  # NaN is missing then, where beside text it is a word
        keys = (np.where(missing(side), np.nan, key) for side, key in zip(sides, keys))
    return _compared(operation, *keys)


def _compared(operation: _Operation, left: Floats, right: Floats) -> Logical:
    left, right = recycled(left, right)
    result = operation(left, right)
    if has_missing(left) or has_missing(right):
        result = np.where(np.isnan(left) | np.isnan(right), np.nan, result)
    return Logical(result)


def _compare_levels(operation: _Operation, levels: tuple[str, ...], *sides: Value) -> Logical:
    places = []
    for factor in map(as_factor, sides):
        codes = level_codes(factor.levels, levels)
        for level in (factor.levels[used] for used in used_levels(factor) if codes[used] < 0):
            raise PolyformulaError(
                f"'{level}' is not a level of the ordered factor.{suggestion(level, levels)}"
            )
        places.append(by_level(factor, codes))
    return _compared(operation, *places)


def truth(vector: Vector) -> NDArray[Any]:
    """The values of a Logical."""
    if isinstance(vector, Logical):
        return vector.values
    if isinstance(vector, Factor | Times):
        raise PolyformulaError(
            f"TRUE or FALSE is needed here, but this is {kind_of(vector)}. Compare it with a value."
        )
    return np.sign(np.abs(numbers(vector)))


@r_function("!", reach=Reach.ROW)
def negation(x: ObjectLike) -> Value:
    return elementwise(lambda v: Logical(~t if (t := truth(v)).dtype == bool else 1 - t), x)


def _connected(decisive: bool, first: Vector, second: Vector) -> Logical:
    """`&` if FALSE on either side decides the result, `|` if TRUE does."""
    left, right = recycled(truth(first), truth(second))
    if left.dtype == right.dtype == bool:
        return Logical(left | right if decisive else left & right)
    return Logical(np.where((left == decisive) | (right == decisive), decisive, left * right))


def _define_connective(name: str, decisive: bool) -> None:
    @r_function(name, reach=Reach.ROW, pairs=False)
    def connective(e1: ObjectLike, e2: ObjectLike) -> Value:
        return elementwise(partial(_connected, decisive), e1, e2)

    @r_function(name * 2, reach=Reach.ROW)
    def of_single_values(x: VectorLike, y: VectorLike) -> Value:
        if len(x) != 1 or len(y) != 1:
            raise PolyformulaError("&& and || take single values. For columns, write & or |.")
        return _connected(decisive, x, y)


_define_connective("&", False)
_define_connective("|", True)


@r_function("xor", reach=Reach.ROW)
def xor(x: ArrayLike, y: ArrayLike) -> Value:
    """Where just one of the two is true."""
    return elementwise(lambda a, b: _compared(np.not_equal, truth(a), truth(b)), x, y)


@r_function("all", reach=Reach.SUMMARY, pairs=False)
def all_(*values: VectorLike, na_rm: bool = False) -> bool:
    """Whether every value is true; NA if that depends on missing ones."""
    return _decided(False, values, na_rm)


@r_function("any", reach=Reach.SUMMARY, pairs=False)
def any_(*values: VectorLike, na_rm: bool = False) -> bool:
    """Whether some value is true; NA if that depends on missing ones."""
    return _decided(True, values, na_rm)


def _decided(decisive: bool, values: Sequence[Vector], na_rm: bool) -> Any:
    truths = truth(combined(values))
    if (truths == decisive).any():
        return decisive
    return pd.NA if not na_rm and has_missing(truths) else not decisive


@r_function("is.na", reach=Reach.ROW, gives_index=True)
def is_na(x: ObjectLike) -> Value:
    """Where a value is missing or undefined."""
    if isinstance(x, List):
        return with_names(Logical(missing(Items.of(x))), x.names)
    return elementwise(lambda vector: Logical(missing(vector)), x)


@r_function("is.finite", reach=Reach.ROW, gives_index=True)
def is_finite(x: ArrayLike) -> Value:
    """Where a value is a number, and not infinite."""
    vector = as_vector(x)
    finite = ~missing(vector) if isinstance(vector, Factor) else np.isfinite(cells(vector))
    return shaped(Logical(finite & (kind_of(vector) != "text")), x)


@r_function("%in%", "is.element", reach=Reach.ROW, pairs=False, gives_index=True)
def is_element(x: VectorLike, table: VectorLike) -> Learned:
    """R's `x %in% table`: whether each value is among those of `table`."""
    among = partial(_among, table)
    return Learned(among(x), (x,), among)


def _among(table: Vector, x: Value) -> Logical:
    values, candidates = matching_keys(as_vector(x), table)
    found = np.isin(values, candidates)
    return Logical(found | np.isnan(values) if has_missing(candidates) else found)


@r_function("ifelse", reach=Reach.ROW)
def ifelse(test: ArrayLike, yes: VectorLike, no: VectorLike) -> Value:
    """`yes` where `test` is true, `no` where it is false, and NA where it is missing."""
    truths = truth(as_vector(test))
    # A branch that is never taken has no say in the kind.
    taken = (branch_of(x) if (truths == side).any() else NA for x, side in ((yes, 1), (no, 0)))
    return chosen_by(test, *taken)


def branch_of(given: Vector) -> Vector:
    """R's ifelse() drops the class of a date or a factor."""
    return bare(given, "ifelse()")


def chosen_by(test: Value, yes: Vector, no: Vector) -> Value:
    truths = truth(as_vector(test))
    size, is_yes = len(truths), truths if truths.dtype == bool else truths == 1
    for branch in (branch for branch in (yes, no) if len(branch) > size > 0):
        refuse_in_formula(f"ifelse() has {len(branch)} values, but a test of length {size}.")
    kind, other = in_one_kind(yes, no)
    first, second = (x if len(x) == 1 else filled(x, size) for x in (cells(kind), cells(other)))
    chosen = np.where(is_yes, first, second)
    if has_missing(truths):
        chosen = np.where(np.isnan(truths), -1 if isinstance(kind, Factor) else np.nan, chosen)
    is_numeric = isinstance(kind, np.ndarray)
    return shaped(numbers_like(chosen, yes, no) if is_numeric else with_cells(kind, chosen), test)


@r_function("pmin", reach=Reach.ROW)
def pmin(*values: ArrayLike, na_rm: bool = False) -> Value:
    """The least of the vectors, element by element."""
    return _parallel(np.fmin if na_rm else np.minimum, values)


@r_function("pmax", reach=Reach.ROW)
def pmax(*values: ArrayLike, na_rm: bool = False) -> Value:
    """The greatest of the vectors, element by element."""
    return _parallel(np.fmax if na_rm else np.maximum, values)


def _parallel(operation: _Operation, values: Sequence[Value]) -> Value:
    if not values:
        raise PolyformulaError("pmin() and pmax() need at least one vector.")
    vectors = list(map(as_vector, values))
    if isinstance(vectors[0], Durations) or all(isinstance(x, Times) for x in vectors):
        held = (comparable(vectors[0], x)[1] for x in vectors)
        return with_cells(vectors[0], reduce(operation, recycled(*held)))
    result = reduce(operation, operands := recycled(*map(numbers, vectors)))
    result = with_kinds_of_nan(result, operation, operands) if has_missing(result) else result
    return shaped(whole_if_complete(result) if all(map(is_integer, vectors)) else result, values[0])


@r_function("is.nan", reach=Reach.ROW, gives_index=True)
def is_nan(x: ArrayLike) -> Value:
    """Where a value is undefined, as 0/0 is, rather than missing."""
    vector = as_vector(x)
    is_float = cells(vector).dtype == float
    return shaped(Logical(is_undefined(cells(vector) if is_float else np.zeros(len(vector)))), x)


@r_function("is.infinite", reach=Reach.ROW)
def is_infinite(x: ArrayLike) -> Value:
    """Where a value is Inf or -Inf."""
    return shaped(Logical(np.isinf(cells(as_vector(x)))), x)


@r_function("anyNA", reach=Reach.SUMMARY)
def anyNA(x: ObjectLike) -> bool:
    """Whether any value is missing."""
    return bool(cells(as_vector(body_of(is_na)(x))).any())


@r_function("isTRUE")
def isTRUE(x: ObjectLike) -> bool:
    """Whether `x` is one TRUE."""
    return kind_of(x) == "logical" and cells(as_vector(x)).tolist() == [1]


@r_function("isFALSE")
def isFALSE(x: ObjectLike) -> bool:
    """Whether `x` is one FALSE."""
    return kind_of(x) == "logical" and cells(as_vector(x)).tolist() == [0]
