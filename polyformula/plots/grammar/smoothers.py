"""The curves and bands of ggplot2's geom_smooth."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, departs_from_r, quietly
from polyformula.solver.rows import Floats
from polyformula.values.indexing import member

METHODS = ("lm", "glm", "nls", "loess", "gam")
PARALLEL = "parallel_slopes"  # moderndive's: one slope, and an intercept for each group
MOST_FOR_LOESS = 999  # rows in the largest group. Beyond that, R's default is "gam".
_KNOTS = 10


def smoothed(
    method: str,
    formula: str,
    arguments: Mapping[str, Any],
    data: pd.DataFrame,
    xseq: object,
    params: Mapping[str, Any],
) -> pd.DataFrame:
    """The last three arguments are what plotnine gives a `method`."""
    x, level = np.asarray(xseq, float), params["level"]
    if params["fullrange"]:  # for whole numbers, plotnine gives only the two ends
        x = np.linspace(x[0], x[-1], params["n"])
    inverse, df, new = np.asarray, np.inf, dict[str, Any](x=x)
    if method == PARALLEL:
        method, new["group"] = "lm", [str(data["group"].iloc[0])] * len(x)
        formula += " + group" * (arguments["data"]["group"].nunique() > 1)
    if method == "gam":
        departs_from_r("The curve of geom_smooth() may differ slightly from mgcv's.")
        weights = data["weight"].to_numpy() if "weight" in data else np.ones(len(data))
        y, se = _spline(data["x"].to_numpy(float), data["y"].to_numpy(float), weights, x)
    else:
        settings: dict[str, Any] = {"data": data}
        settings |= {"weights": "weight"} if "weight" in data else {}
        settings |= {"span": params["span"]} if method == "loess" else {}
        with quietly():
            fit = required_function(method).call_from_python(formula, **{**settings, **arguments})
            if method == "nls" or not (params["se"] or method == "glm"):
                return pd.DataFrame({"x": x, "y": np.asarray(fit.predict(new))})
            found = fit.predict(new, se_fit=True)
        y, se = (np.asarray(member(found, name)) for name in ("fit", "se.fit"))
        if method == "glm":
            inverse = fit.family.linkinv
        else:
            df = member(found, "df")
    margin = se * special.stdtrit(df, (1 + level) / 2)
    band = {"se": se, "ymin": inverse(y - margin), "ymax": inverse(y + margin)}
    return pd.DataFrame({"x": x, "y": inverse(y), **(band if params["se"] else {})})


def _spline(x: Floats, y: Floats, weights: Floats, new: Floats) -> tuple[Floats, Floats]:
    """mgcv's `y ~ s(x, bs = "cs")` by REML, and its standard errors (Wood 2017, 5.3.1 and 6.2).

    It is a natural cubic spline through ten knots. The penalty is on its second derivative and,
    far more lightly, on the straight line.
    """
    from scipy.interpolate import CubicSpline
    from scipy.linalg import eigh, null_space
    from scipy.optimize import minimize_scalar

    if len(distinct := np.unique(x)) < _KNOTS:
        raise PolyformulaError(f"It needs {_KNOTS} distinct values of x. Choose another method.")
    knots = np.quantile(distinct, np.linspace(0, 1, _KNOTS))
    curves = CubicSpline(knots, np.eye(_KNOTS), bc_type="natural")
    bends, gaps = curves(knots, 2), np.diff(knots)
    overlap = np.diag(np.append(gaps, 0) + np.append(0, gaps)) / 3
    overlap += (np.diag(gaps, 1) + np.diag(gaps, -1)) / 6
    sizes, axes = eigh(bends.T @ overlap @ bends)
    # In R, rounding decides which of these two lines gets which share. This is its usual choice.
    axes[:, :2] = np.linalg.qr(np.column_stack([knots - knots[0], np.ones(_KNOTS)]))[0]
    sizes[:2] = sizes[2] * np.array([0.1, 0.01])
    basis = curves(x)
    # Columns with a mean of zero and a penalty of one, made orthogonal by the weights.
    centred = null_space(basis.mean(axis=0)[None])
    rows = basis @ centred
    middle, level = (np.average(each, 0, weights) for each in (rows, y))
    rows = rows - middle
    penalty = centred.T @ (axes * sizes) @ axes.T @ centred
    squares, rotation = eigh(rows.T @ (rows * weights[:, None]), penalty)
    products = rotation.T @ (rows.T @ (weights * (y - level)))
    total = weights @ (y - level) ** 2

    def unexplained(strength: float) -> float:
        return max(total - (products**2 / (squares + strength)).sum(), 1e-300)

    def criterion(power: float) -> float:
        strength = np.exp(power)
        return (len(y) - 1) * np.log(unexplained(strength)) + np.log1p(squares / strength).sum()

    start = min(np.log(squares[-1]) + np.arange(-30.0, 15), key=criterion)
    strength = np.exp(minimize_scalar(criterion, bounds=(start - 1, start + 1)).x)
    inside = new.clip(knots[0], knots[-1])
    at = (
        (curves(inside) + curves(inside, 1) * (new - inside)[:, None]) @ centred - middle
    ) @ rotation
    spread = 1 / weights.sum() + (at**2 / (squares + strength)).sum(axis=1)
    variance = unexplained(strength) / (len(y) - 1)
    return level + at @ (products / (squares + strength)), np.sqrt(variance * spread)
