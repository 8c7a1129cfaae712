"""`model.tables`: the effects or the means of each term of a designed experiment."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.inference.variance.cells import (
    cell_means,
    factor_terms,
    has_covariate,
    term_levels,
)
from polyformula.inference.variance.strata import StratifiedModel
from polyformula.models.arguments import Picked, places_among
from polyformula.models.linear.anova import sequential_sums
from polyformula.models.protocols.factorised import least_squares
from polyformula.models.protocols.model import AnyFit
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import grid, named_vector
from polyformula.text.numbers import format_numbers, zapsmall
from polyformula.values.coercion import text_of
from polyformula.values.kinds import Array, matrix_of, numbers, object_index
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python


@r_function("model.tables", package="stats", ignores=("digits",))
def model_tables(
    x: AnyFit,
    type: Literal["effects", "means"] = "effects",
    se: bool = False,
    cterms: Picked = None,
) -> "ModelTables":
    """Tables of the effects or the means of an `aov` fit of factors, for the terms in `cterms`.

    In an unbalanced design they depend on the order of the terms, and have no `se`. A covariate, or
    a term in several strata, is an error. For any of these, use `emmeans`.

    Examples
    --------
    >>> fit = aov("weight ~ group", data=dataset("PlantGrowth"))
    >>> model_tables(fit, "means").tables["group"].round(3).tolist()
    [5.032, 4.661, 5.526]
    """
    fit = least_squares(x.pooled if isinstance(x, StratifiedModel) else x, "x")
    if has_covariate(fit):
        raise PolyformulaError(
            "model_tables() needs a model of factors alone. For means that are adjusted for a "
            "covariate, use emmeans(). If a number marks groups, write factor(x)."
        )
    if fit.frame.weights is not None:
        departs_from_r("These are the cells' weighted means, which R's are not.")
    available, is_means = factor_terms(fit), type == "means"
    variances = _variances(x) if isinstance(x, StratifiedModel) else {}
    grand = (
        np.average(fit.target, weights=fit.frame.weights)
        if is_means and fit.terms.intercept
        else None
    )
    tables: dict[str, Array] = {}
    sizes: dict[str, Any] = {}
    for place in sorted(places_among(available, cterms, "term")):
        term = fit.terms.labels.index(label := available[place])
        means, counts = cell_means(fit, term, is_means)
        names = [fit.terms.variable_labels[k] for k in fit.terms.terms[term]]
        labels = tuple(map(object_index, term_levels(fit, term), names))
        tables[label] = Array(means + (grand or 0), tuple(map(len, labels)), labels)
        sizes[label] = replace(tables[label], data=counts) if np.ptp(counts) else counts[0]
    errors = None
    if se and (any(isinstance(n, Array) for n in sizes.values()) or is_means and variances):
        warn("As in R, these tables have no standard errors. emmeans() gives them.")
    elif se:
        shares = [variances.get(label, fit.dispersion) / n for label, n in sizes.items()]
        errors = pd.Series(np.sqrt(np.multiply(shares, 1 + is_means)), list(sizes))
    return ModelTables(type, grand, tables, sizes, errors)


def _variances(fit: StratifiedModel) -> dict[str, float]:
    """Of each term's stratum. Only if it has one do the tables without strata hold."""
    labels, _, sums = sequential_sums(fit.pooled)
    pooled, found = dict(zip(labels, sums)), {}
    for parts in (stratum.parts for stratum in fit.error_strata.values()):
        for label, rows in parts.lines().items():
            own = np.square(parts.effects[rows]).sum()
            if label in found or not abs(own - pooled.get(label, math.inf)) <= 1e-9 * sums.sum():
                raise PolyformulaError(
                    f"The design is unbalanced: {label} is not in one stratum. Use emmeans()."
                )
            found[label] = parts.unexplained[0, 0] / parts.df_residual
    return found


@dataclass(frozen=True, repr=False, eq=False)
class ModelTables(ListReport):
    """`tables` has each term's values, `n` its replications, and `se` any standard errors."""

    R_CLASS = ("tables_aov", "list.of")
    _COMPONENTS = name_list("tables n se?")

    _type: str
    _grand: Any
    _tables: dict[str, Array]
    _sizes: dict[str, Any]  # a number, or an Array if the cells differ
    se: pd.Series | None

    @property
    def tables(self) -> dict[str, Any]:
        grand = {} if self._grand is None else {"Grand mean": self._grand}
        return grand | {
            x: to_python(replace(y, data=numbers(y.data).copy())) for x, y in self._tables.items()
        }

    @property
    def n(self) -> Any:
        sizes = {label: to_python(size) for label, size in self._sizes.items()}
        return sizes if Array in map(type, self._sizes.values()) else pd.Series(sizes)

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell of each term."""
        rows = [
            (label, ":".join(cell[::-1]), value, size)
            for label, table in self._tables.items()
            for cell, value, size in zip(
                product(*(x for x in table.labels[::-1] if x is not None)),
                numbers(table.data),
                np.resize(_cells(self._sizes[label]), len(table.data)),
            )
        ]
        return pd.DataFrame(rows, columns=["term", "level", self._type[:-1], "rep"])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text, digits = f"Tables of {self._type}\n", digits or 4
        if self._grand is not None:
            text += "Grand mean\n" + named_vector([""], format_numbers([self._grand]))
        for label, table in self._tables.items():
            text += f"\n {label} \n{_table_text(table, self._sizes[label], digits)}"
        if self.se is not None:
            cells = zip(format_numbers(self.se, digits), format_numbers(self._sizes.values()))
            subject = "of effects" if self._type == "effects" else "for differences of means"
            text += f"\nStandard errors {subject}\n{grid(['', 'replic.'], self._tables, cells)}"
        return text


def _cells(sizes: object) -> Any:
    return sizes.data if isinstance(sizes, Array) else sizes


def _table_text(table: Array, sizes: object, digits: int) -> str:
    first: Any = table.labels[0]
    if isinstance(sizes, Array):  # a line of replications goes under each line of values
        both = np.array([table.data, sizes.data])
        if len(table.shape) == 1:
            return printed(matrix_of(both, list(first), ["", "rep"]), digits)
        stub = object_index([x for level in first for x in (level, "rep")], first.name)
        table = Array(both.ravel("F"), (len(stub), *table.shape[1:]), (stub, *table.labels[1:]))
    values = numbers(table.data)
    cells = [
        cell if x == x else "  "
        for x, cell in zip(values, format_numbers(zapsmall(values, digits)))
    ]
    if len(table.shape) == 1:
        return f"{first.name}\n{named_vector(first, cells)}"
    return printed(replace(table, data=text_of(cells)), quote=False)
