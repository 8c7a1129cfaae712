"""R's formats for numbers.

R gives a vector one format. Each value needs the fewest significant digits that show it as well
as `digits` would. The vector gets enough decimals for all of them, in fixed notation unless that
is more than `scipen` characters wider than scientific notation.

Printed vectors are short, so this module uses Python floats: they are quicker here than NumPy.
"""

import math
import sys
from collections.abc import Iterable

import numpy as np

from polyformula.options import current
from polyformula.text.rounding import to_decimals, to_significant
from polyformula.text.strings import padded
from polyformula.text.undefined import is_undefined


def _as_list(values: Iterable[float]) -> list[float]:
    """A list of Python floats from a sequence, an array or a Series."""
    return list(map(float, values.tolist() if hasattr(values, "tolist") else values))


def format_number(x: float, digits: int | None = None) -> str:
    """R's format() of one number."""
    settings = current()
    shown = settings.digits if digits is None else digits
    if 1e-3 <= abs(x) < 10 ** min(shown, 5) - 1 and settings.scipen >= 0:  # fixed is narrower
        return f"{float(x):.{shown}g}"
    return format_numbers((x,), digits)[0]


def format_numbers(
    values: Iterable[float],
    digits: int | None = None,
    missing: str = "NA",
    scipen: int | None = None,
) -> list[str]:
    """R's format() of a vector: one notation, one number of decimals and one width."""
    settings = current()
    numbers = _as_list(values)
    # x - x is 0 only for a finite x, and is quicker than math.isfinite.
    finite = [x for x in numbers if x - x == 0]
    digits = settings.digits if digits is None else digits
    scipen = settings.scipen if scipen is None else scipen
    width, decimals, notation = _common_format(finite, digits, scipen)
    pattern = f"%{width}.{decimals}{notation}"
    # Adding zero turns -0.0 into 0.0.
    cells = [pattern % (x + 0.0) if x - x == 0 else non_finite(x, missing) for x in numbers]
    return cells if len(finite) == len(numbers) else padded(cells)


def _common_format(finite: list[float], digits: int, scipen: int) -> tuple[int, int, str]:
    """The width, the decimals and the notation ("f" or "e") that serve every value."""
    if not finite:
        return 0, 0, "f"
    pattern = f"%#.{digits - 1}e"
    left = most_significant = 1
    decimals = negative = long_exponent = 0
    for x in finite:
        mantissa, _, power = (pattern % abs(x)).partition("e")
        exponent = int(power)
        significant = len(mantissa.rstrip("0")) - 1
        if significant > most_significant:
            most_significant = significant
        if significant - exponent - 1 > decimals:
            decimals = significant - exponent - 1
        whole = exponent + 1 if exponent > 0 else 1
        # 9996 is 1e+04 to three digits, but fixed notation still shows it as 9996.
        if significant == 1 and digits <= exponent <= 27 and abs(x) < 10**exponent - 0.5:
            whole -= 1
        if x < 0:
            whole += 1
            negative = 1
        if whole > left:
            left = whole
        if abs(exponent) >= 100:
            long_exponent = 1
    fixed = left + decimals + (decimals > 0)
    scientific = negative + most_significant + (most_significant > 1) + 4 + long_exponent
    if fixed <= scientific + scipen:
        return fixed, decimals, "f"
    return scientific, most_significant - 1, "e"


def non_finite(x: float, missing: str = "NA") -> str:
    """R's word for an infinity, for NaN or for a missing value."""
    if x == x:
        return "Inf" if x > 0 else "-Inf"
    return "NaN" if is_undefined(np.float64(x)) else missing


def format_c(x: float, digits: int) -> str:
    """R's formatC(x, digits=): C's %g, padded to one more character than `digits`."""
    text = f"{x + 0.0:.{digits}g}" if math.isfinite(x) else non_finite(x)
    return text.rjust(digits + 1)


def round_decimals(values: Iterable[float], decimals: int) -> list[float]:
    return to_decimals(np.array(_as_list(values)), decimals).tolist()


def zapsmall(values: Iterable[float], digits: int) -> list[float]:
    """R's zapsmall(): round so that values tiny beside the largest become zero."""
    numbers = _as_list(values)
    largest = max((abs(x) for x in numbers if x == x), default=0.0)
    decimals = max(0, digits - math.log10(largest)) if largest else digits
    return round_decimals(numbers, math.floor(decimals + 0.5))


def signif(values: Iterable[float], digits: int) -> list[float]:
    """R's signif(): round to `digits` significant digits."""
    return to_significant(np.array(_as_list(values)), digits).tolist()


def format_pvalues(values: Iterable[float], digits: int) -> list[str]:
    """R's format.pval(): ordinary and small values formatted apart, tiny ones as a bound."""
    numbers = _as_list(values)
    smallest_fixed = -4 if digits > 1 else -3
    ordinary, small, tiny = list[int](), list[int](), list[int]()
    for place, p in enumerate(numbers):
        if p < sys.float_info.epsilon:
            tiny.append(place)
        elif p == p:
            (ordinary if math.log10(p) >= smallest_fixed else small).append(place)
    cells = ["NA"] * len(numbers)
    widest = 0
    for places in filter(None, (ordinary, small)):
        for place, cell in zip(places, format_numbers([numbers[i] for i in places], digits)):
            cells[place] = cell
        widest = max(widest, len(cell))
    if tiny:
        bound = _bound(max(1, digits - 2), widest)
        for place in tiny:
            cells[place] = bound
    return cells


def _bound(digits: int, room: int) -> str:
    """Text such as "< 2.2e-16", shortened when the other p-values are only `room` wide."""
    if room and digits + 6 > room:
        digits = max(1, room - 7)
    sign = "<" if digits == 1 and room <= 6 else "< "
    return sign + format_number(sys.float_info.epsilon, digits)


def percent_labels(probabilities: Iterable[float]) -> list[str]:
    """The headers of confint(), such as "2.5 %"."""
    cells = format_numbers([100 * p for p in probabilities], 3, scipen=sys.maxsize)
    return [f"{cell.strip()} %" for cell in cells]


def number_text(x: float) -> str:
    """R's as.character() of one number."""
    size = abs(x)
    # A large whole number is never narrower as 1e+05 unless it ends in four zeros.
    is_fixed = size < 1e5 or (size < 1e15 and size % 10_000 and current().scipen >= 0)
    return str(int(x)) if is_fixed and x == int(x) else format_number(x, 15)


def break_labels(breaks: list[float], digits: int = 3) -> list[str]:
    """Sorted breaks as text, with more digits if that tells them apart."""
    infinity = " Inf" if -math.inf in breaks else "Inf"  # R pads it to the width of -Inf
    for shown in range(min(digits, 22), max(digits, 12) + 1):
        labels = [format_c(x, shown).strip() if x < math.inf else infinity for x in breaks]
        if len(set(labels)) == len(labels):
            break
    return labels


def fixed(value: float, decimals: int) -> str:
    """With so many decimals, and no sign on a zero."""
    return f"{value:z.{decimals}f}" if math.isfinite(value) else non_finite(value)


def model_digits(digits: int | None, fewer: int = 3) -> int:
    """Unless they are given: R prints models and tests to fewer digits than other numbers."""
    return max(3, current().digits - fewer) if digits is None else digits


def significant(value: float, digits: int) -> str:
    """R's format(signif(value, digits)), where a NaN is undefined rather than missing."""
    if not math.isfinite(value):
        return non_finite(value, "NaN")
    return format_number(signif([value], digits)[0])


def format_rounded(value: float, decimals: int) -> str:
    """R's format(round(value, decimals))."""
    return format_number(round_decimals([value], decimals)[0])


def fixed_rounded(values: Iterable[float], decimals: int) -> list[str]:
    """As `fixed`, with ties rounded as R's round() does."""
    return [fixed(x, decimals) for x in round_decimals(values, decimals)]
