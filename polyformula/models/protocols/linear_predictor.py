"""`LinearPredictor`: a model that is linear in the columns of a design, on its link's scale."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.function import r_method
from polyformula.design.extrapolation import warn_if_far
from polyformula.design.matrix.blueprint import Blueprint, NewRows
from polyformula.design.matrix.rows import Design
from polyformula.errors import PolyformulaError, quietly
from polyformula.models.arguments import Covariance, Picked, places_among
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.prediction import Estimates, NewData, Prediction
from polyformula.models.protocols.summary import ModelSummary
from polyformula.solver.rows import Floats, Integers, multiply, product_and_lengths, squared_lengths
from polyformula.values.columns import Columns
from polyformula.values.storage import viewed
from polyformula.values.to_python import with_attributes


class LinearPredictor(Parametric):
    """A model sets `blueprint` and `design`, whose columns give the stable coordinates."""

    _EXTRAS = (*Parametric._EXTRAS, "assign", "xlevels")

    blueprint: Blueprint
    design: Design

    @cached_property
    def stable_estimates(self) -> Floats:
        return self.estimates

    @cached_property
    def fitted_array(self) -> Floats:
        return self.linearised(None)[0]

    @property
    def names(self) -> list[str]:
        return self.blueprint.names

    def name_index(self) -> pd.Index:
        return viewed(self.blueprint.name_index())

    def to_stable(self, functions: Floats) -> Floats:
        change = self.design.change
        return functions if change is None else functions @ change.matrix

    def stable_of(self, coefficients: Floats) -> Floats:
        change = self.design.change
        return coefficients if change is None else change.inverse() @ coefficients

    @r_method
    def summary(self, *, vcov: Covariance = None) -> ModelSummary:
        """The table of coefficients, and what else R reports."""
        return ModelSummary(self.with_errors(vcov))

    def with_only(self, positions: Sequence[int]) -> Self:
        """The fit of some of the terms, on the same rows. It shows the whole fit's call."""
        own = self.terms.restricted(positions)
        with quietly():
            return type(self)(
                self.specification.amended().suiting(own), replace(self.frame, terms=own)
            )

    @property
    def assign(self) -> Integers:
        """Each coefficient's term, from 1; 0 for the intercept."""
        return self.blueprint.layout.assign.copy()

    @property
    def xlevels(self) -> dict[str, list[str]]:
        factors = self.blueprint.factor_codings().items()
        return {label: list(coding.levels) for label, coding in factors if coding.kind != "logical"}

    @property
    def contrasts(self) -> dict[str, Any] | None:
        """The name or the matrix of each factor's coding."""
        return self.blueprint.contrasts() or None

    @property
    def x(self) -> pd.DataFrame | None:
        """The design matrix, if the fit was asked to keep it."""
        if not self.specification.settings.get("x"):
            return None
        return self.blueprint.labelled(self.written_design().matrix(), self.frame.labels)

    def partial_residuals(self) -> pd.DataFrame:
        """Each term's share of the fit, plus the working residuals."""
        table = self.by_term(NewData(self, None), None, False)
        table += self.frame.by_row(self.working_residuals).to_numpy()[:, None]
        return table

    def written_design(self) -> Design:
        """R's own design matrix, where `design` has the solver's stable columns."""
        return self.blueprint.as_written().design(self.design.inputs)

    def rows_for(self, table: Columns | None) -> NewRows:
        if table is None:
            return NewRows(self.design, self.frame.offset, None)
        rows = self.blueprint.new_rows(table)
        warn_if_far(self.frame, self.blueprint, table)
        return rows

    def linearised(self, table: Columns | None) -> tuple[Floats, Floats]:
        rows = self.rows_for(table)
        matrix = rows.design.matrix()
        return rows.completed(matrix @ self.stable_estimates), matrix

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        """A block at a time, so that the design is never held whole."""
        rows = self.rows_for(table)
        stable, variances, undetermined = self.stable_estimates, None, None
        if with_variances:
            root, negative = self.uncertainty.stable_root, self.uncertainty.negative
            products, variances = product_and_lengths(rows.design, stable, root)
            if negative:
                variances -= 2 * squared_lengths(rows.design, root[:, :negative])
        if table is None:
            return Estimates(self.eta.copy(), variances)
        values = rows.completed(products if with_variances else multiply(rows.design, stable))
        if self.rank < self.design.width:
            blocks = rows.design.blocks(dense=True)
            undetermined = np.concatenate([self.undetermined(block.dense.T) for block in blocks])
        return Estimates(values, variances, undetermined)

    def by_term(self, new: NewData, terms: Picked, se_fit: bool) -> pd.DataFrame | Prediction:
        """`predict(type="terms")`: each term's share, centred on the fit's rows."""
        chosen, uncertainty = places_among(self.terms.labels, terms, "term"), self.uncertainty
        blank = np.isnan(new.estimates(False).values)
        with quietly():
            design = self.blueprint.as_written().design(self.rows_for(new.table).design.inputs)
        means = np.zeros(design.width)
        if self.terms.intercept:
            blocks = self.written_design().blocks(dense=True)
            means += sum(block.dense.sum(axis=1) for block in blocks) / self.frame.count
        shares, errors = found = np.empty((2, design.count, len(chosen)))
        for block in design.blocks(dense=True):
            centred = block.dense - means[:, None]
            for place, term in enumerate(chosen):
                own = self.blueprint.layout.assign == term + 1
                shares[block.rows, place] = self.estimates[own] @ centred[own]
                if se_fit:
                    loadings = centred[own].T @ uncertainty.root[own]
                    errors[block.rows, place] = uncertainty.lengths(loadings)
        found[:, blank] = np.nan
        names = [self.terms.labels[term] for term in chosen]
        table = new.labelled(shares, names)
        table.attrs["constant"] = float(means @ self.estimates)
        with_attributes(table, {"constant": table.attrs["constant"]})
        if not se_fit:
            return table
        labelled = new.labelled(errors * math.sqrt(uncertainty.scale), names)
        return Prediction(table, labelled, self.df_residual, math.sqrt(self.dispersion))


def is_by_term(type: str, terms: Picked) -> bool:
    if terms is not None and type != "terms":
        raise PolyformulaError('`terms` needs type="terms".')
    return type == "terms"


with_design = needs(LinearPredictor, "a linear or generalized linear model")
FitWithDesign: TypeAlias = Annotated[LinearPredictor, with_design]
