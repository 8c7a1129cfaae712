"""marginaleffects' `avg_slopes`: each predictor's effect, averaged over the fit's rows."""

import math
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Strings
from polyformula.calls.function import r_function
from polyformula.errors import ExtrapolationWarning, PolyformulaError, departs_from_r, quietly
from polyformula.models.arguments import Covariance, Level, places_among
from polyformula.models.protocols.parametric import FitWithCoefficients
from polyformula.models.tails import critical_value, two_sided_p
from polyformula.models.typical import predictor_columns
from polyformula.solver.rows import Floats
from polyformula.values.coercion import strings_of
from polyformula.values.columns import required_columns
from polyformula.values.kinds import take
from polyformula.values.labels import rows_from_one

_STEP = 1e-6  # of a predictor's range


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
    fit, rows = model.with_errors(vcov), []
    columns = predictor_columns(fit)
    names = [name for name in sorted(columns) if not columns[name].is_offset]

    def mean_at(name: str, value: Any) -> Floats:
        """The mean prediction, and then its gradient."""
        table = {key: column.value for key, column in columns.items()} | {name: value}
        with quietly(ExtrapolationWarning):
            eta, gradients = fit.linearised(required_columns(table, "newdata"))
        slopes = fit.family.mu_eta(eta) * np.ones(len(eta))
        return np.append(fit.family.linkinv(eta).mean(), slopes @ gradients / len(eta))

    for name in (names[k] for k in places_among(names, variables, "predictor")):
        x = columns[name].value
        if columns[name].is_factor or (isinstance(x, np.ndarray) and np.isin(x, (0, 1)).all()):
            levels = columns[name].groups()[1]
            base, *others = (
                mean_at(name, take(levels, np.full(len(x), k))) for k in range(len(levels))
            )
            first, *texts = strings_of(levels)
            rows += [(name, f"{text} - {first}", each - base) for text, each in zip(texts, others)]
        elif isinstance(x, np.ndarray):
            step = _STEP * np.ptp(x)
            rows.append(
                (name, "dY/dX", (mean_at(name, x + step) - mean_at(name, x - step)) / 2 / step)
            )
    if not rows:
        raise PolyformulaError("The model has no numeric predictor, and no factor.")
    terms, contrasts, found = zip(*rows)
    values, gradients = np.array(found)[:, 0], np.array(found)[:, 1:]
    values[fit.undetermined(gradients)] = np.nan
    errors = fit.standard_errors(gradients) + 0 * values
    half = critical_value(conf_level, math.inf) * errors
    table = {"term": terms, "contrast": contrasts, "estimate": values, "std.error": errors}
    table |= {"statistic": values / errors, "p.value": two_sided_p(values / errors, math.inf)}
    return pd.DataFrame(
        table | {"conf.low": values - half, "conf.high": values + half}, rows_from_one(len(rows))
    )
