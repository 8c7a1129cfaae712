"""The models within a fit: their deviance and rank, and which terms may leave or join one.

There are two ways to leave terms out. A fit's `misfit_of` takes their columns from the design as it
is coded, which tests that their coefficients are zero. `Submodels` gives the model of the shorter
formula, where R may code a factor anew: `0 + g + h` without `g` has a column for every level of
`h`, and so has `x + x:h` without `x`.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from polyformula.design.terms.terms import TermKey
from polyformula.errors import quietly
from polyformula.models.families.family import Family
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.protocols.factorised import Factorised, Misfit
from polyformula.values.kinds import Integers

Selected = TypeVar("Selected", bound=Factorised)


class Submodels:
    """Parts of a fit, on the fit's own rows. Terms are places in `fit.terms.labels`.

    The intercept and any offset always stay.
    """

    def __init__(self, fit: Factorised):
        self.fit, self.keys = fit, fit.terms.term_keys
        self.positions = {key: position for position, key in enumerate(self.keys)}
        self._layout = fit.blueprint.layout
        self._is_factor = [bool(shape and shape.levels) for shape in self._layout.shapes]
        self._coding = fit.terms.full_coding(self._is_factor)

    def misfit(self, terms: Iterable[int]) -> Misfit:
        """Of the model whose formula has these terms in this order, which can affect the coding."""
        fit, columns = self.located(terms)
        return fit.misfit_of(columns) if fit is self.fit else Misfit(fit.deviance, fit.rank)

    def located(self, terms: Iterable[int]) -> tuple[Factorised, Integers]:
        """A fit that has that model's columns, and their places in it."""
        chosen = sorted(terms, key=lambda term: len(self.keys[term]))
        if not self._codes_alike(chosen):
            fit = self.fit.with_only(chosen)
            return fit, np.arange(len(fit.names))
        wanted = np.zeros(len(self.keys) + 1, bool)
        wanted[[0, *(term + 1 for term in chosen)]] = True
        return self.fit, np.flatnonzero(wanted[self._layout.assign])

    def beside(self, fit: Factorised, keys: Iterable[TermKey]) -> list[list[int]]:
        """The terms of a smaller fit, with each of some others in turn."""
        own = [self.positions[key] for key in fit.terms.term_keys]
        return [list(dict.fromkeys([*own, self.positions[key]])) for key in keys]

    def in_family(self, family: Family) -> "Submodels":
        """The same terms under another fit's family, as when that has its own theta."""
        if family == self.fit.family:
            return self
        specification = self.fit.specification.amended()
        specification.settings["family"] = family
        with quietly():
            return Submodels(GeneralizedModel(specification, self.fit.frame))

    def _codes_alike(self, chosen: list[int]) -> bool:
        if not any(self._is_factor):
            return True
        coding = self.fit.terms.restricted(chosen).full_coding(self._is_factor)
        return coding == tuple(self._coding[term] for term in chosen)


def outermost(keys: Sequence[TermKey]) -> list[TermKey]:
    """The terms that are marginal to no other: only these may be dropped."""
    interactions = [key for key in keys if len(key) > 1]
    return [key for key in keys if not any(key < other for other in interactions)]


def innermost(keys: Sequence[TermKey]) -> list[TermKey]:
    """The terms to which no other is marginal: of those outside a model, only these may join."""
    return [key for key in keys if len(key) == 1 or not any(other < key for other in keys)]


def same_rows(first: Factorised, second: Factorised) -> bool:
    """Whether missing values leave two fits of one data set the same rows."""
    return np.array_equal(first.frame.complete, second.frame.complete)
