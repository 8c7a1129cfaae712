"""`Factorised`: a linear predictor whose estimates solve a least-squares problem."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.design.matrix.stable_basis import harmless_centre
from polyformula.errors import DEPARTURES, PolyformulaError, RError, departs_from_r
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.householder import householder
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.scores import WithScores
from polyformula.models.protocols.statsmodels_result import least_squares_result
from polyformula.solver.factorisation import TOLERANCE, Factorisation
from polyformula.solver.least_squares import Solution, solve
from polyformula.solver.rows import Floats, Integers, squared_lengths

_DOUBTFUL_INFLATION = 1e10
_ROUNDING = 100 * np.finfo(float).eps


class Misfit(NamedTuple):
    deviance: float  # for least squares, the weighted residual sum of squares
    rank: int


class Factorised(LinearPredictor, Likelihood, WithScores):
    """The factorisation also gives leverages, sums of squares and the fits of sub-models."""

    _EXTRAS = (*LinearPredictor._EXTRAS, "to_statsmodels")

    factorisation: Factorisation
    solving_weights: Floats | None  # those of the least-squares problem

    def adopt(self, solution: Solution) -> None:
        self.factorisation = qr = solution.qr
        self.kept, self.root, self.stable_root = qr.kept, qr.root, qr.whitener
        self.estimates, self.stable_estimates = solution.coefficients, solution.stable
        self.unscaled_errors, self.working_residuals = solution.unscaled_errors, solution.residuals

    def solve_best(self, tolerance: float) -> None:
        """Least squares in the stable basis, unless the columns as written serve better."""
        self.solving_weights = weights = self.frame.weights
        target, stable, found = self.target, self.blueprint.stable, None
        centre = harmless_centre(target) if self.terms.intercept else 0.0
        # A looser tolerance asks for columns to be dropped, so it is applied to R's own columns.
        if tolerance <= TOLERANCE:
            found = solve(self.design, target, weights, tolerance, centre)
        if found is None or (stable and stable.may_not_suit(weights) and _is_doubtful(found.qr)):
            design = self.written_design()
            plain = solve(design, target, weights, tolerance, centre)
            if found is None or not _quality(found.qr, 1) >= _quality(plain.qr, 100):
                self.blueprint, self.design, found = self.blueprint.as_written(), design, plain
        self.adopt(found)
        self.deviance = found.rss

    def solve_again(self, response: Floats) -> None:
        """Take another response, for the same factorisation. Nothing may have been cached."""
        self.response, qr = response, self.factorisation
        centre = harmless_centre(self.target) if self.terms.intercept else 0.0
        found = solve(self.design, self.target, self.frame.weights, qr.tolerance, centre, qr)
        self.adopt(found)
        self.deviance = found.rss
        self.check_solution()

    def check_solution(self) -> None:
        if not math.isfinite(self.deviance):
            raise PolyformulaError("The data are too large to compute with. Rescale them.")
        if self.deviance < 1e-300 and 0 < np.abs(self.response).max() < 1e-140:
            raise PolyformulaError("The response is too small to compute with. Rescale it.")
        if not self.specification.settings.get("singular_ok", True) and self.is_aliased.any():
            name = self.names[self.is_aliased.argmax()]
            message = f"The fit is singular: {name} depends on the columns before it."
            raise RError(message, in_r="singular fit encountered")
        if DEPARTURES.get() is not None:
            qr = self.factorisation
            columns = qr.written[:, qr.kept]
            if (abs(columns.diagonal()) < qr.tolerance * np.linalg.norm(columns, axis=0)).any():
                departs_from_r(
                    "This fit keeps a column that R, with fewer digits, takes for aliased."
                )

    @property
    def target(self) -> Floats:
        """The response, less any offset."""
        return self.response if self.frame.offset is None else self.response - self.frame.offset

    @cached_property
    def fitted_array(self) -> Floats:
        return self.response - self.working_residuals

    @property
    def explained(self) -> float:
        """The sum of squares of the model, beyond its intercept."""
        effects = self.factorisation.effects[self.terms.intercept :]
        return float(effects.dot(effects))

    @property
    def null_space(self) -> Floats:
        return self.factorisation.null

    def undetermined(self, functions: Floats) -> NDArray[np.bool_]:
        """Those that break a dependency which all the fit's rows obey."""
        qr = self.factorisation
        sizes = np.abs(functions) + qr.norms / math.sqrt(self.frame.count)
        return (np.abs(functions @ qr.null) > 1e-6 * sizes @ np.abs(qr.null)).any(axis=1)

    def score_blocks(self) -> Iterator[tuple[slice, Floats]]:
        weights = self.solving_weights
        for block in self.design.blocks(dense=True):
            part = self.stable_root.T @ block.dense
            yield block.rows, part if weights is None else part * np.sqrt(weights[block.rows])

    @property
    def score_residuals(self) -> Floats:
        residuals, weights = self.working_residuals, self.solving_weights
        return residuals if weights is None else residuals * np.sqrt(weights)

    @property
    def leverages(self) -> Floats:
        """NaN in rows of zero weight."""
        qr, weights = self.factorisation, self.solving_weights
        hat = squared_lengths(self.design, qr.whitener)
        if weights is not None:
            hat *= weights
        # A row that the model fits by itself must not divide rounding noise by rounding noise.
        inflation = qr.inflation()
        hat[hat > 1 - _ROUNDING * (inflation if qr.by_gram else math.sqrt(inflation))] = 1
        hat[~self.has_weight] = np.nan
        return hat

    def misfit_of(self, columns: Sequence[int] | Integers) -> Misfit:
        """Of the fit on these columns alone. Least squares needs no pass over the rows."""
        if len(columns) == self.design.width:
            return Misfit(self.deviance, self.rank)
        found = self.factorisation.submodel(columns)
        return Misfit(self.deviance + found.unexplained, len(found.kept))

    @abstractmethod
    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        """The AIC that `extractAIC` and `step` use."""

    @property
    def qr(self) -> dict[str, Any]:
        """R's own factorisation of the weighted design, made when it is asked for."""
        return householder(self, self.target)[0]

    @property
    def effects(self) -> pd.Series:
        """The weighted response in the basis of `qr`."""
        return householder(self, self.target)[1]


class LeastSquares(Factorised):
    """Judged by sums of squares, where a `Scored` fit is judged by its deviance."""

    to_statsmodels = least_squares_result


def _is_doubtful(qr: Factorisation) -> bool:
    return qr.rank < len(qr.norms) or not qr.inflation() < _DOUBTFUL_INFLATION


def _quality(qr: Factorisation, handicap: float) -> tuple[int, float]:
    return qr.rank, -handicap * qr.inflation()


least_squares = needs(LeastSquares, "a model from lm() or aov()")
FROM_DESIGN = "a model from lm(), aov() or glm()"
factorised = needs(Factorised, FROM_DESIGN)
FactorisedFit: TypeAlias = Annotated[Factorised, factorised]
LinearFit: TypeAlias = Annotated[LeastSquares, least_squares]
