"""`slopes`: how fast a fitted curve rises."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.curves.surface import LinkOrResponse, Surface, beside_predictors
from polyformula.design.extrapolation import warn_if_far
from polyformula.errors import warn
from polyformula.models.arguments import Covariance, Data, Level, Values
from polyformula.models.grid import each_with_each
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.parametric import FitWithCoefficients
from polyformula.values.columns import Columns, as_columns
from polyformula.values.kinds import numbers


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
