"""`smooth.spline`: the curve that trades its fit against its curvature."""

import math

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.evaluation.recipe import in_units_of
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, RError, warn
from polyformula.functions.statistics.coordinates import Coordinates, paired
from polyformula.models.additive.penalised import SplineSmoother, brent_minimum, knot_count
from polyformula.models.arguments import ByName, ByRow, Data, FromZero, Positive, Values
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.fitted import Estimates, Fitted
from polyformula.models.shrinkage.inputs import Predictors
from polyformula.models.specification import Specification, read_call
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.text.numbers import format_number
from polyformula.values.coercion import as_floats, as_vector
from polyformula.values.columns import Columns


@r_function("smooth.spline", package="stats", pairs=False)
def smooth_spline(
    x: str | Values | Data,
    y: Values | Data = None,
    w: ByRow = None,
    df: float | None = None,
    spar: float | None = None,
    lambda_: FromZero | None = None,
    cv: bool | None = None,
    all_knots: bool | None = None,
    nknots: int | None = None,
    *,
    penalty: Positive | None = None,
    tol: Positive | None = None,
    data: Data = None,
    env: ByName = None,
) -> "SmoothingSpline":
    """Fit a cubic smoothing spline. `lines` draws it, and `predict` takes `deriv`.

    Parameters
    ----------
    x, y, w
        Vectors with nothing missing, and weights. Or a formula with one predictor, and its data.
    df, spar, lambda_
        How smooth: the degrees of freedom, R's scale from about 0 to 1, or the penalty itself.
    cv, penalty
        Without those, the smoothness is chosen by generalised cross-validation, in which a degree
        of freedom costs `penalty`; or with `cv`, by leaving out each row.
    all_knots, nknots
        From 50 distinct values of x, only some are knots unless these say otherwise.
    tol
        Values of x as close as this are tied. By default it is a millionth of their IQR.

    Examples
    --------
    >>> fit = smooth_spline("dist ~ speed", data=dataset("cars"), df=4)
    >>> predict(fit, [10, 20], deriv=1).y.round(2).tolist()
    [3.31, 4.79]
    """
    caller, is_formula = Caller(), isinstance(x, str)
    found = read_call(
        "smooth.spline", caller, x if is_formula else "y ~ x",
        env if is_formula else dict(zip("xy", paired(x, y))),
        data=y if is_formula and data is None else data, weights=w, df=df, spar=spar,
        lambda_=lambda_, cv=cv, all_knots=all_knots, nknots=nknots, penalty=penalty, tol=tol,
    )  # fmt: skip
    if not is_formula:
        found.scope.check_labels(x if y is None or isinstance(x, pd.Series) else y, "x")
        written = {"x": caller.spell(x, 0, "x", "x")}
        written |= {} if y is None else {"y": caller.spell(y, 1, "y", "y")}
        found.spelling = written | {k: v for k, v in found.spelling.items() if k != "formula"}
        found.settings["na_action"] = "na.fail"
    if w is not None and not isinstance(w, str):
        found.spelling["weights"] = caller.spell(w, 2, "w", "w")
    found.spelling = {"w" if k == "weights" else k: v for k, v in found.spelling.items()}
    return SmoothingSpline.fit(found)


class SmoothingSpline(Fitted):
    """`x`, `y`, `w`, `yin` and `lev` have a value for each distinct x."""

    R_CLASS = ("smooth.spline",)
    _COMPONENTS = name_list(
        "x y w yin tol n lev cv cv_crit pen_crit crit df spar ratio lambda_ call"
    )

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.predictors, self.response = Predictors(specification, frame), numeric_response(frame)
        get, self.n, x = specification.settings.get, frame.count, self.predictors.matrix[:, 0]
        if len(self.predictors.names) > 1:
            raise PolyformulaError("smooth_spline() takes one predictor. For more, use gam().")
        self.tol = get("tol") or 1e-6 * float(np.ptp(np.quantile(x, [0.25, 0.75])))
        if not self.tol:
            raise RError("Most values of x are equal. Give `tol`, the distance that is a tie.")
        ties = np.rint((x - x.mean()) / self.tol)
        _, firsts, self._places = np.unique(ties, return_index=True, return_inverse=True)
        self.x, self.cv = x[firsts], get("cv", False)
        count = len(self.x) if get("all_knots") else get("nknots", knot_count(len(self.x)))
        if not 4 <= count <= len(self.x):
            raise RError(f"A spline needs from 4 knots up to its {len(self.x)} distinct x.")
        weights = np.ones(self.n) if frame.weights is None else frame.weights
        weights = weights * self.observations / weights.sum()
        self.w = np.bincount(self._places, weights)
        sums = np.bincount(self._places, weights * self.response)
        self.yin = sums / np.where(self.w > 0, self.w, 1)
        self._within = weights @ (self.response - self.yin[self._places]) ** 2
        if self.cv and len(self.x) < self.n:
            warn("With tied values of x, leaving out one row at a time is doubtful. Drop `cv`.")
        self._smoother = SplineSmoother(self.x, count)
        self._smoother.weigh(self.w)
        self.ratio = self._smoother.ratio
        self._choose()
        self.lev = self._smoother.variances(self._system) * self.w
        self.df, self.pen_crit = float(self.lev.sum()), float(self.w @ (self.yin - self.y) ** 2)
        self.fitted_array = self.y[self._places]
        hats = self.lev[self._places] * weights / np.where(self.w > 0, self.w, 1)[self._places]
        spare = 1 - (hats if self.cv else get("penalty", 1) * self.df / self.n)
        self.cv_crit = float(np.average((self.working_residuals / spare) ** 2, weights=weights))

    def _choose(self) -> None:
        get, smoother = self.specification.settings.get, self._smoother
        df, self.spar, self._steps = get("df"), get("spar", math.nan), 0
        if sum(get(name) is not None for name in ("df", "spar", "lambda_")) > 1:
            raise PolyformulaError("Give one of `df`, `spar` and `lambda`.")
        if df is not None and not 1 < df <= len(self.x):
            raise PolyformulaError(f"`df` must be above 1, and up to the {len(self.x)} distinct x.")

        def criterion(lam: float) -> float:
            self.lambda_, self._system = lam, (system := smoother.factored(lam))
            self._coefficients = smoother.coefficients(system, self.yin)
            self.y = smoother.basis @ self._coefficients
            if df:
                return 3 + (df - smoother.df(system)) ** 2
            squares = self.w * (self.yin - self.y) ** 2
            if self.cv:
                spare = 1 - smoother.variances(system) * self.w
                return (squares / spare**2).sum() / len(self.x)
            spare = 1 - get("penalty", 1) * smoother.df(system) / self.w.sum()
            return (self._within + squares.sum()) / self.w.sum() / spare**2

        if get("lambda_") is None and get("spar") is None:
            found = brent_minimum(lambda spar: criterion(smoother.lambda_at(spar)), -1.5, 1.5)
            self.spar, _, self.crit, self._steps = found
        else:
            self.crit = criterion(get("lambda_", smoother.lambda_at(np.clip(self.spar, -9, 9))))

    df_residual = property(lambda self: self.observations - self.df)

    def summary(self) -> Report:
        raise PolyformulaError("A smoothing spline has no summary. Print it.")

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        values.attrs["unnamed"] = (0,)
        return values

    def residuals_method(self, type: str | None = None) -> pd.Series:
        return self.as_named_in_r(self.frame.by_row(self.residual_array(type)), True)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        x = self.predictors.of_table(table)[:, 0]
        return Estimates(self._smoother.values(self._coefficients, x))

    @r_method
    def predict(  # type: ignore[override]
        object, x: Values | Data = None, deriv: int = 0, *, newdata: Data = None
    ) -> Coordinates:
        """The `x` and `y` of the curve, or of its first or second derivative."""
        if deriv not in (0, 1, 2):
            raise PolyformulaError("`deriv` must be 0, 1 or 2.")
        if newdata is not None or hasattr(x, "columns") or isinstance(x, dict):
            if "formula" not in object.specification.spelling:
                raise PolyformulaError("The spline was fitted to vectors. Give new values as `x`.")
            at = object.predictors.of_new(x if newdata is None else newdata)[0][:, 0]
        else:
            given = as_vector(object.x if x is None else as_value(x, "x"))
            at = np.array(as_floats(in_units_of(object.frame.values[1], given)))
        return Coordinates(at, object._smoother.values(object._coefficients, at, deriv))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        numbers = self.spar, self.lambda_, self.df, self.pen_crit, self.cv_crit
        spar, lam, df, rss, score = (format_number(x, digits) for x in numbers)
        steps = f" ({self._steps} iterations)" * bool(self._steps)
        weighted = "weighted " * (self.frame.weights is not None)
        return (
            f"Call:\n{wrapped(self.specification.call)}\n\n"
            f"Smoothing Parameter  spar= {spar}  lambda= {lam}{steps}\n"
            f"Equivalent Degrees of Freedom (Df): {df}\n"
            f"Penalized Criterion ({weighted}RSS): {rss}\n"
            f"{'PRESS(l.o.o. CV)' if self.cv else 'GCV'}: {score}\n"
        )
