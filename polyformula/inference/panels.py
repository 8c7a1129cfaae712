"""Tests between fits from `plm`."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.htest import HypothesisTest
from polyformula.models.panel.plm import WAYS, PanelModel
from polyformula.models.protocols.model import needs
from polyformula.models.tails import chisq_p, f_p
from polyformula.syntax.deparse import deparse_lines

PanelFit: TypeAlias = Annotated[PanelModel, needs(PanelModel, "a fit from plm()")]
_EFFECTS = "significant effects"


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
    return _chisq_test("Hausman Test", x, value, len(names), "one model is inconsistent")


@r_function("plmtest", package="plm")
def plmtest(
    x: PanelFit,
    effect: Literal["individual", "time", "twoways"] = "individual",
    type: Literal["honda", "bp"] = "honda",
) -> HypothesisTest:
    """Honda's or Breusch and Pagan's test for effects, on the residuals of the pooled fit."""
    if x.frame.weights is not None or x.z is not None:
        raise PolyformulaError("plmtest() takes a fit without weights or instruments.")
    pooled = x.specification.amended()
    pooled.settings["model"] = "pooling"
    fit, scores = PanelModel.fit(pooled), []
    for k in WAYS[effect]:
        codes, misses = fit.index[k].codes, fit.working_residuals
        excess = np.square(np.bincount(codes, misses)).sum() / fit.deviance - 1
        pairs = np.square(np.bincount(codes)).sum() - len(codes)
        scores.append(float(excess * len(codes) / np.sqrt(2 * pairs)))
    ways = {"individual": "", "time": "time effects ", "twoways": "two-ways effects "}[effect]
    title = f"Lagrange Multiplier Test - {ways}({'Honda' if type == 'honda' else 'Breusch-Pagan'})"
    if type == "bp":
        return _chisq_test(title, x, sum(z * z for z in scores), len(scores), _EFFECTS)
    z = sum(scores) / len(scores) ** 0.5
    return HypothesisTest(title, _name(x), {"normal": z}, special.ndtr(-z), alternative=_EFFECTS)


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
    title, p = f"F test for {x.effect} effects", float(f_p(f, count, df))
    sizes: dict[str, float] = {"df1": count, "df2": df}
    return HypothesisTest(title, _name(x), {"F": f}, p, sizes, alternative=_EFFECTS)


def _chisq_test(title: str, fit: PanelModel, value: float, df: int, claim: str) -> HypothesisTest:
    p = float(chisq_p(value, df))
    return HypothesisTest(title, _name(fit), {"chisq": value}, p, {"df": df}, alternative=claim)


def _name(fit: PanelModel) -> str:
    first, *more = deparse_lines(fit.specification.call.arguments[0])
    return first + " ..." * bool(more)
