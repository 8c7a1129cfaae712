"""The response, as each distribution reads and checks it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, warn
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import without_unused
from polyformula.values.kinds import Array, Factor, Floats, computed, kind_of, numbers

_WHOLE = 1e-3  # how near a number of successes must be to a whole number


@dataclass(eq=False)
class Outcomes:
    values: Floats  # for the binomial families, proportions
    weights: Floats | None  # the prior weights, times any `trials`
    start: Floats  # R's first means: the values, moved off the ends of their range
    trials: Floats | None = None  # of a two-column response

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @cached_property
    def failures(self) -> Floats | None:
        """1 - y, if every response is 0 or 1."""
        failures = 1 - self.values
        return None if np.count_nonzero(failures * self.values) else failures

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """The distinct values, and the total weight of each."""
        distinct, places = np.unique(self.values, return_inverse=True)
        return distinct, np.bincount(places, self.all_weights)

    @property
    def all_weights(self) -> Floats:
        return np.broadcast_to(1.0 if self.weights is None else self.weights, self.values.shape)

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights


def numeric_response(frame: ModelFrame) -> Floats:
    if frame.terms.response is None:
        raise error_at(frame.terms.formula, 'The formula needs a response, as in "y ~ x".')
    value, label = frame.values[0], frame.terms.variable_labels[0]
    if isinstance(value, Factor):
        raise refusal(
            frame,
            f"The response {label} is {kind_of(value)}, and least squares needs numbers. For two "
            "outcomes, use glm(..., family=binomial).",
        )
    response = numbers(value)
    if response.size != len(response):
        raise refusal(frame, "A matrix response is for lm(), aov() and manova(). Fit each column.")
    return response.ravel()


def read_measurements(frame: ModelFrame, is_quasi: bool) -> Outcomes:
    values = numeric_response(frame)
    return Outcomes(values, frame.weights, values)


def read_amounts(frame: ModelFrame, is_quasi: bool) -> Outcomes:
    outcomes = read_measurements(frame, is_quasi)
    _require(frame, outcomes.values > 0, "This family needs a response above 0")
    return outcomes


def read_counts(frame: ModelFrame, is_quasi: bool) -> Outcomes:
    values = numeric_response(frame)
    _require(frame, values >= 0, "This family needs counts of 0 or more")
    if not (is_quasi or are_whole(values)):
        warn(
            "The poisson response is not whole numbers, so the AIC is infinite. For a rate, model "
            "the count with offset(log(exposure)); otherwise use quasipoisson."
        )
    return Outcomes(values, frame.weights, values + 0.1)


def read_spread_counts(frame: ModelFrame, is_quasi: bool) -> Outcomes:
    values = read_counts(frame, is_quasi=True).values
    if not are_whole(values):
        warn("The response is not whole numbers. For a rate, use offset(log(exposure)).")
    return Outcomes(values, frame.weights, values + (values == 0) / 6)


def read_proportions(frame: ModelFrame, is_quasi: bool) -> Outcomes:
    value = None if frame.terms.response is None else computed(frame.values[0])
    weights, trials = frame.weights, None
    if isinstance(value, Factor):
        values = _successes(frame, without_unused(value))
    elif isinstance(value, Array) and value.shape[1] > 1:
        if value.shape[1] > 2:
            raise refusal(frame, "A binomial response has two columns: successes and failures.")
        counts = numbers(value)
        _require(frame, (counts >= 0).all(axis=1), "Successes and failures must be 0 or more")
        trials = counts[:, 0] + counts[:, 1]
        values = counts[:, 0] / np.where(trials > 0, trials, 1)
        weights = trials if weights is None else trials * weights
        if not weights.any():
            raise refusal(frame, "There are no rows to fit: none has a success or a failure.")
    else:
        values = numeric_response(frame)
        values = values if weights is None else np.where(weights > 0, values, 0.0)
        rule = "Unless it is cbind(successes, failures), a binomial response must be from 0 to 1"
        _require(frame, (values >= 0) & (values <= 1), rule)
    sizes = trials if trials is not None else 1.0 if weights is None else weights
    if not (is_quasi or are_whole(values * sizes if trials is None else counts, _WHOLE)):
        warn(
            "The numbers of successes are not whole. For proportions, give the numbers of trials "
            "as `weights`; otherwise use quasibinomial."
        )
    return Outcomes(values, weights, (sizes * values + 0.5) / (sizes + 1), trials)


def _successes(frame: ModelFrame, factor: Factor) -> Floats:
    label, levels = frame.terms.variable_labels[0], factor.levels
    if factor.is_text:
        raise refusal(
            frame,
            f"The response is text. Say which value is a success, as in I({label} == "
            f"'{levels[-1]}'), or write factor({label}), whose first level is failure.",
        )
    if len(levels) > 2:
        warn(f"{label} has {len(levels)} levels: '{levels[0]}' is failure, and all others success.")
    return (factor.codes > 0).astype(float)


def are_whole(values: Floats, tolerance: float = 1e-7) -> bool:
    return bool(np.abs(values - np.rint(values)).max() <= tolerance)


def _require(frame: ModelFrame, holds: Any, rule: str) -> None:
    if not holds.all():
        raise refusal(frame, f"{rule}, which fails in row {frame.labels[holds.argmin()]}.")


def refusal(frame: ModelFrame, message: str) -> PolyformulaError:
    return error_at(frame.terms.variables[0], message)
