"""lubridate's common functions."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import VectorLike
from polyformula.calls.function import Reach, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.text.strings import measured
from polyformula.values.coercion import whole_if_complete
from polyformula.values.kinds import Factor, Times, Value
from polyformula.values.times import DAYS, MONTHS, clock_times, from_moments, parsed_times

_ROW = {"package": "lubridate", "reach": Reach.ROW}


def _seconds(order: str, text: str) -> float:
    """Since 1970, or NaN if the text is no date with its parts in this order."""
    parts = re.findall(r"\d+|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", text.lower())
    if len(parts) == 1 and (year_width := len(parts[0]) - 2 * len(order) + 2) in (2, 4):
        widths = [year_width if letter == "y" else 2 for letter in order]
        parts = [parts[0][sum(widths[:k]) :][:width] for k, width in enumerate(widths)]
    if re.search(r"[ap]m\b|:\d\d ?[-+.]\d", text.lower()):
        raise PolyformulaError(f"The time in '{text}' cannot be read. Use strptime().")
    found = dict(zip(order, parts)) if len(parts) == len(order) else {}
    try:
        if found["m"].isalpha():
            found["m"] = [x[:3] for x in MONTHS.lower().split()].index(found["m"]) + 1
        year = int(found["y"]) + (len(found["y"]) <= 2) * (2000 if int(found["y"]) < 69 else 1900)
        month, day, hour, minute, second = (int(found.get(k, 0)) for k in "mdHMS")
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except (KeyError, ValueError):
        return np.nan


def _reading(name: str, order: str) -> None:
    def body(x: VectorLike) -> Value:
        def seconds(text: str) -> float:
            has_lost_zero = isinstance(x, np.ndarray) and len(text) in (5, 7)
            return _seconds(order, "0" * has_lost_zero + text)

        return Times(measured(seconds, x), "UTC" if order[3:] else None)

    defined(body, name, "Dates from text with their parts in this order, however parted.", **_ROW)


for _order in ("ymd", "mdy", "dmy"):
    for _ending, _clock in {"": "", "_hm": "HM", "_hms": "HMS"}.items():
        _reading(_order + _ending, _order + _clock)


def _moments(x: object) -> pd.DatetimeIndex:
    times = parsed_times(x) if isinstance(x, Factor) else x
    if not isinstance(times, Times):
        raise PolyformulaError("This needs dates. Make them with ymd() or as.Date().")
    return pd.DatetimeIndex(clock_times(times))


def _part(name: str, part: Callable[[pd.DatetimeIndex], Any], is_whole: bool, what: str) -> None:
    def body(x: VectorLike) -> Value:
        values = np.asarray(part(_moments(x)), float)
        return whole_if_complete(values) if is_whole else values

    defined(body, name, f"Each date's {what}.", **_ROW)


_part("year", lambda x: x.year, False, "year")
_part("quarter", lambda x: x.quarter, True, "quarter of the year")
_part("week", lambda x: (x.dayofyear + 6) // 7, False, "week, counted from 1 January")
_part("yday", lambda x: x.dayofyear, False, "day of the year")
_part("day", lambda x: x.day, True, "day of the month")
_part("hour", lambda x: x.hour, True, "hour")
_part("minute", lambda x: x.minute, True, "minute")


def _cyclic(name: str, part: Callable[[pd.DatetimeIndex], Any], names: str, what: str) -> None:
    def body(x: VectorLike, label: bool = False, abbr: bool = True) -> Value:
        values = np.asarray(part(_moments(x)), float)
        levels = tuple(each[:3] if abbr else each for each in names.split())
        return Factor(np.nan_to_num(values).astype(int) - 1, levels, True) if label else values

    defined(body, name, f"Each date's {what}, from 1; or with `label`, its name.", **_ROW)


_cyclic("month", lambda x: x.month, MONTHS, "month")
_cyclic("wday", lambda x: (x.dayofweek + 1) % 7 + 1, DAYS, "day of a week that starts on Sunday")


@r_function("as_date", **_ROW)
def as_date(x: VectorLike) -> Value:
    """Times or text as dates."""
    return from_moments(_moments(x).normalize())
