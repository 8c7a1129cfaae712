"""`loess`: a curve or a surface made of local polynomials."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.evaluation.recipe import changed_kind
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.models.arguments import (
    ByName,
    ByRow,
    Data,
    Interval,
    Level,
    NaAction,
    Picked,
    Positive,
    Steps,
    Values,
    places_among,
)
from polyformula.models.comparison import check_comparable
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.fitted import Estimates, Fitted
from polyformula.models.protocols.model import OtherFit
from polyformula.models.protocols.prediction import NewData, Prediction
from polyformula.models.smooth.surface import Smoother, pseudovalues, robustness
from polyformula.models.specification import Specification, control_of, read_call
from polyformula.models.tails import f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.syntax.deparse import deparse
from polyformula.syntax.underline import error_at
from polyformula.text.numbers import (
    format_number,
    format_rounded,
    model_digits,
    round_decimals,
    significant,
)
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.columns import Columns
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, Value, computed, kind_of, numbers

_Surface = Literal["interpolate", "direct"]
_Statistics = Literal["approximate", "exact"]
_WIDEST = 1000
_CONTROLS = name_list("surface statistics trace_hat cell iterations")


@r_function("loess.control", package="stats")
def loess_control(
    surface: _Surface = "interpolate",
    statistics: _Statistics = "approximate",
    trace_hat: _Statistics = "exact",
    cell: Positive = 0.2,
    iterations: Steps = 4,
) -> dict[str, Any]:
    """How `loess` computes. It takes each of these directly too.

    Parameters
    ----------
    surface
        "direct" fits anew at each point, and so can predict beyond the data.
    statistics, trace_hat
        `trace_hat="approximate"` is much quicker on tens of thousands of rows.
    cell
        The most points between those that are interpolated, as a share of a neighbourhood.
    iterations
        Of a robust fit.
    """
    return dict(zip(_CONTROLS, (surface, statistics, trace_hat, cell, int(iterations))))


@r_function("loess", pairs=False, package="stats")
def loess(
    formula: str,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    model: bool | None = None,
    span: Positive | None = None,
    enp_target: Positive | None = None,
    degree: int | None = None,
    parametric: Picked = None,
    drop_square: Picked = None,
    normalize: bool | None = None,
    family: Literal["gaussian", "symmetric"] | None = None,
    *,
    control: ByName = None,
    surface: _Surface | None = None,
    statistics: _Statistics | None = None,
    trace_hat: _Statistics | None = None,
    cell: Positive | None = None,
    iterations: Steps | None = None,
    env: ByName = None,
) -> "LoessModel":
    """Fit a smooth curve or surface to one to four numeric predictors, by local regression.

    As in R, `predict` gives NaN beyond the data, unless `surface="direct"`.

    Parameters
    ----------
    span, enp_target
        The share of the rows in each neighbourhood, by default 0.75; above 1, all the rows count
        ever more equally. Or instead, roughly how many parameters the curve should be worth.
    degree
        Of the local polynomials: 0, 1 or 2 (the default).
    parametric, drop_square
        The predictors that are fitted globally, and those whose squares are left out.
    normalize
        Unless False, several predictors are put on one scale.
    family
        "symmetric" gives outliers less weight.
    control
        See `loess_control`.

    Examples
    --------
    >>> fit = loess("dist ~ speed", data=dataset("cars"))
    >>> predict(fit, data_frame(speed=[10, 20]), se=True).se_fit.round(3).tolist()
    [4.115, 4.043]
    """
    specification = read_call(
        "loess", Caller(), formula, env, data=data, weights=weights, subset=subset,
        na_action=na_action, model=model, span=span, enp_target=enp_target, degree=degree,
        parametric=parametric, drop_square=drop_square, normalize=normalize, family=family,
        control=control, surface=surface, statistics=statistics, trace_hat=trace_hat, cell=cell,
        iterations=iterations,
    )  # fmt: skip
    return LoessModel.fit(specification)


class LoessPrediction(Prediction):
    _COMPONENTS = name_list("fit se_fit residual_scale df")

    def component(self, name: str) -> Any:
        return self[name]


class LoessModel(Fitted):
    R_CLASS = ("loess",)
    _COMPONENTS = name_list(
        "n fitted residuals enp s one_delta two_delta trace_hat divisor robust pars call terms "
        "xnames x y weights na_action?"
    )

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.response, self.n = numeric_response(frame), frame.count
        self.xnames = list(frame.terms.variable_labels[1:])
        if frame.offset is not None or not 1 <= len(self.xnames) <= 4:
            raise PolyformulaError("loess() takes one to four predictors, and no offset.")
        self._x = self._matrix(frame.values[1:])
        self.pars = pars = _parameters(specification.settings, self.xnames)
        self._divisor = np.ones(len(self.xnames))
        if pars["normalize"] and len(self.xnames) > 1:
            cut = math.ceil(0.1 * self.n)
            self._divisor = np.sort(self._x, axis=0)[cut:-cut].std(axis=0, ddof=1)
        for name, is_varied in zip(self.xnames, np.ptp(self._x, axis=0) * self._divisor > 0):
            if not is_varied:
                raise PolyformulaError(f"{name} has too few distinct values for loess().")
        options = {name.replace(".", "_"): value for name, value in pars.items()}
        options = {k: x for k, x in options.items() if k not in ("normalize", "family")}
        self._smoother = Smoother(self._x / self._divisor, self.weights, options)
        self._solve()

    def _solve(self) -> None:
        smoother, y = self._smoother, self.response
        narrow = PolyformulaError("`span` leaves too few distinct points in a neighbourhood.")
        if smoother.neighbours < 2:
            raise narrow
        first, is_singular = smoother.quickly(y)
        found, self.robust = first.outputs, np.ones(self.n)
        misses = found.fitted_residuals
        for _ in range(self.pars["iterations"] - 1):
            self.robust = robustness(found.fitted_residuals)
            found = smoother.reweighted(self.robust).quickly(y)[0].outputs
        self.fitted_array = found.fitted_values
        if not np.isfinite(self.fitted_array).all():
            raise narrow
        if self.pars["iterations"] > 1:
            y = pseudovalues(self.fitted_array, self.working_residuals, self.weights, self.robust)
            misses = smoother.quickly(y)[0].outputs.fitted_residuals
        self._squares = self.weights @ misses**2
        if is_singular and self.pars["degree"]:
            departs_from_r("Where a neighbourhood is singular, the curve may differ from R's.")
            warn(
                "Some neighbourhoods have too few distinct points for their polynomial, so the "
                "curve is unreliable. Try a larger `span` or a lower `degree`."
            )

    def _matrix(self, values: Sequence[Value]) -> Floats:
        for node, value in zip(self.terms.variables[1:], map(computed, values)):
            if isinstance(value, Factor) or numbers(value).size != len(value):
                raise error_at(node, f"loess() needs numbers here, not {kind_of(value)}.")
        return np.column_stack([numbers(value) for value in values])

    @cached_property
    def _statistics(self) -> Floats:
        """Made when they are first needed, since their cost grows with the square of the rows."""
        found = self._smoother.run(self.response)[0].outputs
        return np.array([found.enp, found.trace_hat, found.one_delta, found.two_delta])

    @property
    def s(self) -> float:
        variance = self._squares / (self.one_delta or math.nan)
        return math.sqrt(variance) if variance >= 0 else NOT_A_NUMBER

    enp = property(lambda self: self._statistics[0])
    trace_hat = property(lambda self: self._statistics[1])
    one_delta = property(lambda self: self._statistics[2])
    two_delta = property(lambda self: self._statistics[3])
    df_residual = property(lambda self: self.one_delta**2 / (self.two_delta or NOT_A_NUMBER))
    dispersion = property(lambda self: self.s**2)
    fitted = property(lambda self: self.fitted_array.copy())
    divisor = property(lambda self: pd.Series(self._divisor, self.xnames, copy=True))
    x = property(lambda self: NewData(self, None).labelled(self._x, self.xnames))
    y = property(lambda self: self.frame.by_row(self.response, pad=False))

    @property
    def weights(self) -> Floats:
        return np.ones(self.n) if self.frame.weights is None else self.frame.weights.copy()

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        if is_own or (len(values) == 2 and list(values.index) == [1, 2]):  # a quirk of R's
            values.attrs["unnamed"] = (0,)
        return values

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        if table is None:
            return self._estimate_at(self._x, with_variances)
        slots: Any = self.frame.slots[1:]
        if None in slots:
            raise PolyformulaError("The predictors are not columns. Give `newdata` as numbers.")
        values = self.frame.recipe.replay(slots, table)[0]
        for node, old, new in zip(self.terms.variables[1:], self.frame.values[1:], values):
            if kind_of(computed(old)) != kind_of(computed(new)):
                raise changed_kind(node, deparse(node), kind_of(old), kind_of(new))
        return self._estimate_at(self._matrix(values), with_variances)

    def _estimate_at(self, x: Floats, with_variances: bool) -> Estimates:
        inside = np.isfinite(x).all(axis=1)
        if self.pars["surface"] == "interpolate":
            inside &= ((self._x.min(axis=0) <= x) & (x <= self._x.max(axis=0))).all(axis=1)
        values, variances = np.full((2, len(x)), np.nan)
        if len(at := x[inside] / self._divisor):
            values[inside] = self._smoother.reweighted(self.robust).values(self.response, at)
            if with_variances:
                variances[inside] = self._smoother.variances(at, self.robust)
        return Estimates(values, variances if with_variances else None)

    @r_method
    def predict(  # type: ignore[override]
        object,
        newdata: Data | Values = None,
        se_fit: bool = False,
        *,
        interval: Interval = "none",
        level: Level = 0.95,
    ) -> Any:
        """Predict for new rows or the fit's own. `newdata` may be the predictors' own numbers."""
        if newdata is None or hasattr(newdata, "columns") or isinstance(newdata, dict):
            found = NewData(object, newdata).predicted(se_fit, interval, level, None, None)
            for part in (found.fit, found.se_fit) if se_fit and interval == "none" else ():
                object.as_named_in_r(part, False)
            return LoessPrediction(**vars(found)) if se_fit else found
        x = numbers(value_of(newdata, "newdata"))
        if (*x.shape, 1)[1] != len(object.xnames) or interval != "none":
            raise PolyformulaError(f"Give `newdata` as a frame of {', '.join(object.xnames)}.")
        values, variances, _ = object._estimate_at(x.reshape(len(x), len(object.xnames)), se_fit)
        if variances is None:
            return values
        errors = object.s * variances**0.5  # as in R, bare numbers get bare arrays
        return LoessPrediction(values, errors, object.df_residual, object.s)  # type: ignore[arg-type, unused-ignore]

    @r_method
    def summary(self) -> "LoessSummary":
        """The fit, and its settings."""
        return LoessSummary(self)

    @r_method
    def anova(self, *others: OtherFit) -> AnovaTable:
        """Approximate F tests between fits, by the variance of the most flexible."""
        if not others:
            raise PolyformulaError("A loess fit has no terms to test. Give anova() two or more.")
        fits: Any = (self, *others)
        check_comparable(fits)
        if len(fits) > 2:
            departs_from_r("Each p-value has its own pair's degrees of freedom; R takes another's.")
        largest = max(reversed(fits), key=lambda fit: fit.enp)
        table = np.array([(x.dispersion * x.one_delta, x.one_delta, x.two_delta) for x in fits])
        fall, one, two = np.abs(np.diff(table, axis=0, prepend=np.nan)).T
        statistics = fall / one / largest.dispersion
        columns = {
            "ENP": round_decimals([fit.enp for fit in fits], 2),
            "RSS": table[:, 0],
            "F-value": statistics,
            "Pr(>F)": f_p(statistics, one**2 / two, largest.df_residual),
        }
        calls = (f"Model {k}: {deparse(x.specification.call)}\n" for k, x in enumerate(fits, 1))
        title = f"Analysis of Variance:   denominator df {format_rounded(largest.df_residual, 2)}"
        rows = [f"[{k + 1},]".rjust(len(str(len(fits))) + 3) for k in range(len(fits))]
        return AnovaTable(f"{''.join(calls)}\n{title}\n\n", rows, columns)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        kind = "Standard Error" if self.pars["family"] == "gaussian" else "Scale Estimate"
        return (
            f"Call:\n{wrapped(self.specification.call)}\n\nNumber of Observations: {self.n} \n"
            f"Equivalent Number of Parameters: {format_rounded(self.enp, 2)} \n"
            f"Residual {kind}: {significant(self.s, model_digits(digits))} \n"
        )


class LoessSummary(Report):
    R_CLASS = ("summary.loess",)
    _COMPONENTS = LoessModel._COMPONENTS

    def __init__(self, fit: LoessModel):
        self.fit = fit
        vars(self).update({x.rstrip("?"): getattr(fit, x.rstrip("?")) for x in self._COMPONENTS})

    def component(self, name: str) -> Any:
        return self.fit.component(name)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([{x: getattr(self, x) for x in name_list("n enp s trace_hat")}])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, pars = self.fit, self.fit.pars
        steps = f"\t    iterations = {pars['iterations']}" * (pars["family"] == "symmetric")
        cell = f"\t  cell = {format_number(pars['cell'])}" * (pars["surface"] == "interpolate")
        flags = "\n".join(
            f"{name:>11}:  {' '.join(map(str, np.ravel(pars[name]))).upper()}"
            for name in ("normalize", "parametric", "drop.square")
        )
        return (
            f"{fit.render(digits)}Trace of smoother matrix: {format_rounded(fit.trace_hat, 2)}  "
            f"({pars['trace.hat']})\n\nControl settings:\n"
            f"  span     :  {format_number(pars['span'])} \n  degree   :  {pars['degree']} \n"
            f"  family   :  {pars['family']}{steps}\n  surface  :  {pars['surface']}{cell}\n"
            f"{flags} \n"
        )


def _parameters(settings: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """R's `pars`."""
    get, count = settings.get, len(names)
    control = loess_control(**control_of(settings) | {x: settings[x] for x in _CONTROLS if get(x)})
    degree, family = get("degree", 2), get("family", "gaussian")
    parametric, dropped = (_flags(get(x, False), names, x) for x in ("parametric", "drop_square"))
    if degree not in (0, 1, 2):
        raise PolyformulaError(f"`degree` must be 0, 1 or 2, not {degree}.")
    if all(parametric):
        raise PolyformulaError("`parametric` must leave one predictor out. For none, use lm().")
    if any(dropped) and (degree < 2 or count == 1):
        raise PolyformulaError("`drop_square` needs degree 2, and more than one predictor.")
    if get("span") and get("enp_target"):
        raise PolyformulaError("Give `span` or `enp_target`, not both.")
    size = math.comb(count + degree, degree) - sum(dropped)
    span = 1.2 * size / settings["enp_target"] if get("enp_target") else get("span", 0.75)
    if span > _WIDEST:
        raise PolyformulaError(f"`span` is {span:g}, and the limit is {_WIDEST}. Use lm().")
    return {
        "span": span,
        "degree": degree,
        "normalize": get("normalize", True),
        "parametric": parametric,
        "drop.square": dropped,
        "surface": control["surface"],
        "cell": control["cell"],
        "family": family,
        "trace.hat": control["trace_hat"],
        "iterations": control["iterations"] if family == "symmetric" else 1,
        "statistics": control["statistics"],
    }


def _flags(given: object, names: list[str], argument: str) -> list[bool]:
    """For each predictor, whether it is picked: by name, by number or by a flag."""
    if kind_of(value := value_of(given, argument)) != "logical":
        picked = places_among(names, given, "predictor")
        return [place in picked for place in range(len(names))]
    if len(value) not in (1, len(names)):
        raise PolyformulaError(f"`{argument}` needs a flag for each of {', '.join(names)}.")
    return (np.resize(numbers(value), len(names)) == 1).tolist()
