"""`simulate`: new responses from a fit."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import count
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.random.distributions import rbinom, rgamma, rnorm, rpois
from polyformula.functions.random.stream import STREAM, random_seed, seeded_apart
from polyformula.models.families.distributions import BINOMIAL, GAMMA, NORMAL
from polyformula.models.families.outcomes import are_whole
from polyformula.models.protocols.fitted import FitWithValues
from polyformula.values.coercion import text_of, without_unused
from polyformula.values.indexing import with_row_names
from polyformula.values.kinds import Array, Factor, Floats, List, with_attribute
from polyformula.values.limits import check_size


@r_function("simulate", package="stats", effects=Effect.DRAWS)
def simulate(
    object: FitWithValues, nsim: int = 1, seed: int | None = None, *, re_form: object = "NA"
) -> pd.DataFrame:
    """Draw responses from a fit, as R does: a column for each of `nsim` simulations.

    A `seed` serves this call alone, and the stream then goes on as it would have. A response of
    successes and failures gets two columns a simulation. A mixed model draws new random effects,
    but for those that `re_form` names.
    """
    check_size(object.frame.count * count(nsim, "nsim", 1), "simulate()")
    fit, names = object, [f"sim_{k + 1}" for k in range(nsim)]
    if fit.frame.omitted and len(fit.frame.by_row(fit.fitted_array)) > fit.frame.count:
        departs_from_r("Rows that na.exclude dropped take no random numbers, so the draws differ.")
    if not (own := getattr(type(fit), "draws", None)) and str(re_form) != "NA":
        raise PolyformulaError("`re_form` is for a mixed model.")
    kinds = List([text_of([x]) for x in ("Mersenne-Twister", "Inversion", STREAM.sampler)])
    # As an Array, since pandas compares the `attrs` of frames that it joins.
    state = (
        random_seed() if seed is None else with_attribute(np.array([float(seed)]), "kind", kinds)
    )
    with nullcontext() if seed is None else seeded_apart(seed):
        draws = (own(fit, nsim, re_form) if own else _draws(fit, nsim)).reshape(nsim, -1).T
    response = fit.frame.values[0]
    if isinstance(response, Array) and response.shape[1:] == (2,):
        totals = fit.outcomes.trials[:, None]  # type: ignore[attr-defined]
        successes = np.rint(draws * totals)
        draws = np.stack([successes, totals - successes], -1).reshape(len(draws), -1)
        ends = [x or k for k, x in enumerate(response.names or ("", ""), 1)]
        names = [f"{name}.{end}" for name in names for end in ends]
    table = with_row_names(fit.frame.by_row(draws, names))
    if isinstance(response, Factor):
        kind = pd.CategoricalDtype(list(without_unused(response).levels[:2]))
        table = table.fillna(-1).astype(int).apply(pd.Categorical.from_codes, dtype=kind)
    table.attrs["seed"] = with_attribute(state, "kind", None) if seed is None else state
    return table


def _draws(fit: Any, nsim: int) -> Floats:
    family, means, size = fit.family, fit.fitted_array, nsim * fit.frame.count
    weights = np.ones(len(means)) if fit.case_weights is None else fit.case_weights
    if family.is_quasi or family.fits_dispersion or family.family == "inverse.gaussian":
        raise PolyformulaError(f"simulate() cannot draw from the {family.family} family.")
    if not weights.all() or not fit.df_residual:
        raise PolyformulaError("simulate() needs weights above 0, and residual degrees of freedom.")
    if family.distribution is NORMAL:
        return rnorm(size, means, np.sqrt(fit.dispersion / weights))
    if family.distribution is GAMMA:
        shapes = _gamma_shape(fit.deviance, weights) * weights
        return rgamma(size, shapes, shapes / means)
    if family.distribution is BINOMIAL:
        trials = weights if fit.outcomes.trials is None else fit.outcomes.trials
        if not are_whole(trials) or (isinstance(fit.frame.values[0], Factor) and trials.max() > 1):
            raise PolyformulaError("simulate() needs a whole number of trials, and 1 for a factor.")
        return rbinom(size, np.rint(trials), means) / np.tile(trials, nsim)
    if hasattr(fit, "theta"):
        return rpois(size, np.tile(means, nsim) * rgamma(size, fit.theta) / fit.theta)
    return rpois(size, means)


def _gamma_shape(deviance: float, weights: Floats) -> float:
    """By maximum likelihood. It is between one and two times the rows over the deviance."""
    from scipy.optimize import brentq

    def score(shape: float) -> float:
        return weights @ (np.log(shape * weights) - special.digamma(shape * weights)) - deviance / 2

    return brentq(score, *np.array([0.5, 2.5]) * len(weights) / deviance, rtol=1e-14)
