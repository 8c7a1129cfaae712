"""`TukeyHSD`: all differences between the levels of a factor, with family-wise intervals."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.inference.selection.submodels import term_keys
from polyformula.inference.variance.studentized_range import range_quantile, range_tail
from polyformula.models.arguments import Level, Picked
from polyformula.models.linear.anova import sequential_sums
from polyformula.models.protocols.factorised import Factorised, LinearFit
from polyformula.models.protocols.parametric import places_among
from polyformula.options import current
from polyformula.reports.report import ListReport
from polyformula.solver.rows import multiply
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.numbers import format_number, round_decimals
from polyformula.values.kinds import Floats, object_index
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame

MAX_MEANS = 2000


@r_function("TukeyHSD")
def TukeyHSD(
    x: LinearFit, which: Picked = None, ordered: bool = False, conf_level: Level = 0.95
) -> "TukeyComparisons":
    """Tukey's honest significant differences for the factors of an `aov` or `lm` fit.

    `result["term"]`, or `result.term`, is a DataFrame. As in R, the means come from the sequential
    fit: in an unbalanced design, or after a covariate, they depend on the order of the terms and
    are not adjusted means. Weights enter the standard errors, where R leaves them out.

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
    available = _factor_terms(x)
    if not available:
        raise PolyformulaError(
            "The model has no factor to compare. If a number or a logical marks groups, write "
            "factor(x) in the formula."
        )
    if len(available) < len(sequential_sums(x)[0]):
        warn(
            "TukeyHSD() ignores terms that are not factors: as in R, its differences are not those "
            "of means adjusted for a covariate."
        )
    wanted: list[Any] = [] if which is None else list(np.ravel(np.array(which, object)))
    for name in wanted:
        if str(name) in x.terms.labels and name not in available:
            raise PolyformulaError(
                f"{name} is aliased or is no factor, so has no levels to compare."
            )
    places = places_among(available, wanted or None, "factor term")
    tables = {
        available[k]: _differences(x, x.terms.labels.index(available[k]), ordered, conf_level)
        for k in places
    }
    call = "\n".join(deparse_lines(x.specification.call, 500))
    return TukeyComparisons(tables, call, ordered, conf_level)


class _NoTerm(PolyformulaError, KeyError):
    """A Mapping must raise a KeyError."""


@dataclass(frozen=True, repr=False, eq=False)
class TukeyComparisons(ListReport, Mapping[str, pd.DataFrame]):
    """A table of differences for each term."""

    R_CLASS = ("TukeyHSD", "multicomp")

    _tables: dict[str, pd.DataFrame]
    _call: str
    ordered: bool
    conf_level: float

    def __getitem__(self, term: str) -> pd.DataFrame:
        if term not in self._tables:
            raise _NoTerm(f"There is no term {term!r}.{suggestion(str(term), self._tables)}")
        return self._tables[term].copy()

    def component(self, name: str) -> pd.DataFrame:
        return self[name]

    def components(self) -> list[str]:
        return list(self._tables)

    def __dir__(self) -> list[str]:
        return [*self._tables, *super().__dir__()]

    def __getattr__(self, term: str) -> pd.DataFrame:
        terms = vars(self).get("_tables", {})  # there are none yet while it is unpickled
        if term not in terms:
            raise AttributeError(f"There is no term {term!r}.{suggestion(term, terms)}")
        return self[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def to_frame(self) -> pd.DataFrame:
        """All differences, with their term in the first column."""
        frame = pd.concat(self._tables, names=["term", None])
        frame.attrs = {}  # it is no longer a matrix
        return frame.reset_index("term")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        decimals = digits or current().digits
        rounded = {
            term: table.assign(**{"p adj": round_decimals(table["p adj"], decimals)})
            for term, table in self._tables.items()
        }
        return (
            "  Tukey multiple comparisons of means\n"
            f"    {format_number(100 * self.conf_level, 2)}% family-wise confidence level\n"
            + "    factor levels have been ordered\n" * self.ordered
            + f"\nFit: {self._call}\n\n{printed(rounded, digits)}"
        )


def _factor_terms(fit: Factorised) -> list[str]:
    factors, present = fit.xlevels.keys(), sequential_sums(fit)[0]
    return [
        label
        for label, key in zip(fit.terms.labels, term_keys(fit.terms))
        if key <= factors and label in present
    ]


def _differences(fit: Factorised, term: int, ordered: bool, level: float) -> pd.DataFrame:
    names, means, sizes = _cell_means(fit, term)
    order = np.argsort(means, kind="stable") if ordered else np.arange(len(names))
    first, second = (order[places] for places in np.triu_indices(len(names), 1))
    difference = means[second] - means[first]
    difference[np.abs(difference) < 1e-13 * np.nanmax(np.abs(means))] = 0.0  # equal means
    error = np.sqrt(fit.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    p_values = range_tail(np.abs(difference) / error, len(names), fit.df_residual)
    half = range_quantile(level, len(names), fit.df_residual) * error
    values = np.array([difference, difference - half, difference + half, p_values])
    values[:, np.isnan(difference)] = np.nan
    labels = [f"{names[b]}-{names[a]}" for a, b in zip(first.tolist(), second.tolist())]
    return matrix_frame(values, object_index(labels), object_index(["diff", "lwr", "upr", "p adj"]))


def _cell_means(fit: Factorised, term: int) -> tuple[list[str], Floats, Floats]:
    """Each cell's name, its mean of what the term and its margins explain, and its weight."""
    terms, qr = fit.terms, fit.factorisation
    variables = terms.terms[term][::-1]  # the first varies fastest
    levels = [fit.xlevels[terms.variable_labels[k]] for k in variables]
    count = math.prod(map(len, levels))
    if count > MAX_MEANS:
        raise PolyformulaError(
            f"{terms.labels[term]} has {count:,} means to compare, and the limit is {MAX_MEANS:,}. "
            "Choose other terms with `which`."
        )
    codes = [fit.design.inputs.parts[k] for k in variables]
    cells = np.ravel_multi_index(codes, [len(each) for each in levels])
    within = [k + 1 for k in range(len(terms.terms)) if k == term or terms.contains(term, k)]
    used = np.isin(fit.blueprint.layout.assign[qr.kept], within)
    explained = multiply(fit.design, qr.whitener @ (qr.effects * used))
    weights = fit.frame.weights
    sizes = np.bincount(cells, weights, count)
    totals = np.bincount(cells, explained if weights is None else explained * weights, count)
    names = [":".join(each[::-1]) for each in itertools.product(*levels)]
    return names, totals / np.where(sizes > 0, sizes, np.nan), sizes
