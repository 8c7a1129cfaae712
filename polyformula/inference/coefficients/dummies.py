"""`dummy.coef`: a fit's coefficients for every level, whatever the contrasts."""

from functools import reduce
from itertools import product, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.protocols.linear_predictor import FitWithDesign
from polyformula.reports.list_of import ListOf
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers


@r_function("dummy.coef", package="stats")
def dummy_coef(object: FitWithDesign) -> "FullCoefficients | dict[str, float]":
    """Each term's effect at each level of its factors. An aliased coefficient counts as 0."""
    if not object.xlevels:  # as in R
        return dict(zip(object.names, np.where(object.is_aliased, np.nan, object.estimates)))
    plan, terms = object.blueprint, {}
    labels = ["(Intercept)"] * object.terms.intercept + [*object.terms.labels]
    for label, term in zip(labels, plan.layout.terms):
        parts = term.parts[::-1]  # the first one's levels vary fastest
        codings: list[Any] = [plan.codings[part.variable] for part in parts]
        if any(each.shape.width > 1 and not each.shape.levels for each in codings):
            raise PolyformulaError(f"{label} has several numeric columns, so it has no one effect.")
        columns = reduce(np.kron, [np.eye(1), *(plan.matrix_of(x.variable, x.full) for x in parts)])
        cells = product(*(each.levels for each in codings if hasattr(each, "levels")))
        names = [":".join(cell[::-1]) or label for cell in cells]
        terms[label] = pd.Series(columns @ object.estimates[term.start : term.stop], names)
    return FullCoefficients(terms, "term", R_CLASS=("dummy_coef",))


class FullCoefficients(ListOf):
    """`result["term"]` gives a term's effects."""

    def to_frame(self) -> pd.DataFrame:
        return pd.concat(self.parts).to_frame("effect")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        stub, rows = [], []
        for label, effects in self.parts.items():
            stub += [f"{label}:   ", ""][: len(effects)]
            rows += [effects.index] * (len(effects) > 1) + [format_numbers(effects, digits)]
        columns = list(zip_longest(*rows, fillvalue=""))
        return "Full coefficients are \n" + grid(stub, [""] * len(columns), columns)
