"""`TukeyHSD`: all differences between the levels of a factor, with family-wise intervals."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r, suggestion, warn
from polyformula.inference.variance.cells import (
    cell_means,
    cells_in,
    factor_terms,
    has_covariate,
    term_levels,
)
from polyformula.inference.variance.studentized_range import range_quantile, range_tail
from polyformula.models.arguments import Level, Picked, places_among
from polyformula.models.grid import design_at, reference_grid
from polyformula.models.protocols.factorised import Factorised, LinearFit
from polyformula.models.typical import term_columns
from polyformula.options import current
from polyformula.reports.list_of import ListOf
from polyformula.solver.rows import gram_of
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.numbers import format_number, round_decimals
from polyformula.values.kinds import Floats, object_index
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame

MAX_MEANS = 2000


@r_function("TukeyHSD", package="stats")
def TukeyHSD(
    x: LinearFit, which: Picked = None, ordered: bool = False, conf_level: Level = 0.95
) -> "TukeyComparisons":
    """Tukey's honest significant differences for the factors of an `aov` or `lm` fit.

    `result["term"]`, or `result.term`, is a DataFrame. With a covariate in the model, it compares
    adjusted means, as `emmeans` does. Otherwise, as in R, the means come from the sequential fit,
    and in an unbalanced design they depend on the order of the terms.

    Parameters
    ----------
    which
        The terms, each of up to 2,000 levels or cells; by default, all that consist of factors.
    ordered
        Sorts the levels by their means, so that differences are positive.
    """
    if not x.df_residual:
        raise PolyformulaError(
            "The fit has no residual degrees of freedom to judge differences by."
        )
    available = factor_terms(x)
    if not available:
        raise PolyformulaError(
            "The model has no factor to compare. If a number or a logical marks groups, write "
            "factor(x) in the formula."
        )
    wanted: list[Any] = [] if which is None else list(np.ravel(np.array(which, object)))
    for name in wanted:
        if str(name) in x.terms.labels and name not in available:
            raise PolyformulaError(
                f"{name} is aliased or is no factor, so has no levels to compare."
            )
    if x.frame.weights is not None or has_covariate(x):
        departs_from_r("These differences honour the weights and covariates, as emmeans does.")
    places = places_among(available, wanted or None, "factor term")
    tables = {
        available[k]: _differences(x, x.terms.labels.index(available[k]), ordered, conf_level)
        for k in places
    }
    call = "\n".join(deparse_lines(x.specification.call, 500))
    return TukeyComparisons(tables, "term", _call=call, ordered=ordered, conf_level=conf_level)


class _NoTerm(PolyformulaError, KeyError):
    """A Mapping must raise a KeyError."""


@dataclass(frozen=True, repr=False, eq=False)
class TukeyComparisons(ListOf, Mapping[str, pd.DataFrame]):
    """A table of differences for each term."""

    R_CLASS: tuple[str, ...] = ("TukeyHSD", "multicomp")
    _call: str = ""
    ordered: bool = False
    conf_level: float = 0.95

    def __getitem__(self, term: str) -> pd.DataFrame:
        if term not in self.parts:
            raise _NoTerm(f"There is no term {term!r}.{suggestion(str(term), self.parts)}")
        return self.parts[term].copy()

    def component(self, name: str) -> pd.DataFrame:
        return self[name]

    def __dir__(self) -> list[str]:
        return [*self.parts, *super().__dir__()]

    def __getattr__(self, term: str) -> pd.DataFrame:
        # There are no parts yet while it is unpickled.
        return self[term] if term in vars(self).get("parts", ()) else super().__getattr__(term)  # type: ignore[misc]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        decimals = digits or current().digits
        rounded = {
            term: table.assign(**{"p adj": round_decimals(table["p adj"], decimals)})
            for term, table in self.parts.items()
        }
        return (
            "  Tukey multiple comparisons of means\n"
            f"    {format_number(100 * self.conf_level, 2)}% family-wise confidence level\n"
            + "    factor levels have been ordered\n" * self.ordered
            + f"\nFit: {self._call}\n\n{printed(rounded, digits)}"
        )


def _differences(fit: Factorised, term: int, ordered: bool, level: float) -> pd.DataFrame:
    levels = term_levels(fit, term)
    if (count := math.prod(map(len, levels))) > MAX_MEANS:
        raise PolyformulaError(
            f"{fit.terms.labels[term]} has {count:,} means to compare, and the limit is "
            f"{MAX_MEANS:,}. Choose other terms with `which`."
        )
    names = [":".join(each[::-1]) for each in itertools.product(*levels[::-1])]
    means, sizes = cell_means(fit, term, with_margins=True)
    covariance = np.diag(1 / sizes)
    if has_covariate(fit):
        sequential, (means, covariance) = means, _adjusted_means(fit, term, count)
        if np.nanmax(np.abs(np.diff(means - sequential)), initial=0) > 1e-6 * fit.dispersion**0.5:
            warn(
                f"These differences of {fit.terms.labels[term]} are adjusted for the covariates, "
                "as those of emmeans() are. R's TukeyHSD gives others, which are not."
            )
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = (order[places] for places in np.triu_indices(count, 1))
    difference = means[second] - means[first]
    difference[np.abs(difference) < 1e-13 * np.fmax.reduce(np.abs(means))] = 0.0  # equal means
    own = covariance.diagonal()
    error = np.sqrt(fit.dispersion / 2 * (own[first] + own[second] - 2 * covariance[first, second]))
    p_values = range_tail(np.abs(difference) / error, count, fit.df_residual)
    half = range_quantile(level, count, fit.df_residual) * error
    values = np.array([difference, difference - half, difference + half, p_values])
    values[:, np.isnan(difference)] = np.nan
    labels = [f"{names[b]}-{names[a]}" for a, b in zip(first.tolist(), second.tolist())]
    return matrix_frame(values, object_index(labels), object_index(["diff", "lwr", "upr", "p adj"]))


def _adjusted_means(fit: Factorised, term: int, count: int) -> tuple[Floats, Floats]:
    """Each cell's marginal mean, or NaN, and their covariance if the dispersion were 1."""
    grid = reference_grid(fit, {})
    design, _ = design_at(fit, grid.points)
    cells = cells_in(design.inputs, fit, term)
    shares = grid.shares([x for x in grid.points if x not in term_columns(fit.frame)[term]])
    matrix = sparse.csr_array((shares, (cells, np.arange(len(grid)))), (count, len(grid)))
    functions = matrix @ design.matrix() / matrix.sum(axis=1)[:, None]
    means = np.where(fit.undetermined(functions), np.nan, functions @ fit.stable_estimates)
    return means, gram_of(functions @ fit.stable_root)
