"""Find where a design's powers may be replaced by better-conditioned polynomials.

Replacing x^k by a polynomial of degree k adds multiples of the lower powers. The model stays the
same if it already holds those, with the same factors: `g:I(x^2)` needs `g:x` and `g`. They may be
coded differently, since all the dummies of g span what the constant and g's contrasts do.

A *piece* is the columns of a term that share one monomial. A *dependence* says that the stable form
of one piece draws on others. These follow from the layout; `stable_basis.py` gives them numbers.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from polyformula.design.matrix.layout import ColumnLayout, Monomial, TermColumns
from polyformula.values.kinds import Integers

Categories: TypeAlias = tuple[tuple[int, bool], ...]  # (variable, full) for factors and bases


class Piece(NamedTuple):
    powers: Monomial  # not merged: x:I(x^2) has two entries
    coding: Categories
    columns: Integers


class Dependence(NamedTuple):
    target: Piece
    sources: tuple[Piece, ...]
    steps: tuple[tuple[int, int, int], ...]  # (atom, power, lowered power)

    @property
    def is_direct(self) -> bool:
        return self.sources[0].coding == self.target.coding


@dataclass(frozen=True, slots=True, eq=False)
class Lowering:
    terms: tuple[TermColumns, ...]  # the layout's, with their re-expressed atoms marked
    degrees: dict[int, int]  # the highest power of each re-expressed atom
    column_degrees: Integers
    is_triangular: bool
    is_additive: bool  # whether each atom is a term of its own, with no power or product
    crosses_curves: bool  # whether an atom with powers is in an interaction
    # A dependence's weight is the product of its column of `steps`, which index a table of 1 and
    # then each atom's polynomial coefficients, by power and lowered power.
    steps: Integers
    # For one that lowers a single power by one, its place in a table of 0 and each atom's powers.
    slopes: Integers
    direct: Integers  # rows: source column, target column, dependence
    recoded: tuple[tuple[int, Dependence], ...]


@lru_cache(maxsize=512)
def plan_lowering(layout: ColumnLayout) -> Lowering | None:
    pieces = [list(_pieces(layout, term)) for term in layout.terms]
    finder = _Finder([piece for term in pieces for piece in term])
    terms, dependences = [], []
    for term, own in zip(layout.terms, pieces):
        atoms = frozenset(atom for piece in own for atom, _ in piece.powers)
        found = finder.dependences(own, atoms)
        if found is None:
            candidates, atoms = sorted(atoms), frozenset()
            for atom in candidates:
                atoms |= {atom} if finder.dependences(own, atoms | {atom}) else set()
            found = finder.dependences(own, atoms) or []
        dependences += found
        parts = [
            part._replace(reexpressed=atoms & _atoms_of(layout, part.variable))
            for part in term.parts
        ]
        terms.append(term._replace(parts=tuple(parts)))
    return (
        _tabulate(layout, tuple(terms), dependences)
        if any(dependence.steps for dependence in dependences)
        else None
    )


def _atoms_of(layout: ColumnLayout, variable: int) -> set[int]:
    return {atom for monomial in layout.shapes[variable].monomials for atom, _ in monomial}  # type: ignore[union-attr]


def _pieces(layout: ColumnLayout, term: TermColumns) -> Iterator[Piece]:
    monomials = [layout.shapes[part.variable].monomials for part in term.parts]  # type: ignore[union-attr]
    coding = tuple(part[:2] for part, own in zip(term.parts, monomials) if not own)
    choices = itertools.product(*[own for own in reversed(monomials) if own])
    for chosen, columns in zip(choices, term.positions([bool(own) for own in monomials])):
        yield Piece(sum(chosen, ()), coding, columns)


def _merged(powers: Monomial) -> Monomial:
    totals: Counter[int] = Counter()
    for atom, power in powers:
        totals[atom] += power
    return tuple(sorted((+totals).items()))


def _effects(coding: Categories) -> set[frozenset[int]]:
    """The pure main effects and interactions that columns of this coding span."""
    choices = [((), (variable,)) if full else ((variable,),) for variable, full in coding]
    return {frozenset(sum(chosen, ())) for chosen in itertools.product(*choices)}


class _Finder:
    def __init__(self, pieces: list[Piece]):
        self._most = 4 * len(pieces)
        self._by_monomial: defaultdict[Monomial, dict[Categories, Piece]] = defaultdict(dict)
        for piece in pieces:
            self._by_monomial[_merged(piece.powers)].setdefault(piece.coding, piece)

    def dependences(self, pieces: list[Piece], atoms: frozenset[int]) -> list[Dependence] | None:
        """All that these pieces draw on if `atoms` are re-expressed; None if some is absent."""
        dependences = []
        for piece in pieces:
            fixed = tuple(pair for pair in piece.powers if pair[0] not in atoms)
            moving = [pair for pair in piece.powers if pair[0] in atoms]
            if math.prod(power + 1 for _, power in moving) > self._most:
                return None
            options = [[(atom, k, lower) for lower in range(k, -1, -1)] for atom, k in moving]
            for order, steps in enumerate(itertools.product(*options)):
                monomial = _merged(fixed + tuple((atom, lower) for atom, _, lower in steps))
                sources = self._sources(monomial, piece.coding) if order else (piece,)
                if not sources:
                    return None
                dependences.append(Dependence(piece, sources, steps))
        return dependences

    def _sources(self, monomial: Monomial, coding: Categories) -> tuple[Piece, ...]:
        candidates = self._by_monomial.get(monomial, {})
        if coding in candidates:
            return (candidates[coding],)
        wanted, sources = _effects(coding), []
        for piece in candidates.values():
            if offered := wanted & _effects(piece.coding):
                wanted -= offered
                sources.append(piece)
        return () if wanted else tuple(sources)


def _tabulate(
    layout: ColumnLayout, terms: tuple[TermColumns, ...], dependences: list[Dependence]
) -> Lowering:
    degrees: dict[int, int] = {}
    for atom, power, _ in (step for dependence in dependences for step in dependence.steps):
        degrees[atom] = max(degrees.get(atom, 0), power)
    sizes = [(degree + 1) * (degree + 2) // 2 for degree in degrees.values()]
    step_starts = dict(zip(degrees, itertools.accumulate(sizes, initial=1)))
    slope_starts = dict(zip(degrees, itertools.accumulate(degrees.values(), initial=0)))

    steps = np.zeros(
        (max(len(dependence.steps) for dependence in dependences), len(dependences)), np.intp
    )
    slopes = np.zeros(len(dependences), np.intp)
    column_degrees = np.zeros(layout.width, np.intp)
    direct, is_triangular = [], True
    for number, dependence in enumerate(dependences):
        target, sources = dependence.target.columns, dependence.sources
        column_degrees[target] = sum(power for _, power in dependence.target.powers)
        for place, (atom, power, lower) in enumerate(dependence.steps):
            steps[place, number] = step_starts[atom] + power * (power + 1) // 2 + lower
        lowered = [
            (atom, power) for atom, power, lower in dependence.steps for _ in range(power - lower)
        ]
        if len(lowered) == 1:
            slopes[number] = slope_starts[lowered[0][0]] + lowered[0][1]
        if dependence.is_direct:
            direct.append([sources[0].columns, target, np.full(len(target), number)])
            is_triangular &= bool((sources[0].columns <= target).all())
        else:
            is_triangular &= max(source.columns.max() for source in sources) < target.min()
    crosses_curves = any(
        degrees.get(atom, 0) > 1 and (target.coding or len(target.powers) > 1)
        for target, _, _ in dependences
        for atom, _ in target.powers
    )
    recoded = tuple(pair for pair in enumerate(dependences) if not pair[1].is_direct)
    is_additive = column_degrees.max() == 1 and not any(
        target.coding for target, _, _ in dependences if target.powers
    )
    outline = terms, degrees, column_degrees, bool(is_triangular), is_additive, crosses_curves
    return Lowering(*outline, steps, slopes, np.hstack(direct), recoded)
