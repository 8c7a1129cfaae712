"""Comparisons of several groups: of their means, variances and ranks, and pair by pair."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.htest import (
    Alternative,
    HypothesisTest,
    complete_groups,
    formula_frame,
    numeric_sample,
    sample_values,
    split_by,
    written_as,
)
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Values
from polyformula.options import current
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import grid
from polyformula.text.numbers import format_pvalues
from polyformula.values.coercion import as_factor, as_vector, without_unused
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, Value, names_of, object_index, take, with_names
from polyformula.values.to_python import matrix_frame

MAX_GROUPS = 2000
MAX_HOMMEL_GROUPS = 200  # its time grows with the square of the number of pairs

_Adjustment: TypeAlias = Literal[
    "holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"
]
_IN_STATSMODELS = {"hochberg": "simes-hochberg", "BH": "fdr_bh", "fdr": "fdr_bh", "BY": "fdr_by"}


@r_function("bartlett.test")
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

    values, groups, name = _grouped(Caller(), x, g, data, subset, na_action, env)
    sizes, _, squares = _moments(values, groups)
    if sizes.min() < 2:
        raise PolyformulaError(
            f"Each group needs at least 2 observations, but {groups.levels[sizes.argmin()]} has 1."
        )
    _pooled_variance(values, squares)
    statistic, p = map(float, bartlett(*split_by(values, groups)))
    method, df = "Bartlett test of homogeneity of variances", {"df": len(sizes) - 1.0}
    return HypothesisTest(method, name, {"Bartlett's K-squared": statistic}, p, df)


@r_function("kruskal.test")
def kruskal_test(
    x: str | Values,
    g: Values | Data = None,
    *,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest:
    """The Kruskal-Wallis rank sum test, from "y ~ group" or from `x` and `g`.

    Missing values are dropped, and the statistic is corrected for ties.
    """
    from scipy.stats import kruskal

    values, groups, name = _grouped(Caller(), x, g, data, subset, na_action, env)
    if not np.ptp(values):
        raise PolyformulaError("The data are constant, so there is nothing to test.")
    statistic, p = map(float, kruskal(*split_by(values, groups)))
    method, df = "Kruskal-Wallis rank sum test", {"df": len(groups.levels) - 1.0}
    return HypothesisTest(method, name, {"Kruskal-Wallis chi-squared": statistic}, p, df)


@r_function("oneway.test")
def oneway_test(
    formula: str,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    var_equal: bool = False,
    *,
    env: ByName = None,
) -> HypothesisTest:
    """Test that groups have equal means, from "y ~ group": Welch's test, unless `var_equal`."""
    from statsmodels.stats.oneway import anova_generic

    values, groups, name = _grouped(Caller(), formula, None, data, subset, na_action, env, " and ")
    sizes, means, squares = _moments(values, groups)
    _pooled_variance(values, squares)
    if not (sizes.min() > 1 and (var_equal or squares.all())):
        raise PolyformulaError("Each group needs at least 2 observations, and some spread.")
    found = anova_generic(means, squares / (sizes - 1), sizes, "equal" if var_equal else "unequal")
    method = "One-way analysis of means" + " (not assuming equal variances)" * (not var_equal)
    df = {"num df": float(found.df_num), "denom df": float(found.df_denom)}
    return HypothesisTest(method, name, {"F": float(found.statistic)}, float(found.pvalue), df)


@r_function("p.adjust")
def p_adjust(p: ArrayLike, method: _Adjustment = "holm", n: int | None = None) -> Value:
    """Adjust p-values for the number of tests, `n`: by default, of those that are not missing."""
    values = sample_values(as_vector(p), "p").copy()
    known = ~np.isnan(values)
    untold = 0 if n is None else n - int(known.sum())
    if not 0 <= untold <= 10**7 or ((values < 0) | (values > 1)).any():
        raise PolyformulaError("`p` must be from 0 to 1, and `n` at least the number of them.")
    every = np.append(values[known], np.ones(untold))
    if method == "holm":  # statsmodels' collects garbage, which takes a tenth of a second
        order = every.argsort()
        every[order] = np.maximum.accumulate(every[order] * np.arange(len(every), 0, -1)).clip(0, 1)
    elif method != "none" and len(every):
        from statsmodels.stats.multitest import multipletests

        every = multipletests(every, method=_IN_STATSMODELS.get(method, method))[1]
    values[known] = every[: known.sum()]
    return with_names(values, names_of(p))


@r_function("pairwise.t.test")
def pairwise_t_test(
    x: Values,
    g: Values,
    p_adjust_method: _Adjustment = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: Alternative = "two.sided",
) -> "PairwiseTests":
    """t tests between all pairs of groups: up to 2,000 groups, or 200 for "hommel".

    Parameters
    ----------
    pool_sd
        By default all groups share one variance. False gives Welch's tests.
    paired
        Pairs the groups' values in the order in which they come.
    """
    adjustment = p_adjust_method
    values, groups, name = _grouped(Caller(), x, g)
    sizes, means, squares = _moments(values, groups)
    count, limit = len(sizes), MAX_HOMMEL_GROUPS if adjustment == "hommel" else MAX_GROUPS
    if count > limit:
        raise PolyformulaError(
            f'`g` has {count:,} groups, and the limit for "{adjustment}" is {limit:,}.'
        )
    later, earlier = pairs = np.array(np.tril_indices(count, -1))
    gaps = means[later] - means[earlier]
    df: Any
    if paired and pool_sd:
        raise PolyformulaError("Paired tests cannot pool their variances.")
    if paired:
        method, (gaps, variances, df) = "paired t tests", _paired(x, g)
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
    p = p_adjust(p * (1 + (alternative == "two.sided")), adjustment)
    triangle = np.full((count - 1, count - 1), np.nan)
    triangle[earlier, later - 1] = p
    levels = object_index(groups.levels)
    table = matrix_frame(triangle, levels[1:], levels[:-1])
    return PairwiseTests(method, name, table, adjustment)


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


def _grouped(
    caller: Caller,
    x: Any,
    g: Any,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    env: Any = None,
    joiner: str = " by ",
) -> tuple[Floats, Factor, str]:
    """The complete observations, their groups, and R's name for the data."""
    if frame := formula_frame(caller, x, g, data, subset, na_action, env):
        if frame.terms.response is None or len(frame.values) != 2:
            raise PolyformulaError(
                'The formula must be "y ~ group". For two factors, write "y ~ interaction(a, b)".'
            )
        labels = frame.terms.variable_labels
        values, by = numeric_sample(frame.values[0], labels[0]), frame.values[1]
        name = joiner.join(labels)
    elif g is None:
        raise PolyformulaError('Give "y ~ group" with `data`, or the values `x` and groups `g`.')
    else:
        values, by, name = sample_values(x, "x"), value_of(g, "g"), written_as(caller, x=x, g=g)
    values, groups = complete_groups(values, as_factor(by), "x", "g")
    if len(groups.levels) < 2:
        raise PolyformulaError("The test needs observations in two or more groups.")
    return values, groups, name


def _moments(values: Floats, groups: Factor) -> tuple[Any, Floats, Any]:
    """Each group's size, mean and sum of squares about its mean."""
    sizes = np.bincount(groups.codes)
    means = np.bincount(groups.codes, values) / sizes
    return sizes, means, np.bincount(groups.codes, (values - means[groups.codes]) ** 2)


def _pooled_variance(values: Floats, squares: Floats) -> float:
    if squares.sum() <= len(values) * (10 * np.finfo(float).eps * abs(values).max()) ** 2:
        raise PolyformulaError("The data do not vary within groups, so there is nothing to test.")
    return float(squares.sum() / (len(values) - len(squares)))
