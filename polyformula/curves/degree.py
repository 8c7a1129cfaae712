"""`select_degree`: polynomials of rising degree, side by side."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.curves.cross_validation import Folds, NestedModels, assign_folds
from polyformula.curves.raising import column_powers, raised_formula, variable_to_raise
from polyformula.curves.subsets import criteria
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.bases.polynomials import MAX_DEGREE
from polyformula.models.arguments import ByName, ByRow, Data, Level, NaAction, Values
from polyformula.models.linear.fit import LinearModel
from polyformula.models.specification import specify
from polyformula.models.tails import f_p
from polyformula.reports.report import Report
from polyformula.reports.source import wrapped
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, format_pvalues, model_digits
from polyformula.values.kinds import Floats

_USUAL_MAX_DEGREE = 5
_RULES = {
    "cv": "the smallest held-out error",
    "1se": "the lowest within one standard error of the smallest held-out error",
    "aic": "the smallest AIC",
    "bic": "the smallest BIC",
    "forward": "forward F tests at level {}",
    "backward": "backward F tests at level {}",
}


@dataclass(frozen=True, repr=False, eq=False)
class DegreeChoice(Report):
    """What `select_degree` returns. `table` has a row a degree, and `fit` is of `degree`."""

    _COMPONENTS = ("table", "degree", "fit")

    table: pd.DataFrame
    degree: int
    fit: LinearModel
    variable: str
    by: str
    alpha: float
    validation: str  # in words, such as "10-fold"

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, table = model_digits(digits), self.table
        columns = [format_numbers(table[name], digits) for name in table.columns[:-2]]
        columns[2:4] = [format_numbers(table[name].round(2), 15) for name in ("aic", "bic")]
        columns.append(["", *format_numbers(table["f"].iloc[1:].round(digits - 1), digits)])
        columns.append(["", *format_pvalues(table["p_value"].iloc[1:], digits - 1)])
        rows = [f"{degree}{' *' * (degree == self.degree)}" for degree in table.index]
        return (
            f"\nPolynomials in {self.variable}, with {self.validation} cross-validation\n"
            f"{self.fit.omitted_note()}\n{grid(rows, table.columns, columns)}\n"
            f"* Degree {self.degree}, by {_RULES[self.by].format(format_number(self.alpha))}:\n"
            f"{wrapped(self.fit.specification.call)}\n\n"
        )


@r_function("select_degree", pairs=False, package="polyformula", effects=Effect.DRAWS)
def select_degree(
    formula: str,
    data: Data = None,
    max_degree: float | None = None,
    folds: int | str | Values | None = None,
    by: Literal["cv", "1se", "aic", "bic", "forward", "backward"] = "cv",
    variable: str | None = None,
    *,
    alpha: Level = 0.05,
    rng: int | np.random.Generator | None = None,
    subset: ByRow = None,
    weights: ByRow = None,
    na_action: NaAction = None,
    contrasts: ByName = None,
    offset: ByRow = None,
    env: ByName = None,
) -> DegreeChoice:
    """Fit polynomials of degree 1 to `max_degree`, and choose one.

    The result has `.degree`, its `.fit`, and a `.table` by degree. There, `cv_mse` is the mean of
    the folds' mean squared errors, which count by weight / mean weight. `f` and `p_value` test each
    degree against the one before, with the variance of the highest.

    Parameters
    ----------
    formula, variable
        The straight-line model. Its first numeric predictor, or `variable` (such as "x" or
        "log(x)"), becomes `poly(x, degree, raw = TRUE)` in every term.
    max_degree
        By default 5, or less if the data allow no more.
    folds
        A count (10 by default), a fold for each row, or "loo" for leave-one-out.
    by, alpha
        The smallest held-out error, the lowest degree within a standard error of that, the smallest
        AIC or BIC, or F tests at level `alpha` that go up or come down.
    rng
        A seed or a NumPy generator for the folds. Without one they follow `set_seed`.

    Examples
    --------
    >>> choice = select_degree("mpg ~ hp", data=dataset("mtcars"), max_degree=4, folds="loo")
    >>> choice.degree
    2
    >>> choice.fit.formula
    mpg ~ poly(hp, 2, raw = TRUE)
    """
    if max_degree is not None and max_degree not in range(1, MAX_DEGREE + 1):
        raise PolyformulaError(
            f"`max_degree` must be a whole number from 1 to {MAX_DEGREE}, not {max_degree:g}."
        )
    others: Any = {"subset": subset, "weights": weights, "na_action": na_action}
    others |= {"contrasts": contrasts, "offset": offset}
    arguments: Any = {"data": (data, 1)} | {name: (value, None) for name, value in others.items()}
    specification = specify("lm", Caller(), formula, arguments, env)
    frame = specification.frame()
    place = variable_to_raise(frame, variable)
    label = frame.terms.variable_labels[place]

    def fit_of(degree: int) -> LinearModel:
        raised = raised_formula(frame.terms, place, degree)
        return LinearModel.fit(specification.amended(formula=raised))

    highest = fit_of(int(max_degree or _USUAL_MAX_DEGREE))
    models = NestedModels(highest, column_powers(highest, place))
    count = _degrees_supported(models, label, max_degree)
    assigned = assign_folds(folds, frame, rng)
    errors = _held_out_errors(models, assigned, count, needed=by in ("cv", "1se"))
    columns = _columns(models, errors)
    degree = min(_choose(columns, by, alpha), _exact_degree(models))
    table = pd.DataFrame(columns, pd.RangeIndex(1, count + 1, name="degree"))
    validation = "leave-one-out" if assigned is None else f"{len(errors)}-fold"
    return DegreeChoice(table, degree, fit_of(degree), label, by, alpha, validation)


def _degrees_supported(models: NestedModels, label: str, asked: float | None) -> int:
    """How many degrees each add something, and leave a residual degree of freedom."""
    rows = models.fit.observations
    is_new = np.diff(models.ranks, prepend=models.rank_without) > 0
    count = int(np.logical_and.accumulate(is_new & (models.ranks < rows)).sum())
    if count >= (asked or 1):
        return count
    cause = f"{label} has too few distinct values, or other terms already hold that power"
    if is_new[count]:
        cause = f"it would fit all {rows} rows exactly"
    advice = f" Use max_degree={count}." if count else ""
    raise PolyformulaError(f"Degree {count + 1} is too high for these data: {cause}.{advice}")


def _held_out_errors(models: NestedModels, folds: Folds | None, count: int, needed: bool) -> Floats:
    errors, labels = models.row_errors() if folds is None else models.fold_errors(folds)
    errors = errors[:, :count]
    failures = np.argwhere(np.isnan(errors.T))
    if len(failures):
        degree, fold = failures[0]
        problem = (
            f"Without {'row' if folds is None else 'fold'} {labels[fold]}, the other rows cannot "
            f"fit degree {degree + 1}: they lack a level of a factor, or enough distinct values."
        )
        if needed and not degree:
            raise PolyformulaError(f'{problem} Merge rare levels, give `folds`, or use by="aic".')
        warn(f"{problem} From that degree on there is no held-out error.")
    return errors


def _columns(models: NestedModels, errors: Floats) -> dict[str, Floats]:
    fit, (folds, count) = models.fit, errors.shape
    rss, ranks, weights = models.rss[:count], models.ranks[:count], fit.frame.weights
    mean_weight = 1.0 if weights is None else weights.sum() / fit.observations
    df, df_residual = np.diff(ranks), fit.observations - ranks[-1]
    f = -np.diff(rss) / df / (rss[-1] / df_residual)
    return {
        **criteria(fit, rss, ranks),
        "train_mse": rss / fit.observations / mean_weight,
        "cv_mse": errors.mean(axis=0) / mean_weight,
        "cv_se": errors.std(axis=0, ddof=1) / math.sqrt(folds) / mean_weight,
        "f": np.append(np.nan, f),
        "p_value": np.append(np.nan, f_p(f, df, df_residual)),
    }


def _choose(columns: dict[str, Floats], by: str, alpha: float) -> int:
    is_significant = columns["p_value"][1:] < alpha
    if by == "forward":
        return 1 + int(np.logical_and.accumulate(is_significant).sum())
    if by == "backward":
        return 1 + int(np.logical_or.accumulate(is_significant[::-1]).sum())
    values = columns.get(by, columns["cv_mse"])
    best = np.nanargmin(values)
    if by == "1se":
        best = np.argmax(values <= values[best] + columns["cv_se"][best])
    return int(best) + 1


def _exact_degree(models: NestedModels) -> int:
    """The lowest degree that fits to within rounding. Beyond it, the table compares only noise."""
    effects = models.fit.factorisation.effects
    return 1 + int((models.rss > 1e-28 * (effects @ effects)).sum())
