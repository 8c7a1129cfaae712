"""Curves that find their own first guess, after Pinheiro and Bates (2000, appendix C).

Each is linear in its first parameters. A straight line through transformed means gives rough values
of the others, and Golub and Pereyra's search refines them. Where that fails, the guess is the best
of a grid.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial, wraps
from inspect import signature
from itertools import product
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from polyformula.calls.arguments import Numbers, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.matrices.reflections import Reflections
from polyformula.models.nonlinear.curve import RULES, exp
from polyformula.models.nonlinear.gauss_newton import Control, Search
from polyformula.text.rounding import to_significant
from polyformula.values.kinds import Array, Floats, matrix_of, numbers
from polyformula.values.to_python import to_python

_MOST_POINTS = 200
Formula = TypeVar("Formula", bound=Callable[..., Floats])
# Given the columns as a function of some parameters, a response, and rough values of those
# parameters, it gives better ones and then the columns' coefficients.
Refine: TypeAlias = Callable[[Callable[..., list[Floats]], Floats, list[float]], Floats]


class _Starter(NamedTuple):
    curve: Callable[..., Floats]
    guess: Callable[[Floats, Floats, Refine], Sequence[float]]
    grid: Callable[[Floats], Floats]  # a row of trial values for each parameter that is not linear


CURVES: dict[str, _Starter] = {}


def _self_starting(
    guess: Callable[[Floats, Floats, Refine], Sequence[float]], grid: Callable[[Floats], Floats]
) -> Callable[[Formula], Formula]:
    def define(curve: Formula) -> Formula:
        @wraps(curve)
        def checked(*values: Floats, **named: Floats) -> Floats:
            if len({len(each) for each in (*values, *named.values())} - {1}) > 1:
                raise PolyformulaError("Each parameter needs one value, or one for each input.")
            return curve(*values, **named)

        def with_gradient(*given: object, **named: object) -> object:
            """R's curves also give their derivatives by parameters that are written as names."""
            caller, keys = Caller(curve), list(signature(curve).parameters)
            arguments = dict(zip(keys, given)) | named
            if len(given) + len(named) != len(keys) or arguments.keys() != set(keys):
                return None
            names = [caller.variable_name(arguments[x], k, x) for k, x in enumerate(keys)][1:]
            values = [numbers(as_value(arguments[x], x)).ravel() for x in keys]
            if not all(names) or any(len(each) != 1 for each in values[1:]):
                return None
            slopes = [slope(None, *values) for slope in rule[2:]]
            gradient = {"gradient": matrix_of(np.transpose(slopes), names)}
            return to_python(Array(curve(*values), values[0].shape, (None,), False, gradient))

        size = len(signature(curve).parameters)
        rule: tuple[Any, ...] = curve, *(partial(_slope, curve, unit) for unit in np.eye(size))
        RULES[curve.__name__, size] = rule
        CURVES[curve.__name__] = _Starter(curve, guess, grid)
        traits = {"reach": Reach.ROW, "package": "stats", "shortcut": with_gradient}
        return cast(Formula, r_function(curve.__name__, **traits)(checked))

    return define


def _slope(curve: Callable[..., Floats], unit: Floats, value: object, *at: Floats) -> Floats:
    """By a complex step, which has no rounding error."""
    return curve(*map(np.add, at, 1e-100j * unit)).imag * 1e100


def _line(x: Floats, y: Floats) -> Floats:
    """The intercept and the slope."""
    return Reflections.of(np.array([np.ones(len(x)), x])).coefficients(y)


def _sigmoid(x: Floats, xmid: Floats | float, scal: Floats | float) -> Floats:
    return 1 / (1 + exp((xmid - x) / scal))


def _rough_sigmoid(x: Floats, y: Floats) -> Floats:
    shares = (y - y.min() + 0.05 * np.ptp(y)) / (1.1 * np.ptp(y))
    return _line(np.log(shares / (1 - shares)), x)


def _rough_asymptote(y: Floats) -> float:
    is_rising = y.max() - y[-1] < y[-1] - y.min()
    return y.max() + np.ptp(y) / 8 if is_rising else y.min() - np.ptp(y) / 8


def _rough_rate(x: Floats, y: Floats) -> float:
    return np.log(-_line(x, np.log(np.abs(y - _rough_asymptote(y))))[1])


def _guess_logistic(x: Floats, y: Floats, refine: Refine) -> Sequence[float]:
    xmid, scal, Asym = refine(lambda *at: [_sigmoid(x, *at)], y, [*_rough_sigmoid(x, y)])
    return Asym, xmid, scal


def _guess_four(x: Floats, y: Floats, refine: Refine) -> Sequence[float]:
    xmid, scal = _rough_sigmoid(x, y)
    xmid, log_scal, A, rise = refine(
        lambda xmid, log_scal: [x**0, _sigmoid(x, xmid, exp(log_scal))],
        y,
        [xmid, math.log(abs(scal))],
    )
    return A, A + rise, xmid, np.exp(log_scal)


def _guess_saturation(x: Floats, y: Floats, refine: Refine) -> Sequence[float]:
    intercept, slope = _line(1 / x[y != 0], 1 / y[y != 0])
    K, Vm = refine(lambda K: [x / (K + x)], y, [abs(slope / intercept)])
    return Vm, K


def _guess_asymptotic(x: Floats, y: Floats, refine: Refine) -> Sequence[float]:
    def columns(lrc: Floats) -> list[Floats]:
        return [1 - (left := exp(-exp(lrc) * x)), left]

    lrc, Asym, R0 = refine(columns, y, [_rough_rate(x, y)])
    return Asym, R0, lrc


def _guess_through_origin(x: Floats, y: Floats, refine: Refine) -> Sequence[float]:
    rate = np.nanmean(np.log(1 - y / _rough_asymptote(y)) / x)
    lrc, Asym = refine(lambda lrc: [1 - exp(-exp(lrc) * x)], y, [np.log(abs(rate))])
    return Asym, lrc


def _guess_gompertz(x: Floats, y: Floats, refine: Refine) -> Sequence[float]:
    def columns(lrc: Floats) -> list[Floats]:
        return [x**0, 1 - exp(-exp(lrc) * x)]

    lrc, _, rise = refine(columns, np.log(y), [_rough_rate(x, np.log(y))])
    rough = [rise, np.exp(-np.exp(lrc))]
    b2, b3, Asym = refine(lambda b2, b3: [exp(-b2 * np.float_power(b3, x))], y, rough)
    return Asym, b2, b3


def _widths(x: Floats) -> Floats:
    return np.ptp(x) * np.geomspace(0.01, 3, 12)


def _bends(x: Floats, signs: Sequence[int] = (1, -1)) -> Floats:
    """Where a curve may be steepest, and over what width: two rows."""
    middles = [*np.quantile(x, np.linspace(0, 1, 9)), *(x.mean() + np.ptp(x) * np.array([-1, 1]))]
    return np.array(list(product(middles, np.outer(signs, _widths(x)).flat))).T


def _gompertz_grid(x: Floats) -> Floats:
    middles, widths = _bends(x)
    return np.exp([middles / widths, -1 / widths])


@_self_starting(_guess_logistic, _bends)
def SSlogis(input: Numbers, Asym: Numbers, xmid: Numbers, scal: Numbers) -> Floats:
    """The logistic curve `Asym / (1 + exp((xmid - input) / scal))`. `nls` needs no `start`."""
    return Asym / (1 + exp((xmid - input) / scal))


@_self_starting(_guess_four, partial(_bends, signs=[1]))
def SSfpl(input: Numbers, A: Numbers, B: Numbers, xmid: Numbers, scal: Numbers) -> Floats:
    """As `SSlogis`, but from `A` on the left to `B` on the right."""
    return A + (B - A) / (1 + exp((xmid - input) / scal))


@_self_starting(_guess_saturation, lambda x: np.abs(x).max() * np.geomspace([1e-4], 10, 30).T)
def SSmicmen(input: Numbers, Vm: Numbers, K: Numbers) -> Floats:
    """Michaelis and Menten's curve `Vm * input / (K + input)`. `nls` needs no `start`."""
    return Vm * input / (K + input)


@_self_starting(_guess_asymptotic, lambda x: -np.log([_widths(x)]))
def SSasymp(input: Numbers, Asym: Numbers, R0: Numbers, lrc: Numbers) -> Floats:
    """The curve `Asym + (R0 - Asym) * exp(-exp(lrc) * input)`. `nls` needs no `start`."""
    return Asym + (R0 - Asym) * exp(-exp(lrc) * input)


@_self_starting(_guess_through_origin, lambda x: -np.log([_widths(x)]))
def SSasympOrig(input: Numbers, Asym: Numbers, lrc: Numbers) -> Floats:
    """As `SSasymp`, through the origin."""
    return -Asym * np.expm1(-np.exp(lrc) * input)


@_self_starting(_guess_gompertz, _gompertz_grid)
def SSgompertz(x: Numbers, Asym: Numbers, b2: Numbers, b3: Numbers) -> Floats:
    """Gompertz's curve `Asym * exp(-b2 * b3^x)`. `nls` needs no `start`."""
    return Asym * exp(-b2 * np.float_power(b3, x))


def first_guess(name: str, x: Floats, y: Floats, control: Control, is_traced: bool) -> Floats:
    """Of the parameters of a self-starting curve, in its own order."""
    curve, guess, grid_of = CURVES[name]
    size = len(signature(curve).parameters) - 1
    inputs, groups = np.unique(to_significant(x, 15), return_inverse=True)  # as R groups them
    if len(x) != len(y) or len(inputs) < size:
        raise PolyformulaError(f"{name}() needs at least as many distinct inputs as parameters.")

    def refine(columns: Callable[..., list[Floats]], means: Floats, rough: list[float]) -> Floats:
        search = Search(lambda at: np.array(columns(*at)), means, control, is_separable=True)
        found = search.run(np.array(rough), is_traced)
        if found.trouble and not (control["warnOnly"] and math.isfinite(found.offset)):
            raise FloatingPointError
        return found.values

    sums = np.zeros(len(inputs), np.longdouble)  # as R's are
    np.add.at(sums, groups, y)
    try:
        return np.array(guess(inputs, (sums / np.bincount(groups)).astype(float), refine))
    except FloatingPointError:
        departs_from_r("R's own first guess may fail here. This one is the best of a grid.")
    grid, rows = grid_of(x), np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS), dtype=int)
    rows, units = np.argsort(x)[rows], np.eye(size - len(grid))
    columns = np.stack([curve(x[rows], *unit, *grid[..., None]) for unit in units], -1)
    columns[~np.isfinite(columns).all(axis=(1, 2))] = 0
    sizes = np.linalg.pinv(columns) @ y[rows]
    best = np.nanargmin(np.square((columns @ sizes[..., None])[..., 0] - y[rows]).sum(axis=1))
    return np.append(sizes[best], grid[:, best])
