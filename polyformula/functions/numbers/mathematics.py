"""R's functions of one number: logarithms, trigonometry and rounding; and running totals."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import ArrayLike, ObjectLike, as_value, count
from polyformula.calls.function import Learned, Reach, body_of, defined, r_function
from polyformula.functions.numbers.arithmetic import (
    applied,
    as_integers,
    minus,
    operand,
    precision_for,
)
from polyformula.options import current
from polyformula.solver.rows import Floats
from polyformula.text.numbers import zapsmall
from polyformula.text.rounding import to_decimals, to_significant
from polyformula.text.undefined import NOT_A_NUMBER, is_undefined
from polyformula.values.coercion import (
    as_doubles,
    as_floats,
    as_vector,
    has_missing,
    is_integer,
    whole_if_complete,
)
from polyformula.values.indexing import subscript
from polyformula.values.kinds import (
    Durations,
    Value,
    Vector,
    is_matrix,
    kind_of,
    names_of,
    take,
    with_cells,
    with_names,
)
from polyformula.values.recycling import elementwise, shaped


def _define(name: str, operation: Callable[..., Any]) -> None:
    def function(x: ObjectLike) -> Value:
        if isinstance(x, Durations) and name in ("floor", "ceiling", "trunc", "sign"):
            return _in_its_unit(operation, x)
        return applied(operation, x, warns=True)

    defined(function, name, f"R's {name}() of each value.", reach=Reach.ROW, keeps_class=True)


def _gamma(x: Floats) -> Floats:
    return np.where((x <= 0) & (x == np.floor(x)), np.nan, special.gamma(x))


_AS_IN_NUMPY = ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "sign", "floor", "trunc")
_TRIGONOMETRY = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
for _name, _operation in {
    **{name: getattr(np, name) for name in (*_AS_IN_NUMPY, *_TRIGONOMETRY)},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _TRIGONOMETRY},
    "sinpi": lambda x: special.sindg(x % 2 * 180),
    "cospi": lambda x: special.cosdg(x % 2 * 180),
    "ceiling": np.ceil,
    "gamma": _gamma,
    "lgamma": special.gammaln,
    "digamma": special.digamma,
    "factorial": lambda x: _gamma(x + 1),
    "lfactorial": lambda x: special.gammaln(x + 1),
}.items():
    _define(_name, _operation)


@r_function("abs", reach=Reach.ROW, keeps_class=True)
def abs_(x: ObjectLike) -> Value:
    """Each value without its sign."""
    return _in_its_unit(np.abs, x)


@r_function("log", reach=Reach.ROW, keeps_class=True)
def log(x: ObjectLike, base: ArrayLike = None) -> Value:
    """Natural logarithms, or those in another `base`."""
    if base is None:
        return applied(np.log, x, warns=True)
    return applied(_log_in_base, x, base, warns=True)


def _log_in_base(x: Floats, base: Floats) -> Floats:
    # The usual bases have routines that are exact at their powers.
    exact = {2.0: np.log2, 10.0: np.log10}.get(base.item()) if base.size == 1 else None
    return exact(x) if exact else np.log(x) / np.log(base)


@r_function("atan2", reach=Reach.ROW)
def atan2(y: ArrayLike, x: ArrayLike) -> Value:
    """The angle of each point (x, y)."""
    return applied(np.arctan2, y, x)


@r_function("round", reach=Reach.ROW, keeps_class=True)
def round_(x: ObjectLike, digits: float = 0) -> Value:
    """Each value to `digits` decimals. A tie goes to the even digit."""
    decimals = math.floor(min(max(digits, -400), 400) + 0.5)
    return _in_its_unit(lambda values: to_decimals(values, decimals), x)


@r_function("signif", reach=Reach.ROW, keeps_class=True)
def signif(x: ObjectLike, digits: float = 6) -> Value:
    """Each value to `digits` significant digits."""
    return _in_its_unit(lambda values: to_significant(values, np.floor(digits + 0.5)), x)


def _in_its_unit(operation: Callable[[Floats], Floats], x: Any) -> Value:
    def on_vector(vector: Vector) -> Vector:
        result = operation(operand(vector))
        if isinstance(vector, Durations):
            return with_cells(vector, result)
        is_whole = operation is np.abs and is_integer(vector)
        return whole_if_complete(result) if is_whole else as_doubles(result)

    return elementwise(on_vector, x)


def _running(name: str, operation: np.ufunc, what: str) -> Callable[[Any], Any]:
    def function(x: ObjectLike) -> Value:
        return elementwise(running, x) if isinstance(x, pd.DataFrame) else running(as_value(x, "x"))

    def running(x: Value) -> Value:
        values = operand(as_vector(x))
        result = operation.accumulate(values, dtype=precision_for(values)).astype(float, copy=False)
        if has_missing(result):  # as in R, NA prevails over NaN
            result[np.isnan(result)] = NOT_A_NUMBER
            result[np.logical_or.accumulate(np.isnan(values) & ~is_undefined(values))] = np.nan
        is_whole = is_integer(as_vector(x)) and operation is not np.multiply
        return with_names(as_integers(result) if is_whole else result, names_of(x))

    return defined(function, name, f"The {what} of the values so far.", reach=Reach.POSITION)


cumsum = _running("cumsum", np.add, "sum")
cumprod = _running("cumprod", np.multiply, "product")
cummin = _running("cummin", np.minimum, "least")
cummax = _running("cummax", np.maximum, "greatest")


@r_function("diff", reach=Reach.POSITION)
def diff(x: ArrayLike, lag: int = 1, differences: int = 1) -> Value:
    """Each value, or each row of a matrix, less the one `lag` places before it."""
    step, repeats = count(lag, "lag", least=1), count(differences, "differences", least=1)
    if x is None or repeats * step >= len(x):
        empty = subscript(as_vector(x) if is_matrix(x) else x, None)
        return Durations(np.zeros(0)) if kind_of(x) == "a date" else empty
    was_integer = is_integer(as_vector(x))
    for _ in range(repeats):
        x = body_of(minus)(take(x, slice(step, None)), take(x, slice(-step)))
        x = x.value if isinstance(x, Learned) else x
    return shaped(whole_if_complete(as_floats(x)), x) if was_integer else x


@r_function("choose", reach=Reach.ROW)
def choose(n: ArrayLike, k: ArrayLike) -> Value:
    """The number of ways to pick `k` of `n`."""
    return applied(lambda n, k: _binomial(n, k.round()) + 0 * (n + k), n, k)


def _binomial(n: Floats, k: Floats) -> Floats:
    whole = np.where(n < 0, (-1) ** k * special.comb(k - n - 1, k), special.comb(n, k))
    return np.where(n % 1, special.binom(n, k), whole.round() + 0)


@r_function("zapsmall", reach=Reach.POSITION)
def zapsmall_(x: ArrayLike, digits: int | None = None) -> Value:
    """The values rounded so that those tiny beside the largest are zero."""
    shown = current().digits if digits is None else digits
    return shaped(np.array(zapsmall(as_floats(x), shown)), x)
