"""Dates and times: reading them from text, and what a clock in their zone shows."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.values.kinds import Factor, Times

_YEAR_FIRST = re.compile(r"\s*\d{4}[-/.]\d")
_DATE = re.compile(r"^(\d+)\D(\d+)\D(\d+)")
MONTHS = "January February March April May June July August September October November December"
DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday"
_LONG_NAME = re.compile(f"{MONTHS} {DAYS}".replace(" ", "|"), re.IGNORECASE)
_OFFSET = re.compile(r"(?<=:\d\d)(\.\d+)?\s?(Z|[-+]\d\d:?\d*)$")
_SHORTHANDS = {"%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%R": "%H:%M", "%e": "%d"}


def clock_times(times: Times) -> NDArray[np.datetime64]:
    """NumPy's date-times, as a clock in the times' own zone shows them."""
    if times.is_date:
        return np.rint(times.values * 1e6).astype("datetime64[us]")
    return zoned(times).tz_localize(None).to_numpy()


def zoned(times: Times) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(clock_times(Times(times.values)), tz="UTC").tz_convert(times.zone)


def from_moments(moments: Any) -> Times:
    """NumPy's or pandas' date-times."""
    zone = getattr(moments, "tz", None)
    plain = np.asarray(moments if zone is None else moments.tz_convert(None))
    if np.datetime_data(plain.dtype)[0] in "YM":
        plain = plain.astype("datetime64[D]")
    return Times((plain - np.datetime64(0, "s")) / np.timedelta64(1, "s"), zone)


def in_zone(times: Times, zone: Any) -> Times:
    """Times without a zone as those that a clock in this one shows. Others stay."""
    if zone is None or not times.is_date:
        return times
    try:
        local = pd.DatetimeIndex(clock_times(times))
        return from_moments(local.tz_localize(zone, np.ones(len(local), bool), "shift_forward"))
    except LookupError:
        raise PolyformulaError(f"There is no time zone called {zone!r}.") from None


def parsed_times(text: Factor, pattern: str | None = None, zone: Any = None) -> Times:
    """Text as dates or, in a `zone`, as times. With a `pattern`, text that breaks it is NA."""
    used = np.unique(text.codes[text.codes >= 0])
    strings = [text.levels[code].strip() for code in used]
    if pattern is None and zone is None:  # a date is the day that is written, in whichever zone
        strings = [_OFFSET.sub("", string) for string in strings]
    moments = _by_spelling(strings) if pattern is None else _by_pattern(strings, pattern)
    seconds = np.full(len(text.levels) + 1, np.nan)
    seconds[used] = from_moments(moments).values
    has_offsets = any(map(_OFFSET.search, strings[:1])) and (pattern is None or "%z" in pattern)
    is_iso = any(re.search(r"\dT\d", x) for x in strings[:1])
    is_mixed = len({x.count(":") for x in strings if x}) > 1
    if zone and pattern is None and (has_offsets or is_iso or is_mixed):
        departs_from_r("Each time is read whole, where R would drop its offset or its clock.")
    times = Times(seconds[text.codes], zone if has_offsets else None)
    return in_zone(times, zone)


def _by_pattern(strings: list[str], pattern: str) -> pd.DatetimeIndex:
    """As in R, whatever follows the pattern is ignored, and a missing year or date is today's."""
    pattern = re.sub("%.", lambda found: _SHORTHANDS.get(found[0], found[0]), pattern)
    # R takes a month's or a day's name in full or in short, whichever is asked for.
    pattern = re.sub("%[BhA]", lambda found: "%a" if found[0] == "%A" else "%b", pattern)
    if re.search("%[ab]", pattern):
        strings = [_LONG_NAME.sub(lambda found: found[0][:3], x) for x in strings]
    if re.search("%[mb]", pattern) and not re.search("%[dj]", pattern):
        departs_from_r("This takes the first of the month, where R needs a day and gives NA.")
    if not re.search("%[YyGcx]", pattern):
        lacking = "%Y " if re.search("%[dmbBj]", pattern) else "%Y-%m-%d "
        strings, pattern = [date.today().strftime(lacking) + x for x in strings], lacking + pattern
    strings, pattern = [f"@{x}" for x in strings], f"@{pattern}"  # or pandas would search within
    moments = _read(strings, pattern, exact=False)
    failed = [x for x, is_gap in zip(strings, moments.isna()) if is_gap] if "%Y" in pattern else []
    is_short = _read(failed, pattern.replace("%Y", "%y")).notna()
    if is_short.any():
        text = failed[is_short.argmax()][1:]
        if moments.isna().all():
            raise PolyformulaError(f"'{text}' has a year of two digits. Write %y for it, not %Y.")
        warn(f"'{text}' has a year of two digits, which %Y does not read, so it is NA.")
        departs_from_r("A year of two digits is NA for %Y, where R gives the first century.")
    return moments


def _read(strings: list[str], pattern: str, **options: Any) -> pd.DatetimeIndex:
    """Times in UTC, with NaT for text that is none."""
    moments = pd.to_datetime(strings, format=pattern, errors="coerce", utc=True, **options)
    if moments.unit != "ns" or not moments.hasnans:
        return moments
    # pandas 2 reads in nanoseconds, which reach only from 1677 to 2262.
    times = moments.as_unit("us").tz_convert(None).to_numpy(copy=True)
    for place in np.flatnonzero(moments.isna()):
        with suppress(ValueError):
            text, is_iso = strings[place], pattern == "ISO8601"
            time = datetime.fromisoformat(text) if is_iso else datetime.strptime(text, pattern)
            times[place] = pd.Timestamp(time).asm8
    return pd.DatetimeIndex(times, tz="UTC")


def _by_spelling(strings: list[str]) -> pd.DatetimeIndex:
    """Dates in any one spelling. R would read 1/2/2024 as the year 1, so that is never copied."""
    written = [string for string in strings if string]
    if all(map(_YEAR_FIRST.match, written)):
        dashed = [_DATE.sub(lambda x: "{}-{:0>2}-{:0>2}".format(*x.groups()), s) for s in strings]
        readings = [_read(dashed, "ISO8601")]
    else:
        departs_from_r("These dates are read as they are meant. R needs a `format` for them.")
        example = min(written, key=lambda x: "may" in x.lower())  # May is both short and in full
        with warnings.catch_warnings(action="ignore"):  # pandas remarks on the order it was given
            patterns = {guess_datetime_format(example, first) for first in (False, True)}
        readings = [_read(strings, x) for x in patterns if x and "%d" in x and "%Y" in x]
    whole = [reading for reading in readings if len(reading.dropna()) == len(written)]
    if whole and all(reading.equals(whole[0]) for reading in whole):
        return whole[0]
    if whole:
        raise PolyformulaError(
            f"Dates such as '{written[0]}' may have the day or the month first. Say which, as in "
            'as.Date(x, format = "%d/%m/%Y") or "%m/%d/%Y".'
        )
    best = max(readings, key=lambda reading: len(reading.dropna()), default=[pd.NaT] * len(strings))
    culprit = next(string for string, day in zip(strings, best) if string and day is pd.NaT)
    raise PolyformulaError(
        f"'{culprit}' is not a date such as 2024-12-31. For another layout, "
        'write as.Date(x, format = "%d/%m/%Y").'
    )
