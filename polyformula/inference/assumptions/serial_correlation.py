"""Tests for autocorrelated residuals: Durbin and Watson's, and Breusch and Godfrey's."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.typing import NAType
from scipy import special

from polyformula.calls.arguments import count, number
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.random.distributions import rnorm
from polyformula.functions.random.sampling import sample
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name
from polyformula.inference.htest import Alternative, HypothesisTest, tail_p
from polyformula.inference.projection import Projection
from polyformula.inference.samples.reading import sample_values
from polyformula.models.arguments import ByName, ByRow, Data, Steps, Values
from polyformula.models.beside import row_order
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.model import Model
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers
from polyformula.text.progress import progress
from polyformula.values.kinds import Floats

MAX_EXACT_ROWS = 2000
_APPROXIMATE_FROM_ROWS = 100
_CLAIMS = {"greater": "greater than", "two.sided": "not", "less": "less than"}
_STEP = 1 / 16
_NODES = np.arange(0, 40, _STEP)


@r_function("dwtest", package="lmtest")
def dwtest(
    formula: FitOrFormula,
    order_by: ByRow = None,
    alternative: Alternative = "greater",
    *,
    exact: bool | None = None,
    data: Data = None,
    env: ByName = None,
) -> HypothesisTest:
    """The Durbin-Watson test of a fit, or of a formula with `data`. Weights are refused, as in R.

    Parameters
    ----------
    order_by
        A vector, or a formula such as "~ time".
    exact
        By default the p-value is exact below 100 rows. The limit is 2,000.
    """
    caller = Caller()
    fit, name = fit_and_name("dwtest", caller, formula, data, env)
    if fit.frame.weights is not None and (fit.frame.weights != 1).any():
        raise PolyformulaError("dwtest() does not support weighted regressions. Use bgtest().")
    rows = fit.frame.count
    exact = rows < _APPROXIMATE_FROM_ROWS if exact is None else exact
    if exact and rows > MAX_EXACT_ROWS:
        raise PolyformulaError(
            f"The exact p-value has a limit of {MAX_EXACT_ROWS:,} rows. Use exact=False."
        )
    if fit.df_residual < 2:
        raise PolyformulaError("dwtest() needs at least 2 residual degrees of freedom.")
    if exact and rows >= _APPROXIMATE_FROM_ROWS:
        departs_from_r("On this many rows, lmtest's exact p-value loses digits.")
    if fit.is_aliased.any():
        departs_from_r("With aliased coefficients, lmtest's p-value is wrong. This one is not.")
    order = row_order(fit, order_by, caller, data, env)
    residuals = fit.working_residuals[order]
    statistic = float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    basis = Projection.of(fit, None).basis()[:, order]
    below, above = (_exact_tails if exact else _normal_tails)(basis, statistic)
    return HypothesisTest(
        "Durbin-Watson test",
        name,
        {"DW": statistic},
        tail_p(above, below, alternative),  # positive autocorrelation makes the statistic small
        alternative=f"true autocorrelation is {_CLAIMS[alternative]} 0",
    )


@dataclass(frozen=True, repr=False, eq=False)
class LagTests(ListReport):
    R_CLASS = ("durbinWatsonTest",)
    _COMPONENTS = name_list("r dw p? alternative?")

    r: Floats
    dw: Floats
    p: Floats | None = None
    alternative: str | None = None

    def to_frame(self) -> pd.DataFrame:
        columns = {"lag": range(1, len(self.r) + 1), "Autocorrelation": self.r}
        columns |= {"D-W Statistic": self.dw} | ({} if self.p is None else {"p-value": self.p})
        return pd.DataFrame(columns)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.to_frame()
        cells = [format_numbers(column, digits) for _, column in table.items()]
        relation = {"two.sided": " != ", "positive": " > ", "negative": " < ", None: ""}
        claim = f"rho{'[lag]' * (len(table) > 1)}{relation[self.alternative]}0"
        return f"{grid([''] * len(table), table, cells)} Alternative hypothesis: {claim}\n"


@r_function(
    "durbinWatsonTest",
    "dwt",
    package="car",
    effects=Effect.DRAWS,
    effects_with={("simulate", False): Effect.NONE},
)
def durbinWatsonTest(
    model: Factorised | Values,
    max_lag: int = 1,
    simulate: bool = True,
    reps: Steps = 1000,
    method: Literal["resample", "normal"] = "resample",
    alternative: Literal["two.sided", "positive", "negative"] = "two.sided",
) -> LagTests | Floats:
    """car's Durbin-Watson tests, with the bootstrap p-values that R gives after the same seed.

    As in car, `alternative` is two-sided beyond one lag, and a vector of residuals gets just the
    statistics. For a p-value that is computed and not simulated, use `dwtest`. A weighted fit, or
    a `glm` that is not least squares, is an error.
    """
    fit = None
    if isinstance(model, Model):
        fit = fit_and_name("durbinWatsonTest", Caller(), model, None, None)[0]
        if fit.frame.weights is not None and np.ptp(fit.frame.weights):
            raise PolyformulaError("durbinWatsonTest() is for unweighted fits. Use bgtest().")
    residuals = fit.working_residuals if fit else sample_values(model, "model")
    size = len(residuals)
    if np.isnan(residuals).any() or not 0 < max_lag < size:
        raise PolyformulaError(
            "The test needs complete residuals, and more than `max_lag` of them."
        )
    lags = range(1, max_lag + 1)

    def statistics(rows: Floats) -> Floats:
        steps = (rows[:, lag:] - rows[:, :-lag] for lag in lags)
        sums = [np.einsum("ij,ij->i", x, x) for x in (rows, *steps)]
        return np.array(sums[1:]) / sums[0]

    found = statistics(residuals[None])
    if fit is None:
        return found.ravel()
    r = np.array([residuals[lag:] @ residuals[:-lag] for lag in lags]) / (residuals @ residuals)
    if not simulate:
        return LagTests(r, found.ravel())
    basis, above, batch = Projection.of(fit, None).basis(), np.zeros(max_lag), 1 + 1_000_000 // size
    for done in progress(range(0, int(reps), batch), "durbinWatsonTest"):
        total = min(batch, int(reps) - done) * size
        errors = rnorm(total) if method == "normal" else sample(residuals, total, True)
        errors = errors.reshape(-1, size)
        errors -= errors @ basis.T @ basis
        above += (statistics(errors) > found).sum(axis=1)
    alternative = alternative if max_lag == 1 else "two.sided"
    counts = {"positive": reps - above, "negative": above}
    p = counts.get(alternative, 2 * np.minimum(above, reps - above)) / reps
    return LagTests(r, found.ravel(), p, alternative)


def _normal_tails(basis: Floats, statistic: float) -> tuple[float, float]:
    """From the statistic's exact mean and variance (Durbin and Watson, 1971)."""
    rank, rows = basis.shape
    steps = np.diff(basis)
    bends, gram = np.diff(steps), steps @ steps.T
    curvature = np.vdot(bends, bends) + np.square(steps[:, [0, -1]]).sum()
    first = 2 * (rows - 1) - np.trace(gram)
    second = 2 * (3 * rows - 4) - 2 * curvature + np.vdot(gram, gram)
    df = rows - rank
    z = (statistic - first / df) / math.sqrt(2 * (second - first**2 / df) / (df * (df + 2)))
    return special.ndtr(z), special.ndtr(-z)


def _exact_tails(basis: Floats, statistic: float) -> tuple[float, float]:
    """The statistic is at most d when a sum of chi-squares with weights eigenvalue - d is <= 0."""
    rank, rows = basis.shape
    complement = np.linalg.qr(basis.T, mode="complete")[0][:, rank:]
    steps = np.diff(complement, axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps) - statistic
    if weights.sum() > 0:
        below = _chance_negative(weights)
        return below, 1 - below
    above = _chance_negative(-weights)
    return 1 - above, above


def _chance_negative(weights: Floats) -> float:
    """That a weighted sum of chi-squares is negative, by inverting its Laplace transform.

    On a line through the saddle point nothing cancels, so tiny chances keep their digits.
    """
    if weights.min() >= 0:
        return 0.0
    weights = weights / -weights.min()
    trials = special.expit(np.linspace(-12, 12, 97))
    heights = -np.log1p(np.outer(trials, weights)).sum(axis=1) / 2 - np.log(trials)
    saddle = trials[heights.argmin()]
    tilted = weights / (1 + saddle * weights)
    width = 1 / math.sqrt(tilted @ tilted / 2 + 1 / saddle**2)
    t = width * np.sinh(_NODES)
    turns = np.outer(t, tilted)
    logs = -np.log1p(turns**2).sum(axis=1) / 4 - 0.5j * np.arctan(turns).sum(axis=1)
    terms = (np.exp(logs) / (1 + 1j * t / saddle)).real * np.cosh(_NODES)
    return math.exp(heights.min()) * width * _STEP * (terms.sum() - terms[0] / 2) / math.pi


@r_function("bgtest", package="lmtest")
def bgtest(
    formula: FitOrFormula,
    order: int = 1,
    order_by: ByRow = None,
    type: Literal["Chisq", "F"] = "Chisq",
    data: Data = None,
    fill: float | NAType | None = 0,
    *,
    env: ByName = None,
) -> HypothesisTest[float | pd.Series]:
    """The Breusch-Godfrey test of a fit or formula. Unlike lmtest, it honours weights and offsets.

    Parameters
    ----------
    order, order_by
        The longest lag, and the order of the rows as in `dwtest`.
    fill
        What stands for residuals before the first row. None drops the rows that would need one.
    """
    caller, order = Caller(), count(order, "order", 1)
    fit, name = fit_and_name("bgtest", caller, formula, data, env)
    dropped = order if pd.isna(fill) is True else 0
    if order + dropped >= fit.df_residual:
        raise PolyformulaError(f"There are too few rows for order={order}. Use a lower order.")
    places = np.arange(fit.frame.count)[row_order(fit, order_by, caller, data, env)]
    places, residuals = places[fit.has_weight[places]], fit.weighted_residuals
    lags = np.full((order, len(residuals)), 0.0 if dropped else number(fill, "fill"))
    for lag in range(1, order + 1):
        lags[lag - 1, places[lag:]] = residuals[places[:-lag]]
    if (weights := fit.weights) is not None:  # the projection weights what it is given
        lags[:, places] /= np.sqrt(weights[places])
    if dropped:
        weights = np.ones(len(residuals)) if weights is None else weights
        weights[places[:dropped]] = 0
    projection, used = Projection.of(fit, weights), residuals[places[dropped:]]
    _, rss, _ = projection.extended(fit.working_residuals, lags)
    total = float(used @ used)
    explained = max(total - rss, 0.0)
    if type == "Chisq":
        statistic, df = len(used) * explained / total, {"df": order}
        p = chisq_p(statistic, order)
    else:
        df = {"df1": order, "df2": len(used) - projection.rank - order}
        statistic = explained / order / (rss / df["df2"])
        p = f_p(statistic, order, df["df2"])
    method = f"Breusch-Godfrey test for serial correlation of order up to {order}"
    return HypothesisTest(method, name, {"LM test": statistic}, float(p), {**df})
