"""R's as.* family."""

import re
from functools import partial

import numpy as np

from polyformula.calls.arguments import text
from polyformula.calls.function import Learned
from polyformula.errors import warn
from polyformula.functions.factors import Recoding, recoding_to
from polyformula.functions.logic import truth
from polyformula.values.coercion import (
    as_floats,
    as_text,
    as_vector,
    by_level,
    parsed_times,
    used_levels,
    whole_if_complete,
)
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    Factor,
    Floats,
    Logical,
    Matrix,
    Times,
    Value,
    kind_of,
    numbers,
)

_TRUTHS = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0) | dict.fromkeys(
    ("FALSE", "false", "False", "F"), 0.0
)
_DECIMAL = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)", re.I | re.A)
_HEXADECIMAL = re.compile(r"[+-]?0x[0-9a-f]{1,200}", re.I)


def as_numeric(x: Value) -> Value | Learned:
    if not isinstance(x, Factor):
        return as_floats(x)
    if x.is_text:
        return _parsed_numbers(x)
    return Learned(_codes(x), (x,), partial(_learned_codes, recoding_to(x)))


def _codes(factor: Factor) -> Floats:
    return by_level(factor, range(1, len(factor.levels) + 1))


def _learned_codes(recoding: Recoding, x: Value) -> Floats:
    return _codes(recoding(x))


def _parsed_numbers(strings: Factor) -> Floats:
    values = [np.nan] * len(strings.levels)
    unread = []
    for code in used_levels(strings):
        string = strings.levels[code].strip()
        if _DECIMAL.fullmatch(string):
            values[code] = float(string)
        elif _HEXADECIMAL.fullmatch(string):
            values[code] = float.fromhex(string)
        elif string not in ("", "NA"):
            unread.append(string)
    if unread:
        warn(f"NAs introduced by coercion: '{unread[0]}' is not a number.")
    return by_level(strings, values)


def as_integer(x: Value) -> Value | Learned:
    values = as_numeric(x)
    return values if isinstance(values, Learned) else whole_if_complete(np.trunc(numbers(values)))


def as_logical(x: Value) -> Logical:
    if isinstance(x, Factor):
        return Logical(by_level(x, (_TRUTHS.get(level, np.nan) for level in x.levels)))
    return Logical(truth(as_floats(x)))


def as_character(x: Value) -> Factor:
    return as_text(x)


def plain_vector(x: Value) -> Value:
    if isinstance(x, Factor):
        return as_text(x)
    return as_floats(x) if isinstance(x, Times) else as_vector(x)


def unclass(x: Value) -> Value | Learned:
    return as_numeric(x) if kind_of(x) in ("a factor", "a date") else x


def as_matrix(x: Value) -> Value:
    return x if isinstance(x, Matrix | Logical) else Matrix(numbers(x)[:, None])


def as_date(x: Value, format: Value | None = None, *, origin: Value | None = None) -> Times:
    if isinstance(x, Factor):
        x = parsed_times(x, None if format is None else text(format, "format"))
    if isinstance(x, Times):
        return Times(np.floor(x.values / SECONDS_A_DAY) * SECONDS_A_DAY, is_date=True)
    start = 0 if origin is None else as_date(origin).values[0]
    return Times(start + as_floats(x) * SECONDS_A_DAY, is_date=True)
