"""`Error()`: the variation falls into strata, and each tests its terms by its own residuals.

A term of `Error()` has the stratum that it adds to the terms before it. "Within" is what is left.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.inference.variance.error_spaces import projected
from polyformula.inference.variance.tables import summarised, sums_text
from polyformula.models.decomposition import Decomposition
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification
from polyformula.reports.list_of import ListOf
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.solver.compress import triangle_of
from polyformula.solver.factorisation import TOLERANCE, factorise_columns
from polyformula.text.numbers import format_number
from polyformula.values.kinds import Factor, Floats, Integers, Value, matrix_of, object_index
from polyformula.values.limits import check_size
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python


@dataclass(frozen=True, repr=False, eq=False)
class Stratum(Report):
    R_CLASS = ("aov", "lm")
    _COMPONENTS = name_list("coefficients rank df_residual")

    parts: Decomposition
    is_joint: bool  # its summary is manova's

    rank = property(lambda self: self.parts.qr.rank)
    df_residual = property(lambda self: self.parts.df_residual)

    @property
    def coefficients(self) -> pd.Series | pd.DataFrame:
        """Those that the stratum estimates."""
        parts = self.parts
        names = parts.blueprint.name_index().take(parts.kept)
        values = parts.qr.root[parts.qr.kept] @ parts.effects
        if not parts.responses:
            return pd.Series(values[:, 0], names)
        return to_python(matrix_of(values, object_index(parts.responses), names))

    def summary(self, *arguments: Any, **options: Any) -> Any:
        return summarised(self.is_joint, self.parts, *arguments, **options)

    def to_frame(self) -> pd.DataFrame:
        return self.summary().to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return sums_text(self.parts, digits)


class StratifiedModel(Model):
    """`fit["block"]` is a stratum. `pooled` is the fit of the same terms without `Error()`."""

    R_CLASS = ("aovlist", "listof")
    FITTER = "lm"
    INSTEAD = (
        " It has Error() strata, and so no one set of residuals. Use summary(), model_tables(), "
        "emmeans() or emmip()."
    )
    _COMPONENTS = ()

    def __init__(self, pooled: Any, error: Terms, is_joint: bool):
        super().__init__(pooled.specification, pooled.frame)
        if self.frame.weights is not None:
            raise PolyformulaError("As in R, a fit with Error() takes no weights.")
        if self.frame.offset is not None:
            departs_from_r("The offset is subtracted. With Error(), R ignores it.")
        self.pooled, fits = pooled, getattr(pooled, "fits", [pooled])
        first, width = fits[0], fits[0].design.width
        check_size(self.frame.count * (width + len(fits)), "A fit with Error()")
        columns = np.empty((self.frame.count, width + len(fits)))
        columns[:, :width] = first.written_design().matrix()
        columns[:, width:] = np.transpose([fit.target for fit in fits])
        pieces = list(self._pieces(columns, error))
        # A column has a part in a stratum if that is more than the rounding of the others.
        lengths = np.array([np.linalg.norm(triangle, axis=0) for _, triangle, _ in pieces])
        floors = TOLERANCE * np.linalg.norm(lengths[self.terms.intercept :], axis=0)
        floors = np.maximum(floors, 1e-13 * lengths.max(axis=0))
        self.strata: dict[str, Stratum] = {}
        for (name, triangle, size), present in zip(pieces, lengths > floors):
            own = np.flatnonzero(present[:width])
            design, responses = triangle[:, own], triangle[:, width:]
            qr = factorise_columns(design.T, responses[:, 0], TOLERANCE)
            basis = np.linalg.qr(design @ qr.whitener)
            basis = basis[0] * np.sign(basis[1].diagonal())
            effects = basis.T @ responses
            left = (responses - basis @ effects) * (size > qr.rank)
            names = pooled.decomposition.responses
            found = first.blueprint, own, qr, effects, left.T @ left, size - qr.rank, names
            self.strata[name] = Stratum(Decomposition(*found), is_joint)

    def _pieces(self, left: Floats, error: Terms) -> Iterator[tuple[str, Floats, int]]:
        """Each stratum's name, the triangular factor of the columns' part in it, and its size."""
        count, used = len(left), int(self.terms.intercept)
        values = self.frame.values
        if used:
            left -= (means := left.mean(axis=0))
            left -= (rest := left.mean(axis=0))
            yield "(Intercept)", (means + rest)[None] * count**0.5, 1
        for k, (term, label) in enumerate(zip(error.terms, error.labels), 1):
            if isinstance(x := values[term[0]], np.ndarray) and len(term) == 1 and len(set(x)) > 2:
                warn(
                    f"{label} is numeric, so as in R its stratum is one straight line, and the "
                    f"tests are wrong if it marks groups. Write factor({label}) in Error()."
                )
            part, rank = projected(left, [*[()] * self.terms.intercept, *error.terms[:k]], values)
            left -= part
            if rank > used:
                yield label, triangle_of(np.asfortranarray(part))[: len(part.T)], rank - used
            used = rank
        if used < _width(error, values):
            warn(
                "The Error() model is singular: some of its cells have no rows. If subjects have "
                "missing values, drop those subjects, or use lmer()."
            )
        if used < count:
            yield "Within", triangle_of(np.asfortranarray(left)), count - used

    def fit(self, specification: Specification) -> Any:  # type: ignore[override]
        return self.pooled.fit(specification)

    def components(self) -> list[str]:
        return list(self.strata)

    def component(self, name: str) -> Stratum:
        return self.strata[name]

    def __getitem__(self, name: str) -> Stratum:
        return ListOf(self.strata, "stratum")[name]

    @property
    def error_strata(self) -> dict[str, Stratum]:
        return dict(list(self.strata.items())[self.terms.intercept :])

    @property
    def coefficients(self) -> ListOf:
        found = {name: stratum.coefficients for name, stratum in self.strata.items()}
        return ListOf(found, "stratum")

    def summary(self, *arguments: Any, **options: Any) -> ListOf:
        """A table for each stratum. It takes the arguments of the summary without strata."""
        tables = {name: x.summary(*arguments, **options) for name, x in self.error_strata.items()}
        return ListOf(tables, "stratum", "Error: ", "\n{name}\n{text}", "", ("summary.aovlist",))

    @property
    def is_balanced(self) -> bool:
        factors = [x for k, x in enumerate(self.frame.values) if k in self.pooled.blueprint.codings]
        counts = [np.unique(x.codes, return_counts=True)[1] for x in factors if type(x) is Factor]
        return not any(map(np.ptp, counts))

    def estimates_by_stratum(self) -> tuple[Floats, Uncertainty]:
        """The coefficients in the stable coordinates of `pooled`, and their uncertainty.

        The lowest stratum estimates what it can, and each above it what is still open. The grand
        mean varies as the highest stratum does.
        """
        parts = [stratum.parts for stratum in self.strata.values()]
        lengths = np.linalg.norm(
            np.vstack([_spread(x) for x in parts[self.terms.intercept :]]), axis=0
        )
        free = np.diag(1 / np.where(lengths > 0, lengths, 1))
        maps: list[Floats] = []  # from each stratum's effects to the coefficients
        for part in reversed(parts):
            columns = _spread(part)
            rows, sizes, directions = np.linalg.svd(columns @ free)
            rank = np.count_nonzero(sizes > TOLERANCE)
            own = free @ directions[:rank].T / sizes[:rank] @ rows[:, :rank].T
            maps = [own, *(x - own @ (columns @ x) for x in maps)]
            free = free @ directions[rank:].T
        estimates: Any = sum(x @ part.effects[:, 0] for x, part in zip(maps, parts))
        if self.terms.intercept and len(parts) > 1:
            maps[:2], parts = [np.hstack(maps[:2])], parts[1:]
        sigmas = np.array([np.sqrt(x.unexplained[0, 0] / x.df_residual) for x in parts])
        owners = np.repeat(np.arange(len(maps)), [x.shape[1] for x in maps])
        root, df = np.hstack(maps), np.array([part.df_residual for part in parts], float)
        stable = self.pooled.stable_of
        return stable(estimates), _ByStratum(root, stable(root), 1.0, np.nan, owners, sigmas, df)

    def to_frame(self) -> pd.DataFrame:
        return self.summary().to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = f"\nCall:\n{wrapped(self.specification.call)}\n"
        if self.terms.intercept:
            means = self.strata["(Intercept)"].coefficients
            if means.ndim == 1:
                text += f"\nGrand Mean: {format_number(means.to_numpy()[0], digits)}\n"
            else:
                text += f"\nGrand Means:\n{printed(means.iloc[0], digits)}"
        for number, (name, stratum) in enumerate(self.error_strata.items(), 1):
            text += f"\nStratum {number}: {name}\n{stratum.render(digits)}"
        return text


def _width(terms: Terms, values: list[Value]) -> int:
    """The number of columns that R would give the terms, with an intercept."""
    levels = [len(np.unique(x.codes)) if isinstance(x, Factor) else 0 for x in values]
    coded = zip(terms.terms, terms.full_coding(list(map(bool, levels))))
    return 1 + sum(math.prod(max(1, levels[k] - (not x)) for k, x in zip(*each)) for each in coded)


@dataclass(frozen=True, eq=False)
class _ByStratum(Uncertainty):
    """Each column of the root varies as one stratum's residuals do. The df are Satterthwaite's."""

    owners: Integers
    sigmas: Floats
    dfs: Floats

    def _variances(self, functions: Floats) -> Floats:
        """A column a stratum. One that has no part must not lend its NaN."""
        sums = np.square(functions @ self.stable_root) @ np.eye(len(self.dfs))[self.owners]
        return np.where(sums > 1e-18 * sums.max(axis=1, keepdims=True), sums * self.sigmas**2, 0)

    def loadings(self, functions: Floats) -> Floats:
        sizes = np.where(self._variances(functions) == 0, 0, self.sigmas)
        return functions @ self.stable_root * sizes[:, self.owners]

    def df_of(self, functions: Floats) -> Floats:
        variances = self._variances(functions)
        is_used = variances != 0
        mixed = variances.sum(axis=1) ** 2 / np.where(is_used, variances**2 / self.dfs, 0).sum(
            axis=1
        )
        return np.where(is_used.sum(axis=1) > 1, mixed, self.dfs[is_used.argmax(axis=1)])

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        return self.df_of(functions).min(), 1.0


def _spread(parts: Decomposition) -> Floats:
    """All columns of the design, in the stratum's basis."""
    columns = np.zeros((parts.qr.rank, parts.blueprint.layout.width))
    columns[:, parts.columns] = parts.qr.written
    return columns
