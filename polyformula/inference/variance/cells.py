"""The cells of a term of factors, and the means that a sequential fit gives them."""

import math

import numpy as np

from polyformula.design.matrix.rows import Inputs
from polyformula.models.linear.anova import sequential_sums
from polyformula.models.protocols.factorised import Factorised
from polyformula.solver.rows import multiply
from polyformula.values.kinds import Floats, Integers
from polyformula.values.limits import check_size


def factor_terms(fit: Factorised) -> list[str]:
    """Those that consist of factors, and are not wholly aliased."""
    factors, present = {*map(fit.terms.column_names.index, fit.xlevels)}, sequential_sums(fit)[0]
    pairs = zip(fit.terms.labels, fit.terms.terms)
    return [label for label, term in pairs if factors.issuperset(term) and label in present]


def has_covariate(fit: Factorised) -> bool:
    return len(factor_terms(fit)) < len(sequential_sums(fit)[0])


def term_levels(fit: Factorised, term: int) -> list[list[str]]:
    return [fit.xlevels[fit.terms.column_names[k]] for k in fit.terms.terms[term]]


def cells_in(inputs: Inputs, fit: Factorised, term: int) -> Integers:
    """Each row's cell. The first factor varies fastest."""
    codes = [inputs.parts[k] for k in fit.terms.terms[term]]
    return np.ravel_multi_index(codes, list(map(len, term_levels(fit, term))), order="F")


def cell_means(fit: Factorised, term: int, with_margins: bool) -> tuple[Floats, Floats]:
    """Each cell's mean of what the term explains, or it and its margins; and the cell's weight."""
    terms, qr, weights = fit.terms, fit.factorisation, fit.frame.weights
    count = math.prod(map(len, term_levels(fit, term)))
    check_size(count, terms.labels[term], unit="cells")
    margins = [k + 1 for k in range(len(terms.terms)) if with_margins and terms.contains(term, k)]
    used = np.isin(fit.blueprint.layout.assign[qr.kept], [term + 1, *margins])
    explained = multiply(fit.design, qr.whitener @ (qr.effects * used))
    cells = cells_in(fit.design.inputs, fit, term)
    sizes = np.bincount(cells, weights, count)
    totals = np.bincount(cells, explained if weights is None else explained * weights, count)
    return totals / np.where(sizes > 0, sizes, np.nan), sizes
