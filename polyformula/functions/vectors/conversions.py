"""R's as.* family for vectors."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ObjectLike, VectorLike, as_value, without_frame
from polyformula.calls.function import Learned, Reach, body_of, r_function
from polyformula.errors import PolyformulaError, departs_from_r, match_choice, warn
from polyformula.functions.factors.levels import Recoding, recoding_to
from polyformula.functions.numbers.logic import truth
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse
from polyformula.syntax.grammar import DECIMAL_PATTERN
from polyformula.syntax.tree import Call
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.cells import class_of
from polyformula.values.coercion import (
    as_doubles,
    as_text,
    as_vector,
    bare,
    by_level,
    text_of,
    used_levels,
    whole_if_complete,
)
from polyformula.values.indexing import as_list
from polyformula.values.integers import TOO_LARGE
from polyformula.values.kinds import (
    TIME_UNITS,
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    List,
    Logical,
    Times,
    Value,
    is_list_matrix,
    kind_of,
    numbers,
    stored_text,
    with_attribute,
    without_names,
)
from polyformula.values.limits import MAX_LEVELS
from polyformula.values.to_python import SHARES_SAFELY

_TRUTHS = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0) | dict.fromkeys(
    ("FALSE", "false", "False", "F"), 0.0
)
_DECIMAL = re.compile(f"[+-]?({DECIMAL_PATTERN}|inf(inity)?)", re.I | re.A)
_HEXADECIMAL = re.compile(r"[+-]?0x[0-9a-f]{1,200}", re.I)


@r_function("as.numeric", "as.double", reach=Reach.ROW)
def as_numeric(x: VectorLike, *, units: str | None = None) -> Value | Learned:
    """Plain numbers: of text as it is read, of dates in days, and of a factor its codes.

    Time differences count in their own unit, or in `units`.
    """
    if units is not None:
        x = required_durations(x).in_unit(match_choice(units, list(TIME_UNITS), "units"))
    if not isinstance(x, Factor):
        return as_doubles(numbers(x))
    if x.is_text:
        return _parsed_numbers(x)
    return Learned(_codes(None, x), (x,), partial(_codes, recoding_to(x)))


def required_durations(x: Value) -> Durations:
    if not isinstance(x, Durations):
        raise PolyformulaError(f"Only a time difference has units, but this is {kind_of(x)}.")
    return x


def _codes(recoding: Recoding | None, x: Any) -> Floats:
    factor = recoding(x) if recoding else x
    return by_level(factor, range(1, len(factor.levels) + 1))


def _parsed_numbers(strings: Factor) -> Floats:
    values = [np.nan] * len(strings.levels)
    unread = []
    for code in used_levels(strings):
        string = strings.levels[code].strip()
        if _DECIMAL.fullmatch(string):
            values[code] = float(string)
        elif _HEXADECIMAL.fullmatch(string):
            values[code] = float.fromhex(string)
        elif string.lower() == "nan":
            values[code] = NOT_A_NUMBER
        elif string not in ("", "NA"):
            unread.append(string)
    if unread:
        warn(f"NAs introduced by coercion: '{unread[0]}' is not a number.")
    return by_level(strings, values)


@r_function("as.integer", reach=Reach.ROW)
def as_integer(x: VectorLike) -> Value | Learned:
    """As `as_numeric`, less any fraction."""
    values = body_of(as_numeric)(x)
    if isinstance(values, Learned):
        return replace(values, value=whole_if_complete(values.value))
    if (np.abs(values := np.where(np.isfinite(values), np.trunc(values), np.nan)) >= 2**31).any():
        departs_from_r(TOO_LARGE)
    return whole_if_complete(values)


@r_function("as.logical", reach=Reach.ROW)
def as_logical(x: VectorLike) -> Value:
    """True for a number that is not 0, and for the text "TRUE"."""
    if isinstance(x, Factor):
        return Logical(by_level(x, (_TRUTHS.get(level, np.nan) for level in x.levels)))
    return Logical(truth(x))


@r_function("as.character", reach=Reach.ROW)
def as_character(x: ObjectLike) -> Value:
    """Each value as text, with up to 15 significant digits."""
    return as_strings(x)


@r_function("as.vector", reach=Reach.ROW)
def as_vector_(x: ObjectLike) -> Value | List:
    """The values without names or dimensions; a factor as text."""
    if not isinstance(x, VALUE_TYPES) or is_list_matrix(x):
        return as_list(x) if isinstance(x, pd.DataFrame) else x
    vector = as_vector(x)
    return as_text(vector) if isinstance(vector, Factor) else bare(vector, "as.vector()")


@r_function("unclass", reach=Reach.ROW)
def unclass(x: ObjectLike) -> Value | List | Learned:
    """A factor's codes, a date's days, or a table as a matrix."""
    vector = without_names(x)
    if kind_of(x) == "a factor":
        codes = body_of(as_integer)(vector)
        return replace(codes, value=with_attribute(codes.value, "levels", list(vector.levels)))
    if isinstance(vector, Times | Durations):
        return with_attribute(numbers(vector), "units", getattr(vector, "unit", None))
    if isinstance(x, Array):
        return with_attribute(replace(x, is_table=False), "class", None)
    if isinstance(x, pd.DataFrame):
        raise PolyformulaError("unclass() does not take a data frame. Use as.list().")
    return as_list(x) if hasattr(x, "components") else x


def as_strings(x: Any) -> Factor:
    """R's as.character() of a vector, of a list of single values, or of a formula."""
    node = getattr(x, "node", None)
    if isinstance(node, Call):
        return text_of([node.function, *map(deparse, node.arguments)])
    strings = uncoded(value := as_value(without_frame(x, "x"), "x"))
    return as_text(value) if strings is None else Factor.storing(strings.array)


def uncoded(x: Value) -> pd.Series | None:
    """Long ASCII text or integers that seldom repeat, as a Series of pandas' `str`; or else None.

    Other text is worked on a distinct string at a time. With a million names, finding the distinct
    ones would take far longer than pandas takes for the work itself.
    """
    held: Any = as_vector(x)
    is_spelt = SHARES_SAFELY and class_of(held) == "integer" and len(held) <= MAX_LEVELS
    held = held if is_spelt else stored_text(held)
    if held is None or len(held) < 2000 or len(pd.unique(held[:2000])) < 1000:
        return None
    strings = pd.Series(held, copy=False).astype(pd.StringDtype(na_value=np.nan))
    return strings if (strings.str.isascii() | strings.isna()).all() else None
