"""Intervals for every parameter of a mixed model: by profiling its likelihood, or by simulation."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from polyformula.errors import quietly
from polyformula.models.mixed.effects import deviations_and_correlations
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.mixed.search import bobyqa
from polyformula.solver.rows import Floats
from polyformula.text.progress import progress


class Parameter(NamedTuple):
    name: str
    value: float
    step: float  # about a standard error
    lower: float = 0.0
    upper: float = math.inf


def variance_parameters(fit: GroupedModel) -> list[Parameter]:
    """Each term's standard deviations and correlations, and then any σ."""
    found, sigma = [], math.sqrt(fit.dispersion)
    for term in fit.random.terms:
        deviations, correlations = deviations_and_correlations(fit.covariance_of(term))
        names, group, size = term.names, term.bar.group, len(term.levels)
        floors = sigma * np.linalg.norm(fit.random.unscaling[term.effects], axis=1)
        steps = np.sqrt(deviations**2 / (2 * size) + floors**2 / (2 * fit.frame.count))
        found += [Parameter(f"sd_{x}|{group}", *y) for x, *y in zip(names, deviations, steps)]
        for i, j in combinations(range(len(names)), 2):
            value = float(np.clip(np.nan_to_num(correlations[i, j]), -1, 1))
            found.append(Parameter(f"cor_{names[j]}.{names[i]}|{group}", value, size**-0.5, -1, 1))
    if not fit.family.has_known_dispersion:
        found.append(Parameter("sigma", sigma, sigma / math.sqrt(2 * fit.frame.count)))
    return found


def theta_of(fit: GroupedModel, values: Floats, sigma: float) -> Floats:
    """From values in the order of `variance_parameters`."""
    root, remaining = np.zeros(fit.random.scaling.shape), iter(values)
    for term in fit.random.terms:
        deviations = np.array([[next(remaining)] for _ in term.names])
        correlations = np.eye(len(deviations)) * (1 + 1e-12)
        for i, j in combinations(range(len(deviations)), 2):
            correlations[j, i] = next(remaining)
        root[term.effects, term.effects] = deviations * np.linalg.cholesky(correlations) / sigma
    return (fit.random.scaling @ root)[fit.random.places]


def profile_bounds(
    fit: GroupedModel, deviance_function: Callable[..., Any], places: Sequence[int], level: float
) -> Floats:
    """Places count the variance parameters, and then the coefficients that were kept."""
    variances, bounds = variance_parameters(fit), []
    reach = float(special.ndtri((1 + level) / 2))
    for place in progress(places, "confint"):
        coefficient = max(place - len(variances), 0)
        deviance, count = deviance_function(coefficient, place >= len(variances))
        shifts = [Parameter("", 0.0, 1.0, -math.inf)] * count
        ends = _profile_ends(deviance, variances + shifts, min(place, len(variances)), reach)
        if place >= len(variances):
            row = fit.kept[coefficient]
            ends = fit.estimates[row] + ends * fit.unscaled_errors[row] * math.sqrt(fit.dispersion)
        bounds.append(ends)
    return np.reshape(bounds, (-1, 2))


def _profile_ends(
    deviance: Callable[[Floats], float], parameters: list[Parameter], place: int, reach: float
) -> Floats:
    """Where the root of the rise in deviance is `reach`, with the others at their best."""
    from scipy.optimize import brentq

    centre, step, limits = *parameters[place][1:3], parameters[place][3:]
    best, *others = np.array([parameter[1:] for parameter in parameters]).T
    steps, lower, upper = np.delete(others, place, axis=1)
    least, known = deviance(best), {centre: (-reach, np.delete(best, place))}

    def excess(value: float) -> float:
        if value not in known:
            start = known[min(known, key=lambda other: abs(other - value))][1]
            found = bobyqa(
                lambda x: deviance(np.concatenate([x[:place], [value], x[place:]])),
                *(start, steps / 2, 1e-4, lower, upper),
            )
            known[value] = math.sqrt(np.clip(found.value - least, 0, 100)) - reach, found.point
        return known[value][0]

    ends = np.array(limits, float)
    for side, sign in enumerate((-1, 1)):
        inner = centre
        for outer in (centre + sign * reach * step * 1.6 ** np.arange(-1, 13)).clip(*limits):
            if excess(outer) > 0:
                ends[side] = brentq(excess, inner, outer, xtol=1e-6 * step)
                break
            inner = outer
    return ends


def bootstrap_bounds(refit: Callable[..., Any], responses: list[Floats], level: float) -> Floats:
    """Percentiles of fits to simulated responses, interpolated as boot.ci does."""
    with quietly():
        fits = map(refit, progress(responses, "confint"))
        replicates = [[*(x.value for x in variance_parameters(fit)), *fit.fixef()] for fit in fits]
    scores = special.ndtri(np.linspace(0, 1, len(responses) + 2)[1:-1])
    wanted = special.ndtri([(1 - level) / 2, (1 + level) / 2])
    return np.array([np.interp(wanted, scores, x) for x in np.sort(replicates, axis=0).T])
