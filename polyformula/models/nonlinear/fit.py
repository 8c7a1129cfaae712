"""`nls`: a curve that is not linear in its parameters, by least squares."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, refuse_unknown, warn
from polyformula.models.distributions import critical_value
from polyformula.models.linear.fit import normal_log_likelihood, numeric_response
from polyformula.models.model import Model
from polyformula.models.nonlinear.anova import compare_nonlinear
from polyformula.models.nonlinear.profile import profile_bound
from polyformula.models.nonlinear.search import RANK_TOLERANCE, Point, Problem, nls_control, search
from polyformula.models.nonlinear.summary import NonlinearSummary
from polyformula.models.nonlinear.variables import read_model
from polyformula.models.prediction import Target, with_uncertainty
from polyformula.models.printing import model_digits
from polyformula.models.specification import Specification, specify
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import Source
from polyformula.solver.factorisation import factorise_columns
from polyformula.solver.least_squares import solution_from
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Name, Node, replace_names
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_number, format_numbers
from polyformula.text.progress import progress
from polyformula.values.kinds import Floats


@r_function("nls", pairs=False)
def nls(
    formula: str,
    data: Any = None,
    start: Any = None,
    control: Mapping[str, Any] | None = None,
    algorithm: str | None = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: Any = None,
    lower: Any = None,
    upper: Any = None,
    env: Mapping[str, Any] | None = None,
) -> "NonlinearModel":
    """Fit a curve by nonlinear least squares. The right side of `formula` is plain arithmetic.

    `start` is a dict with a first guess at each parameter; a list there makes a vector, as for
    `a[group]`. `lower` and `upper` are dicts, or numbers in the order of `start`. `control` is as
    in `nls_control`. `algorithm` may be "default" or "port", and both use the same search. There
    are no self-starting models. A fit that has not converged is an error. A parameter hides a
    column of the same name, with a warning.

    The search goes further than R's, so estimates may differ from R's in the fifth or sixth digit.
    `predict` has `se_fit` and `interval`, by the delta method. `confint` solves for the ends of the
    profile t interval, which R interpolates to about three digits. `anova` cannot check that the
    models are nested.

    >>> fit = nls("mpg ~ a * exp(b * wt)", dataset("mtcars"), start={"a": 40, "b": -0.3})
    >>> coef(fit).round(3).tolist()
    [49.66, -0.294]
    """
    arguments = {
        "data": (data, 1),
        "start": (start, 2),
        "control": (control, 3),
        "algorithm": (algorithm, 4),
        "subset": (subset, None),
        "weights": (weights, None),
        "na_action": (na_action, None),
        "lower": (lower, None),
        "upper": (upper, None),
    }
    return NonlinearModel.fit(specify("nls", Caller(), formula, arguments, env))


class NonlinearModel(Model):
    """`solution` is that of the linear model which touches the curve at the estimates."""

    ARGUMENTS = (
        *("data", "start", "control", "algorithm", "subset", "weights", "na_action"),
        *("lower", "upper"),
    )

    def __init__(self, specification: Specification):
        self.specification, settings = specification, specification.settings
        match_choice(settings.get("algorithm", "default"), ("default", "port"), "algorithm")
        control = settings.get("control", {})
        if not isinstance(control, Mapping):
            raise PolyformulaError('`control` must be a dict, such as {"maxiter": 5000}.')
        with np.errstate(all="ignore"):
            parameters, self.frame, curve = read_model(specification)
        self.response = numeric_response(self.frame)
        roots = None if self.frame.weights is None else np.sqrt(self.frame.weights)
        self.problem = Problem(curve, parameters, self.response, roots, nls_control(**control))
        with np.errstate(all="ignore"):
            self._check_start()
            self._adopt(search(self.problem, parameters.start, np.arange(len(parameters.start))))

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
            raise PolyformulaError(
                f"At `start` the curve is infinite or undefined in row "
                f"{self.frame.labels[np.isfinite(values).argmin()]}. Try other starting values."
            )

    def _adopt(self, point: Point) -> None:
        problem, values, factors = self.problem, point.values, point.factors
        residuals = self.response - problem.fitted(values)
        held = sorted({*range(len(values))} - {*point.moving.tolist()})
        if held:
            gradient = problem.gradient(problem.trace(values))
            factors = factorise_columns(gradient, residuals, RANK_TOLERANCE)
        if factors.rank < len(values):
            name = self.names[np.setdiff1d(np.arange(len(values)), factors.kept)[0]]
            raise PolyformulaError(
                f"The gradient is singular at {self._spelt(values)}: there {name} has no effect "
                "of its own. Remove a redundant parameter, or try other values in `start`."
            )
        if not problem.has_converged(point):
            raise PolyformulaError(
                f"nls() did not converge: it stopped at {self._spelt(values)}. Try `start` nearer "
                'to the data (plot the curve), a simpler curve, or control={"maxiter": 10000}.'
            )
        self.solution = solution_from(factors, values, residuals, point.rss)
        self.solution.coefficients = values
        self.deviance, self.iterations, self.tolerance = point.rss, point.iterations, point.offset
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

    @property
    def weighted_residuals(self) -> Floats:
        return super().residual_array("pearson")

    def residual_array(self, type: str | None = None) -> Floats:
        """As in R, those of type "pearson" are divided by the residual standard error."""
        if (
            match_choice(type or "response", ("response", "working", "pearson"), "type")
            == "pearson"
        ):
            return self.weighted_residuals / math.sqrt(self.dispersion)
        return self.solution.residuals

    def log_likelihood(self) -> tuple[float, int]:
        return normal_log_likelihood(self), self.rank + 1

    def summary(self) -> NonlinearSummary:
        return NonlinearSummary(self)

    def anova(self, *others: Model) -> AnovaTable:
        return compare_nonlinear((self, *others))

    def predict(
        self,
        newdata: Any = None,
        se_fit: bool = False,
        *,
        interval: str = "none",
        level: float = 0.95,
        pred_var: Any = None,
        weights: Any = None,
        **unknown: Any,
    ) -> Any:
        """Predict from the curve; see `predict`. Standard errors are by the delta method."""
        refuse_unknown(unknown, self.predict)
        interval = match_choice(interval, ("none", "confidence", "prediction"), "interval")
        target, curve, estimates = Target(self, newdata), self.problem.curve, self.estimates
        inputs, count = [each.value for each in curve.inputs], self.frame.count
        with np.errstate(all="ignore"):
            if target.data is not None:
                if not curve.works_by_row(estimates, self.fitted_array):
                    raise PolyformulaError(
                        "This curve cannot be computed for new data: a part of it that holds a "
                        "parameter depends on the other rows."
                    )
                inputs, count = curve.inputs_for(target.data)
            trace = curve.trace(estimates, inputs)
            values = trace[-1] + np.zeros(count)
            if interval == "none" and not se_fit:
                return target.labelled(values)
            spread = self.solution.factors.root.T @ curve.gradient(trace, count)
        variances = np.where(np.isnan(values), np.nan, np.einsum("ij,ij->j", spread, spread))
        return with_uncertainty(
            target, values, variances, se_fit, interval, level, pred_var, weights
        )

    def confint(self, parm: Any = None, level: float = 0.95) -> Any:
        """Profile t intervals. As in R, those of a lone parameter are a Series."""
        places, cutoff = self.places_of(parm), critical_value(level, self.df_residual)
        rise = cutoff**2 * self.dispersion
        if not rise > 0:
            raise PolyformulaError("The fit leaves no residual variation, so it has no intervals.")
        bounds = np.empty((len(places), 2))
        for row, place in enumerate(progress(places, "confint")):
            reach = math.sqrt(rise) * self.solution.spreads[place]
            bounds[row] = [
                profile_bound(self.problem, self.estimates, place, side, self.deviance, rise)
                for side in (-reach, reach)
            ]
            if np.isnan(bounds[row]).any():
                warn(f"The profile of {self.names[place]} gives no bound on one side or on both.")
        table = self.interval_table(bounds, parm, level)
        table.columns = table.columns.str.replace(" ", "")  # as R heads them for this model alone
        return table.iloc[0].rename(None) if len(table) == 1 else table

    def closing_lines(self, digits: int) -> str:
        return (
            f"\nNumber of iterations to convergence: {self.iterations} \n"
            f"Achieved convergence tolerance: {format_number(self.tolerance, digits)}\n"
        )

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
