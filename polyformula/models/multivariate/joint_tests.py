"""Tests of several responses together: Pillai's, Wilks', Hotelling and Lawley's, and Roy's.

Each is a function of the eigenvalues of E^-1 H, where E holds the residuals' sums of squares and
products and H the hypothesis'.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from scipy import linalg

from polyformula.errors import PolyformulaError
from polyformula.models.comparison import check_comparable, comparison_table, models_for_variance
from polyformula.models.decomposition import Decomposition
from polyformula.models.tails import f_p
from polyformula.options import current
from polyformula.reports.anova_table import AnovaTable
from polyformula.values.kinds import Floats

Statistic: TypeAlias = Literal["Pillai", "Wilks", "Hotelling-Lawley", "Roy"]
STATISTICS = get_args(Statistic)


def sequential_tests(parts: Decomposition, test: str, intercept: bool) -> AnovaTable:
    lines, error, df = parts.lines(intercept), parts.unexplained, parts.df_residual
    effects = [parts.effects[rows] for rows in lines.values()]
    tests = [(eigenvalues(x.T @ x, error), len(x), df) for x in effects]
    columns = {"Df": [*map(len, effects), df], **statistic_columns(test, [*tests, None])}
    return AnovaTable("", [*lines, "Residuals"], columns)


def compare_jointly(models: list[Any], test: str) -> AnovaTable:
    for number, model in enumerate(models, 1):
        if len(getattr(model, "fits", ())) != len(models[0].fits):
            raise PolyformulaError(f"Models 1 and {number} have different responses.")
    for column in zip(*(model.fits for model in models)):
        check_comparable(column)
    firsts, parts = [model.fits[0] for model in models], [x.decomposition for x in models]
    lines: list[Any] = [None]
    for pair, judge in zip(pairwise(parts), models_for_variance(firsts)[1:]):
        large, small = sorted(pair, key=lambda part: part.df_residual)
        lines.append(None)
        if judge and (fall := small.df_residual - large.df_residual):
            error = parts[firsts.index(judge)].unexplained
            roots = eigenvalues(small.unexplained - large.unexplained, error)
            lines[-1] = roots, fall, judge.df_residual
    df = np.array([part.df_residual for part in parts])
    logs = np.array([np.linalg.slogdet(x.unexplained)[1] / len(x.responses) for x in parts])
    columns = {"Res.Df": df, "Df": np.diff(df, prepend=np.nan), "Gen.var.": np.exp(logs) / df}
    return comparison_table(
        "Analysis of Variance Table", models, columns | statistic_columns(test, lines)
    )


def eigenvalues(hypothesis: Floats, unexplained: Floats) -> Floats:
    """From the largest down."""
    sizes = np.sqrt(unexplained.diagonal())
    scale = np.outer(sizes, sizes)
    if not sizes.all() or np.linalg.eigvalsh(unexplained / scale)[0] < 1e-10:
        raise PolyformulaError(
            "The responses cannot be tested together: the residuals of one follow from those of "
            "the others. Leave a response out, or use more rows."
        )
    return linalg.eigvalsh(hypothesis / scale, unexplained / scale)[::-1]


def statistic_columns(
    test: str, lines: Sequence[tuple[Floats, int, int] | None], name: str = ""
) -> dict[str, Any]:
    """A line has its eigenvalues and the degrees of freedom of H and E; None leaves it blank."""
    values = [_approximate_f(test, *line) if line else (math.nan,) * 4 for line in lines]
    statistic, f, above, below = np.reshape(values, (-1, 4)).T
    columns = {name or test: statistic, "approx F": f, "num Df": above, "den Df": below}
    return columns | {"Pr(>F)": f_p(f, above, below)}


def statistics_table(
    hypothesis: Floats, error: Floats, df: int, df_error: int, names: Sequence[str]
) -> AnovaTable:
    """car's: a line for each of the named statistics of one test."""
    test = eigenvalues(hypothesis, error), df, df_error
    rows = [statistic_columns(name, [test], "test stat") for name in names]
    columns = {"Df": [df] * len(rows)} | {x: [row[x][0] for row in rows] for x in rows[0]}
    return _Statistics("", names, columns)


class _Statistics(AnovaTable):
    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return super().render(digits or current().digits, signif_stars)


def _approximate_f(test: str, roots: Floats, q: int, df: int) -> tuple[float, ...]:
    p = len(roots)
    fewer, more = min(p, q), max(p, q)
    above = p * q
    below: float
    if test == "Pillai":
        statistic, below = (roots / (1 + roots)).sum(), fewer * (df - p + fewer)
        odds = statistic / (1 / (1 + roots[:fewer])).sum()
    elif test == "Wilks":
        power = math.sqrt((above**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1
        growth, below = np.log1p(roots).sum(), (df - (p - q + 1) / 2) * power - above / 2 + 1
        statistic, odds = math.exp(-growth), math.expm1(growth / power)
    elif test == "Hotelling-Lawley":
        statistic, below = roots.sum(), fewer * (df - p - 1) + 2
        odds = statistic / fewer
    else:
        statistic = odds = roots[0]
        above, below = more, df - more + q
    return statistic, odds * below / above, above, below
