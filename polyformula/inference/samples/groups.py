"""Comparisons of several groups: Bartlett's test, Kruskal and Wallis's, and pairwise t tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, match_choice
from polyformula.inference.htest import (
    HypothesisTest,
    complete_groups,
    formula_frame,
    numeric_sample,
    sample_values,
)
from polyformula.models.components import Components
from polyformula.models.distributions import chisq_p, two_sided_p
from polyformula.options import current
from polyformula.syntax.deparse import deparse
from polyformula.text.layout import grid
from polyformula.text.numbers import format_pvalues
from polyformula.values.coercion import as_factor
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats

MAX_GROUPS = 2000
MAX_HOMMEL_GROUPS = 200  # its time grows with the square of the number of pairs

# R's names, and statsmodels'.
_ADJUSTMENTS = {
    "holm": None,
    "hochberg": "simes-hochberg",
    "hommel": "hommel",
    "bonferroni": "bonferroni",
    "BH": "fdr_bh",
    "BY": "fdr_by",
    "fdr": "fdr_bh",
    "none": None,
}


@r_function("bartlett.test")
def bartlett_test(
    x: Any,
    g: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    env: Any = None,
) -> HypothesisTest:
    """Bartlett's test that groups have equal variances, from "y ~ group" or from `x` and `g`.

    It assumes normal data, which `leveneTest` does not. Missing values are dropped. For two
    factors, write "y ~ interaction(a, b)".

    >>> round(bartlett_test("weight ~ group", data=dataset("PlantGrowth")).p_value, 4)
    0.2371
    """
    caller = Caller()
    frame = formula_frame(caller, x, g, data, subset, na_action, env)
    values, groups, name = _grouped(caller, frame, x, g)
    sizes, _, squares = _moments(values, groups)
    if sizes.min() < 2:
        raise PolyformulaError(
            f"Each group needs at least 2 observations, but {groups.levels[sizes.argmin()]} has 1."
        )
    each, total, df = sizes - 1, len(values) - len(sizes), len(sizes) - 1
    with np.errstate(divide="ignore"):
        spread = each @ np.log(_pooled_variance(values, squares) / (squares / each))
    statistic = max(float(spread / (1 + ((1 / each).sum() - 1 / total) / (3 * df))), 0.0)
    method, p = "Bartlett test of homogeneity of variances", float(chisq_p(statistic, df))
    return HypothesisTest(method, name, {"Bartlett's K-squared": statistic}, p, {"df": df})


@r_function("kruskal.test")
def kruskal_test(
    x: Any,
    g: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    env: Any = None,
) -> HypothesisTest:
    """The Kruskal-Wallis rank sum test, from "y ~ group" or from `x` and `g`.

    Missing values are dropped, and the statistic is corrected for ties.

    >>> round(kruskal_test("weight ~ group", data=dataset("PlantGrowth")).p_value, 5)
    0.01842
    """
    caller = Caller()
    frame = formula_frame(caller, x, g, data, subset, na_action, env)
    values, groups, name = _grouped(caller, frame, x, g)
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    if len(ties) == 1:
        raise PolyformulaError("The data are constant, so there is nothing to test.")
    centred_ranks = (ties.cumsum() - (ties + len(values)) / 2)[places]
    sizes, means, _ = _moments(centred_ranks, groups)
    statistic = float((len(values) - 1) * (sizes @ means**2) / (centred_ranks @ centred_ranks))
    df = len(sizes) - 1
    method, p = "Kruskal-Wallis rank sum test", float(chisq_p(statistic, df))
    return HypothesisTest(method, name, {"Kruskal-Wallis chi-squared": statistic}, p, {"df": df})


@r_function("pairwise.t.test")
def pairwise_t_test(x: Any, g: Any, p_adjust_method: str = "holm") -> "PairwiseTests":
    """Two-sided t tests between all pairs of groups, with one pooled standard deviation.

    `p_adjust_method` is "holm", "hochberg", "hommel", "bonferroni", "BH" (or "fdr"), "BY" or
    "none". `p_value` is R's triangle of p-values, as a DataFrame. Missing values are dropped, and
    so is a group that has no others. There may be up to 2,000 groups, or 200 for "hommel".

    >>> plants = dataset("PlantGrowth")
    >>> pairwise_t_test(plants.weight, plants.group).p_value.loc["trt2"].round(3).to_dict()
    {'ctrl': 0.175, 'trt1': 0.013}
    """
    adjustment = match_choice(p_adjust_method, tuple(_ADJUSTMENTS), "p_adjust_method")
    values, groups, name = _grouped(Caller(), None, x, g)
    sizes, means, squares = _moments(values, groups)
    count, limit = len(sizes), MAX_HOMMEL_GROUPS if adjustment == "hommel" else MAX_GROUPS
    if count > limit:
        raise PolyformulaError(
            f'`g` has {count:,} groups, and the limit for "{adjustment}" is {limit:,}.'
        )
    later, earlier = np.tril_indices(count, -1)
    errors = np.sqrt(_pooled_variance(values, squares) * (1 / sizes[later] + 1 / sizes[earlier]))
    p = two_sided_p((means[later] - means[earlier]) / errors, len(values) - count)
    if adjustment == "holm":  # statsmodels runs the garbage collector for it, which takes 30 ms
        order = np.argsort(p)
        p[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    elif method := _ADJUSTMENTS[adjustment]:
        from statsmodels.stats.multitest import multipletests

        p = multipletests(p, method=method)[1]
    triangle = np.full((count - 1, count - 1), np.nan)
    triangle[later - 1, earlier] = p
    return PairwiseTests("t tests with pooled SD", name, adjustment, groups.levels, triangle)


@dataclass(frozen=True, repr=False, eq=False)
class PairwiseTests(Components):
    _COMPONENTS = ("method", "data_name", "p_value", "p_adjust_method")

    method: str
    data_name: str
    p_adjust_method: str
    _levels: tuple[str, ...]
    _triangle: Floats

    @property
    def p_value(self) -> pd.DataFrame:
        return self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        levels = list(self._levels)
        return pd.DataFrame(self._triangle, levels[1:], levels[:-1], copy=True)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        cells = format_pvalues(self._triangle.ravel(), digits or max(1, current().digits - 5))
        shown = np.where(np.isnan(self._triangle), "-", np.reshape(cells, self._triangle.shape))
        table = grid(self._levels[1:], self._levels[:-1], shown.T.tolist(), right=False)
        return (
            f"\n\tPairwise comparisons using {self.method} \n\ndata:  {self.data_name} \n\n"
            f"{table}\nP value adjustment method: {self.p_adjust_method} \n"
        )


def _grouped(
    caller: Caller, frame: ModelFrame | None, x: Any, g: Any
) -> tuple[Floats, Factor, str]:
    """The complete observations, their groups, and R's name for the data."""
    if frame:
        if frame.terms.response is None or len(frame.values) != 2:
            raise PolyformulaError(
                'The formula must be "y ~ group". For two factors, write "y ~ interaction(a, b)".'
            )
        labels = frame.terms.variable_labels
        values, by = numeric_sample(frame.values[0], labels[0]), frame.values[1]
        name = " by ".join(labels)
    elif g is None:
        raise PolyformulaError('Give "y ~ group" with `data`, or the values `x` and groups `g`.')
    else:
        values, by = sample_values(x, "x"), value_of(g, "g")
        spelt = caller.spell(x, 0, "x", "x"), caller.spell(g, 1, "g", "g")
        name = " and ".join(map(deparse, spelt))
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
