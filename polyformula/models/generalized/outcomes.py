"""The response as a family reads it, and how well some means fit it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, warn
from polyformula.models.generalized.families import Family
from polyformula.models.generalized.links import PROBABILITY_LINKS
from polyformula.models.linear.fit import numeric_response
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import without_unused
from polyformula.values.kinds import Array, Factor, Floats, computed, numbers

_WHOLE = 1e-3  # how near a count must be to a whole number


@dataclass(eq=False)
class Outcomes:
    family: Family
    values: Floats  # for the binomial families, proportions
    weights: Floats | None  # the prior weights, times any `trials`
    trials: Floats | None = None  # of a two-column response

    @cached_property
    def mean(self) -> float:
        weights = self.weights
        return float(
            self.values.mean() if weights is None else self.values @ weights / weights.sum()
        )

    @cached_property
    def total_deviance(self) -> float:
        """About the mean."""
        with np.errstate(all="ignore"):
            deviance = self.deviance(np.float64(self.mean))
        return max(deviance, 0.0) if math.isfinite(deviance) else 0.0

    def deviance(self, means: Any) -> float:
        if self.family.distribution == "binomial":
            return 2 * float(self._binomial_divergences(means).sum())
        return float(self.family.statsmodels.deviance(self.values, means, self._weights_or_one))

    def deviance_residuals(self, means: Floats) -> Floats:
        if self.family.distribution == "binomial":
            squares = 2 * np.maximum(self._binomial_divergences(means), 0)
            return np.copysign(np.sqrt(squares), self.values - means)
        return self.family.statsmodels.resid_dev(self.values, means, self._weights_or_one)

    def _binomial_divergences(self, means: Any) -> Floats:
        # statsmodels clips its binomial deviance and variance, which is slow on small fits.
        y = self.values
        if self._failures is not None:
            return self.weighted(-np.log(np.abs(self._failures - means)))
        return self.weighted(special.rel_entr(y, means) + special.rel_entr(1 - y, 1 - means))

    @cached_property
    def _failures(self) -> Floats | None:
        """1 - y, if every response is 0 or 1, when one logarithm a row will do."""
        failures = 1 - self.values
        return None if np.count_nonzero(failures * self.values) else failures

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def starting_means(self) -> Floats:
        """R's: the responses, moved off the ends of their range."""
        if self.family.distribution == "binomial":
            trials = self._weights_or_one if self.trials is None else self.trials
            return (trials * self.values + 0.5) / (trials + 1)
        return self.values + 0.1 if self.family.distribution == "poisson" else self.values

    def log_likelihood(self, means: Floats, deviance: float) -> float:
        """For the binomial, Poisson and Gamma families, whose weights count as repeats."""
        if self.family.family == "binomial" and self.weights is None and self._failures is not None:
            return -deviance / 2
        y, weights = self.values, np.broadcast_to(self._weights_or_one, self.values.shape)
        if self.family.family == "binomial":
            return self._binomial_log_likelihood(means, weights)
        if self.family.family == "poisson" and not _are_whole(y[weights > 0], 1e-7):
            return -math.inf
        scale = deviance / weights.sum() if self.family.family == "Gamma" else 1.0
        with np.errstate(all="ignore"):
            return float(self.family.statsmodels.loglike_obs(y, means, scale=scale) @ weights)

    def _binomial_log_likelihood(self, means: Floats, weights: Floats) -> float:
        # statsmodels keeps the trials in the family, and does not round counts as R does.
        trials = self.trials if self.trials is not None and self.trials.max() > 1 else weights
        counts, successes = np.rint(trials), np.rint(trials * self.values)
        failures = counts - successes
        logs = successes * np.log(means) + failures * np.log1p(-means)
        if counts.max() > 1:
            logs -= np.log1p(counts) + special.betaln(successes + 1, failures + 1)
        return float(logs @ (weights / np.where(trials > 0, trials, 1)))

    @property
    def _weights_or_one(self) -> Any:
        return 1.0 if self.weights is None else self.weights


def read_outcomes(frame: ModelFrame, family: Family) -> Outcomes:
    if family.distribution == "binomial" and frame.terms.response is not None:
        return _binomial_outcomes(frame, family)
    values = numeric_response(frame)
    if family.distribution == "poisson":
        _require(frame, values >= 0, f"The {family.family} family needs counts of 0 or more")
    if family.family == "poisson" and not _are_whole(values, 1e-7):
        warn(
            "The poisson response is not whole numbers, so the AIC is infinite. For a rate, model "
            "the count with offset(log(exposure)); otherwise use quasipoisson."
        )
    if family.family == "Gamma":
        _require(frame, values > 0, "The Gamma family needs a response above 0")
    outcomes = Outcomes(family, values, frame.weights)
    if family.link in PROBABILITY_LINKS and not 0 < outcomes.mean < 1:
        raise _refusal(frame, f"The {family.link} link needs a response between 0 and 1.")
    return outcomes


def _binomial_outcomes(frame: ModelFrame, family: Family) -> Outcomes:
    value, weights, trials = computed(frame.values[0]), frame.weights, None
    if isinstance(value, Factor):
        values = _successes(frame, without_unused(value))
    elif isinstance(value, Array) and value.shape[1] > 1:
        if value.shape[1] > 2:
            raise _refusal(frame, "A binomial response has two columns: successes and failures.")
        counts = numbers(value).copy()
        _require(frame, (counts >= 0).all(axis=1), "Successes and failures must be 0 or more")
        trials = counts[:, 0] + counts[:, 1]
        values = counts[:, 0] / np.where(trials > 0, trials, 1)
        weights = trials if weights is None else trials * weights
        if not weights.any():
            raise _refusal(frame, "There are no rows to fit: none has a success or a failure.")
    else:
        values = numeric_response(frame)
        values = values if weights is None else np.where(weights > 0, values, 0.0)
        rule = "Unless it is cbind(successes, failures), a binomial response must be from 0 to 1"
        _require(frame, (values >= 0) & (values <= 1), rule)
    if trials is None:
        counts = values if weights is None else values * weights
    if family.family == "binomial" and not _are_whole(counts, _WHOLE):
        warn(
            "The numbers of successes are not whole. For proportions, give the numbers of trials "
            "as `weights`; otherwise use quasibinomial."
        )
    return Outcomes(family, values, weights, trials)


def _successes(frame: ModelFrame, factor: Factor) -> Floats:
    label, levels = frame.terms.variable_labels[0], factor.levels
    if factor.is_text:
        raise _refusal(
            frame,
            f"The response is text. Say which value is a success, as in I({label} == "
            f"'{levels[-1]}'), or write factor({label}), whose first level is failure.",
        )
    if len(levels) > 2:
        warn(f"{label} has {len(levels)} levels: '{levels[0]}' is failure, and all others success.")
    return (factor.codes > 0).astype(float)


def _are_whole(values: Floats, tolerance: float) -> bool:
    return bool(np.abs(values - np.rint(values)).max() <= tolerance)


def _require(frame: ModelFrame, holds: Any, rule: str) -> None:
    if not holds.all():
        raise _refusal(frame, f"{rule}, which fails in row {frame.labels[holds.argmin()]}.")


def _refusal(frame: ModelFrame, message: str) -> PolyformulaError:
    return error_at(frame.terms.variables[0], message)
