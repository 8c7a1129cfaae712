"""Round numbers that cover a range, as for the breaks of a histogram."""

import math

import numpy as np

from polyformula.calls.arguments import Numbers, count
from polyformula.calls.function import Reach, r_function
from polyformula.values.kinds import Floats
from polyformula.values.limits import check_size

# The largest step that rounds to each of 1, 2, 5 and 10. R favours the larger ones.
_ROUNDINGS = ((1.4, 1), (2.8, 2), (7, 5), (math.inf, 10))


@r_function("pretty", reach=Reach.SUMMARY)
def pretty(x: Numbers, n: int = 5, min_n: int | None = None) -> Floats:
    """About `n` + 1 evenly spaced round numbers that cover the values.

    >>> r.pretty([3, 87]).tolist()
    [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]
    """
    check_size(count(n, "n"), "pretty()")
    if not len(x := x[np.isfinite(x)]):
        return x
    low, high, least = x.min(), x.max(), n // 3 if min_n is None else min(min_n, n)
    size, step = max(abs(low), abs(high)), (high - low) / max(n, 1)
    if high - low <= 3 * 1.3 * max(n, 1) * np.finfo(float).eps * size:  # the values are all one
        step = 0.75 * (9 + size / 10 if size > 10 else size or 1) / max(least, 1)
    power = 10.0 ** math.floor(math.log10(step))
    unit = power * next(factor for bound, factor in _ROUNDINGS if step / power <= bound)
    first, last = math.floor(low / unit + 1e-10), math.ceil(high / unit - 1e-10)
    if (lacking := least - (last - first)) > 0:  # the odd one goes towards zero
        below = lacking // 2 + (lacking % 2 if first >= 0 else 0)
        first, last = first - below, last + lacking - below
    steps = np.arange(first, last + 1)
    if unit >= 1 and steps.all() and max(-first, last) * unit < 2**31:  # R's are integers then
        return steps * round(unit)
    return steps / round(1 / unit) if 1e-15 < unit < 1 else steps * unit
