"""`LinearPredictor`: a model that is linear in the columns of a design, on its link's scale."""

import math
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.design.extrapolation import warn_if_far
from polyformula.design.matrix.blueprint import Blueprint, NewRows
from polyformula.design.matrix.rows import Design
from polyformula.errors import PolyformulaError, quietly
from polyformula.models.arguments import places_among
from polyformula.models.protocols.fitted import Estimates
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.prediction import NewData, Prediction
from polyformula.solver.rows import Floats, Integers, multiply, product_and_lengths
from polyformula.values.columns import Columns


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
        return self.blueprint.name_index().view()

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
        table = self.by_term(NewData(self, None), None, False, 1)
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
            products, variances = product_and_lengths(rows.design, stable, self.stable_root)
        if table is None:
            return Estimates(self.eta.copy(), variances)
        values = rows.completed(products if with_variances else multiply(rows.design, stable))
        if self.rank < self.design.width:
            blocks = rows.design.blocks(dense=True)
            undetermined = np.concatenate([self.undetermined(block.dense.T) for block in blocks])
        return Estimates(values, variances, undetermined)

    def by_term(self, new: NewData, terms: Any, se_fit: bool, dispersion: float) -> Any:
        """`predict(type="terms")`: each term's share, centred on the fit's rows."""
        chosen, scale = places_among(self.terms.labels, terms, "term"), math.sqrt(dispersion)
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
                    errors[block.rows, place] = np.linalg.norm(
                        self.root[own].T @ centred[own], axis=0
                    )
        found[:, blank] = np.nan
        names = [self.terms.labels[term] for term in chosen]
        table = new.labelled(shares, names)
        table.attrs["constant"] = float(means @ self.estimates)
        df = None if self.is_generalized else self.df_residual
        return (
            Prediction(table, new.labelled(errors * scale, names), df, scale) if se_fit else table
        )


def is_by_term(type: str, terms: Any) -> bool:
    if terms is not None and type != "terms":
        raise PolyformulaError('`terms` needs type="terms".')
    return type == "terms"


FROM_DESIGN = "a model from lm(), aov() or glm()"
FitWithDesign: TypeAlias = Annotated[LinearPredictor, needs(LinearPredictor, FROM_DESIGN)]
