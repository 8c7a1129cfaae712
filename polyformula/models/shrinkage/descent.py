"""The elastic net by coordinate descent (Friedman, Hastie and Tibshirani 2010), on arrays.

glmnet stops when a sweep changes little, which can be far from the optimum. So its numbers depend
on the order of the sweeps, and that order is kept here: all eligible columns, then those that have
ever been active until they settle, and again. Eligible means passing the strong rule (Tibshirani
and others 2012).

A sweep is not a loop. Given the signs that the coefficients will have after it, it is one
triangular solve. The signs are guessed, and corrected until they agree with the result. While the
signs stay, each sweep's step is a linear map of the last, so hundreds are taken together.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import dtrsv, idamax
from scipy.linalg.lapack import dtrtri
from scipy.special import expit, xlogy

from polyformula.errors import PolyformulaError, warn
from polyformula.solver.rows import Floats, Integers

_SCREEN_FROM_COLUMNS = 500  # for a Gaussian response; others are always screened
_BLOCK = 64  # columns
_LEAP_AFTER, _LEAP = 4, 128  # sweeps
_CERTAIN = np.log(1e9 - 1)  # beyond these log odds, a probability counts as 0 or 1


@dataclass(frozen=True)
class Penalty:
    """glmnet's arguments, with `factors` that average 1."""

    alpha: float
    factors: Floats
    lambdas: Floats | None
    count: int
    least_share: float
    thresh: float
    most_sweeps: int


class Path(NamedTuple):
    lambdas: Floats
    coefficients: Floats  # a row for each lambda, with the intercept first
    explained: Floats  # the share of the null deviance
    null_deviance: float
    sweeps: int


class _Sweeper:
    """Sweeps over some coordinates of a quadratic, in the order of its matrix."""

    def __init__(self, gram: Floats, lasso: Floats, ridge: Floats):
        self.gram, self.lasso, self.ridge = gram, lasso, ridge
        self.squares = gram.diagonal().copy()
        self.lengths, self.totals = np.sqrt(self.squares), self.squares + ridge
        self.lower = gram * np.greater.outer(order := np.arange(len(gram)), order)
        self.signs = b""

    def _expect(self, signs: Floats) -> None:
        self.signs, self.is_free = signs.tobytes(), np.abs(signs)
        self.triangle = self.lower * self.is_free[:, None]
        self.triangle.flat[:: len(signs) + 1] = np.where(signs, self.totals, 1)
        self.pull, self.decay = self.lasso * signs, np.where(signs, self.ridge, 1)

    def _signs_for(self, alone: Floats) -> Floats:
        return np.sign(alone - np.minimum(np.maximum(alone, -self.lasso), self.lasso))

    def sweep(self, values: Floats, gradient: Floats) -> float:
        """Update both in place, and return the largest weighted square of a change."""
        if not self.signs:
            self._expect(np.sign(values) + 0.0)
        for _ in range(len(values) + 1):  # each round settles at least one more sign
            push = gradient * self.is_free - self.pull - self.decay * values
            step = dtrsv(self.triangle.T, push, trans=1)
            alone = gradient - self.lower.dot(step) + self.squares * values
            signs = self._signs_for(alone)
            if signs.tobytes() == self.signs:
                break
            self._expect(signs)
        values += step
        gradient -= self.gram.dot(step)
        step *= self.lengths
        return step.item(idamax(step)) ** 2

    def _solver(self) -> Floats:
        return dtrtri(self.triangle.T)[0] * self.is_free

    def leap(self, values: Floats, gradient: Floats, limit: float, *then: Any) -> int:
        """Take the next sweeps that neither change a sign nor converge, and give their number.

        `then` is a sweeper and its coordinates, whose sweep follows each of these and converges.
        """
        size, signs = len(values), np.frombuffer(self.signs)
        stages = [(self._solver(), self.lower)]
        if then:
            part, spread = then[0], np.eye(size)[then[1]]
            if not np.array_equal(np.frombuffer(part.signs) @ spread, signs):
                return 0
            stages.append((spread.T @ part._solver() @ spread, spread.T @ part.lower @ spread))
        curvature, turn, maps = self.gram * self.is_free + np.diag(self.decay), np.eye(size), []
        for solver, _ in stages:
            maps.append(turn.dot(solver))
            turn -= maps[-1].dot(curvature)
        pushes = (gradient * self.is_free - self.pull - self.decay * values)[None]
        while len(pushes) * len(stages) < _LEAP:
            pushes, turn = np.concatenate([pushes, pushes.dot(turn)]), turn.dot(turn)
        steps = pushes.dot(np.concatenate(maps, axis=1)).reshape(-1, size)
        moves = steps.cumsum(axis=0) - steps
        alone = gradient - moves @ self.gram + self.squares * (values + moves)
        goes_on = (np.square(steps * self.lengths) >= limit).any(axis=1)
        for k, (_, lower) in enumerate(stages):
            alone[k :: len(stages)] -= steps[k :: len(stages)] @ lower.T
            goes_on[k :: len(stages)] ^= k > 0
        goes_on &= (self._signs_for(alone) == signs).all(axis=1)
        goes_on[-1] = False
        count = int(goes_on.argmin()) // len(stages) * len(stages)
        values += moves[count]
        gradient -= self.gram.dot(moves[count])
        return count


class _BlockSweeper:
    """The same sweeps a block at a time, for columns whose matrix would be too large."""

    def __init__(self, rows: Floats, lasso: Floats, ridge: Floats):
        parts = (slice(k, k + _BLOCK) for k in range(0, len(rows), _BLOCK))
        self.blocks = [(k, _Sweeper(rows[k] @ rows[k].T, lasso[k], ridge[k])) for k in parts]
        self.rows = rows

    def sweep(self, values: Floats, gradient: Floats) -> float:
        shift, change = np.zeros(self.rows.shape[1]), 0.0
        for k, block in self.blocks:
            before = values[k].copy()
            change = max(change, block.sweep(values[k], gradient[k] - self.rows[k].dot(shift)))
            shift += (values[k] - before).dot(self.rows[k])
        gradient -= self.rows.dot(shift)
        return change


def _gram_of(rows: Floats) -> Floats | None:
    return rows @ rows.T if len(rows) <= max(rows.shape[1], 3 * _BLOCK) else None


class _Descent(ABC):
    """The state along a path. `rows` has a row for each standardised column."""

    def __init__(self, rows: Floats, y: Floats, weights: Floats, penalty: Penalty):
        self.rows, self.y, self.weights = rows, y, weights
        self.penalty, self.limit = penalty, penalty.thresh
        self.values, self.gradient = np.zeros((2, len(rows)))
        self.is_eligible = np.zeros(len(rows), bool)
        self.active: Integers = np.zeros(0, int)  # in the order of their entry
        self.sweeps, self.intercepts, self.factors = 0, 0, penalty.factors

    def solve(self, lam: float, before: float) -> None:
        lasso = self.penalty.alpha * self.factors
        self.is_eligible |= np.abs(self.gradient) > lasso * (2 * lam - before)
        is_first = True
        while self.sweeps <= self.penalty.most_sweeps:
            if self.improve(np.flatnonzero(self.is_eligible), lam, is_first):
                missed = (np.abs(self.gradient) > lasso * lam) & ~self.is_eligible
                if not missed.any():
                    return
                self.is_eligible |= missed
            is_first = False

    @abstractmethod
    def improve(self, places: Integers, lam: float, is_first: bool) -> bool:
        """Descend on these columns, and renew the gradient. Whether that has converged."""

    @abstractmethod
    def deviance(self) -> float: ...

    def settle(
        self, rows: Floats, gram: Floats | None, places: Integers, lam: float, active_first: bool
    ) -> None:
        """Minimise the quadratic of these weighted columns. Any intercept ends every sweep."""
        values, gradient = self.values[places], self.gradient[places]
        scaled = lam * self.factors[places]
        lasso, ridge = scaled * self.penalty.alpha, scaled * (1 - self.penalty.alpha)

        def sweeper(own: Any) -> _Sweeper | _BlockSweeper:
            if gram is None:
                return _BlockSweeper(rows[own], lasso[own], ridge[own])
            return _Sweeper(gram[own][:, own], lasso[own], ridge[own])

        whole, part, taken = sweeper(slice(None)), None, 0
        last = np.arange(len(places) - self.intercepts, len(places))
        own = np.concatenate([places.searchsorted(self.active), last])
        while len(places) and self.sweeps <= self.penalty.most_sweeps:
            if not active_first:
                self.sweeps += 1
                change = whole.sweep(values, gradient)
                if np.count_nonzero(values) > np.count_nonzero(values[own]):
                    new = np.setdiff1d(np.flatnonzero(values), own)
                    self.active, part = np.concatenate([self.active, places[new]]), None
                    own = np.concatenate([places.searchsorted(self.active), last])
                if change < self.limit:
                    break
            if part is None:
                part = whole if np.array_equal(own, np.arange(len(places))) else sweeper(own)
            active_first, moved, step = False, values[own], np.zeros(len(values))
            before = self.sweeps
            if len(own):
                self._converge(part, moved, gradient[own])
            step[own], values[own] = moved - values[own], moved
            gradient -= rows.dot(step.dot(rows)) if gram is None else gram.dot(step)
            # The order of entry may converge at once, hundreds of times, where the other does not.
            taken = taken + 1 if self.sweeps == before + 1 else 0
            taken = self._leap_if_due(taken, whole, values, gradient, part, own)
        self.values[places], self.gradient[places] = values, gradient

    def _converge(self, part: _Sweeper | _BlockSweeper, values: Floats, gradient: Floats) -> None:
        taken = 0
        while self.sweeps <= self.penalty.most_sweeps:
            self.sweeps += 1
            if part.sweep(values, gradient) < self.limit:
                return
            taken = self._leap_if_due(taken + 1, part, values, gradient)

    def _leap_if_due(
        self, taken: int, by: Any, values: Floats, gradient: Floats, *then: Any
    ) -> int:
        """`taken` counts the single sweeps since the last leap. Give its next value."""
        if taken < _LEAP_AFTER or len(values) > _BLOCK or not isinstance(by, _Sweeper):
            return taken
        self.sweeps += (count := by.leap(values, gradient, self.limit, *then))
        return _LEAP_AFTER if count >= _LEAP - 2 else 0


class _Gaussian(_Descent):
    """Of a response with unit sum of squares. The weights are in the rows."""

    def __init__(self, rows: Floats, y: Floats, weights: Floats, penalty: Penalty):
        super().__init__(rows, y, weights, penalty)
        self.gradient, self.first_gradient = rows @ y, rows @ y
        self.chosen, self.gram = rows[:0], _gram_of(rows[:0])
        self.is_eligible[:] = len(rows) < _SCREEN_FROM_COLUMNS

    def improve(self, places: Integers, lam: float, is_first: bool) -> bool:
        if len(places) > len(self.chosen):
            self.chosen = self.rows[places]
            self.gram = _gram_of(self.chosen)
        self.settle(self.chosen, self.gram, places, lam, is_first and bool(len(self.active)))
        if len(places) < len(self.rows):
            self.gradient = self.rows @ (self.y - self.values[places] @ self.chosen)
        return True

    def deviance(self) -> float:
        return 1 - float(self.values @ (self.first_gradient + self.gradient))


class _Newton(_Descent):
    """Of a binomial or a Poisson response. A row of ones for the intercept comes last."""

    def __init__(self, rows: Floats, y: Floats, weights: Floats, penalty: Penalty, family: str):
        super().__init__(rows, y, weights, penalty)
        self.family, self.intercepts = family, len(rows) - len(penalty.factors)
        if self.intercepts:
            mean = self.weights @ self.y
            self.values[-1] = np.log(mean / (1 - mean) if family == "binomial" else mean)
            self.factors, self.is_eligible[-1] = np.append(self.factors, 0), True
        self._linearise(self.values @ self.rows)
        self.gradient = self.rows @ self.residuals
        self.limit *= self.deviance() / 2

    def _linearise(self, eta: Floats) -> None:
        self.eta = eta
        if self.family == "binomial":
            means = expit(np.where(np.abs(eta) > _CERTAIN, np.copysign(np.inf, eta), eta))
            self.working = self.weights * means * (1 - means)
        else:
            means = np.exp(np.minimum(eta, 700))
            self.working = self.weights * means
        self.residuals = self.weights * (self.y - means)

    def improve(self, places: Integers, lam: float, is_first: bool) -> bool:
        chosen = self.rows if len(places) == len(self.rows) else self.rows[places]
        before, scaled = self.values[places], chosen * np.sqrt(self.working)
        self.settle(scaled, _gram_of(scaled), places, lam, False)
        self._linearise(self.values[places] @ chosen)
        changes = np.einsum("ij,ij->i", scaled, scaled) * (self.values[places] - before) ** 2
        if changes.max(initial=0) >= self.limit and self.working.sum() > 1e-9:
            self.gradient[places] = chosen @ self.residuals
            return False
        self.gradient = self.rows @ self.residuals
        return True

    def deviance(self) -> float:
        return float(self.weights @ deviances(self.family, self.y, self.eta, 1e-9))


def deviances(family: str, y: Floats, eta: Floats, floor: float) -> Floats:
    """Each row's. A probability stays `floor` away from 0 and 1."""
    if family == "gaussian":
        return (y - eta) ** 2
    if family == "poisson":
        return 2 * (xlogy(y, y) - y * eta - y + np.exp(eta))
    chance = np.clip(expit(eta), floor, 1 - floor)
    return -2 * np.log(np.where(y == 1, chance, 1 - chance))


def elastic_net(
    x: Floats,
    y: Floats,
    weights: Floats,
    family: str,
    penalty: Penalty,
    standardize: bool,
    intercept: bool,
) -> Path:
    """The fits along a falling sequence of lambdas. A constant column gets no coefficient."""
    total, varies = weights.sum(), (x != x[0]).any(axis=0) & np.isfinite(penalty.factors)
    if not varies.any():
        raise PolyformulaError("All the predictors are constant.")
    weights, rows = weights / total, x.T[varies]
    if not np.ptp(y[weights > 0]) and (intercept or not y.any()):
        raise PolyformulaError("The response is constant, so there is nothing to explain.")
    centres = rows @ weights
    rows -= centres[:, None]
    scales = np.sqrt(np.einsum("ij,ij,j->i", rows, rows, weights))
    if not np.isfinite(scales).all():
        raise PolyformulaError("The predictors are too large to compute with. Rescale them.")
    scales = np.where(standardize & (scales > 0), scales, 1)
    if not intercept:
        rows, centres = rows + centres[:, None], 0 * centres
    rows /= scales[:, None]
    penalty = replace(penalty, factors=penalty.factors[varies])
    level, unit = 0.0, 1.0
    if family == "gaussian":
        level = float(weights @ y) * intercept
        unit, roots = float(np.sqrt(weights @ (y - level) ** 2)), np.sqrt(weights)
        rows *= roots
        state: _Descent = _Gaussian(rows, (y - level) * roots / unit, weights, penalty)
    else:
        ones = np.ones((int(intercept), len(y)))
        state = _Newton(np.vstack([rows, ones]), y, weights, penalty, family)
    null = state.deviance()
    lambdas, found, explained = map(np.array, zip(*_along_path(state, family, unit, null)))
    coefficients = np.zeros((len(found), x.shape[1] + 1))
    coefficients[:, 1:][:, varies] = slopes = found[:, : len(rows)] * unit / scales
    coefficients[:, 0] = level + found[:, len(rows) :].sum(axis=1) - slopes @ centres
    if penalty.lambdas is None and len(lambdas) > 2:
        lambdas[0] = np.exp(2 * np.log(lambdas[1]) - np.log(lambdas[2]))
    return Path(lambdas, coefficients, explained, null * total * unit**2, state.sweeps)


def _along_path(
    state: _Descent, family: str, unit: float, null: float
) -> Iterator[tuple[float, Floats, float]]:
    """Its own sequence starts where nothing is active, and ends when little more is explained."""
    penalty, given, lam = state.penalty, state.penalty.lambdas, 0.0
    shares: list[float] = []
    for place in range(penalty.count if given is None else len(given)):
        before = lam
        if given is not None:
            lam = given[place] / unit
        elif place == 0:
            lam = 9.9e35
        else:
            if place == 1:
                sizes = np.abs(state.gradient)[state.factors > 0] / state.factors[state.factors > 0]
                before = sizes.max() / max(penalty.alpha, 1e-3)
            lam = before * max(penalty.least_share, 1e-6) ** (1 / (penalty.count - 1))
        state.solve(lam, before)
        if state.sweeps > penalty.most_sweeps:
            if not shares:
                raise PolyformulaError("glmnet() did not converge. Raise `maxit`, or `lambda`.")
            warn(f"Lambda number {place + 1} did not converge in `maxit` sweeps: the path ends.")
            return
        shares.append(share := 1 - state.deviance() / null)
        yield lam * unit if given is None else given[place], state.values.copy(), share
        if given is None and len(shares) >= 5:
            gain = share - shares[-5 if family == "poisson" else -2]
            least = {"gaussian": share, "binomial": 1, "poisson": 10 * share}[family] * 1e-5
            if gain < least or share > 0.999:
                return
