"""`cv_glm`: the prediction error of a model by cross-validation, as in R's boot package.

The second estimate is Davison and Hinkley's (1997, algorithm 6.5), which corrects for training on
fewer rows than the whole.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import number
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.random.sampling import sample
from polyformula.models.arguments import Data
from polyformula.models.protocols.factorised import Factorised, FactorisedFit
from polyformula.models.protocols.scored import Scored
from polyformula.reports.report import ListReport
from polyformula.solver.rows import multiply, squared_lengths
from polyformula.syntax.tree import Call, Node, variable_names, walk
from polyformula.text.progress import progress
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import Floats, Integers, take, without_names

Cost = Callable[[Floats, Floats], Any]

# These learn nothing from the rows that could change which curves a model can fit.
_ROW_BY_ROW = frozenset(
    [*"+-*/^(<>", "<=", ">=", "==", "I", "log", "log2", "log10", "exp", "sqrt", "factor", "offset"]
)


@dataclass(repr=False, eq=False)
class CrossValidation(ListReport):
    """What `cv_glm` returns."""

    _COMPONENTS = ("K", "delta")

    K: int
    delta: Floats

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"K": self.K, "delta": self.delta}, ["raw", "adjusted"])


@r_function("cv.glm", package="boot", effects=Effect.DRAWS)
def cv_glm(
    data: Data, glmfit: FactorisedFit, cost: Cost | None = None, K: float | None = None
) -> CrossValidation:
    """Cross-validate a `glm`. `.delta` is its prediction error: plain, and adjusted for bias.

    Parameters
    ----------
    data
        What was fitted. The fit must use every row, so drop those with missing values first.
    cost
        A function of the observed and the predicted values; by default their mean squared gap.
    K
        The number of folds, drawn from R's random stream. By default each row is left out in turn.

    Examples
    --------
    >>> mtcars = dataset("mtcars")
    >>> cv_glm(mtcars, glm("mpg ~ poly(hp, 2)", data=mtcars)).delta.round(3).tolist()
    [10.561, 10.524]
    """
    if not isinstance(glmfit, Scored):
        raise PolyformulaError("cv_glm() takes the data, and then a model from glm().")
    if not (cost is None or callable(cost)):
        raise PolyformulaError("`cost` must be a function of two arrays. Give the folds as K=10.")
    columns = _columns_read(glmfit, required_columns(data, "data"))
    count, whole = glmfit.frame.count, _refitted(glmfit, columns, slice(None))
    is_same = np.array_equal(whole.response, glmfit.response)
    if not (is_same and np.allclose(whole.eta, glmfit.eta, 1e-6, 0)):
        raise PolyformulaError(
            "`data` is not the data of the fit, or its rows have another order. Fit again, or give "
            "fit.data."
        )
    folds = _fold_count(count if K is None else K, count)
    labels = np.tile(np.arange(folds), math.ceil(count / folds))
    fold_of = labels[np.asarray(sample(len(labels), count)) - 1]
    delta = None
    if cost is None and folds == count and _has_fixed_columns(glmfit):
        delta = _from_leverages(whole)
    if delta is None:
        delta = _by_refitting(glmfit, columns, fold_of, cost or _mean_square)
    return CrossValidation(folds, delta)


def _columns_read(fit: Factorised, table: Columns) -> dict[str, Any]:
    written = [fit.terms.formula, *fit.specification.settings.values()]
    names = [name for node in written if isinstance(node, Node) for name in variable_names(node)]
    columns = {name: table.column(name) for name in names if name in table.names}
    if fit.frame.positions is not None or {*map(len, columns.values())} != {fit.frame.count}:  # type: ignore[arg-type]
        raise PolyformulaError(
            "The model must be fitted to all the rows of `data`, and to its columns. Drop the rows "
            "that have missing values or are outside `subset`, and fit again."
        )
    return columns


def _fold_count(wanted: float, count: int) -> int:
    """As in boot, a number of folds that gives them nearly equal sizes."""
    if not 1 < wanted <= count:
        raise PolyformulaError(f"`K` must be a number from 2 to the {count} rows, not {wanted:g}.")
    choices = np.rint(count / np.arange(1, count // 2 + 1))
    folds = int(choices[np.abs(choices - round(wanted)).argmin()])
    if folds != wanted:
        warn(f"`K` has been set to {folds}, to make folds of nearly equal size.")
    return folds


def _refitted(fit: Factorised, columns: dict[str, Any], rows: object) -> Factorised:
    specification = fit.specification.amended(formula=fit.terms.formula)
    specification.scope.data = Columns({k: take(x, rows) for k, x in columns.items()})
    for name, value in specification.settings.items():
        if name in ("weights", "offset") and not isinstance(value, Node):
            specification.settings[name] = take(without_names(value), rows)
    return fit.fit(specification)


def _by_refitting(
    fit: Factorised, columns: dict[str, Any], fold_of: Integers, cost: Cost
) -> Floats:
    observed, table = fit.response.copy(), Columns(columns)
    error, bias = 0.0, number(cost(observed, fit.fitted_array.copy()), "cost")
    for fold in progress(np.unique(fold_of), "cv_glm"):
        is_out = fold_of == fold
        try:
            rows = (trained := _refitted(fit, columns, ~is_out)).blueprint.new_rows(table)
        except PolyformulaError as problem:
            raise PolyformulaError(f"Without fold {fold + 1}: {problem}") from None
        eta = rows.completed(multiply(rows.design, trained.stable_estimates))
        predicted = fit.family.linkinv(eta)
        error += is_out.mean() * number(cost(observed[is_out], predicted[is_out]), "cost")
        bias -= is_out.mean() * number(cost(observed, predicted), "cost")
    return np.array([error, error + bias])


def _from_leverages(fit: Factorised) -> Floats | None:
    """Leave-one-out errors of least squares; None if some row alone determines a coefficient."""
    leverages = squared_lengths(fit.design, fit.stable_root)
    if leverages.max() > 1 - 1e-6:
        return None
    squares = (fit.working_residuals / (1 - leverages)) ** 2
    return squares.mean() - np.array([0, (squares * leverages).mean() / len(squares)])


def _has_fixed_columns(fit: Factorised) -> bool:
    """Whether this is plain least squares in columns whose span does not depend on the rows."""
    if not fit.family.is_least_squares or fit.frame.weights is not None:
        return False
    crossed = {variable for term in fit.terms.terms if len(term) > 1 for variable in term}
    roots: list[Any] = [fit.specification.settings.get("offset")]
    for variable, node in enumerate(fit.terms.variables):
        # Beside an intercept, orthogonal polynomials span the plain powers, whatever the rows.
        is_powers = getattr(node, "function", "") == "poly" and variable not in crossed
        roots += node.arguments if is_powers and fit.terms.intercept else [node]  # type: ignore[union-attr]
    calls = (node for root in roots for node in walk(root) if isinstance(node, Call))
    return all(call.function in _ROW_BY_ROW for call in calls)


def _mean_square(observed: Floats, predicted: Floats) -> float:
    return float(np.mean((observed - predicted) ** 2))
