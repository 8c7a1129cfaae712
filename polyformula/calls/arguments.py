"""Reading the single values that R's functions take as options, and the limits on what they make.

Each reader takes one of R's vectors of length one, or a plain Python value.
"""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError, match_choice
from polyformula.values.coercion import missing
from polyformula.values.kinds import Factor, Logical, Matrix, Powers, Times, kind_of, numbers

MAX_LENGTH = 100_000_000


def check_size(size: float, what: str, limit: int = MAX_LENGTH, unit: str = "values") -> None:
    """Refuse a result that is past a limit. Call this before taking the memory."""
    if not size <= limit:
        raise PolyformulaError(f"{what} would make {size:,.0f} {unit}. The limit is {limit:,}.")


def flag(value: object, name: str) -> bool:
    """TRUE or FALSE. As in R, a number is true unless it is zero."""
    return value if isinstance(value, bool) else _single(value, name, "TRUE or FALSE") != 0


def number(value: object, name: str) -> float:
    """One number that is not NA."""
    return _single(value, name, "one number")


def count(value: object, name: str, least: int = 0) -> int:
    """A finite number of at least `least`, less any fraction."""
    amount = number(value, name)
    if not least <= amount < math.inf:
        raise PolyformulaError(f"'{name}' must be finite and at least {least}, not {amount:g}.")
    return int(amount)


def text(value: object, name: str) -> str:
    """One string that is not NA."""
    if isinstance(value, str):
        return value
    if isinstance(value, Factor) and len(value) == 1 and value.codes[0] >= 0:
        return value.levels[value.codes[0]]
    raise PolyformulaError(f"'{name}' must be one string in quotes, but it is {_found(value)}.")


def choice(value: object, name: str, choices: Sequence[str]) -> str:
    """One of the choices, which R lets the user shorten."""
    return match_choice(text(value, name), choices, name)


def _single(value: Any, name: str, wanted: str) -> float:
    amount = math.nan
    if isinstance(value, np.ndarray | Logical | Matrix | Powers | Times):
        values = numbers(value)
        if values.size == 1:
            amount = values.item()
    elif isinstance(value, Real | np.bool_):
        amount = float(value)
    if amount != amount:
        raise PolyformulaError(f"'{name}' must be {wanted}, but it is {_found(value)}.")
    return amount


def _found(value: Any) -> str:
    kind = kind_of(value)
    if value is None:
        return kind
    if kind == "not a vector":
        return repr(value)
    if len(value) != 1:
        return f"a vector of {len(value)} values"
    return "NA" if missing(value).all() else kind
