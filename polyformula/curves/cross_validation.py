"""Training and held-out errors of nested linear models, in about one pass over the rows.

The rows of each fold shrink to a triangle R with the same sums of squares and products as [W y].
The other folds' triangles, stacked, give the training fit, and the held-out sum of squares of
coefficients b is |R (b, -1)|^2. With the columns in order of entry, one factorisation serves all
the nested models.
"""

from collections.abc import Iterator
from itertools import accumulate
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.arguments import count as checked_count
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.stable_basis import harmless_centre
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.intervals import cut
from polyformula.functions.random.sampling import sample
from polyformula.models.beside import rows_used
from polyformula.models.protocols.factorised import Factorised
from polyformula.solver.compress import triangle_of
from polyformula.solver.rank import Selection, select_columns
from polyformula.text.progress import progress
from polyformula.values.kinds import Floats, Integers

_DEFAULT_FOLDS = 10
_FULL_LEVERAGE = 1 - 1e-10


class Folds(NamedTuple):
    codes: Integers  # each row's fold, from 0
    labels: Any


def assign_folds(folds: Any, frame: ModelFrame, rng: Any = None) -> Folds | None:
    """The folds of the rows used, or None for leave-one-out."""
    count = frame.count
    folds = min(_DEFAULT_FOLDS, count) if folds is None else folds
    if isinstance(folds, str) and folds.lower() == "loo":
        return None
    if not pd.api.types.is_list_like(folds):
        if not isinstance(folds, Real) or float(folds) not in range(2, count + 1):
            raise PolyformulaError(
                f'`folds` must be "loo", a fold for each row, or a count from 2 to the {count} '
                f"rows used, not {folds!r}."
            )
        codes, labels = np.empty(count, np.intp), np.arange(1, int(float(folds)) + 1)
        if not isinstance(rng, np.random.Generator | None):
            rng = np.random.default_rng(checked_count(rng, "rng"))
        order = sample(count) - 1 if rng is None else rng.permutation(count)
        codes[order] = cut(np.arange(1, count + 1), len(labels), labels=False) - 1
        return Folds(codes, labels)
    given = np.ravel(folds)
    codes, labels = pd.factorize(given[rows_used(frame, folds, len(given), "folds")])
    if codes.min() < 0:
        raise PolyformulaError(f"`folds` is missing in row {frame.labels[int(codes.argmin())]}.")
    return Folds(codes, labels)


class NestedModels:
    """Model k has the stable columns of a fit whose `entry` is at most k, for k from 1."""

    def __init__(self, fit: Factorised, entry: Integers):
        self.fit, self._order = fit, np.argsort(entry, kind="stable")
        self._ends = np.cumsum(np.bincount(entry))[1:]
        qr = fit.factorisation
        self._floors = qr.tolerance * qr.norms[self._order]
        change = qr.change
        self._noise = None if change is None else change.noise(qr.norms)[self._order]
        target = fit.target
        centre = harmless_centre(target) if fit.terms.intercept else 0.0
        self._target = target - centre
        effects = qr.effects - centre * qr.columns[:, 0]
        self._whole, self.ranks = self._select(qr.columns[:, self._order], effects)
        self.rank_without = int((entry[self._order[self._whole.kept]] == 0).sum())  # of model 0
        tails = np.append(np.cumsum(self._whole.effects[::-1] ** 2)[::-1], 0.0)
        self.rss = fit.deviance + self._whole.unexplained + tails[self.ranks]

    def fold_errors(self, folds: Folds) -> tuple[Floats, Any]:
        """Mean squared errors, folds by models, and the labels of those folds that have rows.

        An error is NaN where the other folds do not determine the model.
        """
        weights = self.fit.frame.weights
        sizes = np.bincount(folds.codes, None if weights is None else weights > 0)
        used = np.flatnonzero(sizes)
        if len(used) < 2:
            raise PolyformulaError("Cross-validation needs two folds or more among the rows used.")
        everything = self._triangles(folds)
        triangles = [everything[fold] for fold in used]
        empty = triangles[0][:0]
        before = accumulate(triangles, _joined, initial=empty)
        after = list(accumulate(triangles[:0:-1], _joined, initial=empty))[::-1]
        errors = np.empty((len(used), len(self.ranks)))
        for k, held in enumerate(progress(triangles, "Folds")):
            training = _joined(next(before), after[k])
            found, ranks = self._select(training[:, :-1], training[:, -1])
            shares = held[:, found.kept] @ found.inverse * found.effects
            residuals = held[:, -1] - _running_sums(shares.T, ranks)
            errors[k] = np.where(ranks < self.ranks, np.nan, (residuals**2).sum(axis=1))
        return errors / sizes[used, None], folds.labels[used]

    def row_errors(self) -> tuple[Floats, Any]:
        """As `fold_errors`, with each row a fold: a residual over 1 - leverage needs no refit."""
        frame, whole = self.fit.frame, self._whole
        errors = np.empty((frame.count, len(self.ranks)))
        for rows, block in self._blocks():
            orthonormal = whole.inverse.T @ block[whole.kept]
            leverages = _running_sums(orthonormal**2, self.ranks)
            leverages[leverages > _FULL_LEVERAGE] = np.nan
            residuals = block[-1] - _running_sums(orthonormal * whole.effects[:, None], self.ranks)
            errors[rows] = np.square(residuals / (1 - leverages)).T
        return errors[self.fit.counted], frame.labels[self.fit.counted]

    def _select(self, columns: Floats, response: Floats) -> tuple[Selection, Integers]:
        found = select_columns(columns, response, self._floors, self._noise, False)
        return found, np.searchsorted(found.kept, self._ends)

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The weighted [W y], columns by rows."""
        weights = self.fit.frame.weights
        for block in progress(self.fit.design.blocks(dense=True), "Blocks of rows"):
            joined = np.vstack([block.dense[self._order], self._target[block.rows]])
            yield block.rows, joined if weights is None else joined * np.sqrt(weights[block.rows])

    def _triangles(self, folds: Folds) -> list[Floats]:
        triangles = [np.empty((0, len(self._order) + 1))] * len(folds.labels)
        for rows, block in self._blocks():
            order = np.argsort(folds.codes[rows])
            present, starts = np.unique(folds.codes[rows][order], return_index=True)
            for fold, places in zip(present, np.split(order, starts[1:])):
                triangles[fold] = _joined(triangles[fold], block.take(places, axis=1).T)
        return triangles


def _joined(first: Floats, second: Floats) -> Floats:
    return triangle_of(np.hstack([first.T, second.T]).T)


def _running_sums(rows: Floats, counts: Integers) -> Floats:
    """For each count, the sum of that many rows."""
    return (np.arange(len(rows)) < counts[:, None]).astype(np.float64) @ rows
