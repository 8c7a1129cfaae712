"""`lm`: a linear model by least squares."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import Blueprint, learn
from polyformula.design.matrix.rows import Design
from polyformula.design.matrix.working_basis import harmless_centre
from polyformula.errors import PolyformulaError
from polyformula.models.comparison import compare_least_squares
from polyformula.models.linear.anova import sequential_anova
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.model import DesignModel, Model
from polyformula.models.prediction import predict_least_squares
from polyformula.models.printing import call_heading, coefficient_listing, model_digits
from polyformula.models.specification import Specification, specify
from polyformula.reports.anova_table import AnovaTable
from polyformula.solver.factorisation import TOLERANCE
from polyformula.solver.least_squares import Solution, solve
from polyformula.syntax.underline import error_at
from polyformula.values.kinds import Factor, Floats, kind_of, numbers

_DOUBTFUL_INFLATION = 1e10


@r_function("lm", pairs=False)
def lm(
    formula: str,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: Any = None,
    *,
    singular_ok: bool | None = None,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> "LinearModel":
    """Fit a linear model to an R formula.

    Names are looked up in `data`, then among your variables, or in `env` if it is given. `subset`,
    `weights` and `offset` take a vector, or an R expression in a string. `contrasts` maps factors
    to names such as "contr.sum" or to matrices. A column is aliased when less than `tol` (1e-7) of
    it is new; with `singular_ok=False` that is an error.

    >>> cars = dataset("cars")
    >>> fit = lm("dist ~ speed + I(speed^2)", data=cars)
    >>> coef(fit).round(3).tolist()
    [2.47, 0.913, 0.1]
    """
    arguments = {
        "data": (data, 1),
        "subset": (subset, 2),
        "weights": (weights, 3),
        "na_action": (na_action, 4),
        "singular_ok": (singular_ok, None),
        "contrasts": (contrasts, None),
        "offset": (offset, None),
        "tol": (tol, None),
    }
    return LinearModel.fit(specify("lm", Caller(), formula, arguments, env))


class LinearModel(DesignModel):
    ARGUMENTS = (
        "data",
        "subset",
        "weights",
        "na_action",
        "singular_ok",
        "contrasts",
        "offset",
        "tol",
    )

    def __init__(self, specification: Specification, frame: ModelFrame):
        self.specification, self.frame = specification, frame
        self.response = numeric_response(frame)
        settings = specification.settings
        with np.errstate(all="ignore"):  # `check_solution` reports an overflow
            self.blueprint, self.design, self.solution = solve_best(
                *learn(frame, settings.get("contrasts")), frame, self.response, _tolerance(settings)
            )
        self.deviance = self.solution.rss
        self.check_solution()

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        return cls(specification, specification.frame())

    def summary(self) -> Any:
        return LinearSummary(self)

    def anova(self, *others: Model, scale: float = 0, test: str | None = "F") -> AnovaTable:
        if others:
            return compare_least_squares((self, *others), scale, test)
        return sequential_anova(self)

    predict = predict_least_squares

    def log_likelihood(self) -> tuple[float, int]:
        return normal_log_likelihood(self), self.rank + 1

    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        count = self.frame.count  # as in R, a row of zero weight counts as a parameter
        return least_squares_criterion(self.deviance, count, count - self.df_residual, scale, k)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if not self.names:
            return call_heading(self) + "No coefficients\n\n"
        listing = coefficient_listing(self, model_digits(digits))
        return f"{call_heading(self)}Coefficients:\n{listing}\n"


def normal_log_likelihood(fit: Model) -> float:
    weights, count = fit.frame.weights, fit.observations
    from_weights = 0.0 if weights is None else float(np.log(weights[weights > 0]).sum())
    return (from_weights - count * (_log(2 * math.pi * fit.deviance / count) + 1)) / 2


def least_squares_criterion(rss: float, count: int, rank: int, scale: float, k: float) -> float:
    """AIC up to a constant or, with a known `scale`, Mallows' Cp."""
    return (rss / scale - count if scale > 0 else count * _log(rss / count)) + k * rank


def numeric_response(frame: ModelFrame) -> Floats:
    node = frame.terms.response
    if node is None:
        raise error_at(frame.terms.formula, 'The formula needs a response, as in "y ~ x".')
    value, label = frame.values[0], frame.terms.variable_labels[0]
    if isinstance(value, Factor):
        raise error_at(
            node,
            f"The response {label} is {kind_of(value)}, and least squares needs numbers. For two "
            "outcomes, use glm(..., family=binomial).",
        )
    response = numbers(value)
    if response.size != len(response):
        raise error_at(node, "A matrix response is not supported. Fit each column by itself.")
    return response.ravel()


def _log(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf


def _tolerance(settings: dict[str, Any]) -> float:
    tolerance = settings.get("tol", TOLERANCE)
    if not (isinstance(tolerance, int | float) and 0 <= tolerance < 1):
        raise PolyformulaError(f"`tol` must be a number from 0 to below 1, not {tolerance!r}.")
    return tolerance


def solve_best(
    blueprint: Blueprint, design: Design, frame: ModelFrame, response: Floats, tolerance: float
) -> tuple[Blueprint, Design, Solution]:
    """Solve in the working basis, unless the columns as written serve better."""
    target = response if frame.offset is None else response - frame.offset
    centre = harmless_centre(target) if frame.terms.intercept else 0.0
    working, found = blueprint.working, None
    # A looser tolerance asks for columns to be dropped, so it is applied to R's own columns.
    if tolerance <= TOLERANCE:
        found = blueprint, design, solve(design, target, frame.weights, tolerance, centre)
        if not (working and working.may_not_suit(frame.weights)):
            return found
        rank, inflation = found[2].factors.rank, found[2].factors.inflation()
        if rank == design.width and inflation < _DOUBTFUL_INFLATION:
            return found
    written = blueprint.as_written()
    plain = written.design(design.inputs)
    solution = solve(plain, target, frame.weights, tolerance, centre)
    if found and (rank, -inflation) >= (solution.factors.rank, -100 * solution.factors.inflation()):
        return found
    return written, plain, solution


def required_linear(fit: object, function: str) -> LinearModel:
    if not isinstance(fit, LinearModel):
        raise PolyformulaError(f"{function}() needs a model from lm(), not {type(fit).__name__}.")
    return fit
