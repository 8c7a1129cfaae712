"""Which columns each term gets. This depends on the variables' shapes alone, so it is cached."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from polyformula.design.terms.terms import Terms
from polyformula.values.kinds import Integers
from polyformula.values.limits import check_columns

# An *atom* is a numeric vector that the design raises to powers: the x of both `x` and `I(x^2)`.
Monomial: TypeAlias = tuple[tuple[int, int], ...]  # (atom, power) pairs


class Shape(NamedTuple):
    """A variable's outline: a factor has levels, numbers have monomials, a basis has neither."""

    width: int
    levels: int = 0
    monomials: tuple[Monomial, ...] = ()


class Part(NamedTuple):
    """A variable as one term uses it."""

    variable: int
    full: bool  # a factor with all its dummies
    reexpressed: frozenset[int] = frozenset()  # atoms in their stable form


class TermColumns(NamedTuple):
    """The products of the parts' columns, with the first part's varying fastest."""

    start: int
    stop: int
    parts: tuple[Part, ...]
    widths: tuple[int, ...]

    def positions(self, first: list[bool]) -> Integers:
        """The columns' places: a row for each product of the parts marked `first`."""
        places = np.arange(self.start, self.stop).reshape(self.widths, order="F")
        order = sorted(range(len(first)), key=lambda axis: not first[axis])
        height = math.prod(width for width, marked in zip(self.widths, first) if marked)
        return places.transpose(order).reshape(height, -1, order="F")


@dataclass(frozen=True, slots=True, eq=False)
class ColumnLayout:
    shapes: tuple[Shape | None, ...]  # None for a variable that is in no term
    terms: tuple[TermColumns, ...]  # the intercept, if there is one, is a first term of no parts
    width: int
    assign: Integers  # each column's term, from 1; 0 for the intercept
    warnings: tuple[str, ...]


@lru_cache(maxsize=512)
def lay_out(terms: Terms, shapes: tuple[Shape | None, ...]) -> ColumnLayout:
    is_factor = [bool(shape and shape.levels) for shape in shapes]
    laid = [TermColumns(0, 1, (), ())] if terms.intercept else []
    width = len(laid)
    for term, full in zip(terms.terms, terms.full_coding(is_factor)):
        parts = tuple(map(Part, term, full))
        widths = tuple(shapes[v].levels if f else shapes[v].width for v, f, _ in parts)  # type: ignore[union-attr]
        laid.append(TermColumns(width, width + math.prod(widths), parts, widths))
        width = laid[-1].stop
        check_columns(width)
    numbers = np.arange(len(laid)) + (not terms.intercept)
    assign = np.repeat(numbers, np.array([term.stop - term.start for term in laid], np.intp))
    assign.flags.writeable = False
    return ColumnLayout(shapes, tuple(laid), width, assign, tuple(terms.warnings(is_factor)))
