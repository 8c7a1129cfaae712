"""Tests of constant variance: Breusch and Pagan's in two forms, Goldfeld and Quandt's, Levene's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from polyformula.calls.arguments import number
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.functions.factors.crossing import combinations
from polyformula.inference.diagnostics.influence import ratio
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name, require_residuals
from polyformula.inference.htest import Alternative, HypothesisTest, tail_p
from polyformula.inference.projection import Projection
from polyformula.inference.samples.reading import (
    complete_groups,
    group_moments,
    numeric_sample,
    sample_values,
    split_by,
)
from polyformula.models.arguments import ByName, ByRow, Data, FromZero, Positive, Values
from polyformula.models.beside import frame_beside, row_order
from polyformula.models.protocols.factorised import LinearFit
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.model import Model
from polyformula.models.specification import specify
from polyformula.models.tails import chisq_p, f_p
from polyformula.options import current
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import ListReport, name_list
from polyformula.syntax.deparse import deparse
from polyformula.text.numbers import format_number, format_pvalues
from polyformula.values.coercion import as_factor, without_unused
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, Logical
from polyformula.values.labels import rows_from_one


@r_function("bptest", package="lmtest")
def bptest(
    formula: FitOrFormula,
    varformula: str | None = None,
    studentize: bool = True,
    data: Data = None,
    weights: ByRow = None,
    *,
    env: ByName = None,
) -> HypothesisTest:
    """The Breusch-Pagan test of a fit, or of a formula with `data`.

    Unlike lmtest, it tests the weighted residuals of a weighted fit, honours an offset, and always
    gives the regression for the variance an intercept.

    Parameters
    ----------
    varformula
        What the variance may depend on, as in "~ z"; by default, the predictors.
    """
    caller = Caller()
    fit, name = fit_and_name("bptest", caller, formula, data, env, weights)
    residuals, counted = fit.weighted_residuals, _counted(fit)
    if varformula is None:
        projection = Projection.of(fit, counted)
    else:
        frame = frame_beside(fit, varformula, caller, "varformula", data, env)
        projection = Projection.onto(learn(frame)[1], counted)
    if varformula is None and not fit.terms.intercept:
        departs_from_r("The regression of the variance has an intercept here, and none in R.")
    count = fit.observations
    explained, total, df = _variance_regression(projection, _excess(residuals, count))
    statistic = count * explained / total if studentize else explained / 2
    method = "studentized " * studentize + "Breusch-Pagan test"
    p = float(chisq_p(statistic, df))
    return HypothesisTest(method, name, {"BP": statistic}, p, {"df": df}, p_name="BP")


@r_function("gqtest", package="lmtest")
def gqtest(
    formula: FitOrFormula,
    point: Positive = 0.5,
    fraction: FromZero = 0,
    alternative: Alternative = "greater",
    order_by: ByRow = None,
    data: Data = None,
    *,
    env: ByName = None,
) -> HypothesisTest[pd.Series]:
    """The Goldfeld-Quandt test: the variance of the rows after `point`, over that of those before.

    `fraction` of the rows around the point are left out. Each is a share, or a number of rows.
    """
    fit, name = fit_and_name("gqtest", caller := Caller(), formula, data, env)
    order = np.arange(fit.frame.count)[row_order(fit, order_by, caller, data, env)]
    # lmtest works in the units of `point`, and their rounding can move a row.
    if point > 1:
        unit, gap = 1, (fraction if fraction >= 1 else fraction * len(order)) // 1
    else:
        unit, gap = len(order), fraction / len(order) if fraction >= 1 else fraction
    low, high = (point - gap / 2) * unit, (point + gap / 2) * unit
    late, early = order[math.ceil(high + 0.01) - 1 :], order[: max(int(low), 0)]
    df, variances = [], []
    for rows in (late, early):
        weights = np.zeros(len(order))
        weights[rows] = 1.0 if fit.weights is None else fit.weights[rows]
        projection = Projection.onto(fit.design, weights)
        if (own := np.count_nonzero(weights) - fit.rank) < 1 or projection.rank < fit.rank:
            raise PolyformulaError("Each part needs rows enough to fit the whole model.")
        df.append(int(own))
        variances.append(np.square(projection.residuals(fit.working_residuals[None])).sum() / own)
    f = variances[0] / variances[1]
    way = {"greater": "increases", "less": "decreases"}.get(alternative, "changes")
    p, both = tail_p(f_p(1 / f, *df[::-1]), f_p(f, *df), alternative), {"df1": df[0], "df2": df[1]}
    claim = f"variance {way} from segment 1 to 2"
    return HypothesisTest("Goldfeld-Quandt test", name, {"GQ": f}, p, {**both}, alternative=claim)


@dataclass(frozen=True, repr=False, eq=False)
class ScoreTest(ListReport):
    R_CLASS = ("chisqTest",)
    _COMPONENTS = name_list("formula formula_name ChiSquare Df p test")

    formula_name, test = "Variance", "Non-constant Variance Score Test"
    formula: str
    ChiSquare: float
    Df: int
    p: float

    def to_frame(self) -> pd.DataFrame:
        row = {"statistic": self.ChiSquare, "p.value": self.p, "parameter": self.Df}
        return pd.DataFrame(row, rows_from_one(1))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        (p,) = format_pvalues([self.p], max(1, current().digits - 2))
        return (
            f"{self.test} \n{self.formula_name} formula: {self.formula} \n"
            f"Chisquare = {format_number(self.ChiSquare)}, Df = {self.Df}, p = {p}\n"
        )


@r_function("ncvTest", package="car")
def ncvTest(
    model: LinearFit, var_formula: str | None = None, *, data: Data = None, env: ByName = None
) -> ScoreTest:
    """car's score test of whether the variance changes with the fitted values, or `var_formula`.

    The result has `ChiSquare`, `Df` and `p`. Rows of zero weight are left out; car counts them.
    """
    require_residuals(model, "ncvTest")
    excess, counted = _excess(model.weighted_residuals, model.observations), _counted(model)
    if var_formula is None:
        model.specification.note_stale(reads_data=True)
        fitted = model.fitted_array[model.counted]
        centred = fitted - fitted.mean()
        if abs(centred).max() <= 1e-12 * abs(model.response).max():
            raise _nothing_varies()
        explained, df = float((centred @ excess[model.counted]) ** 2 / (centred @ centred)), 1
        shown = "fitted.values"
    else:
        frame = frame_beside(model, var_formula, Caller(), "var_formula", data, env)
        explained, _, df = _variance_regression(Projection.onto(learn(frame)[1], counted), excess)
        shown = deparse(frame.terms.formula.arguments[-1])
    return ScoreTest(f"~ {shown}", explained / 2, df, float(chisq_p(explained / 2, df)))


def _counted(fit: Fitted) -> Floats | None:
    """Weights of 1 and 0 that leave out the rows of zero weight, if there are any."""
    return None if fit.observations == fit.frame.count else fit.has_weight * 1.0


def _excess(residuals: Floats, count: int) -> Floats:
    """The squared residuals, relative to their mean, less 1."""
    squares = residuals**2
    return squares / (squares.sum() / count) - 1


def _variance_regression(projection: Projection, excess: Floats) -> tuple[float, float, int]:
    """The explained and the total sum of squares, and the number of slopes."""
    _, rss, intercept = projection.extended(excess, np.ones((1, len(excess))))
    total = float(excess @ (excess if projection.weights is None else excess * projection.weights))
    df = projection.rank + intercept - 1
    if not df or not total:
        raise _nothing_varies()
    return max(total - rss, 0.0), total, df


def _nothing_varies() -> PolyformulaError:
    return PolyformulaError(
        "The test needs residuals that vary in size, and a predictor of their variance that is "
        'not constant. Name one in a formula, such as "~ z".'
    )


@r_function("leveneTest", package="car")
def leveneTest(
    y: Model | str | Values,
    group: Values | Data = None,
    center: str | Callable[..., float] | None = None,
    *,
    data: Data = None,
    trim: FromZero | None = None,
    env: ByName = None,
) -> AnovaTable:
    """Levene's test that groups have equal variances. As in car, a fit's weights play no part.

    Parameters
    ----------
    y, group
        Values and their groups; or a fit or a formula of factors that are all crossed: "y ~ a * b".
    center
        "median" (the default), "mean", or a function of a group's values, which gets any `trim`.
    """
    caller = Caller()
    if isinstance(y, str):  # R's formula method takes the data second
        arguments = {"data": (group if data is None else data, None)}
        values, groups = _crossed_groups(specify("leveneTest", caller, y, arguments, env).frame())
    elif isinstance(y, Model) and group is None and data is None:
        values, groups = _crossed_groups(y.frame)
    elif isinstance(y, Model) or group is None or data is not None:
        raise PolyformulaError("Give leveneTest() a formula with `data`, a fit, or y and `group`.")
    else:
        values, groups = sample_values(y, "y"), as_factor(value_of(group, "group"))
        values, groups = complete_groups(values, groups, "y", "group")

    df = len(groups.levels) - 1, len(values) - len(groups.levels)
    if min(df) < 1:
        raise PolyformulaError("Levene's test needs two or more groups, and more rows than groups.")
    if callable(center):
        shown, middle = deparse(caller.spell(center, 2, "center", "center")), center
    else:
        name = match_choice("median" if center is None else center, ("median", "mean"), "center")
        shown, middle = f'"{name}"' if center else name, getattr(np, name)
        middle = middle if trim is None else required_function(name).call_from_python
    if trim is not None:
        shown, middle = f"{shown}: {format_number(trim)}", partial(middle, trim=trim)
    centres = np.array([number(middle(part), "center") for part in split_by(values, groups)])
    distances = abs(values - centres[groups.codes])
    sizes, means, within = group_moments(distances, groups)
    statistic = float(ratio(sizes @ (means - distances.mean()) ** 2 / df[0], within.sum() / df[1]))
    return AnovaTable(
        f"Levene's Test for Homogeneity of Variance (center = {shown})\n",
        ["group", " "],
        {"Df": df, "F value": [statistic, np.nan], "Pr(>F)": [f_p(statistic, *df), np.nan]},
    )


def _crossed_groups(frame: ModelFrame) -> tuple[Floats, Factor]:
    terms, predictors = frame.terms, frame.values[1:]
    if terms.response is None or not all(isinstance(x, Factor | Logical) for x in predictors):
        raise PolyformulaError(
            'Levene\'s test needs a response and factors, as in "y ~ factor(dose)".'
        )
    if not any(len(term) == len(predictors) for term in terms.terms):
        raise PolyformulaError('Levene\'s test needs factors that are all crossed: "y ~ a * b".')
    codes, labels = combinations([as_factor(each) for each in predictors], ":")
    response = numeric_sample(frame.values[0], terms.variable_labels[0])
    return response, without_unused(Factor(codes, tuple(labels)))
