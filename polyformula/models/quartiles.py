"""The five numbers by which a model's summary shows its residuals."""

from collections.abc import Sequence

import numpy as np

from polyformula.functions.statistics.quantiles import quantiles
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_numbers, zapsmall
from polyformula.values.kinds import Floats


def quartile_lines(
    residuals: Floats,
    digits: int | None,
    names: Sequence[str] = ("Min", "1Q", "Median", "3Q", "Max"),
    zapped_to: int | None = None,
) -> str:
    """With `zapped_to`, they are first rounded to so many digits of the largest."""
    values = quantiles(residuals, np.linspace(0, 1, 5))
    shown = values if zapped_to is None else zapsmall(values, zapped_to)
    return named_vector(names, format_numbers(shown, digits))
