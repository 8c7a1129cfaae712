"""R's functions of text. Each works on the distinct strings, never on every row."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from polyformula.calls.arguments import number, text
from polyformula.errors import PolyformulaError
from polyformula.functions.levels import combinations
from polyformula.values.coercion import as_datetimes, as_factor, by_level, text_vector
from polyformula.values.kinds import Factor, Floats, Times, Value
from polyformula.values.recycling import recycled


def paste(*values: Value | None, sep: object = " ") -> Factor:
    factors = [as_factor(value) for value in values if value is not None and len(value)]
    if not factors:
        raise PolyformulaError("paste() needs something to join.")
    codes = np.broadcast_arrays(*recycled(*(factor.codes for factor in factors)))
    # paste() writes a missing value as the letters NA.
    parts = [
        Factor(own.astype(np.int32) + 1, ("NA", *factor.levels))
        for own, factor in zip(codes, factors)
    ]
    return text_vector(*combinations(parts, text(sep, "sep")))


def paste0(*values: Value | None) -> Factor:
    return paste(*values, sep="")


def rewritten(change: Callable[[str], str], x: Value) -> Factor:
    factor = as_factor(x)
    return text_vector(factor.codes, list(map(change, factor.levels)))


def upper(string: str) -> str:
    # R maps one character to one, so ß stays.
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in string)


def substr(x: Value, start: object, stop: object) -> Factor:
    first, last = (
        int(np.clip(number(*end), 0, 2**31)) for end in ((start, "start"), (stop, "stop"))
    )
    return rewritten(lambda string: string[max(first - 1, 0) : last], x)


def nchar(x: Value) -> Floats:
    factor = as_factor(x)
    return by_level(factor, map(len, factor.levels))


def format_dates(x: Value, format: object = "%Y-%m-%d") -> Factor:
    # A time of day is refused, since its zone is not kept.
    if not (isinstance(x, Times) and x.is_date):
        raise PolyformulaError("format() takes only dates here, as in format(day, '%Y').")
    codes, days = pd.factorize(x.values)
    pattern = text(format, "format")
    return text_vector(codes, [day.strftime(pattern) for day in as_datetimes(days).tolist()])
