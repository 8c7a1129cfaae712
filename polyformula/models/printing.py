"""The passages that the printouts of several kinds of model share."""

import math

import numpy as np

from polyformula.models.model import Model
from polyformula.options import current
from polyformula.reports.source import wrapped
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_number, format_numbers, non_finite, signif


def model_digits(digits: int | None) -> int:
    """R prints models to three digits fewer than other numbers."""
    return max(3, current().digits - 3) if digits is None else digits


def call_heading(fit: Model) -> str:
    return f"\nCall:\n{wrapped(fit.specification.call)}\n\n"


def coefficient_listing(fit: Model, digits: int) -> str:
    return named_vector(fit.names, format_numbers(fit.estimates, digits), gap=2)


def significant(value: float, digits: int) -> str:
    """R's format(signif(value, digits)), where a NaN is undefined rather than missing."""
    return (
        format_number(signif([value], digits)[0])
        if math.isfinite(value)
        else non_finite(value, "NaN")
    )


def omitted_note(fit: Model) -> str:
    """The line about dropped rows; empty if there were none."""
    count = fit.frame.omitted
    return (
        f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)\n" if count else ""
    )


def singularities_heading(is_aliased: np.ndarray) -> str:
    count = is_aliased.sum()
    note = f" ({count} not defined because of singularities)" if count else ""
    return f"\nCoefficients:{note}\n"
