"""`turning_points`: where a fitted curve or a quadratic surface is level."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.polynomial import Chebyshev, chebyshev

from polyformula.calls.function import r_function
from polyformula.curves.expansion import degree_of
from polyformula.curves.surface import Derivative, LinkOrResponse, Surface, beside_predictors
from polyformula.errors import PolyformulaError, warn
from polyformula.models.arguments import Covariance, Data, Level
from polyformula.models.grid import Points, count_of, each_with_each, rows_of
from polyformula.models.protocols.parametric import FitWithCoefficients
from polyformula.syntax.tree import Call, Name, Node
from polyformula.values.kinds import Floats, numbers
from polyformula.values.to_python import to_python

_GRID = 200
_MONOTONE = ("log", "log2", "log10", "log1p", "sqrt")


@r_function("turning_points", package="polyformula")
def turning_points(
    fit: FitWithCoefficients,
    variable: str | None = None,
    at: Data = None,
    level: Level = 0.95,
    type: LinkOrResponse = "link",
    *,
    vcov: Covariance = None,
) -> pd.DataFrame:
    """The minima and maxima of a fitted curve, a row each.

    The column named for the variable has the place. `std_error`, `conf_low` and `conf_high` are of
    that place, by the delta method, which is rough where the curve is nearly straight. `fitted` is
    the height, `kind` is "minimum" or "maximum", and `within_data` says whether the place is in
    the range of the data, or of its group. The other arguments, and groups, are as in `slopes`.

    A polynomial in x, log(x) or sqrt(x) has its turning points found beyond the data too. Other
    curves, such as splines, are searched within the data, on a grid of about 400 points.

    A model that is quadratic in two or more predictors gives its stationary point, unless you name
    a `variable`. The kind may then be "saddle", each predictor has its own `x_std_error`,
    `x_conf_low` and `x_conf_high`, and `within_data` means within the range of each.

    Examples
    --------
    >>> fit = lm("mpg ~ poly(hp, 2)", data=dataset("mtcars"))
    >>> rprint(turning_points(fit), digits=4)
         hp fitted    kind std_error conf_low conf_high within_data
    1 253.4  13.38 minimum     21.25      210     296.9        TRUE
    """
    surface = Surface(fit.with_errors(vcov), type)
    given = {} if at is None else surface.given(at)
    free = {name: None for name in surface.numeric if name not in given}
    names = _quadratic_in(surface, list(free)) if variable is None else []
    names = names if len(names) > 1 else [surface.variable(variable, free)]
    if names[0] in given:
        raise PolyformulaError(f"`at` fixes {names[0]}, in which the turning points are sought.")
    groups, cells = surface.groups(names, given)
    settings = surface.completed(each_with_each(groups, given))
    search = _stationary_point if len(names) > 1 else _turns
    owners, parts = [], []
    for k in range(count_of(settings)):
        data = [surface.data(name, cells == k // count_of(given)) for name in names]
        places, gradients, kinds = search(surface, rows_of(settings, [k]), names, data)
        is_within = (places >= [x.min() for x in data]) & (places <= [x.max() for x in data])
        owners += [k] * len(places)
        parts.append((places, gradients, kinds, is_within.all(axis=1)))
    places, gradients, kinds, is_within = map(np.concatenate, zip(*parts))
    points = _moved(surface, rows_of(settings, np.array(owners, np.intp)), names, places)
    results = {"fitted": surface.evaluate(points)[:, 0] if owners else np.empty(0), "kind": kinds}
    for name, place, gradient in zip(names, places.T, gradients.swapaxes(0, 1)):
        prefix = f"{name}_" * (len(names) > 1)
        for key, x in surface.interval(place, gradient, level).items():
            results[prefix + key] = x if key == "std_error" else to_python(surface.value(name, x))
    results["within_data"] = is_within
    return beside_predictors(points, [*groups, *given, *names], results, list(surface.columns))


def _moved(surface: Surface, points: Points, names: list[str], places: Floats) -> Points:
    """The points, or copies of a single one, with some predictors set to these rows."""
    if count_of(points) != len(places):
        points = rows_of(points, np.zeros(len(places), np.intp))
    return points | {name: surface.value(name, x.copy()) for name, x in zip(names, places.T)}


def _only_symbol(surface: Surface, name: str) -> tuple[Node | None, int]:
    """What the model is a polynomial in, as far as this predictor goes, and of what degree."""
    symbols = surface.symbols_of(name)
    if len(symbols) != 1 or not surface.polynomial:
        return None, 0
    return surface.polynomial[0].nodes[symbols[0]], surface.degree_in(symbols[0])


def _is_column(node: Node | None) -> bool:
    return isinstance(node, Name) or (isinstance(node, Call) and node.function in ("$", "[["))


def _quadratic_in(surface: Surface, names: list[str]) -> list[str]:
    """The predictors in terms of degree two; none if the model is not just quadratic in them."""
    plain = {surface.symbols_of(x)[0]: x for x in names if _is_column(_only_symbol(surface, x)[0])}
    monomials = surface.polynomial[1] if surface.polynomial else []
    parts = [tuple(pair for pair in monomial if pair[0] in plain) for monomial in monomials]
    if max(map(degree_of, parts), default=0) != 2:
        return []
    curved = {symbol for part in parts if degree_of(part) == 2 for symbol, _ in part}
    return [name for symbol, name in plain.items() if symbol in curved]


def _turns(
    surface: Surface, setting: Points, names: list[str], data: list[Floats]
) -> tuple[Floats, Floats, np.ndarray]:
    """Their places as one column, the gradients of those by the coefficients, and their kinds."""
    link = surface.on_link

    def slope(x: Floats, order: int = 1) -> Derivative:
        return link.derivative(_moved(surface, setting, names, x[:, None]), names[0], order)

    x, (node, degree) = data[0], _only_symbol(surface, names[0])
    low, high = x.min(), x.max()
    if _is_column(node) and low < high:
        nodes = (low + high) / 2 + (high - low) / 2 * chebyshev.chebpts1(degree + 1)
        heights = link.evaluate(_moved(surface, setting, names, nodes[:, None]))[:, 0]
        curve = Chebyshev.fit(nodes, heights, degree, (low, high))
        roots = curve.trim(1e-13 * np.abs(curve.coef).max()).deriv().roots()
        roots = np.sort(roots[roots.imag == 0].real)
        ends = np.r_[min([low, *roots]) * 2 - high, roots, max([high, *roots]) * 2 - low]
        grid = (ends[1:] + ends[:-1]) / 2
    else:
        roots, shares = None, np.linspace(0, 1, _GRID)
        grid = np.concatenate([low + (high - low) * shares, np.quantile(x, shares)])
        if isinstance(node, Call) and node.function in _MONOTONE:
            factors = 2.0 ** np.arange(1, 21)
            grid = np.concatenate([grid, low / factors, high * factors])
        grid = np.unique(grid)
    found = slope(grid)
    if np.isnan(found.values).all():
        warn("The fit does not determine every curve, so some may have turning points not listed.")
    clear = np.flatnonzero(np.abs(found.values) > 10 * found.noise)
    signs = np.sign(found.values[clear])
    turns = np.flatnonzero(signs[1:] != signs[:-1])
    if not len(turns):
        return np.empty((0, 1)), np.empty((0, 1, len(link.fit.names))), np.empty(0, str)
    left, right = clear[turns], clear[turns + 1]
    if roots is None:
        places = _narrowed(lambda x: slope(x).values, grid[left], grid[right], signs[turns])
    else:
        places = roots[(left + right) // 2]
    gradients = -slope(places).gradients / slope(places, 2).values[:, None]
    is_peak = signs[turns] * surface.direction(_moved(surface, setting, names, places[:, None])) > 0
    return places[:, None], gradients[:, None], np.where(is_peak, "maximum", "minimum")


def _narrowed(
    slope: Callable[[Floats], Floats], left: Floats, right: Floats, signs: Floats
) -> Floats:
    """Where the slopes lose the signs that they have on the left."""
    shares, each = np.linspace(0, 1, 33), np.arange(len(left))
    for _ in range(8):
        x = left[:, None] + (right - left)[:, None] * shares
        is_past = ~(slope(x[:, 1:].ravel()).reshape(len(x), -1) * signs[:, None] > 0)
        is_past[:, -1] = True
        first = is_past.argmax(axis=1)
        left, right = x[each, first], x[each, first + 1]
    return (left + right) / 2


def _stationary_point(
    surface: Surface, setting: Points, names: list[str], data: list[Floats]
) -> tuple[Floats, Floats, np.ndarray]:
    """Differences are exact for a quadratic. They are taken in units of half the data's range."""
    link = surface.on_link
    count, fit = len(names), surface.fit
    centre = np.array([numbers(setting[name])[0] for name in names])
    units = np.array([np.ptp(x) / 2 or 1.0 for x in data])

    def gradient(place: Floats) -> Floats:
        around = centre + units * (place + np.vstack([np.eye(count), -np.eye(count)]))
        rows = link.evaluate(_moved(surface, setting, names, around))
        return (rows[:count] - rows[count:]) / 2

    at_centre = gradient(np.zeros(count))
    changes = np.array([gradient(step) - at_centre for step in np.eye(count)])
    hessian = changes[:, :, 0]
    curvatures = np.linalg.eigvalsh(hessian)
    is_open = fit.undetermined(np.vstack([*changes, at_centre])[:, 1:]).any()
    noise = 1e-10 * np.abs([*curvatures, *at_centre[:, 0]]).max()
    if is_open or not np.abs(curvatures).min() > noise:
        warn("The surface has no single stationary point. Name a `variable` to follow one curve.")
        return np.empty((0, count)), np.empty((0, count, len(fit.names))), np.empty(0, str)
    place = -np.linalg.solve(hessian, at_centre[:, 0])
    gradients = -np.linalg.solve(hessian, gradient(place)[:, 1:])
    places = (centre + units * place)[None]
    curvatures *= surface.direction(_moved(surface, setting, names, places))
    kind = "minimum" if curvatures.min() > 0 else "maximum" if curvatures.max() < 0 else "saddle"
    return places, (units[:, None] * gradients)[None], np.array([kind])
