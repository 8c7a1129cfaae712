"""Recognise a column of dates, in the usual spellings with a four-digit year."""

import re

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, warn

_TIME = r"(?P<time>[ T]\d\d?:\d\d(?P<seconds>:\d\d)?)?"
_DATE_NAME = re.compile(r"(?<![a-z])(?:date|day)$|^date(?![a-z])", re.IGNORECASE)
_ORDERS = {
    r"\d{4}(?P<a>[-/.])\d\d?(?P<b>[-/.])\d\d?": ("%Y{a}%m{b}%d",),
    r"\d\d?(?P<a>[-/.])\d\d?(?P<b>[-/.])\d{4}": ("%d{a}%m{b}%Y", "%m{a}%d{b}%Y"),
    r"\d\d?(?P<a>[- ])[A-Za-z]{3,9}(?P<b>[- ])\d{4}": ("%d{a}%b{b}%Y", "%d{a}%B{b}%Y"),
    r"[A-Za-z]{3,9} \d\d?(?P<a>,? )\d{4}": ("%b %d{a}%Y", "%B %d{a}%Y"),
}


def read_dates(
    name: str, texts: np.ndarray, date_format: str | None, required: bool
) -> pd.DatetimeIndex | None:
    """The date that each of `texts` stands for; None if they are not dates, or are ambiguous."""
    readings = _readings(texts, [date_format] if date_format else [])
    readings = readings or _readings(texts, _formats(texts[0]))
    if not readings:
        if required:
            raise PolyformulaError(
                f"Column '{name}' does not hold dates in one known spelling (it starts with "
                f'{texts[0]!r}). Give the spelling, as in date_format="%d/%m/%y".'
            )
        return None
    first, *others = readings.values()
    if all(first.equals(other) for other in others):
        return first
    day_first, month_first = readings
    message = (
        f"The dates in column '{name}', such as {texts[(first != others[0]).argmax()]!r}, can be "
        f'read day first or month first. Use date_format="{day_first}" or "{month_first}".'
    )
    if required:
        raise PolyformulaError(message)
    warn(f"{message} They were left as they are written.")
    return None


def serial_dates(name: str, days: np.ndarray) -> pd.DatetimeIndex:
    """The dates that a spreadsheet stores as these numbers."""
    # Spreadsheets count a 29 February 1900, so their first 60 days are one out.
    if ((days <= 60) | (days > 100_000)).any():
        raise PolyformulaError(
            f"The numbers in column '{name}' are not a spreadsheet's dates. Give their spelling, "
            'as in date_format="%Y%m%d".'
        )
    return pd.to_datetime(days, unit="D", origin="1899-12-30").round("s")


def check_not_serial(name: str, values: np.ndarray) -> None:
    """Warn of a column of dates that lost its format in a spreadsheet."""
    # These numbers stand for the years from 1954 to 2064.
    if _DATE_NAME.search(name) and values.min() > 20_000 and values.max() < 60_000:
        warn(
            f"Column '{name}' holds numbers such as {values[0]}, which may be a spreadsheet's "
            f'dates. Use colClasses={{"{name}": "Date"}} if so, or "numeric" if not.'
        )


def _formats(example: str) -> list[str]:
    for pattern, orders in _ORDERS.items():
        if match := re.fullmatch(pattern + _TIME, example):
            time = f"{match['time'][0]}%H:%M" if match["time"] else ""
            seconds = ":%S" if match["seconds"] else ""
            return [order.format(**match.groupdict()) + time + seconds for order in orders]
    return []


def _readings(texts: np.ndarray, formats: list[str]) -> dict[str, pd.DatetimeIndex]:
    try:
        tried = {form: pd.to_datetime(texts, format=form, errors="coerce") for form in formats}
    except ValueError as error:
        raise PolyformulaError(f"Cannot use date_format: {error}.") from None
    return {form: dates for form, dates in tried.items() if not dates.hasnans}
