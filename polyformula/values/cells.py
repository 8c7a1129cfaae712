"""A vector of any kind as R's cells of text, before they are laid out."""

import numpy as np
import pandas as pd

from polyformula.errors import departs_from_r
from polyformula.solver.rows import Floats
from polyformula.text.numbers import format_numbers
from polyformula.values.coercion import is_integer, strings_of
from polyformula.values.kinds import (
    TIME_UNITS,
    Durations,
    Factor,
    Items,
    Logical,
    Times,
    Vector,
    cells,
)
from polyformula.values.times import clock_times, zoned


def class_of(vector: Vector) -> str:
    """R's class() of a vector."""
    if isinstance(vector, Factor):
        return "character" if vector.is_text else "factor"
    if isinstance(vector, Times):
        return "Date" if vector.is_date else "POSIXct"
    if isinstance(vector, np.ndarray):
        return "integer" if is_integer(vector) else "numeric"
    return {Logical: "logical", Durations: "difftime", Items: "list"}[type(vector)]


def cells_of(vector: Vector, digits: int | None = None) -> list[str | None]:
    """R's text for each value. A missing text, level or date is None: its look varies."""
    if isinstance(vector, Durations):
        return [f"{cell} {vector.unit}" for cell in format_numbers(vector.values, digits)]
    if isinstance(vector, Times):
        return time_texts(vector)
    if isinstance(vector, Factor):
        return strings_of(vector)
    if is_integer(vector):
        return ["NA" if cell is None else cell for cell in strings_of(vector)]
    return [*format_numbers(cells(vector), digits)]


def time_texts(
    times: Times, pattern: str | None = None, with_zone: bool = False
) -> list[str | None]:
    """Dates as R writes them: all show the time of day if any has one."""
    moments = pd.DatetimeIndex(clock_times(times))
    if pattern is None:
        pattern = "%Y-%m-%d %H:%M:%S" if (moments > moments.normalize()).any() else "%Y-%m-%d"
    if times.is_date and pattern == "%Y-%m-%d %H:%M:%S":
        departs_from_r("A date between two days shows its time here, where R shows only the day.")
    if not times.is_date:  # so that %Z and %z have a zone to tell of
        moments = zoned(times)
    pattern += " %Z" * with_zone
    return [text if isinstance(text, str) else None for text in moments.strftime(pattern)]


def unit_for(seconds: Floats) -> str:
    """The unit that R picks for time differences: the largest that all reach, up to days."""
    shortest = np.fmin.reduce(np.abs(seconds), initial=np.inf)
    fitting = (unit for unit in ("days", "hours", "mins") if TIME_UNITS[unit] <= shortest < np.inf)
    return next(fitting, "secs")
