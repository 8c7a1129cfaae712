"""Curves that find their own first guess: the best of a grid, by variable projection.

Each is linear in its first parameters, so only the others need the grid.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import product
from typing import Any, TypeVar

import numpy as np
from scipy import special

from polyformula.calls.arguments import Numbers
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.values.kinds import Floats

_MOST_POINTS = 200
Formula = TypeVar("Formula", bound=Callable[..., Floats])
CURVES: dict[str, tuple[Callable[..., Floats], int, Callable[[Floats], Any]]] = {}


def _self_starting(linear: int, grid: Callable[[Floats], Any]) -> Callable[[Formula], Formula]:
    """Given how many parameters are linear, and a row of trial values for each of the others."""

    def define(curve: Any) -> Any:
        @wraps(curve)
        def checked(*values: Floats, **named: Floats) -> Floats:
            if len({len(each) for each in (*values, *named.values())} - {1}) > 1:
                raise PolyformulaError("Each parameter needs one value, or one for each input.")
            return curve(*values, **named)

        CURVES[curve.__name__] = curve, linear, grid
        return r_function(curve.__name__, reach=Reach.ROW, package="stats")(checked)

    return define


def _widths(x: Floats) -> Floats:
    return np.ptp(x) * np.geomspace(0.01, 3, 12)


def _bends(x: Floats, signs: Sequence[int] = (1, -1)) -> Floats:
    """Where a curve may be steepest, and over what width: two rows."""
    middles = [*np.quantile(x, np.linspace(0, 1, 9)), *(x.mean() + np.ptp(x) * np.array([-1, 1]))]
    return np.array(list(product(middles, np.outer(signs, _widths(x)).flat))).T


def _gompertz_grid(x: Floats) -> Floats:
    middles, widths = _bends(x)
    return np.exp([middles / widths, -1 / widths])


@_self_starting(1, _bends)
def SSlogis(input: Numbers, Asym: Numbers, xmid: Numbers, scal: Numbers) -> Floats:
    """The logistic curve `Asym / (1 + exp((xmid - input) / scal))`. `nls` needs no `start`."""
    return Asym * special.expit((input - xmid) / scal)


@_self_starting(2, lambda x: _bends(x, [1]))
def SSfpl(input: Numbers, A: Numbers, B: Numbers, xmid: Numbers, scal: Numbers) -> Floats:
    """As `SSlogis`, but from `A` on the left to `B` on the right."""
    return A + (B - A) * special.expit((input - xmid) / scal)


@_self_starting(1, lambda x: [np.abs(x).max() * np.geomspace(1e-4, 10, 30)])
def SSmicmen(input: Numbers, Vm: Numbers, K: Numbers) -> Floats:
    """Michaelis and Menten's curve `Vm * input / (K + input)`. `nls` needs no `start`."""
    return Vm * input / (K + input)


@_self_starting(2, lambda x: [-np.log(_widths(x))])
def SSasymp(input: Numbers, Asym: Numbers, R0: Numbers, lrc: Numbers) -> Floats:
    """The curve `Asym + (R0 - Asym) * exp(-exp(lrc) * input)`. `nls` needs no `start`."""
    return Asym + (R0 - Asym) * np.exp(-np.exp(lrc) * input)


@_self_starting(1, lambda x: [-np.log(_widths(x))])
def SSasympOrig(input: Numbers, Asym: Numbers, lrc: Numbers) -> Floats:
    """As `SSasymp`, through the origin."""
    return -Asym * np.expm1(-np.exp(lrc) * input)


@_self_starting(1, _gompertz_grid)
def SSgompertz(x: Numbers, Asym: Numbers, b2: Numbers, b3: Numbers) -> Floats:
    """Gompertz's curve `Asym * exp(-b2 * b3^x)`. `nls` needs no `start`."""
    return Asym * np.exp(-b2 * b3**x)


def first_guess(name: str, x: Floats, y: Floats) -> Floats:
    """Of the parameters of a self-starting curve, in its own order."""
    curve, linear, grid_of = CURVES[name]
    if len(x) != len(y) or len(np.unique(x)) < linear + len(grid := np.array(grid_of(x))):
        raise PolyformulaError(f"{name}() needs at least as many distinct inputs as parameters.")
    rows = np.argsort(x)[np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS), dtype=int)]
    columns = np.stack([curve(x[rows], *unit, *grid[..., None]) for unit in np.eye(linear)], -1)
    columns[~np.isfinite(columns).all(axis=(1, 2))] = 0
    sizes = np.linalg.pinv(columns) @ y[rows]
    best = np.nanargmin(np.square((columns @ sizes[..., None])[..., 0] - y[rows]).sum(axis=1))
    return np.append(sizes[best], grid[:, best])
