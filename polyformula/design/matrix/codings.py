"""How each kind of variable becomes columns, as learned at the fit and checked on new data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from polyformula.design.matrix.layout import Shape
from polyformula.errors import PolyformulaError, RError
from polyformula.functions.factors.coding import coding as contrast_coding
from polyformula.functions.factors.coding import contrast_name
from polyformula.options import current
from polyformula.values.kinds import (
    NA_LEVEL,
    Array,
    Basis,
    Factor,
    Floats,
    Integers,
    Logical,
    Powers,
    Value,
    kind_of,
    matrix_of,
    numbers,
)
from polyformula.values.limits import check_columns


@dataclass(frozen=True, slots=True, eq=False)
class FactorCoding:
    kind: str
    shape: Shape
    levels: tuple[str, ...]
    matrix: Floats  # levels by contrasts
    contrast_names: Callable[[], tuple[str, ...]]
    name: str | None  # such as "contr.sum"; None if the user gave a matrix

    def suffixes(self, full: bool) -> tuple[str, ...]:
        ends = self.levels if full else self.contrast_names()
        return tuple("NA" if end == NA_LEVEL else end for end in ends) if NA_LEVEL in ends else ends

    def labelled(self) -> Array:
        """The contrast matrix as R shows it."""
        names = self.contrast_names()
        is_counted = names == tuple(map(str, range(1, len(names) + 1)))
        return matrix_of(self.matrix.copy(), None if is_counted else names, self.levels)

    def codes(self, value: Factor | Logical, label: str) -> Integers:
        """New values as codes of the fit's levels; missing ones get the first."""
        factor = two_levels_if_logical(value)
        if factor.levels == self.levels:
            return np.maximum(factor.codes, 0)
        places = {level: k for k, level in enumerate(self.levels)}
        codes = np.array([*(places.get(level, -1) for level in factor.levels), 0])[factor.codes]
        if (codes < 0).any():
            unseen = [factor.levels[k] for k in np.unique(factor.codes[codes < 0])]
            raise PolyformulaError(
                f"{label} has the new level(s) {_some(unseen)}. The fit knows {_some(self.levels)}."
            )
        return codes


class NumericCoding(NamedTuple):
    kind: str
    shape: Shape
    names: tuple[str, ...] | None

    def suffixes(self, full: bool) -> tuple[str, ...]:
        if self.shape.width == 1:  # R gives a lone column no suffix
            return ("",)
        return self.names or tuple(str(k + 1) for k in range(self.shape.width))


Coding: TypeAlias = FactorCoding | NumericCoding


def two_levels_if_logical(value: Factor | Logical) -> Factor:
    if isinstance(value, Factor):
        return value
    return Factor(
        np.where(np.isnan(value.values), -1, value.values).astype(np.int8), ("FALSE", "TRUE")
    )


def learn_factor(value: Factor | Logical, label: str, chosen: Any) -> tuple[FactorCoding, Integers]:
    factor = two_levels_if_logical(value)
    count = len(factor.levels)
    if count < 2:
        raise RError(
            f"{label} has only the one level '{factor.levels[0]}' in the rows used, and a factor "
            "needs two or more. Leave it out of the formula.",
            "contrasts can be applied only to factors with 2 or more levels",
        )
    check_columns(count, f" {label} has {count:,} levels: is it an identifier?")
    matrix, names = contrast_coding(factor, chosen)
    shape = Shape(matrix.shape[1], count)
    name = (factor.contrasts or current().contrasts[factor.ordered]) if chosen is None else chosen
    name = contrast_name(name) if isinstance(name, str) else None
    return FactorCoding(kind_of(value), shape, factor.levels, matrix, names, name), factor.codes


def learn_numeric(value: Value, atom_of: Callable[[Floats], int]) -> NumericCoding:
    """`atom_of` is called for each of the value's `atom_arrays`, in order."""
    if isinstance(value, np.ndarray):
        return _vector_coding(atom_of(numbers(value)))
    if isinstance(value, Basis):
        return NumericCoding("a matrix", Shape(len(value.rule.names)), value.rule.names)
    atoms = [atom_of(x) for x in atom_arrays(value)]
    if isinstance(value, Powers):
        monomials = [tuple([(a, k) for a, k in zip(atoms, row) if k]) for row in value.exponents]
    else:
        monomials = [((atom, 1),) for atom in atoms]
    shape = Shape(len(monomials), 0, tuple(monomials))
    return NumericCoding(kind_of(value), shape, getattr(value, "names", None))


@cache
def _vector_coding(atom: int) -> NumericCoding:
    return NumericCoding("numeric", Shape(1, 0, (((atom, 1),),)), None)


def atom_arrays(value: Value) -> tuple[Floats, ...]:
    if isinstance(value, Powers):
        return value.inputs
    array = numbers(value)
    return (array,) if array.ndim == 1 else tuple(np.ascontiguousarray(array.T))


def _some(levels: list[str] | tuple[str, ...]) -> str:
    return ", ".join(f"'{level}'" for level in levels[:8]) + (", ..." if len(levels) > 8 else "")
