"""The random effects of a model on its rows, and the parameters θ of their covariance.

θ holds the lower triangle of each term's Λ, by columns, and the term's covariance is σ²ΛΛ'. Here a
term's columns are made orthonormal, so that θ is as well scaled for `(year | g)` as for any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from polyformula.design.evaluation.recipe import Read
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import Blueprint, learn
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import combinations, identifiers
from polyformula.models.mixed.bars import Bar
from polyformula.models.mixed.elimination import EliminationPlan, Levels, column_count, split_terms
from polyformula.solver.rows import Floats, Integers
from polyformula.syntax.deparse import deparse
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import as_factor, level_codes, without_unused
from polyformula.values.columns import Columns
from polyformula.values.kinds import Factor, Value

MAX_CROSSED = 8_000  # their dense matrix takes 0.5 GB, and some seconds to factorise
MAX_PARAMETERS = 210  # of one term with 20 effects


@dataclass(eq=False)
class GroupTerm:
    bar: Bar
    blueprint: Blueprint
    columns: Floats  # effects by rows, as written
    codes: Integers
    levels: Sequence[str]
    effects: slice  # among those of all terms

    @property
    def names(self) -> list[str]:
        return self.blueprint.names

    def _new_groups(self, table: Columns) -> tuple[Integers, Sequence[str]]:
        recipe, variables = self.blueprint.recipe, self.blueprint.terms.variables
        steps, slots = list(recipe.steps), []
        for node in self.bar.factors:
            if (slot := self.blueprint.slots[variables.index(node)]) is None:
                raise error_at(node, "This group cannot be computed for new data.")
            if isinstance(step := steps[slot], Read) and isinstance(step.fitted_on, Factor):
                # An ordered factor could take no new level.
                steps[slot] = step._replace(fitted_on=replace(step.fitted_on, ordered=False))
            slots.append(slot)
        return _grouping(replace(recipe, steps=steps).replay(slots, table)[0], self.bar.separator)

    def for_new_rows(self, table: Columns, values: Floats, allows_new: bool) -> Floats:
        """The term's share of a prediction, given its effects by its levels."""
        blueprint, (codes, levels) = self.blueprint, self._new_groups(table)
        places = level_codes(levels, self.levels)
        if -1 in places and not allows_new:
            raise PolyformulaError(
                f"{self.bar.group} has the new level '{levels[places.index(-1)]}'. To predict for "
                'a typical group, give allow_new_levels=True or re_form="NA".'
            )
        known = np.column_stack([values, np.zeros(len(values))])[:, [*places, -1]]
        known[:, -1] = 0 if allows_new else np.nan  # for a group that is missing
        rows = blueprint.new_rows(table)
        return rows._replace(offset=None).completed((rows.design.matrix() * known.T[codes]).sum(1))


def _grouping(values: Sequence[Value], separator: str) -> tuple[Integers, Sequence[str]]:
    factors = [without_unused(as_factor(identifiers(value))) for value in values]
    if any(len(factor) != len(value) for factor, value in zip(factors, values)):
        raise PolyformulaError("A group must be a vector, not a matrix.")
    codes, levels = combinations(factors, separator)
    return codes.astype(np.intp), levels


def group_of(
    frame: ModelFrame, nodes: Sequence[object], separator: str
) -> tuple[Integers, Sequence[str]]:
    """Each row's code, and the combinations of these variables that occur."""
    return _grouping([frame.values[frame.terms.variables.index(node)] for node in nodes], separator)


class RandomDesign:
    def __init__(self, frame: ModelFrame, bars: Sequence[Bar], is_sorted: bool = True):
        groups = {bar.factors: bar.separator for bar in bars}
        found = {factors: group_of(frame, factors, mark) for factors, mark in groups.items()}
        sizes = [len(found[bar.factors][1]) for bar in bars]
        if is_sorted and sizes != sorted(sizes, reverse=True):  # R's order, ties included
            bars = [bars[k] for k in np.argsort(sizes, kind="stable")[::-1]]
        self.terms: list[GroupTerm] = []
        count = 0
        for bar in bars:
            blueprint, design = learn(replace(frame, terms=bar.effects))
            blueprint, effects = blueprint.as_written(), slice(count, count := count + design.width)
            if not design.width:
                raise error_at(bar.written, "This term has no effects. For intercepts, write 1.")
            if (wanted := design.width * (design.width + 1) // 2) > MAX_PARAMETERS:
                raise error_at(
                    bar.written,
                    f"This term has {wanted} variances and correlations, and the limit is "
                    f"{MAX_PARAMETERS}. For a factor f within g, write (1 | g) + (1 | g:f).",
                )
            columns = blueprint.design(design.inputs).matrix().T
            self.terms.append(GroupTerm(bar, blueprint, columns, *found[bar.factors], effects))
        self.levels = [Levels(t.codes, len(t.levels), range(count)[t.effects]) for t in self.terms]
        chain, crossed = split_terms(self.levels)
        if column_count(crossed) > MAX_CROSSED:
            raise PolyformulaError(
                f"The terms that are crossed with the largest have {column_count(crossed):,} "
                f"effects, and the limit is {MAX_CROSSED:,}. If the groups are nested, write "
                "(1 | a/b). To absorb many levels as fixed effects, use feols()."
            )
        self.plan = EliminationPlan(chain, crossed)
        self.scaling, self.unscaling = np.zeros((2, count, count))
        self.effects = np.empty((count, frame.count))
        for term in self.terms:
            block = term.effects, term.effects
            self.scaling[block] = scaling = _lower_root(term.columns)
            self.unscaling[block] = np.tril(np.linalg.inv(scaling))
            self.effects[term.effects] = self.unscaling[block].T @ term.columns
        places = [(i, j) for *_, own in self.levels for j in own for i in range(j, own.stop)]
        self.places = tuple(np.array(places, np.intp).reshape(-1, 2).T)
        self._flat_places = self.places[0] * count + self.places[1]
        self.is_diagonal = self.places[0] == self.places[1]
        self._shares = np.array([size / frame.count for _, size, own in self.levels for _ in own])

    def root(self, theta: Floats) -> Floats:
        root = np.zeros(self.scaling.shape)
        root.put(self._flat_places, theta)  # which takes as many as it needs
        return root

    def from_written(self, theta: Floats) -> Floats:
        """θ, from R's, which is for the columns as they were written."""
        return (self.scaling @ self.root(theta))[self.places]

    def written_root(self, theta: Floats) -> Floats:
        root = self.unscaling @ self.root(theta)
        return root * np.where(root.diagonal() < 0, -1, 1) + 0.0

    def scales(self, theta: Floats) -> Floats:
        """How far each element of θ must move for the criterion to bend."""
        return np.sqrt(self.root(theta).diagonal() ** 2 + self._shares)[self.places[0]]

    def distant_sizes(self) -> list[float]:
        """Of θ at a second optimum, where terms with nearly the same columns cancel each other.

        The intercept and the slope of `(year || g)` are such terms.
        """
        found = []
        for term in self.terms:
            shared = [self.effects[x.effects] for x in self.terms if x.codes is term.codes]
            if len(shared) > 1:
                spans = np.linalg.svd(np.vstack(shared), compute_uv=False)
                found.append(spans[0] / max(spans[-1], 1e-300))
        return sorted({size for size in found if 10 < size < 1e8})

    def product(self, effects: Sequence[Floats]) -> Floats | float:
        """Zb, for the orthonormal columns, given each term's effects by its levels."""
        pairs = zip(self.terms, effects)
        return sum(z * b[t.codes] for t, own in pairs for z, b in zip(self.effects[t.effects], own))

    def check_sizes(self, count: int, has_residual: bool) -> None:
        """With a residual variance, an effect for each row could not be told from it."""
        for term in self.terms:
            size, group = len(term.levels), term.bar.group
            if size < 2:
                problem = f"{group} has one level, so nothing varies between its groups."
            elif size == count and has_residual:
                problem = (
                    f"{group} has a level for each of the {count} rows, so its variance cannot be "
                    "told from the residual one. Drop the term, or use a coarser group."
                )
            elif size * len(term.names) + has_residual > count:
                problem = (
                    f"{deparse(term.bar.node)} has {size * len(term.names)} random effects for "
                    f"{count} rows, which cannot determine their variances. Drop a slope."
                )
            else:
                continue
            raise error_at(term.bar.written, problem)


def _lower_root(columns: Floats) -> Floats:
    """A lower triangle S for which the columns are S' times orthonormal ones, if they can be."""
    products = (columns @ columns.T)[::-1, ::-1] / columns.shape[1]
    sizes = products.diagonal()
    ridge = np.diag(np.where(sizes > 0, sizes * 1e-12, 1)) * (len(sizes) > 1 or not sizes.all())
    return linalg.cholesky(products + ridge)[::-1, ::-1]
