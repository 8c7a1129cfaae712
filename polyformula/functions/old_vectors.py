"""R's seq, rep and quantile, in Python."""

from typing import Any

import pandas as pd

from polyformula.calls.arguments import count, flag
from polyformula.functions.order_statistics import checked_quantiles
from polyformula.functions.sequences import repeated, sequence
from polyformula.text.numbers import format_numbers
from polyformula.values.coercion import as_floats
from polyformula.values.convert import from_python, to_python, value_of

__all__ = ["quantile", "rep", "seq"]

# From this many probabilities on, R gives their names a common number of decimals.
_MANY_NAMES = 100


def seq(
    from_: Any = None,
    to: Any = None,
    by: Any = None,
    length_out: Any = None,
    along_with: Any = None,
) -> Any:
    """Evenly spaced numbers or dates, both ends included. Whole steps from integers stay integers.

    >>> seq(1, 5)
    array([1, 2, 3, 4, 5])
    >>> rprint(seq(0, 1, length_out=5))
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    given = {"from_": from_, "to": to, "by": by, "length_out": length_out, "along_with": along_with}
    return to_python(sequence(**{name: from_python(value, name) for name, value in given.items()}))


def rep(x: Any, times: Any = 1, length_out: int | None = None, each: int = 1) -> Any:
    """`x` repeated: `each` element in turn, then the whole `times` over or up to `length_out`.

    `times` may also give a count for each element. One number, or None, gives floats: R scripts
    fill `rep(0, 10)` with results, which an array of integers would cut short.

    >>> rprint(rep(["a", "b"], each=2))
    [1] "a" "a" "b" "b"
    >>> rep([1, 2], times=[3, 1])
    array([1, 1, 1, 2])
    >>> rep(0, 3)
    array([0., 0., 0.])
    """
    if x is None or type(x) is int:
        x = float("nan" if x is None else x)
    return to_python(repeated(value_of(x, "x"), value_of(times, "times"), length_out, each))


def quantile(
    x: Any,
    probs: Any = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
    digits: int = 7,
) -> Any:
    """Sample quantiles by any of R's nine definitions: a Series, or an array if not `names`.

    >>> quantile(dataset("cars")["dist"], [0.25, 0.75]).to_dict()
    {'25%': 26.0, '75%': 56.0}
    """
    probabilities = as_floats(value_of(probs, "probs"))
    result = to_python(checked_quantiles(value_of(x, "x"), probabilities, na_rm, type))
    if not flag(names, "names"):
        return result
    shown, percents = min(count(digits, "digits", least=1), 22), 100 * probabilities
    if len(percents) >= _MANY_NAMES:
        labels = [cell.strip() for cell in format_numbers(percents, shown)]
    else:
        labels = [format_numbers([percent], shown, scipen=999)[0] for percent in percents]
    return pd.Series(result, index=[f"{label}%" for label in labels])
