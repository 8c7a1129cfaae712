"""Comparisons of several groups: of their means, variances and ranks, and pair by pair."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.htest import Alternative, HypothesisTest
from polyformula.inference.samples.p_adjust import AdjustMethod, p_adjust
from polyformula.inference.samples.reading import (
    group_moments,
    read_groups,
    sample_values,
    split_by,
)
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Values
from polyformula.models.tails import chisq_p
from polyformula.options import current
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import grid
from polyformula.text.numbers import format_pvalues
from polyformula.text.rounding import to_significant
from polyformula.values.coercion import as_factor, without_unused
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, object_index, take
from polyformula.values.to_python import matrix_frame

MAX_GROUPS = 2000
MAX_HOMMEL_GROUPS = 200  # its time grows with the square of the number of pairs


@r_function("bartlett.test", package="stats")
def bartlett_test(
    x: str | Values,
    g: Values | Data = None,
    *,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest:
    """Bartlett's test that groups have equal variances, from "y ~ group" or from `x` and `g`.

    It assumes normal data, which `leveneTest` does not. Missing values are dropped. For two
    factors, write "y ~ interaction(a, b)".
    """
    from scipy.stats import bartlett

    values, groups, name = read_groups(Caller(), x, g, data, subset, na_action, env)
    sizes, _, squares = group_moments(values, groups)
    if sizes.min() < 2:
        raise PolyformulaError(
            f"Each group needs at least 2 observations, but {groups.levels[sizes.argmin()]} has 1."
        )
    _pooled_variance(values, squares)
    statistic = {"Bartlett's K-squared": bartlett(*split_by(values, groups)).statistic}
    return _chisq_test("Bartlett test of homogeneity of variances", name, statistic, groups)


@r_function("kruskal.test", package="stats")
def kruskal_test(
    x: str | Values,
    g: Values | Data = None,
    *,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest:
    """The Kruskal-Wallis rank sum test, from "y ~ group", from `x` and `g`, or from a list.

    Missing values are dropped, and the statistic is corrected for ties. As in R, that correction
    takes values for tied if they agree to 15 digits, though their ranks differ.
    """
    from scipy.stats import rankdata

    values, groups, name = read_groups(Caller(), x, g, data, subset, na_action, env)
    if not np.ptp(values):
        raise PolyformulaError("The data are constant, so there is nothing to test.")
    count, (sizes, ranks, _) = len(values), group_moments(rankdata(values), groups)
    ties = 1.0 * np.unique(to_significant(values, 15), return_counts=True)[1]
    statistic = 12 * sizes @ (ranks - (count + 1) / 2) ** 2 / (count * (count + 1))
    statistic /= 1 - (ties**3 - ties).sum() / (count**3 - count)
    labelled = {"Kruskal-Wallis chi-squared": statistic}
    return _chisq_test("Kruskal-Wallis rank sum test", name, labelled, groups)


@r_function("fligner.test", package="stats")
def fligner_test(
    x: str | Values,
    g: Values | Data = None,
    *,
    data: Data = None,
    subset: ByRow = None,
    env: ByName = None,
) -> HypothesisTest:
    """The Fligner-Killeen test that groups have equal variances, which is made on ranks."""
    from scipy.stats import fligner

    values, groups, name = read_groups(Caller(), x, g, data, subset, env=env)
    _pooled_variance(values, group_moments(values, groups)[2])
    statistic = {"Fligner-Killeen:med chi-squared": fligner(*split_by(values, groups)).statistic}
    return _chisq_test("Fligner-Killeen test of homogeneity of variances", name, statistic, groups)


def _chisq_test(method: str, name: str, statistic: dict[str, float], by: Factor) -> HypothesisTest:
    (value,), df = statistic.values(), len(by.levels) - 1.0
    return HypothesisTest(method, name, statistic, float(chisq_p(value, df)), {"df": df})


@r_function("oneway.test", package="stats")
def oneway_test(
    formula: str,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    var_equal: bool = False,
    *,
    env: ByName = None,
) -> HypothesisTest[pd.Series]:
    """Test that groups have equal means, from "y ~ group": Welch's test, unless `var_equal`."""
    from statsmodels.stats.oneway import anova_generic

    values, groups, name = read_groups(Caller(), formula, None, data, subset, na_action, env, True)
    sizes, means, squares = group_moments(values, groups)
    _pooled_variance(values, squares)
    if not (sizes.min() > 1 and (var_equal or squares.all())):
        raise PolyformulaError("Each group needs at least 2 observations, and some spread.")
    found = anova_generic(means, squares / (sizes - 1), sizes, "equal" if var_equal else "unequal")
    method = "One-way analysis of means" + " (not assuming equal variances)" * (not var_equal)
    df = {"num df": float(found.df_num), "denom df": float(found.df_denom)}
    return HypothesisTest(method, name, {"F": float(found.statistic)}, float(found.pvalue), df)


@r_function("pairwise.t.test", package="stats")
def pairwise_t_test(
    x: Values,
    g: Values,
    p_adjust_method: AdjustMethod = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: Alternative = "two.sided",
    var_equal: bool = False,
) -> "PairwiseTests":
    """t tests between all pairs of groups: up to 2,000 groups, or 200 for "hommel".

    Parameters
    ----------
    pool_sd
        By default all groups share one variance. False gives Welch's tests, unless `var_equal`.
    paired
        Pairs the groups' values in the order in which they come.
    """
    values, groups, name = read_groups(Caller(), x, g)
    sizes, means, squares = group_moments(values, groups)
    count, limit = len(sizes), MAX_HOMMEL_GROUPS if p_adjust_method == "hommel" else MAX_GROUPS
    if count > limit:
        raise PolyformulaError(
            f'`g` has {count:,} groups, and the limit for "{p_adjust_method}" is {limit:,}.'
        )
    later, earlier = pairs = np.array(np.tril_indices(count, -1))
    gaps = means[later] - means[earlier]
    df: Any
    if paired and pool_sd:
        raise PolyformulaError("Paired tests cannot pool their variances.")
    if paired:
        method, (gaps, variances, df) = "paired t tests", _paired(x, g)
    elif pool_sd is False and var_equal:
        method, df = "t tests with non-pooled SD", (sizes - 1)[pairs].sum(axis=0)
        variances = squares[pairs].sum(axis=0) / df * (1 / sizes)[pairs].sum(axis=0)
    elif pool_sd is False:
        parts = (squares / (sizes - 1) / sizes)[pairs]
        method, variances = "t tests with non-pooled SD", parts.sum(axis=0)
        df = variances**2 / (parts**2 / (sizes - 1)[pairs]).sum(axis=0)
    else:
        method, df = "t tests with pooled SD", len(values) - count
        variances = _pooled_variance(values, squares) * (1 / sizes)[pairs].sum(axis=0)
    if not (variances > 0).all():
        raise PolyformulaError("Some groups have too few values, or none that vary, for a t test.")
    t = gaps / np.sqrt(variances)
    p = special.stdtr(df, {"less": t, "greater": -t}.get(alternative, -np.abs(t)))
    levels, triangle = object_index(groups.levels), np.full((count - 1, count - 1), np.nan)
    triangle[later - 1, earlier] = p_adjust(p * (1 + (alternative == "two.sided")), p_adjust_method)
    table = matrix_frame(triangle.T, levels[1:], levels[:-1])
    return PairwiseTests(method, name, table, p_adjust_method)


def _paired(x: Values, g: Values) -> Floats:
    """For each pair of groups: the mean difference, its variance and its degrees of freedom."""
    groups = as_factor(value_of(g, "g"))
    known = groups.codes >= 0
    samples = split_by(sample_values(x, "x")[known], without_unused(take(groups, known)))
    if len(set(map(len, samples))) > 1 or np.isnan(samples).all(axis=1).any():
        raise PolyformulaError("Paired tests need groups of one size.")
    table = pd.DataFrame(np.transpose(samples))
    found = (table.iloc[:, :k].rsub(table[k], axis=0) for k in range(1, len(samples)))
    return np.hstack([[x.mean(), x.var() / x.count(), x.count() - 1] for x in found])


@dataclass(frozen=True, repr=False, eq=False)
class PairwiseTests(ListReport):
    R_CLASS = ("pairwise.htest",)
    _COMPONENTS = name_list("method data_name p_value p_adjust_method")

    method: str
    data_name: str
    p_value: pd.DataFrame
    p_adjust_method: str

    def to_frame(self) -> pd.DataFrame:
        return self.p_value.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        p = self.p_value.to_numpy()
        cells = format_pvalues(p.ravel(), digits or max(1, current().digits - 5))
        shown = np.where(np.isnan(p), "-", np.reshape(cells, p.shape))
        table = grid(self.p_value.index, self.p_value.columns, shown.T.tolist(), right=False)
        return (
            f"\n\tPairwise comparisons using {self.method} \n\ndata:  {self.data_name} \n\n"
            f"{table}\nP value adjustment method: {self.p_adjust_method} \n"
        )


def _pooled_variance(values: Floats, squares: Floats) -> float:
    if squares.sum() <= len(values) * (10 * np.finfo(float).eps * abs(values).max()) ** 2:
        raise PolyformulaError("The data do not vary within groups, so there is nothing to test.")
    return float(squares.sum() / (len(values) - len(squares)))
