"""Warn when a polynomial or a spline is asked about values far from its data."""

import math

import numpy as np

from polyformula.design.evaluation.recipe import Apply, Read
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import Blueprint
from polyformula.errors import ExtrapolationWarning, warn
from polyformula.text.numbers import format_number
from polyformula.values.cells import time_texts
from polyformula.values.columns import Columns
from polyformula.values.kinds import Basis, Powers, Times, Value, numbers, with_cells

_MARGIN = 0.1  # of the range


def warn_if_far(frame: ModelFrame, blueprint: Blueprint, table: Columns) -> None:
    if blueprint.curved_ranges is None:
        blueprint.curved_ranges = _curved_ranges(frame, blueprint)
    for read, low, high in blueprint.curved_ranges:
        new = _measured(table.column(read.name))
        if new is None or not len(new):
            continue
        margin = _MARGIN * (high - low)
        smallest, largest = _extremes(new)
        if smallest < low - margin or largest > high + margin:
            far = smallest if low - smallest > largest - high else largest
            shown = [_shown(x, read.fitted_on) for x in (far, low, high)]
            warn(
                f"{read.name} = {shown[0]} is far outside the data, which run from {shown[1]} to "
                f"{shown[2]}. A fitted curve is unreliable there.",
                ExtrapolationWarning,
            )


def _curved_ranges(frame: ModelFrame, blueprint: Blueprint) -> list[tuple[Read, float, float]]:
    curved: dict[int, object] = {}
    for variable, coding in blueprint.codings.items():
        if (slot := blueprint.slots[variable]) is not None and not coding.shape.levels:
            steps = blueprint.recipe.needed([slot])
            if _is_curved(frame.values[variable]) or any(map(_makes_curve, steps.values())):
                curved |= steps
    ranges = []
    for slot in sorted(curved):
        if isinstance(read := curved[slot], Read) and len(read.fitted_on) == frame.source_count:
            values = _measured(read.fitted_on)
            if values is not None:
                rows = values if frame.positions is None else values[frame.positions]
                ranges.append((read, *_extremes(rows)))
    return ranges


def _extremes(x: np.ndarray) -> tuple[float, float]:
    """Apart from NaN. On few values, `argmin` is five times quicker than a reduction."""
    if math.isnan(low := x.item(x.argmin())):
        return np.fmin.reduce(x), np.fmax.reduce(x)
    return low, x.item(x.argmax())


def _is_curved(value: Value) -> bool:
    if isinstance(value, Basis):
        return value.rule.is_curved
    return isinstance(value, Powers) and max(map(max, value.exponents)) > 1


def _makes_curve(step: object) -> bool:
    """For curves inside other calls, as in `I(scale(x)^2)` and `poly(x, 3)[, 2]`."""
    if not isinstance(step, Apply):
        return False
    if step.function != "^":
        return getattr(step.function, "is_curved", False)
    power = step.arguments[-1]
    return isinstance(power, np.ndarray) and power[0] >= 2


def _measured(value: Value | None) -> np.ndarray | None:
    if isinstance(value, Times):
        return value.values
    return numbers(value) if isinstance(value, np.ndarray) else None


def _shown(x: float, like: Value) -> str:
    if isinstance(like, Times):
        return str(time_texts(with_cells(like, np.array([x])))[0])
    return format_number(x)
