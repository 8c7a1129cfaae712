"""How a factor's levels become columns: R's contrast matrices."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from formulaic.transforms.contrasts import HelmertContrasts, SumContrasts, TreatmentContrasts

from polyformula.calls.arguments import count
from polyformula.errors import PolyformulaError, suggestion
from polyformula.options import CONTRAST_NAMES, current
from polyformula.values.from_python import value_of
from polyformula.values.kinds import (
    Array,
    Factor,
    Floats,
    Value,
    is_matrix,
    kind_of,
    matrix_of,
    numbers,
)
from polyformula.values.limits import check_size

_MOST_POLYNOMIAL_LEVELS = 95
_MOST_CACHED_LEVELS = 500
_RANK_TOLERANCE = 1e-7


def coding(
    factor: Factor, chosen: object | None = None
) -> tuple[Floats, Callable[[], tuple[str, ...]]]:
    """The contrast matrix, levels by columns, and a function that gives its column suffixes.

    `chosen` is the factor's entry in lm's `contrasts=`.
    """
    choice = _choice(factor, chosen)
    if isinstance(choice, Array):
        suffixes = partial(_suffixes, choice.names, choice.shape[1])
        return np.ascontiguousarray(numbers(choice)), suffixes
    return _matrix(choice, len(factor.levels)), partial(_named_suffixes, choice, factor.levels)


def _choice(factor: Factor, chosen: object | None) -> str | Array:
    if isinstance(chosen, str):
        return contrast_name(chosen)
    if callable(chosen):
        chosen = chosen(list(factor.levels))
    if chosen is not None:
        given = value_of(chosen, "contrasts")
        # R keeps a matrix as narrow as it is given here, but completes a vector.
        return completed(given, len(factor.levels), given.shape[1] if is_matrix(given) else None)
    return current().contrasts[factor.ordered] if factor.contrasts is None else factor.contrasts


def contrast_name(given: str) -> str:
    """R's name for a kind of contrast, which may be spelt with `_`."""
    name = given.replace("_", ".")
    if name not in CONTRAST_NAMES:
        raise PolyformulaError(
            f"There are no contrasts called '{given}'.{suggestion(name, CONTRAST_NAMES)} "
            f"Choose from {', '.join(CONTRAST_NAMES)}, or give a matrix."
        )
    return name


def completed(given: Value, levels: int, columns: int | None = None) -> Array:
    """A user's contrasts cut to `columns`, or filled up with columns orthogonal to them."""
    if isinstance(given, Factor):
        raise PolyformulaError(f"Contrasts must be a name or numbers, not {kind_of(given)}.")
    values, names = numbers(given), getattr(given, "names", None) if is_matrix(given) else None
    if len(values) != levels:
        raise PolyformulaError(
            f"The contrast matrix has {len(values)} rows, but the factor has {levels} levels."
        )
    if not np.isfinite(values).all():
        raise PolyformulaError("The contrast matrix has missing or infinite values.")
    values = values.reshape(levels, -1)
    width, columns = values.shape[1], levels - 1 if columns is None else columns
    if width < columns:
        spanned = np.column_stack([np.ones(levels), values])
        q, r = np.linalg.qr(spanned, mode="complete")
        lengths = np.linalg.norm(spanned, axis=0)
        if width >= levels or (np.abs(r.diagonal()) <= _RANK_TOLERANCE * lengths).any():
            raise PolyformulaError(
                "The contrast matrix is singular: a column is constant, or repeats the others."
            )
        values = np.column_stack([values, q[:, width + 1 :]])
        names = names and (*names, *[""] * (values.shape[1] - width))
    return matrix_of(values[:, :columns], names and names[:columns])


def named_contrasts(
    name: str, levels: Sequence[str], base: int | None = None, scores: Floats | None = None
) -> Array:
    """The matrix of one of R's contr.* functions, with the column names that R gives it."""
    size = len(levels)
    if base is not None:
        dropped = count(base, "base", least=1) - 1
        if name != "contr.treatment" or dropped >= size:
            raise PolyformulaError(f"'base' is for contr.treatment, and must be 1 to {size}.")
        values = np.insert(_matrix(name, size)[1:], dropped, 0, axis=0)
        return matrix_of(values, (*levels[:dropped], *levels[dropped + 1 :]), levels)
    if scores is not None:
        if name != "contr.poly" or not size == len(scores) == len(set(scores[np.isfinite(scores)])):
            raise PolyformulaError(f"'scores' is for contr.poly: give {size} different numbers.")
        _check_levels(name, size)
        return matrix_of(_polynomials(scores), _named_suffixes(name, levels))
    has_names = name not in ("contr.sum", "contr.helmert")
    columns = _named_suffixes(name, levels) if has_names else None
    return matrix_of(_matrix(name, size), columns, None if name == "contr.poly" else levels)


def _suffixes(names: tuple[str, ...] | None, columns: int) -> tuple[str, ...]:
    return names or tuple(map(str, range(1, columns + 1)))


def _named_suffixes(name: str, levels: Sequence[str]) -> tuple[str, ...]:
    if name in ("contr.treatment", "contr.SAS"):
        return tuple(levels[:-1] if name == "contr.SAS" else levels[1:])
    if name == "contr.poly":
        return (".L", ".Q", ".C", *(f"^{d}" for d in range(4, len(levels))))[: len(levels) - 1]
    return _suffixes(None, len(levels) - 1)


def _check_levels(name: str, levels: int) -> None:
    if levels < 2:
        raise PolyformulaError(f"Contrasts need a factor with 2 or more levels, not {levels}.")
    if name == "contr.poly" and levels > _MOST_POLYNOMIAL_LEVELS:
        raise PolyformulaError(
            f"Polynomial contrasts allow {_MOST_POLYNOMIAL_LEVELS} levels, and this factor has "
            f"{levels}. Use factor(x, ordered = FALSE)."
        )
    check_size(levels * (levels - 1), "This contrast matrix")


def _matrix(name: str, levels: int) -> Floats:
    return (_cached if levels <= _MOST_CACHED_LEVELS else _built)(name, levels)


def _built(name: str, levels: int) -> Floats:
    _check_levels(name, levels)
    if name == "contr.poly":
        matrix = _polynomials(np.arange(float(levels)))
        # Equal spacing makes each column even or odd; this gives the odd ones an exact zero.
        matrix = (matrix + matrix[::-1] * (-1.0) ** np.arange(1, levels)) / 2
    else:
        kind: Any = {
            "contr.treatment": TreatmentContrasts(),
            "contr.SAS": TreatmentContrasts(base=levels - 1),
            "contr.sum": SumContrasts(),
            "contr.helmert": HelmertContrasts(),
        }[name]
        matrix = np.ascontiguousarray(kind.get_coding_matrix(list(range(levels))), dtype=float)
    matrix.flags.writeable = False
    return matrix


_cached = lru_cache(maxsize=64)(_built)


def _polynomials(scores: Floats) -> Floats:
    """Orthonormal polynomials of every degree from 1.

    formulaic's three-term recurrence drifts from about 25 levels. Projecting each new column off
    all the earlier ones, twice, does not.
    """
    size, centred = len(scores), scores - scores.mean()
    basis = np.full((size, size), size**-0.5)
    for degree in range(1, size):
        column = centred * basis[degree - 1]
        for _ in range(2):
            column -= basis[:degree] @ column @ basis[:degree]
        basis[degree] = column / np.linalg.norm(column)
    return np.ascontiguousarray(basis[1:].T)
