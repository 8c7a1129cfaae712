"""R's bs() and ns(): B-splines and natural cubic splines, on SciPy's BSpline."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, count
from polyformula.calls.function import Learned, Reach
from polyformula.calls.returning import r_function_returning
from polyformula.errors import ExtrapolationWarning, PolyformulaError, warn
from polyformula.functions.bases.replaying import basis_frame
from polyformula.functions.statistics.quantiles import quantiles
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Basis, Floats, Value
from polyformula.values.limits import check_size

_MAX_COLUMNS = 1000
MAX_DEGREE = 25


@dataclass(frozen=True, eq=False)
class Spline:
    """Combinations of the B-splines on some knots."""

    knots: Floats  # the interior ones
    boundary: Floats
    degree: int
    weights: Floats  # B-splines by columns of the basis
    slopes: Floats | None  # at the two boundaries, if the columns go on from there as lines
    intercept: bool
    is_curved = True

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, range(1, self.weights.shape[1] + 1)))

    @property
    def attributes(self) -> dict[str, Any]:
        return {
            "degree": self.degree,
            "knots": self.knots.tolist(),
            "Boundary.knots": self.boundary.tolist(),
            "intercept": self.intercept,
            "class": ["bs" if self.slopes is None else "ns", "basis", "matrix"],
        }

    def columns(self, *inputs: Floats) -> Floats:
        (x,) = inputs
        curves = _curves(self.knots, self.boundary, self.degree, self.weights)
        if self.slopes is None:
            return curves(x).T
        inside = x.clip(*self.boundary)
        result, beyond = curves(inside), np.flatnonzero(np.abs(x - inside) > 0)
        distances = x[beyond] - inside[beyond]
        result[beyond] += distances[:, None] * self.slopes[(distances > 0).astype(np.intp)]
        return result.T


@r_function_returning[pd.DataFrame](
    "bs", reach=Reach.ROW, package="splines", pairs=False, present=basis_frame
)
def bs(
    x: Numbers,
    df: float | None = None,
    knots: Numbers | None = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: Numbers | None = None,
    warn_outside: bool = True,
) -> Learned:
    """B-splines with the given interior `knots`, or with `df` columns and knots at quantiles.

    `attrs["knots"]` and `attrs["Boundary.knots"]` hold the knots used.

    >>> bs(dataset("cars")["speed"], df=5).attrs["knots"]
    [13.0, 18.0]
    """
    power, skipped = count(degree, "degree", least=1), not intercept
    if power > MAX_DEGREE:
        raise PolyformulaError(f"The degree of bs() can be at most {MAX_DEGREE}, not {power}.")
    interior, boundary = _knots("bs", x, df, knots, Boundary_knots, power + 1 - skipped)
    weights = np.eye(len(interior) + power + 1)[:, int(skipped) :]
    rule = Spline(interior, boundary, power, np.ascontiguousarray(weights), None, intercept)
    replay = partial(_basis, rule, warn_outside)
    return Learned(replay(x), (x,), replay)


@r_function_returning[pd.DataFrame](
    "ns", reach=Reach.ROW, package="splines", pairs=False, present=basis_frame
)
def ns(
    x: Numbers,
    df: float | None = None,
    knots: Numbers | None = None,
    intercept: bool = False,
    Boundary_knots: Numbers | None = None,
) -> Learned:
    """Natural cubic splines, which are straight lines beyond the boundary knots. See `bs`.

    >>> ns(dataset("women")["height"], df=2).head(2).round(4)
            1       2
    1  0.0000  0.0000
    2  0.1085 -0.0718
    """
    skipped = not intercept
    interior, boundary = _knots("ns", x, df, knots, Boundary_knots, 2 - skipped)
    if boundary[1] in interior or (knots is None and boundary[0] in interior):
        raise PolyformulaError(
            f"A knot of ns() is on a boundary knot ({boundary[0]:g} or {boundary[1]:g}). "
            "Give knots between the two, or a smaller df."
        )
    kept = np.eye(len(interior) + 4)[:, int(skipped) :]
    # The natural splines are the combinations with no curvature at either boundary. Householder's
    # QR picks the same basis of them as R has.
    curvature = _curves(interior, boundary, 3, np.ascontiguousarray(kept))(boundary, nu=2)
    weights = kept @ np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    slopes = _curves(interior, boundary, 3, weights)(boundary, nu=1)
    replay = partial(_basis, Spline(interior, boundary, 3, weights, slopes, intercept), False)
    return Learned(replay(x), (x,), replay)


def _basis(rule: Spline, warns: bool, x: Value) -> Basis:
    values, (low, high) = as_floats(x), rule.boundary
    if warns and ((values < low) | (values > high)).any():
        warn(
            f"Some 'x' values beyond boundary knots ({low:g} and {high:g}) may cause "
            "ill-conditioned bases. ns() goes on as a straight line there.",
            ExtrapolationWarning,
        )
    return Basis((values,), rule)


def _curves(interior: Floats, boundary: Floats, degree: int, weights: Floats) -> Any:
    from scipy.interpolate import BSpline

    # A knot on or beyond a boundary adds a B-spline that is zero between them. SciPy would take
    # its empty interval for the last piece.
    low, high = boundary
    inside = interior[(low < interior) & (interior < high)]
    knots = np.concatenate([[low] * (degree + 1), inside, [high] * (degree + 1)])
    first = np.count_nonzero(interior <= low)
    return BSpline.construct_fast(knots, weights[first : first + len(inside) + degree + 1], degree)


def _knots(
    function: str,
    values: Floats,
    df: float | None,
    knots: Floats | None,
    boundary_knots: Floats | None,
    fewest_columns: int,
) -> tuple[Floats, Floats]:
    """The interior and the boundary knots. Each interior knot adds a column."""
    if boundary_knots is None:
        least, most = (
            np.fmin.reduce(values, initial=np.inf),
            np.fmax.reduce(values, initial=-np.inf),
        )
        boundary = np.array([least, most])
    else:
        boundary = np.sort(boundary_knots)
    if len(boundary) != 2 or not np.isfinite(boundary).all() or boundary[0] == boundary[1]:
        raise PolyformulaError(
            f"{function}() needs two different, finite boundary knots. "
            "They are the least and the greatest x, unless Boundary.knots gives them."
        )
    if knots is not None:
        interior = np.sort(knots)
        check_size(len(interior) + fewest_columns, f"{function}()", _MAX_COLUMNS, "columns")
        if not np.isfinite(interior).all():
            raise PolyformulaError(f"The knots of {function}() must be finite numbers.")
        return interior, boundary
    columns = fewest_columns if df is None else count(df, "df")
    if df is not None and df != columns:
        raise PolyformulaError(f"'df' counts the columns of {function}(), so it must be whole.")
    check_size(columns, f"{function}()", _MAX_COLUMNS, "columns")
    if columns < fewest_columns:
        warn(f"'df' was too small for {function}(); have used {fewest_columns}.")
    if columns <= fewest_columns:
        return np.empty(0), boundary
    inside = values[(values >= boundary[0]) & (values <= boundary[1])]
    if not len(inside):
        raise PolyformulaError(f"No x lies between the boundary knots of {function}().")
    interior = quantiles(inside, np.linspace(0, 1, columns - fewest_columns + 2)[1:-1])
    return _off_the_boundary(interior, boundary), boundary


def _off_the_boundary(knots: Floats, boundary: Floats) -> Floats:
    """Quantiles of tied data can fall on a boundary. R moves those an eighth of the way inward."""
    for edge in boundary:
        on_edge = knots == edge
        if on_edge.all():
            warn(
                f"All interior knots match the boundary knot {edge:g}, because so many values are "
                "tied. Give knots, or a smaller df."
            )
        elif on_edge.any():
            gaps = knots[~on_edge] - edge
            knots = np.where(on_edge, edge + gaps[np.abs(gaps).argmin()] / 8, knots)
            warn(f"Moved interior knots that match the boundary knot {edge:g} to the inside.")
    return knots
