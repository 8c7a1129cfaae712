"""Gamma draws: algorithms GS (1974) and GD (1982) of Ahrens and Dieter."""

import math
from collections.abc import Callable
from typing import TypeAlias

from polyformula.functions.random.exponential import next_exponential
from polyformula.functions.random.normal import next_normal

_Uniform: TypeAlias = Callable[[], float]
_LEFT_END = -0.71874483771719  # of the hat under which GD draws again


def next_gamma(uniform: _Uniform, shape: float) -> float:
    """One draw with scale 1."""
    if shape < 1:
        return _below_one(uniform, shape) if shape else 0.0
    centre = math.sqrt(shape - 0.5)
    t = next_normal(uniform)
    if t >= 0:
        return (centre + t / 2) ** 2
    u = uniform()
    is_squeezed = (math.sqrt(32) - 12 * centre) * u <= t**3
    if not is_squeezed and not (centre + t / 2 > 0 and math.log1p(-u) <= _log_ratio(shape, t)):
        t = _under_hat(uniform, shape, centre)
    return (centre + t / 2) ** 2


def _log_ratio(shape: float, t: float) -> float:
    """Of the density of the transformed gamma to the normal's."""
    square, centre = shape - 0.5, math.sqrt(shape - 0.5)
    at_zero = math.log(2 * math.pi) / 2 - math.lgamma(shape) - square + square * math.log(square)
    return at_zero - centre * t + t * t / 4 + 2 * square * math.log1p(t / (2 * centre))


def _under_hat(uniform: _Uniform, shape: float, centre: float) -> float:
    """Rejection from a double exponential, with the paper's middle, width and height."""
    if shape <= 3.686:
        middle, width, height = (
            0.463 + centre + 0.178 * centre**2,
            1.235,
            0.195 / centre - 0.079 + 0.16 * centre,
        )
    elif shape <= 13.022:
        middle, width, height = (
            1.654 + 0.0076 * centre**2,
            1.68 / centre + 0.275,
            0.062 / centre + 0.024,
        )
    else:
        middle, width, height = 1.77, 0.75, 0.1515 / centre
    while True:
        e, u = next_exponential(uniform), 2 * uniform() - 1
        t = middle + math.copysign(width * e, u)
        if t >= _LEFT_END and height * abs(u) <= math.expm1(_log_ratio(shape, t)) * math.exp(
            e - t * t / 2
        ):
            return t


def _below_one(uniform: _Uniform, shape: float) -> float:
    limit = 1 + shape / math.e
    while True:
        p = limit * uniform()
        x = -math.log((limit - p) / shape) if p >= 1 else math.exp(math.log(p) / shape)
        if next_exponential(uniform) >= ((1 - shape) * math.log(x) if p >= 1 else x):
            return x
