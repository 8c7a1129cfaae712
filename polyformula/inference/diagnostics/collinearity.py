"""Near and exact dependence among the predictors: `vif` and `alias`."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, RError, warn
from polyformula.inference.fit_arguments import FitOrFormula
from polyformula.models.arguments import ByName, Data
from polyformula.models.linear.fit import LinearModel
from polyformula.models.matrices import model_matrix
from polyformula.models.protocols.factorised import Factorised, factorised
from polyformula.models.protocols.linear_predictor import FitWithDesign, LinearPredictor
from polyformula.models.specification import specify
from polyformula.models.typical import predictor_columns, term_columns
from polyformula.reports.report import ListReport
from polyformula.reports.source import Source
from polyformula.solver.compress import triangle_of
from polyformula.text.layout import grid
from polyformula.text.strings import padded
from polyformula.values.kinds import Floats, Value, is_matrix, numbers, object_index, with_names
from polyformula.values.to_python import matrix_frame

_FRACTION_TERMS = 10
_SMALLEST_REMAINDER = 1 / 2000
_NOISE = 1e-9


@r_function("vif", package="car")
def vif(
    mod: FitWithDesign, type: Literal["terms", "predictor"] = "terms"
) -> pd.Series | pd.DataFrame:
    """car's variance inflation factors, one a term, for a linear, generalized or mixed model.

    If a term has several columns, the result is a table of Fox and Monette's generalized factors.
    Aliased coefficients are an error, as in R: `alias` shows their cause. For an `lm` with
    interactions of plain columns, "predictor" takes each column with those that it interacts with.
    """
    fit = mod
    if fit.is_aliased.any():
        raise RError(
            "There are aliased coefficients in the model. See them with alias(), and drop them.",
            in_r="there are aliased coefficients in the model",
        )
    labels = object_index(fit.terms.labels)
    if len(labels) < 2:
        raise RError(
            "The model has fewer than 2 terms, so nothing inflates a variance.",
            in_r="model contains fewer than 2 terms",
        )
    if not fit.terms.intercept:
        warn("No intercept: vifs may not be sensible.")
    # The first direction of Q is the intercept's: without it, the columns are centred.
    first = int(fit.terms.intercept)
    if isinstance(fit, Factorised):
        centred = fit.factorisation.written[first:]
    else:  # any root of the inverse of the slopes' covariance serves as well
        centred = np.pad(np.linalg.pinv(fit.root[first:]), ((0, 0), (first, 0)))
    related = _related(fit) if type == "predictor" else {}
    groups = [
        [k + 1 for k, term in enumerate(term_columns(fit.frame)) if term <= {name, *others}]
        for name, others in related.items()
    ]
    owned = [np.isin(fit.blueprint.layout.assign, x) for x in groups or range(1, len(labels) + 1)]
    logs = [_log_volume(centred[:, own]) + _log_volume(fit.root[own].T) for own in owned]
    inflations, df = np.exp(2 * np.array(logs)), np.sum(owned, axis=1)
    if df.max() == 1:
        return pd.Series(inflations, labels)
    columns = np.array([inflations, df, inflations ** (1 / (2 * df))])
    headings = ["GVIF", "Df", "GVIF^(1/(2*Df))"]
    if not related:
        return matrix_frame(columns, labels, object_index(headings))
    apart = [[x for x in related if x not in (name, *others)] for name, others in related.items()]
    texts = ([", ".join(x) or "--  " for x in each] for each in (related.values(), apart))
    headings += ["Interacts With", "Other Predictors"]
    return pd.DataFrame(dict(zip(headings, [*columns, *texts])), list(related))


def _related(fit: LinearPredictor) -> dict[str, list[str]]:
    """For each predictor, those with which it shares a term."""
    terms, names = term_columns(fit.frame), list(predictor_columns(fit))
    is_plain = isinstance(fit, LinearModel) and names == list(fit.terms.column_names[1:])
    is_whole = all({x} in terms for x in names) and len(terms) > len(names)
    if not (is_plain and is_whole and fit.frame.weights is None):
        raise PolyformulaError(
            'type="predictor" is for an unweighted lm of plain columns and their interactions.'
        )
    return {x: [y for y in names if y != x and any({x, y} <= z for z in terms)] for x in names}


def _log_volume(columns: Floats) -> float:
    if columns.shape[1] == 1:
        return math.log(math.hypot(*columns[:, 0]))
    return float(np.log(abs(triangle_of(columns).diagonal())).sum())


@dataclass(frozen=True, repr=False, eq=False)
class Aliases(ListReport):
    R_CLASS = ("listof",)
    _COMPONENTS = ("Model", "Complete?")

    Model: Source
    Complete: pd.DataFrame | None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame() if self.Complete is None else self.Complete.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text, table = f"Model :\n{self.Model.render()}\n", self.Complete
        if table is None:
            return text
        cells = padded([_fraction(x) for x in table.to_numpy().T.ravel()])
        columns = np.reshape(cells, (-1, len(table))).tolist()
        return f"{text}Complete :\n{grid(table.index, table.columns, columns, right=False)}\n"


@r_function("alias", package="stats")
def alias(object: FitOrFormula, data: Data = None, *, env: ByName = None) -> Aliases:
    """How each aliased column of a fit, or of a formula with `data`, is made from the others.

    `.Complete` has a row for each aliased column, or is None. It prints as fractions, except that
    a multiplier below 1/2000, which R shows as 0, prints as a number.
    """
    if isinstance(object, str):
        object = LinearModel.fit(specify("lm", Caller(), object, {"data": (data, 1)}, env))
    elif data is not None:
        raise PolyformulaError("A fit keeps its own data. Give its formula to use other data.")
    fit = factorised(object, "object")
    aliased, written, names = fit.is_aliased, fit.factorisation.written, fit.name_index()
    if not aliased.any():
        return Aliases(fit.formula, None)
    multipliers, sizes = fit.root[fit.kept] @ written[:, aliased], np.linalg.norm(written, axis=0)
    multipliers[abs(multipliers) * sizes[~aliased, None] <= _NOISE * sizes[aliased]] = 0.0
    return Aliases(fit.formula, matrix_frame(multipliers, names[aliased], names[~aliased]))


def _fraction(x: float) -> str:
    """A continued fraction, cut off where MASS's fractions() cuts it."""
    if 0 < abs(x) <= _SMALLEST_REMAINDER:
        return f"{x:.7g}"
    terms, remainder = [math.floor(x)], x % 1
    while remainder > _SMALLEST_REMAINDER and len(terms) <= _FRACTION_TERMS:
        whole, remainder = divmod(1 / remainder, 1)
        terms.append(int(whole))
    value = Fraction(terms.pop())
    for term in reversed(terms):
        value = term + 1 / value
    return str(value)


@r_function("faraway::vif", package="faraway")
def faraway_vif(object: LinearModel | pd.DataFrame) -> Value:
    """1 / (1 - R squared) of each column on the others, for a linear model's design or a table."""
    if isinstance(object, LinearModel) and (
        object.weights is not None or not object.terms.intercept or object.is_aliased.any()
    ):
        raise PolyformulaError("This vif() needs an intercept, no weights and no aliased column.")
    table = model_matrix(object).iloc[:, 1:] if isinstance(object, LinearModel) else object
    columns = as_value(table, "object")
    if not is_matrix(columns):
        raise PolyformulaError("`object` must be a linear model, a matrix or a data frame.")
    correlations = np.atleast_2d(np.corrcoef(numbers(columns), rowvar=False))
    return with_names(np.diag(np.linalg.inv(correlations)).copy(), columns.names)
