"""`nls`: a curve that is not linear in its parameters, by least squares."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.errors import PolyformulaError, RError, departs_from_r, match_choice, warn
from polyformula.models.arguments import ByName, ByRow, Covariance, Data, NaAction, Values
from polyformula.models.comparison import (
    comparison_table,
    deviance_columns,
    dispersions,
    test_columns,
)
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.nonlinear.gauss_newton import Point, Search, nls_control
from polyformula.models.nonlinear.profile import profile_bound
from polyformula.models.nonlinear.search import (
    RANK_TOLERANCE,
    Candidate,
    CurveProblem,
    refined,
    search,
)
from polyformula.models.nonlinear.self_starting import CURVES
from polyformula.models.nonlinear.variables import read_model
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.model import OtherFit
from polyformula.models.protocols.scores import WithScores
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.specification import Specification, control_of, read_call
from polyformula.models.tails import critical_value
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import name_list
from polyformula.reports.source import Source, wrapped
from polyformula.solver.factorisation import factorise_columns
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Name, Node, Number, replace_names
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_number, format_numbers, model_digits
from polyformula.values.columns import Columns, as_columns
from polyformula.values.kinds import Floats, matrix_of
from polyformula.values.to_python import with_attributes


@r_function("nls", pairs=False, package="stats")
def nls(
    formula: str,
    data: Data = None,
    start: Mapping[str, Any] | pd.Series | None = None,
    control: ByName = None,
    algorithm: Literal["default", "plinear", "port"] | None = None,
    trace: bool | None = None,
    *,
    subset: ByRow = None,
    weights: ByRow = None,
    na_action: NaAction = None,
    lower: ByName | Values = None,
    upper: ByName | Values = None,
    refine: bool | None = None,
    env: ByName = None,
) -> "NonlinearModel":
    """Fit a curve by nonlinear least squares. The right side of `formula` is plain arithmetic.

    With no left side, it is the residual.

    It takes R's steps, and reports their count and the tolerance that they met. It goes further
    where they leave fewer than six digits of an estimate or its error right, and tries other
    searches where they fail. A fit that has not converged is an error. `predict` has `se_fit` and
    `interval`, by the delta method, and `confint` solves for the ends of the profile t interval.

    Parameters
    ----------
    start
        A first guess at each parameter, by name. A list makes a vector, as for `a[group]`. Without
        it, a curve such as `SSlogis` finds its own, and in any other the unknown names start at 1.
    control, algorithm
        See `nls_control`. With "plinear", the right side gives columns, whose coefficients need no
        `start`. "port" is not R's search, but one of the others.
    trace
        Prints the sum of squares and the parameters, at each of R's steps.
    lower, upper
        Bounds by name, or in the order of `start`.
    refine
        False takes R's steps alone: it stops where R stops, and fails where R fails.

    Examples
    --------
    >>> fit = nls("mpg ~ a * exp(b * wt)", dataset("mtcars"), start={"a": 40, "b": -0.3})
    >>> coef(fit).round(3).tolist()
    [49.66, -0.294]
    """
    given: dict[str, object] = {"data": data, "start": start, "control": control}
    given |= {"algorithm": algorithm, "trace": trace, "subset": subset, "weights": weights}
    given |= {"na_action": na_action, "lower": lower, "upper": upper, "refine": refine}
    specification = read_call("nls", Caller(), formula, env, **given)
    specification.spelling.pop("refine", None)  # R's call has none
    return NonlinearModel.fit(specification)


@r_function("getInitial", pairs=False, package="stats")
def getInitial(object: str, data: Data) -> pd.Series:
    """The first guess of a self-starting curve, as in `"y ~ SSlogis(x, Asym, xmid, scal)"`."""
    specification = read_call("nls", Caller(), object, None, data=data)
    if getattr(specification.formula.arguments[-1], "function", "") not in CURVES:
        raise PolyformulaError(f"The right side must be one of {', '.join(CURVES)}.")
    parameters, *_ = read_model(specification, nls_control())
    return pd.Series(parameters.start, parameters.names)


class NonlinearModel(WithScores, Likelihood):
    """Its covariance is that of the linear model which touches the curve at the estimates."""

    R_CLASS = ("nls",)
    _COMPONENTS = (*WithScores._COMPONENTS, "convInfo")

    def __init__(self, specification: Specification):
        control = nls_control(**control_of(specification.settings))
        if len(sides := specification.formula.arguments) == 1:
            specification = replace(specification, formula=Call("~", (Number(0), *sides)))
        parameters, frame, curve = read_model(specification, control)
        super().__init__(specification, frame)
        self.response = numeric_response(frame)
        roots = None if frame.weights is None else np.sqrt(frame.weights)
        self.problem = CurveProblem(curve, parameters, self.response, roots, control)
        self._check_start()
        self._accept(self._searched())

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        return cls(specification)

    def _check_start(self) -> None:
        values, count = self.problem.fitted(self.problem.parameters.start), self.frame.count
        if len(values) not in (1, count):
            raise PolyformulaError(f"The right side has {len(values)} values for {count} rows.")
        if self.observations < len(self.names):
            raise PolyformulaError(
                f"There are {len(self.names)} parameters, but only {self.observations} rows to fit."
            )
        if not np.isfinite(values).all():
            row = self.frame.labels[int(np.isfinite(values).argmin())]
            raise PolyformulaError(
                f"At `start` the curve is infinite or undefined in row {row}. "
                "Try other starting values."
            )

    def _searched(self) -> Candidate:
        problem, settings = self.problem, self.specification.settings
        start, is_traced = problem.parameters.start, bool(settings.get("trace"))
        is_free = np.isinf([problem.parameters.lower, problem.parameters.upper]).all()
        if is_free and settings.get("algorithm") != "port":
            may_move = settings.get("refine", True)
            own = start[: len(start) - len(problem.parameters.linear)]
            stop = self._search_of_r().run(own, is_traced)
            self._stop, self.converged = stop, not stop.trouble
            if self.converged and (point := refined(problem, stop.values, may_move)):
                return point
            if not may_move and problem.control["warnOnly"]:
                return problem.judge(stop.values, np.arange(len(start)))
            if not may_move:
                raise RError("R's search fails from this `start`. Try another, or refine=True.")
        departs_from_r("This search is not R's, so last digits and iterations differ.")
        point = search(problem, start, np.arange(len(start)))
        self._stop = Point(point.values, point.rss, point.offset, point.iterations)
        self.converged = problem.has_converged(point)
        if is_traced:
            self._stop.show()
        return point

    def _search_of_r(self) -> Search:
        problem, blank = self.problem, np.zeros(self.frame.count)
        units = np.eye(len(problem.parameters.linear))
        roots = 1.0 if problem.roots is None else problem.roots

        def curve(values: Floats) -> Floats:
            if len(units):
                return np.array([problem.fitted(np.append(values, x)) + blank for x in units])
            return problem.fitted(values) + blank

        def gradient(values: Floats) -> Floats:
            return problem.gradient(problem.trace(values))

        own = gradient if self._is_self_starting else None
        return Search(curve, self.response, problem.control, roots, bool(len(units)), own)

    @property
    def _is_self_starting(self) -> bool:
        return getattr(self.specification.formula.arguments[1], "function", "") in CURVES

    def _accept(self, point: Candidate) -> None:
        problem, values, qr = self.problem, point.values, point.qr
        self.estimates = values
        self.fitted_array = problem.fitted(values) + np.zeros(self.frame.count)
        held = sorted({*range(len(values))} - {*point.moving.tolist()})
        if held:
            gradient = problem.gradient(problem.trace(values))
            qr = factorise_columns(gradient, self.working_residuals, RANK_TOLERANCE)
        if qr.rank < len(values):
            name = self.names[np.setdiff1d(np.arange(len(values)), qr.kept)[0]]
            raise PolyformulaError(
                f"The gradient is singular at {self._spelt(values)}: there {name} has no effect "
                "of its own. Remove a redundant parameter, or try other values in `start`."
            )
        if not self.converged:
            message = (
                f"nls() did not converge: it stopped at {self._spelt(values)}. Try `start` nearer "
                'to the data (plot the curve), a simpler curve, or control={"maxiter": 10000}.'
            )
            if not problem.control["warnOnly"]:
                raise PolyformulaError(message)
            warn(message)
        self.root, self.deviance = qr.root, point.rss
        if held:
            warn(
                f"The estimate of {', '.join(self.names[k] for k in held)} is at a bound, for "
                "which the standard errors and tests do not allow."
            )

    def _spelt(self, values: Floats) -> str:
        return ", ".join(f"{name} = {format_number(x, 4)}" for name, x in zip(self.names, values))

    @property
    def names(self) -> list[str]:
        return self.problem.parameters.names

    @property
    def formula(self) -> Source:
        return Source.of(self.specification.formula)

    def updated_formula(self, change: Call) -> Call:
        """A dot is the old side. Nothing is simplified, since the operators are arithmetic."""
        old = self.specification.formula.arguments
        new = (Name("."), *change.arguments)[-2:]
        return Call("~", tuple(map(_with_dot_as, old, new)))

    def residual_array(self, type: str | None = None) -> Floats:
        """As in R, those of type "pearson" are divided by the residual standard error."""
        kind = match_choice(type or "response", ("response", "working", "pearson"), "type")
        if kind == "pearson":
            if self.frame.weightless:
                departs_from_r("Rows of zero weight do not count in this scale; in R they do.")
            return self.weighted_residuals / math.sqrt(self.dispersion)
        return self.working_residuals

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        values.attrs["unnamed"] = (0,)
        return values

    def _labelled(self, values: Floats, label: str) -> pd.Series:
        named = self.as_named_in_r(self.frame.by_row(values), True)
        return with_attributes(named, {"label": label})

    def fitted_method(self) -> pd.Series:
        return self._labelled(self.fitted_array, "Fitted values")

    def residuals_method(self, type: str | None = None) -> pd.Series:
        label = "Standardized residuals" if (type or "r").startswith("p") else "Residuals"
        return self._labelled(self.residual_array(type), label)

    def linearised(self, table: Columns | None) -> tuple[Floats, Floats]:
        curve = self.problem.curve
        inputs, count = [each.value for each in curve.inputs], self.frame.count
        if table is not None:
            if not curve.works_by_row(self.estimates, self.fitted_array):
                raise PolyformulaError(
                    "This curve cannot be computed for new data: a part of it that holds a "
                    "parameter depends on the other rows."
                )
            inputs, count = curve.inputs_for(table)
        trace = curve.trace(self.estimates, inputs)
        return trace[-1] + np.zeros(count), curve.gradient(trace, count).T

    @r_method
    def predict(object, newdata: Data = None, *arguments: Any, **options: Any) -> Any:
        """See `polyformula.predict`. As in R, a self-starting curve adds its gradient."""
        found = super().predict(newdata, *arguments, **options)
        if not isinstance(found, pd.Series):
            departs_from_r(
                "R ignores `interval` and `se.fit` for nls. These are the delta method's."
            )
            return found
        if newdata is None or not object._is_self_starting:
            return found
        gradient = object.linearised(as_columns(newdata))[1]
        return with_attributes(found, {"gradient": matrix_of(gradient, object.names)})

    def score_blocks(self) -> Iterator[tuple[slice, Floats]]:
        roots = 1 if self.problem.roots is None else self.problem.roots
        yield slice(None), (self.linearised(None)[1] @ self.root).T * roots

    @r_method
    def summary(self, correlation: bool = False, *, vcov: Covariance = None) -> "NonlinearSummary":
        """The table of parameters, and how the search ended."""
        return NonlinearSummary(self.with_errors(vcov)).correlated(correlation)

    @r_method
    def anova(self, *others: OtherFit) -> AnovaTable:
        """Compare fits, which must be nested. As in R, each pair has its own variance."""
        if not others:
            raise PolyformulaError("A nonlinear model has no terms. Give anova() two or more.")
        fits: Any = (self, *others)
        columns = deviance_columns(fits, ("Res.Df", "Res.Sum Sq", "Df", "Sum Sq"))
        df, sums = columns["Df"], columns["Sum Sq"]
        if (df * sums < 0).any():
            warn("A larger model fits worse, so it is not nested, or missed its minimum.")
        larger = [min(pair, key=lambda fit: fit.df_residual) for pair in pairwise(fits)]
        tests = test_columns("F", df, sums, *dispersions([None, *larger]))
        columns |= {"F value": tests["F"], "Pr(>F)": tests["Pr(>F)"]}
        return comparison_table("Analysis of Variance Table", fits, columns, deparse)

    def intervals(self, places: list[int], level: float) -> Any:
        departs_from_r("The profile is solved, where R interpolates it to about three digits.")
        rise = critical_value(level, self.df_residual) ** 2 * self.dispersion

        def bounds_of(place: int) -> list[float]:
            reach = math.sqrt(rise) * self.unscaled_errors[place]
            at = self.problem, self.estimates
            return [profile_bound(*at, place, x, self.deviance, rise) for x in (-reach, reach)]

        found = self.profiled(bounds_of, places, level)
        # R heads them without a space for this model alone.
        return found.set_axis(found.axes[-1].str.replace(" ", ""), axis=1 if found.ndim > 1 else 0)

    @property
    def convInfo(self) -> dict[str, Any]:
        """How the search ended."""
        steps, has_ended = np.int64(self._stop.iterations), bool(self.converged)
        found = {"isConv": has_ended, "finIter": steps, "finTol": self._stop.offset}
        return found | ({"stopCode": np.int64(0), "stopMessage": "converged"} if has_ended else {})

    def closing_lines(self, digits: int) -> str:
        end = "to convergence" if self.converged else "till stop"
        return (
            f"\nNumber of iterations {end}: {self._stop.iterations} \n"
            f"Achieved convergence tolerance: {format_number(self._stop.offset, digits)}\n"
        ) + f"Reason stopped: {self._stop.trouble}\n" * bool(self._stop.trouble)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, weights = model_digits(digits), self.frame.weights
        data = self.specification.spelling.get("data", Call("parent.frame", ()))
        kind = "weighted " * bool(weights is not None and np.ptp(weights))
        return (
            f"Nonlinear regression model\n  model: {deparse(self.specification.formula)}\n"
            f"   data: {deparse(data)}\n"
            f"{named_vector(self.names, format_numbers(self.estimates, digits))}"
            f" {kind}residual sum-of-squares: {format_number(self.deviance, digits)}\n"
            f"{self.closing_lines(digits)}"
        )


def _with_dot_as(old: Node, new: Node) -> Node:
    """The new side of a formula, with the old in place of its dots."""
    return replace_names(new, lambda name, parent: old if name.name == "." else name)


class NonlinearSummary(ModelSummary):
    R_CLASS = ("summary.nls",)
    _COMPONENTS = name_list(
        "formula residuals sigma df cov_unscaled call na_action? coefficients parameters"
    )

    fit: NonlinearModel
    formula = property(lambda self: self.fit.formula)
    parameters = ModelSummary.coefficients

    @property
    def df(self) -> np.ndarray:
        """The number of parameters, and the residual degrees of freedom."""
        return super().df[:2]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        return (
            f"\nFormula: {wrapped(fit.specification.formula)}\n\n"
            f"{self.table_text('Parameters', digits, signif_stars)}{self.sigma_line(digits)}"
            f"{self.correlation_text(digits, 'Parameter Estimates')}"
            f"{fit.closing_lines(digits)}{fit.omitted_note()}\n"
        )
