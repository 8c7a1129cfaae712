"""R's functions of one number: logarithms, trigonometry, rounding and distributions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from polyformula.calls.arguments import flag, number
from polyformula.errors import warn
from polyformula.functions.arithmetic import operand
from polyformula.text.rounding import to_decimals, to_significant
from polyformula.values.kinds import Floats, Value
from polyformula.values.recycling import recycled, shaped


def elementwise(operation: Callable[..., Any], x: Value) -> Value:
    return _applied(operation, x)


def _applied(operation: Callable[..., Any], *arguments: Any) -> Value:
    """The operation on recycled arguments, with R's warning if it makes NaN of numbers."""
    arrays = recycled(*(np.array([a]) if type(a) is float else operand(a) for a in arguments))
    result = operation(*arrays)
    made = np.isnan(result)
    if made.any():
        for array in arrays:
            made &= ~np.isnan(array)
        if made.any():
            warn(
                f"NaNs produced: the function is not defined for {made.sum()} of its values, "
                "so they count as missing."
            )
    return shaped(result, *arguments)


def log(x: Value, base: Value | None = None) -> Value:
    return _applied(np.log, x) if base is None else _applied(_log_in_base, x, base)


def _log_in_base(x: Floats, base: Floats) -> Floats:
    # The usual bases have routines that are exact at their powers.
    exact = {2.0: np.log2, 10.0: np.log10}.get(base.item()) if base.size == 1 else None
    return exact(x) if exact else np.log(x) / np.log(base)


def atan2(y: Value, x: Value) -> Value:
    return _applied(np.arctan2, y, x)


def gamma(x: Floats) -> Floats:
    return np.where((x <= 0) & (x == np.floor(x)), np.nan, special.gamma(x))


def factorial(x: Floats) -> Floats:
    return gamma(x + 1)


def log_factorial(x: Floats) -> Floats:
    return special.gammaln(x + 1)


def sinpi(x: Floats) -> Floats:
    return special.sindg(x % 2 * 180)


def cospi(x: Floats) -> Floats:
    return special.cosdg(x % 2 * 180)


def round_(x: Value, digits: object = 0) -> Value:
    decimals = math.floor(min(max(number(digits, "digits"), -400), 400) + 0.5)
    return shaped(to_decimals(operand(x), decimals), x)


def signif(x: Value, digits: object = 6) -> Value:
    return shaped(to_significant(operand(x), np.floor(number(digits, "digits") + 0.5)), x)


def pnorm(
    q: Value, mean: Any = 0.0, sd: Any = 1.0, lower_tail: object = True, log_p: object = False
) -> Value:
    return _probability(
        special.log_ndtr if flag(log_p, "log.p") else special.ndtr, q, mean, sd, lower_tail
    )


def plogis(
    q: Value,
    location: Any = 0.0,
    scale: Any = 1.0,
    lower_tail: object = True,
    log_p: object = False,
) -> Value:
    standard = special.log_expit if flag(log_p, "log.p") else special.expit
    return _probability(standard, q, location, scale, lower_tail)


def qnorm(p: Value, mean: Any = 0.0, sd: Any = 1.0, lower_tail: object = True) -> Value:
    return _quantile(special.ndtri, p, mean, sd, lower_tail)


def qlogis(p: Value, location: Any = 0.0, scale: Any = 1.0, lower_tail: object = True) -> Value:
    return _quantile(special.logit, p, location, scale, lower_tail)


def dnorm(x: Value, mean: Any = 0.0, sd: Any = 1.0, log: object = False) -> Value:
    def density(x: Floats, mean: Floats, sd: Floats) -> Floats:
        logarithm = -(((x - mean) / sd) ** 2 + math.log(2 * math.pi)) / 2 - np.log(sd)
        return logarithm if flag(log, "log") else np.exp(logarithm)

    return _applied(density, x, mean, sd)


def _probability(standard: Any, q: Value, centre: Any, spread: Any, lower_tail: object) -> Value:
    side = 1 if flag(lower_tail, "lower.tail") else -1
    return _applied(lambda q, m, s: standard(side * (q - m) / _spread(s)), q, centre, spread)


def _quantile(standard: Any, p: Value, centre: Any, spread: Any, lower_tail: object) -> Value:
    side = 1 if flag(lower_tail, "lower.tail") else -1
    return _applied(lambda p, m, s: m + side * _spread(s) * standard(p), p, centre, spread)


def _spread(values: Floats) -> Floats:
    return np.where(values < 0, np.nan, values)
