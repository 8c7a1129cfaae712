"""The well-conditioned form of a design: numbers centred, raw powers made orthogonal."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyformula.design.matrix.layout import ColumnLayout
from polyformula.design.matrix.lowering import Categories, Dependence, Lowering, plan_lowering
from polyformula.solver.orthogonal import Recurrence, approximate_recurrence
from polyformula.solver.rows import BasisChange
from polyformula.values.kinds import Floats
from polyformula.values.limits import MAX_COLUMNS

# Data is trusted to 13 digits. A column that varies by less, like 0.3 and 0.1 + 0.2, is constant.
_DATA_PRECISION = 1e-13
_FIRST_ROWS = 10_000  # often enough to show that a column is near zero already


@dataclass(slots=True, eq=False)
class StableBasis:
    lowering: Lowering
    forms: dict[int, float | Recurrence]  # by atom: a centre, or polynomials
    change: BasisChange

    def may_not_suit(self, weights: Floats | None) -> bool:
        """Polynomials made for all rows alike may fail where x is on a far smaller scale: in one
        group, or on the rows with most of the weight, as under weights of 1/x^2."""
        return self.lowering.crosses_curves or (
            weights is not None and max(self.lowering.degrees.values()) > 1
        )


def harmless_centre(x: Floats, ratio: float = 8) -> float:
    """A value near the middle of x whose subtraction makes no element larger, so loses nothing.

    It is 0 if the ends of x differ by more than `ratio` times. At 8, under half a bit is gained.
    """
    for part in (x,) if len(x) <= _FIRST_ROWS else (x[:_FIRST_ROWS], x):
        low, high = part.item(part.argmin()), part.item(part.argmax())
        if ratio * low < high and ratio * high > low:
            return 0.0
    middle = low / 2 + high / 2
    return min(middle, 2 * low) if low > 0 else max(middle, 2 * high)


def learn_stable_basis(
    layout: ColumnLayout,
    atoms: list[Floats],
    counted: np.ndarray | None,
    matrix_of: Callable[[int, bool], Floats],
) -> StableBasis | None:
    """The basis for these atoms, or None if the design is best left as written.

    `counted` masks the rows with weight, and `matrix_of(variable, full)` is a factor's coding.
    """
    lowering = plan_lowering(layout)
    if lowering is None:
        return None
    forms: dict[int, float | Recurrence] = {}
    ratio = 2 if lowering.is_additive else 8  # products multiply what each column loses
    for atom, degree in lowering.degrees.items():
        x = atoms[atom] if counted is None else atoms[atom][counted]
        forms[atom] = approximate_recurrence(x, degree) if degree > 1 else harmless_centre(x, ratio)
    if not any(forms.values()):
        return None
    coefficients, sensitivities = [1.0], [0.0]
    for form in forms.values():
        if isinstance(form, Recurrence):
            coefficients += [c for polynomial in form.in_powers() for c in polynomial]
            sensitivities += [abs(form.centre) * k / s for k, s in enumerate(form.scales, 1)]
        else:
            coefficients += (1.0, -form, 1.0)
            sensitivities.append(abs(form))
    if not math.isfinite(sum(coefficients)):
        return None

    sources, targets, dependences = lowering.direct
    weights: Any = 1.0
    if lowering.recoded:
        entries = _recoded_entries(lowering, matrix_of)
        if entries is None:
            return None
        (sources, targets, dependences), weights = entries
    values = np.multiply.reduce(np.array(coefficients)[lowering.steps])[dependences] * weights
    matrix = np.bincount(sources * layout.width + targets, values, layout.width**2)
    noise = np.array(sensitivities)[lowering.slopes[dependences]] * (_DATA_PRECISION * abs(weights))
    change = BasisChange(
        matrix.reshape(layout.width, layout.width),
        lowering.column_degrees,
        lowering.is_triangular,
        (sources, targets, noise),
    )
    return StableBasis(lowering, forms, change)


def _recoded_entries(
    lowering: Lowering, matrix_of: Callable[[int, bool], Floats]
) -> tuple[Any, Floats] | None:
    """All dependences' entries and weights, once those between different codings are solved for."""
    places, weights = [lowering.direct], [np.ones(lowering.direct.shape[1])]
    known: dict[tuple[Categories, ...], Floats | None] = {}
    for number, dependence in lowering.recoded:
        key = tuple(piece.coding for piece in (dependence.target, *dependence.sources))
        if key not in known:
            known[key] = _recoding(dependence, matrix_of)
        recoding = known[key]
        if recoding is None:
            return None
        rows, columns = np.nonzero(np.abs(recoding) > 1e-13)
        sources = np.concatenate([piece.columns for piece in dependence.sources])
        places.append(
            np.array([sources[rows], dependence.target.columns[columns], 0 * rows + number])
        )
        weights.append(recoding[rows, columns])
    return np.hstack(places), np.concatenate(weights)


def _recoding(dependence: Dependence, matrix_of: Callable[[int, bool], Floats]) -> Floats | None:
    """The target's coding as a combination of the sources', over every cell of their factors."""
    codings = [piece.coding for piece in (dependence.target, *dependence.sources)]
    sizes = {
        variable: len(matrix_of(variable, False)) for coding in codings for variable, _ in coding
    }
    if math.prod(sizes.values()) > 2 * MAX_COLUMNS:
        return None

    def over_cells(coding: Categories) -> Floats:
        product, fullness = np.ones((1, 1)), dict(coding)
        for variable, size in sorted(sizes.items()):
            present = variable in fullness
            own = matrix_of(variable, fullness[variable]) if present else np.ones((size, 1))
            product = (own[:, None, :, None] * product[:, None]).reshape(size * len(product), -1)
        return product

    target, sources = over_cells(codings[0]), np.hstack([over_cells(c) for c in codings[1:]])
    try:
        if sources.shape[0] == sources.shape[1]:
            recoding = np.linalg.solve(sources, target)
        else:
            recoding = np.linalg.lstsq(sources, target, rcond=None)[0]
    except np.linalg.LinAlgError:
        return None
    # A user's own contrasts need not span the levels.
    return recoding if np.abs(sources @ recoding - target).max() < 1e-12 else None
