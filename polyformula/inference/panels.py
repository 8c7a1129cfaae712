"""Tests between fits from `plm`."""

from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.htest import HypothesisTest
from polyformula.models.panel.plm import PanelModel
from polyformula.models.protocols.model import needs
from polyformula.models.tails import chisq_p, f_p
from polyformula.syntax.deparse import deparse_lines

PanelFit: TypeAlias = Annotated[PanelModel, needs(PanelModel, "a fit from plm()")]


@r_function("phtest", package="plm")
def phtest(x: PanelFit, x2: PanelFit) -> HypothesisTest:
    """Hausman's test that two fits, such as fixed and random effects, estimate the same slopes."""
    names = [name for name in x.names if name in x2.names and name != "(Intercept)"]
    gap = (x.coefficients[names] - x2.coefficients[names]).to_numpy()
    one, other = (fit.covariance().loc[names, names].to_numpy() for fit in (x, x2))
    scales = np.sqrt(np.outer(one.diagonal(), one.diagonal()))
    if not names or np.linalg.matrix_rank((one - other) / scales, 1e-11) < len(names):
        raise PolyformulaError("The fits share no slope, or have the same errors for some.")
    value = abs(float(gap @ np.linalg.solve(one - other, gap)))
    results: tuple[Any, Any, Any] = (
        {"chisq": value},
        float(chisq_p(value, len(names))),
        {"df": len(names)},
    )
    return HypothesisTest(
        "Hausman Test", _name(x), *results, alternative="one model is inconsistent"
    )


@r_function("pFtest", package="plm")
def pFtest(x: PanelFit, z: PanelFit) -> HypothesisTest[pd.Series]:
    """The F test of the effects of a within fit `x`, against the pooled fit `z`."""
    count, df = z.df_residual - x.df_residual, x.df_residual
    if (
        x.kind != "within"
        or z.kind not in ("pooling", "within")
        or count <= 0
        or not x.frame.labels.equals(z.frame.labels)
    ):
        raise PolyformulaError("pFtest() takes a within fit, and then a pooled fit of its rows.")
    f = (z.deviance - x.deviance) / count / x.dispersion
    results: tuple[Any, Any, Any] = {"F": f}, float(f_p(f, count, df)), {"df1": count, "df2": df}
    title = f"F test for {x.effect} effects"
    return HypothesisTest(title, _name(x), *results, alternative="significant effects")


def _name(fit: PanelModel) -> str:
    first, *more = deparse_lines(fit.specification.call.arguments[0])
    return first + " ..." * bool(more)
