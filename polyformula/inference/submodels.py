"""The models within a fit: their deviance and rank, and which terms may leave or join one.

There are two ways to leave terms out. `score_columns` takes their columns from the design as it
is coded, which tests that their coefficients are zero. `score` gives the model of the shorter
formula, where R may code a factor anew: `0 + g + h` without `g` has a column for every level of
`h`, and so has `x + x:h` without `x`.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from polyformula.base.values import Integers
from polyformula.errors import PolyformulaError, PolyformulaWarning
from polyformula.formula.rewrite import formula_from
from polyformula.formula.terms import Terms
from polyformula.models.linear.fit import LinearModel
from polyformula.models.model import DesignModel
from polyformula.models.specification import Specification
from polyformula.syntax.caller import Caller
from polyformula.syntax.tree import Call

# A term as the labels of its variables, so that `a:b` in one formula is `b:a` in another.
TermKey: TypeAlias = frozenset[str]
Fit = TypeVar("Fit", bound=DesignModel)


class Score(NamedTuple):
    deviance: float  # for least squares, the weighted residual sum of squares
    rank: int


class Submodels:
    """Scores parts of a fit, on the fit's own rows. Terms are places in `fit.terms.labels`.

    Least squares needs no pass over the rows. The intercept and any offset always stay.
    """

    def __init__(self, fit: DesignModel):
        self.fit, self.keys = fit, term_keys(fit.terms)
        self.positions = {key: position for position, key in enumerate(self.keys)}
        self._layout = fit.blueprint.layout
        self._is_factor = [bool(shape and shape.levels) for shape in self._layout.shapes]
        self._coding = fit.terms.full_coding(self._is_factor)

    def score(self, terms: Iterable[int]) -> Score:
        """Of the model whose formula has these terms."""
        chosen = sorted(terms)
        if self._codes_alike(chosen):
            return self.score_columns(self.columns(chosen))
        own = self.fit.terms.restricted(chosen)
        specification = _with_contrasts_for(own, self.fit.specification.amended())
        with quietly():
            fit = type(self.fit)(specification, replace(self.fit.frame, terms=own))  # type: ignore[call-arg]
        return Score(fit.deviance, fit.rank)

    def score_columns(self, columns: Integers) -> Score:
        """Of the model with these columns of the design."""
        fit: Any = self.fit
        if len(columns) == self._layout.width:
            return Score(fit.deviance, fit.rank)
        if not isinstance(fit, LinearModel):
            return Score(*fit.deviance_of(columns))
        found = fit.solution.factors.submodel(columns)
        return Score(fit.deviance + found.unexplained, len(found.kept))

    def columns(self, terms: Iterable[int]) -> Integers:
        """The columns of the intercept and of these terms."""
        wanted = np.zeros(len(self.keys) + 1, bool)
        wanted[[0, *(term + 1 for term in terms)]] = True
        return np.flatnonzero(wanted[self._layout.assign])

    def formula(self, terms: Iterable[int]) -> Call:
        """The formula that has these terms."""
        whole = self.fit.terms
        return formula_from(
            whole.response,
            [[whole.variables[k] for k in whole.terms[term]] for term in sorted(terms)],
            whole.intercept,
            [whole.variables[k] for k in whole.offsets],
        )

    def droppable(self, terms: Iterable[int]) -> list[int]:
        """Those of these terms that lie within no other of them."""
        chosen = sorted(terms)
        return [self.positions[key] for key in outermost([self.keys[k] for k in chosen])]

    def holds(self, terms: Terms) -> bool:
        """Whether the design of another formula consists of columns of this one."""
        keys = term_keys(terms)
        if not self.positions.keys() >= set(keys):
            return False
        whole = self.fit.terms
        factors = {name for name, factor in zip(whole.variable_labels, self._is_factor) if factor}
        coding = terms.full_coding([name in factors for name in terms.variable_labels])
        own = _fully_coded(whole, self._coding)
        return all(own[self.positions[k]] == f for k, f in zip(keys, _fully_coded(terms, coding)))

    def _codes_alike(self, chosen: list[int]) -> bool:
        if not any(self._is_factor):
            return True
        coding = self.fit.terms.restricted(chosen).full_coding(self._is_factor)
        return coding == tuple(self._coding[term] for term in chosen)


def term_keys(terms: Terms) -> list[TermKey]:
    return [frozenset([terms.variable_labels[k] for k in term]) for term in terms.terms]


def outermost(keys: Sequence[TermKey]) -> list[TermKey]:
    """The terms that are marginal to no other: only these may be dropped."""
    interactions = [key for key in keys if len(key) > 1]
    return [key for key in keys if not any(key < other for other in interactions)]


def innermost(keys: Sequence[TermKey]) -> list[TermKey]:
    """The terms to which no other is marginal: of those outside a model, only these may join."""
    return [key for key in keys if len(key) == 1 or not any(other < key for other in keys)]


def refit(fit: Fit, formula: Call, caller: Caller | None = None, env: Any = None) -> Fit:
    """The fit with another formula, on the rows that are complete for that formula."""
    specification = fit.specification.amended(caller, formula, None, env)
    return fit.fit(_with_contrasts_for(specification.terms(), specification))


def required_design(fit: object, function: str) -> DesignModel:
    if not isinstance(fit, DesignModel):
        raise PolyformulaError(
            f"{function}() needs a model from lm(), aov() or glm(), not {type(fit).__name__}."
        )
    return fit


@contextmanager
def quietly() -> Iterator[None]:
    """For work on a model that the user never wrote, whose warnings would only puzzle."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PolyformulaWarning)
        yield


def _fully_coded(terms: Terms, coding: Sequence[Sequence[bool]]) -> list[set[str]]:
    return [
        {terms.variable_labels[k] for k, full in zip(term, row) if full}
        for term, row in zip(terms.terms, coding)
    ]


def _with_contrasts_for(terms: Terms, specification: Specification) -> Specification:
    """Forget the contrasts of factors that have left the model, which would be an error."""
    if contrasts := specification.settings.get("contrasts"):
        present = {name.strip("`") for key in term_keys(terms) for name in key}
        specification.settings["contrasts"] = {
            name: coding for name, coding in contrasts.items() if name.strip("`") in present
        }
    return specification
