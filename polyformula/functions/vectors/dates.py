"""Dates and times."""

import datetime
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, VectorLike, whole
from polyformula.calls.effects import Effect
from polyformula.calls.function import Learned, Reach, body_of, r_function
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.functions.numbers.arithmetic import elapsed
from polyformula.functions.vectors.conversions import as_numeric, required_durations
from polyformula.values.cells import time_texts, unit_for
from polyformula.values.coercion import as_text, text_vector
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    TIME_UNITS,
    Durations,
    Factor,
    Times,
    Value,
    Vector,
    kind_of,
    numbers,
    take,
    with_cells,
)
from polyformula.values.limits import check_size
from polyformula.values.times import clock_times, from_moments, in_zone, parsed_times

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_Unit: TypeAlias = Literal["auto", "secs", "mins", "hours", "days", "weeks"]


@r_function("as.Date", reach=Reach.ROW)
def as_Date(x: VectorLike, format: str | None = None, *, origin: VectorLike = None) -> Value:
    """Dates from text, from times, or from days since `origin` (1970).

    Without a `format` such as "%d/%m/%Y", any one spelling is understood if it has one reading.
    """
    if isinstance(x, Factor):
        x = parsed_times(x, format)
    if isinstance(x, Times):
        days = from_moments(clock_times(x).astype("datetime64[D]"))
        if (np.abs(days.values - x.values // SECONDS_A_DAY * SECONDS_A_DAY) > 0).any():
            departs_from_r("This gives the day in the time's own zone, where R gives that in UTC.")
        return days
    start = 0 if origin is None else body_of(as_Date)(origin).values[0]
    if (numbers(x) % 1 > 0).any():
        departs_from_r("A date between two days keeps its time of day here, as in groups and text.")
    return Times(start + numbers(x) * SECONDS_A_DAY)


@r_function("as.POSIXct", reach=Reach.ROW)
def as_POSIXct(x: VectorLike, tz: str = "", format: str | None = None) -> Value:
    """Times, which count in seconds, from text, dates or seconds since 1970; by default in UTC."""
    if isinstance(x, Factor):
        return parsed_times(x, format, tz or "UTC")
    if not isinstance(x, Times):
        return Times(numbers(x), tz or "UTC")
    if tz and x.is_date and tz not in ("UTC", "GMT"):
        departs_from_r("This is midnight in that zone, where R takes midnight in UTC.")
    return Times(x.values, tz) if tz and not x.is_date else in_zone(x, tz or "UTC")


@r_function("strptime", reach=Reach.ROW)
def strptime(x: VectorLike, format: str, tz: str = "") -> Value:
    """Times from text in a `format` such as "%d/%m/%Y %H:%M"."""
    return parsed_times(as_text(x), format, tz or "UTC")


@r_function("difftime", reach=Reach.ROW)
def difftime(time1: VectorLike, time2: VectorLike, units: _Unit = "auto") -> Value | Learned:
    """`time1` less `time2`: a `timedelta64` for days, and else numbers that know their `units`.

    By default the unit is the largest that every difference reaches, as in R.
    """
    if units != "auto":
        return _difference(units, time1, time2)
    difference = partial(_difference, unit_for(_difference("secs", time1, time2).values))
    return Learned(difference(time1, time2), (time1, time2), difference)


@r_function("as.difftime", reach=Reach.ROW)
def as_difftime(tim: Numbers, *, units: _Unit) -> Value:
    """Numbers as time differences in these `units`."""
    return Durations(tim, match_choice(units, list(TIME_UNITS), "units"))


@r_function("units")
def units_(x: VectorLike) -> str:
    """The unit of time differences, such as "days"."""
    return required_durations(x).unit


@r_function("units<-")
def set_units(x: VectorLike, *, value: _Unit) -> Value:
    """The same time differences in another unit."""
    return required_durations(x).in_unit(match_choice(value, list(TIME_UNITS), "value"))


def _as_times(x: Value) -> Times:
    if not isinstance(x, Factor | Times):
        raise PolyformulaError(f"difftime() needs dates or times, but this is {kind_of(x)}.")
    return parsed_times(x) if isinstance(x, Factor) else x


def _difference(unit: str, *times: Value) -> Durations:
    return elapsed(unit, *map(_as_times, times))


@r_function("weekdays", reach=Reach.ROW)
def weekdays(x: VectorLike, abbreviate: bool = False) -> Value:
    """The name of each date's day."""
    return formatted_times(x, "%a" if abbreviate else "%A")


@r_function("months", reach=Reach.ROW)
def months(x: VectorLike, abbreviate: bool = False) -> Value:
    """The name of each date's month."""
    return formatted_times(x, "%b" if abbreviate else "%B")


@r_function("strftime", reach=Reach.ROW)
def strftime(x: VectorLike, format: str | None = None) -> Value:
    """Dates as text, in a `format` such as "%Y"."""
    return formatted_times(x, format)


def formatted_times(times: Vector, pattern: str | None) -> Factor:
    if not isinstance(times, Times):
        raise PolyformulaError(
            f"Dates are needed here, but this is {kind_of(times)}. Use as.Date()."
        )
    codes, distinct = pd.factorize(times.values)
    return text_vector(codes, time_texts(with_cells(times, distinct), pattern))


@r_function("Sys.Date", effects=Effect.READS)
def Sys_Date() -> Value:
    """Today's date."""
    return from_moments(np.array([datetime.date.today()], "datetime64[D]"))


def calendar_steps(start: Times, end: Any, by: str, size: int | None) -> Times:
    """R's seq() of dates with a step such as "month" or "2 weeks"."""
    amount, _, unit = by.rpartition(" ")
    unit = match_choice(unit.rstrip("s"), [*(x[:-1] for x in TIME_UNITS), *_MONTHS], "by")
    step = whole(as_numeric(amount or "1"), "by")
    months = step * _MONTHS.get(unit, 0)
    seconds = months * 28 * SECONDS_A_DAY or step * TIME_UNITS.get(unit + "s", 0)
    if not seconds or (end is None and size is None):
        raise PolyformulaError("A sequence of dates needs a step, and its end or its length.")
    most = size if end is None else max(0, (end.values[0] - start.values[0]) // seconds + 1)
    check_size(most or 0, "seq()")
    steps = np.arange(most or 0)
    if months:  # as in R, a day past the end of a month runs on into the next
        moment = clock_times(start)
        first = moment.astype("datetime64[M]")
        moments = (first + steps.astype(int) * months) + (moment - first)
        times = in_zone(from_moments(moments), start.zone)
    else:
        times = with_cells(start, start.values[0] + steps * seconds)
    return times if end is None else take(times, (times.values - end.values[0]) * step <= 0)
