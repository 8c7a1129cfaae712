"""The variation of one or more responses, divided among a model's terms in sequence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyformula.design.matrix.blueprint import Blueprint
from polyformula.models.protocols.factorised import Factorised
from polyformula.solver.factorisation import Factorisation
from polyformula.solver.rows import Floats, Integers, gram_of
from polyformula.values.labels import unique_names


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Of a whole fit, or of one error stratum."""

    blueprint: Blueprint
    columns: Integers  # those of the design that `qr` factorises
    qr: Factorisation
    effects: Floats  # a row for each kept column, and a column for each response
    unexplained: Floats  # the residuals' sums of squares and products
    df_residual: int
    responses: Sequence[str] = ()  # blank where they have no names; none for a vector

    @staticmethod
    def of(fits: Sequence[Factorised], responses: Sequence[str] = ()) -> "Decomposition":
        """Of fits that share a design."""
        first = fits[0]
        return Decomposition(
            first.blueprint,
            np.arange(first.design.width),
            first.factorisation,
            np.column_stack([fit.factorisation.effects for fit in fits]),
            gram_of(np.array([fit.weighted_residuals for fit in fits]))
            if responses
            else np.array([[first.deviance]]),
            first.df_residual,
            responses,
        )

    @property
    def kept(self) -> Integers:
        return self.columns[self.qr.kept]

    def lines(self, intercept: bool = False) -> dict[str, Integers]:
        """The rows of `effects` for each term that is not wholly aliased."""
        owners = self.blueprint.layout.assign[self.kept]
        labels = ("(Intercept)", *self.blueprint.terms.labels)
        return {labels[k]: np.flatnonzero(owners == k) for k in np.unique(owners) if k or intercept}


def numbered(names: Sequence[str], prefix: str = "") -> list[str]:
    """R calls a response that has no name by its place."""
    return unique_names(name or f"{prefix}{k}" for k, name in enumerate(names, 1))
