"""A column of numbers as a tibble shows it: three significant digits, lined up at the point."""

import math
from collections.abc import Sequence

from polyformula.text.numbers import non_finite, signif

_DIGITS = 3
_WIDEST_DECIMAL = 13


def tibble_numbers(values: Sequence[float]) -> list[list[str]]:
    """The ways to write the column, the best first. The other may fit where that does not."""
    decimal = _aligned([_parts(x) for x in values])
    powers = [_power(x) if x and math.isfinite(x) else None for x in values]
    parts = [_parts(x) if k is None else _mantissa(x, k) for x, k in zip(values, powers)]
    known = [k for k in powers if k is not None]
    digits, is_signed = max((len(str(abs(k))) for k in known), default=0), min(known, default=0) < 0
    ends = [
        "" if k is None else "e" + "+-"[k < 0] * is_signed + str(abs(k)).rjust(digits)
        for k in powers
    ]
    width = max(map(len, ends), default=0)
    scientific = [x + end.ljust(width) for x, end in zip(_aligned(parts), ends)]
    return [scientific] if decimal and len(decimal[0]) > _WIDEST_DECIMAL else [decimal, scientific]


def _power(x: float) -> int:
    return math.floor(math.log10(abs(x)) - math.log1p(-5 * 10 ** (-_DIGITS - 1)) / math.log(10))


def _mantissa(x: float, power: int) -> tuple[str, str]:
    """By way of logarithms, whose rounding decides between R's 5.8e15 and 5.80e15."""
    size = 10 ** (math.log10(abs(x)) - power)
    whole, fraction = _parts(math.copysign(size, x))
    return whole, " " * len(fraction[1:]) if abs(size - round(size)) < 1e-12 else fraction


def _parts(x: float) -> tuple[str, str]:
    """Before the point, and from it on. Zeros at the end are dropped only if they are exact."""
    if not math.isfinite(x):
        return non_finite(x), ""
    decimals = max(_DIGITS - 1 - math.floor(math.log10(abs(x))), 0) if x else 0
    while decimals and _is_whole(x * 10.0 ** min(decimals - 1, 300)):
        decimals -= 1
    rounded = signif([x], _DIGITS)[0] if decimals else x + 0
    whole, _, fraction = f"{rounded:.{decimals}f}".partition(".")
    return whole, "" if x % 1 == 0 else f".{fraction}"


def _is_whole(x: float) -> bool:
    return abs(x - round(x)) <= 2.0 ** (round(math.log2(abs(x))) - 51)


def _aligned(parts: list[tuple[str, str]]) -> list[str]:
    left, right = (max((len(x[side]) for x in parts), default=0) for side in (0, 1))
    return [whole.rjust(left) + fraction.ljust(right) for whole, fraction in parts]
