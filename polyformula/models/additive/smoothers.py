"""The terms `s()` and `lo()` of an additive model: each smooths a partial residual.

A term's straight part belongs to the linear model, so a smoother gives only what it adds to that
(Hastie and Tibshirani 1990). Tied rows are smoothed as one, of their total weight.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from polyformula.calls.arguments import number
from polyformula.calls.matching import match_arguments
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.factors.crossing import row_codes
from polyformula.models.additive.penalised import SplineSmoother, brent_minimum, knot_count
from polyformula.models.smooth.surface import Smoother
from polyformula.solver.rows import Floats
from polyformula.syntax.tree import Call, Node
from polyformula.syntax.underline import error_at


class Smooth(ABC):
    """`df` and `variances` are those of its curved part, under the latest weights."""

    df: float
    variances: Floats

    def __init__(self, x: Floats, label: str, settings: dict[str, float]):
        rounded = np.round((x - x.min(axis=0)) / np.ptp(x, axis=0), 7)
        keys = row_codes(list(rounded.T), len(x), sort=True)
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        self.x, self.places, self.settings = x[firsts], places, settings
        if len(self.x) < 4:
            raise PolyformulaError(f"{label} needs at least 4 distinct values to smooth.")
        self.label, self.centre = label, x.mean(axis=0)

    def weigh(self, weights: Floats) -> None:
        self.row_weights, self.weights = weights, np.bincount(self.places, weights)
        roots, lines = np.sqrt(self.weights), self._lines(self.x)
        root = np.linalg.pinv(lines * roots[:, None])
        variances = self._prepare()
        self.df = float(variances @ self.weights) - lines.shape[1]
        self.variances = (variances - (lines @ (root @ root.T) * lines).sum(axis=1))[self.places]
        self._to_line = root * roots

    def smooth(self, values: Floats) -> Floats:
        totals = np.bincount(self.places, self.row_weights * values)
        curve = self._fit(totals / np.where(self.weights > 0, self.weights, 1))
        self._line = self._to_line @ curve
        return (curve - self._lines(self.x) @ self._line)[self.places]

    def at(self, x: Floats) -> Floats:
        """The latest curved part, at new values."""
        return self._values(x) - self._lines(x) @ self._line

    def _lines(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), (x - self.centre) / np.ptp(self.x, axis=0)])

    @abstractmethod
    def _prepare(self) -> Floats:
        """Adopt the weights, and give each distinct value's leverage over its weight."""

    @abstractmethod
    def _fit(self, y: Floats) -> Floats: ...

    @abstractmethod
    def _values(self, x: Floats) -> Floats: ...


class SplineTerm(Smooth):
    @staticmethod
    def arguments(x: Any, df: float = 4) -> None: ...

    def _prepare(self) -> Floats:
        df = self.settings.get("df", 4)
        if self.x.shape[1] > 1 or not 1 <= df < len(self.x):
            raise PolyformulaError(f"{self.label} takes one column, and 1 to {len(self.x) - 1} df.")
        self._smoother = smoother = SplineSmoother(self.x[:, 0], knot_count(len(self.x)))
        smoother.weigh(self.weights)

        def miss(spar: float) -> float:
            return 3 + (df + 1 - smoother.df(smoother.factored(smoother.lambda_at(spar)))) ** 2

        found = brent_minimum(miss, -1.5, 2.0)
        spar = found.last if self.settings["is_mixed"] else found.best  # as R has it
        self._system = smoother.factored(smoother.lambda_at(spar))
        return smoother.variances(self._system)

    def _fit(self, y: Floats) -> Floats:
        self._coefficients = self._smoother.coefficients(self._system, y)
        return self._smoother.basis @ self._coefficients

    def _values(self, x: Floats) -> Floats:
        return self._smoother.values(self._coefficients, x[:, 0])


class LoessTerm(Smooth):
    @staticmethod
    def arguments(*x: Any, span: float = 0.5, degree: int = 1) -> None: ...

    def _prepare(self) -> Floats:
        span, width = self.settings.get("span", 0.5), self.x.shape[1]
        if self.settings.get("degree", 1) != 1 or not 0 < span <= 1 or width > 4:
            raise PolyformulaError(
                f"{self.label} takes degree 1, a span up to 1 and up to 4 columns."
            )
        if any(len(np.unique(column)) < len(column) for column in self.x.T):
            departs_from_r("A local plane on tied values differs a little from the gam package's.")
        options = {
            "span": span,
            "degree": 1,
            "surface": "interpolate",
            "statistics": "approximate",
            "trace_hat": "exact",
        }
        self._smoother = Smoother(self.x, self.weights, options)
        is_narrow = self._smoother.neighbours < width + 2
        found, is_singular = (None, True) if is_narrow else self._smoother.run(self.x[:, 0].copy())
        if is_singular or found is None:
            raise PolyformulaError(f"The span of {self.label} leaves too few distinct neighbours.")
        return found.outputs.diagonal / np.where(self.weights > 0, self.weights, np.inf)

    def _fit(self, y: Floats) -> Floats:
        self._y = y
        return self._smoother.quickly(y)[0].outputs.fitted_values

    def _values(self, x: Floats) -> Floats:
        inside = ((self.x.min(axis=0) <= x) & (x <= self.x.max(axis=0))).all(axis=1)
        values = np.full(len(x), np.nan)
        if inside.any():
            values[inside] = self._smoother.values(self._y, x[inside])
        return values


_KINDS: dict[str, Any] = {"s": SplineTerm, "lo": LoessTerm}


def named_arguments(usage: Callable[..., None], node: Call) -> list[tuple[str, Node]]:
    """Each argument of a special term, under the name of the parameter that R would match."""
    keywords = node.keywords or (None,) * len(node.arguments)
    parameters = list(inspect.signature(usage).parameters.values())
    owners = match_arguments(parameters, node.function, keywords)
    return [(owner.name, given) for owner, given in zip(owners, node.arguments)]


def read_smooths(
    terms: Terms, scope: Scope
) -> tuple[Terms, dict[int, tuple[Any, dict[str, float]]]]:
    """Terms in which each smooth stands for its columns; by variable, its class and settings."""
    variables, found = list(terms.variables), {}
    for place, node in enumerate(terms.variables):
        if not (isinstance(node, Call) and node.function in _KINDS):
            continue
        if any(place in term and len(term) > 1 for term in terms.terms):
            raise error_at(
                node, "A smooth cannot be in an interaction. For a surface, use lo(x, z)."
            )
        given = named_arguments(_KINDS[node.function].arguments, node)
        columns, evaluated = [x for name, x in given if name == "x"], Evaluator(scope).vector
        settings = {name: number(evaluated(x).value, name) for name, x in given if name != "x"}
        variables[place] = columns[0] if len(columns) == 1 else Call("cbind", tuple(columns))
        if (place,) in terms.terms:
            found[place] = _KINDS[node.function], settings
    return replace(terms, variables=tuple(variables)), found
