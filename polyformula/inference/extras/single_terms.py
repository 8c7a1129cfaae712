"""MASS's `dropterm` and `addterm`: the tables of `drop1` and `add1` under other headings."""

from typing import Literal, TypeAlias

import numpy as np

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.selection.single_terms import TermScope, add1, drop1
from polyformula.models.arguments import FromZero
from polyformula.models.protocols.factorised import Factorised, FactorisedFit, LeastSquares
from polyformula.reports.anova_table import AnovaTable

Test: TypeAlias = Literal["none", "Chisq", "F"]


@r_function("dropterm", package="MASS")
def dropterm(
    object: FactorisedFit,
    scope: TermScope | None = None,
    *,
    test: Test = "none",
    k: FromZero = 2,
    sorted: bool = False,
) -> AnovaTable:
    """As `drop1`. With `sorted`, the lowest AIC comes first."""
    return _as_in_mass(drop1(object, scope, test=test, k=k), object, sorted)


@r_function("addterm", package="MASS")
def addterm(
    object: FactorisedFit,
    scope: TermScope,
    *,
    test: Test = "none",
    k: FromZero = 2,
    sorted: bool = False,
) -> AnovaTable:
    """As `add1`. With `sorted`, the lowest AIC comes first."""
    return _as_in_mass(add1(object, scope, test=test, k=k), object, sorted)


def _as_in_mass(table: AnovaTable, fit: Factorised, by_aic: bool) -> AnovaTable:
    if hasattr(fit, "theta") or "AIC" not in table.columns:
        raise PolyformulaError("For a quasi or a negative binomial fit, use drop1() or add1().")
    if isinstance(fit, LeastSquares) and "Pr(>Chi)" in table.columns:
        raise PolyformulaError('For a linear model, use test="F".')
    names = {"Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}
    names |= {"F value": "F Value"} if isinstance(fit, LeastSquares) else {}
    order = np.argsort(table.columns["AIC"] * by_aic, kind="stable")
    columns = {names.get(name, name): values[order] for name, values in table.columns.items()}
    return AnovaTable(table.heading, [table.row_names[k] for k in order], columns)
