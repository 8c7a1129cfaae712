"""How fast a fitted curve rises: at chosen points, or on average over the data."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Strings
from polyformula.calls.function import r_function
from polyformula.curves.surface import LinkOrResponse, Surface, beside_predictors
from polyformula.design.extrapolation import warn_if_far
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.models.arguments import Covariance, Data, Level, Values, places_among
from polyformula.models.grid import each_with_each
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.parametric import FitWithCoefficients
from polyformula.models.tails import critical_value, two_sided_p
from polyformula.values.coercion import strings_of
from polyformula.values.columns import Columns, as_columns
from polyformula.values.kinds import Floats, Times, Value, numbers, take
from polyformula.values.labels import rows_from_one


@r_function("slopes", package="polyformula")
def slopes(
    fit: FitWithCoefficients,
    at: Values | Data = None,
    variable: str | None = None,
    level: Level = 0.95,
    type: LinkOrResponse = "link",
    *,
    vcov: Covariance = None,
) -> pd.DataFrame:
    """The slope of the fitted curve, with its standard error and confidence interval.

    Each group of a factor that interacts with the variable gets its own rows. Other predictors are
    held at their mean or commonest level, and are shown last if they matter. At a corner the slope
    is the mean of the two sides, and at a jump it is NaN.

    Parameters
    ----------
    at
        Values of the variable; by default its extremes and quartiles. Or a dict of predictors,
        taken in every combination, or a frame with a row a point. The limit is 1,000,000 points.
    variable
        A numeric column; by default the first in which the model curves. For `log(x)` the slope is
        by unit of x, and for a date by day.
    type
        For a `glm`, the scale.
    vcov
        Robust errors, as in `summary`.

    Examples
    --------
    >>> fit = lm("mpg ~ poly(hp, 2)", data=dataset("mtcars"))
    >>> rprint(slopes(fit, at=[100, 300]), digits=3)
       hp estimate std_error conf_low conf_high
    1 100  -0.1291    0.0164  -0.1626   -0.0957
    2 300   0.0392    0.0264  -0.0148    0.0932
    """
    surface = Surface(fit.with_errors(vcov), type)
    is_table = isinstance(at, Mapping) or (at is not None and as_columns(at) is not None)
    given = surface.given(at) if is_table else {}
    name = surface.variable(variable, given)
    if at is not None and not is_table:
        given = surface.given({name: at})
    if name not in given:
        quartiles = np.unique(np.quantile(surface.data(name), np.linspace(0, 1, 5)))
        given = each_with_each(given, {name: surface.value(name, quartiles)})
    groups = surface.groups([name], given)[0]
    points = surface.completed(each_with_each(groups, given))
    found = surface.derivative(points, name)
    if isinstance(fit, LinearPredictor):
        warn_if_far(fit.frame, fit.blueprint, Columns(points))
    if (np.isnan(found.values) & ~np.isnan(numbers(points[name]))).any():
        warn(
            "Some slopes are NaN: there the curve jumps or is not defined, or a rank-deficient fit "
            "does not determine it."
        )
    results = {"estimate": found.values, **surface.interval(found.values, found.gradients, level)}
    return beside_predictors(points, [*groups, *given], results, surface.partners([name]))


@r_function("avg_slopes", package="marginaleffects", pairs=False)
def avg_slopes(
    model: FitWithCoefficients,
    *,
    variables: Strings | None = None,
    vcov: Covariance = None,
    conf_level: Level = 0.95,
) -> pd.DataFrame:
    """The mean over the fit's rows of each predictor's slope, on the scale of the response.

    A factor, or a column of 0 and 1, gets each level's difference from the first. The tests are
    normal. For the slope at chosen points, see `slopes`.

    Examples
    --------
    >>> avg_slopes(lm("dist ~ poly(speed, 2)", data=dataset("cars")))["estimate"].round(3).tolist()
    [3.992]
    """
    departs_from_r("The table is a plain frame, not in the layout of marginaleffects.")
    surface, rows = Surface(model.with_errors(vcov), "response"), dict[tuple[str, str], Floats]()
    data = {name: column.value for name, column in surface.columns.items()}
    names = [name for name in sorted(data) if not surface.columns[name].is_offset]

    def mean_at(name: str, value: Value) -> Floats:
        """The mean prediction, and then its gradient."""
        return surface.evaluate(data | {name: value}).mean(axis=0)

    for name in (names[k] for k in places_among(names, variables, "predictor")):
        column, x = surface.columns[name], data[name]
        if column.is_factor or (isinstance(x, np.ndarray) and np.isin(x, (0, 1)).all()):
            first, *texts = strings_of(levels := column.groups()[1])
            base, *others = (mean_at(name, take(levels, [k] * len(x))) for k in range(len(levels)))
            rows |= {(name, f"{text} - {first}"): each - base for text, each in zip(texts, others)}
        elif isinstance(x, np.ndarray | Times):
            step = 1e-6 * np.ptp(at := numbers(x))
            above, below = (mean_at(name, surface.value(name, at + k)) for k in (step, -step))
            rows[name, "dY/dX"] = (above - below) / 2 / step
    if not rows:
        raise PolyformulaError("The model has no numeric predictor, and no factor.")
    found = np.array(list(rows.values()))
    values = np.where(surface.fit.undetermined(found[:, 1:]), np.nan, found[:, 0])
    errors = surface.fit.standard_errors(found[:, 1:]) + 0 * values
    half, z = critical_value(conf_level, np.inf) * errors, values / errors
    table = {"estimate": values, "std.error": errors, "statistic": z}
    table |= {
        "p.value": two_sided_p(z, np.inf),
        "conf.low": values - half,
        "conf.high": values + half,
    }
    return pd.DataFrame(list(rows), rows_from_one(len(rows)), ["term", "contrast"]).assign(**table)
