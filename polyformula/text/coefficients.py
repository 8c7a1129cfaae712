"""R's table of estimates and tests (printCoefmat), with significance stars and their legend."""

import math
import textwrap
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from polyformula.options import Settings, current
from polyformula.text.layout import grid
from polyformula.text.numbers import (
    format_number,
    format_numbers,
    format_pvalues,
    non_finite,
    round_decimals,
    zapsmall,
)
from polyformula.text.strings import padded

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_CODES = (*STARS, (1, " "))


def coefficient_table(
    row_names: Iterable[object],
    column_names: Iterable[object],
    values: Any,
    digits: int,
    signif_stars: bool | None = None,
    estimate_columns: Collection[int] = (0, 1),
    statistic_columns: Collection[int] = (2,),
    zap_columns: Collection[int] = (),
    has_p: bool = True,
    missing: str = "NA",
) -> str:
    """The table for `values`, which has a row for each name. Columns count from 0.

    Estimates and their standard errors share one format, and so do test statistics. With
    `has_p`, the last column holds p-values. Every other column has a format of its own.
    """
    names = list(column_names)
    columns = np.asarray(values, dtype=float).reshape(-1, len(names)).T.tolist()
    p_values = columns.pop() if has_p else []
    for place in zap_columns:
        columns[place] = zapsmall(columns[place], digits)
    test_digits = max(1, min(5, digits - 1))
    cells = _formatted(columns, digits, test_digits, estimate_columns, statistic_columns)
    if has_p:
        columns.append(p_values)
        cells.append(format_pvalues(p_values, test_digits))
    cells = [
        [cell if x == x else non_finite(x, missing) for x, cell in zip(column, texts)]
        for column, texts in zip(columns, cells)
    ]
    if signif_stars is None:
        signif_stars = current().show_signif_stars
    if not (signif_stars and any(p < 0.1 for p in p_values)):
        return grid(row_names, names, cells)
    cells.append(padded([stars(p) for p in p_values], right=False))
    return grid(row_names, [*names, ""], cells) + stars_legend()


def stars(p: float) -> str:
    """R's significance code for one p-value."""
    for limit, code in _CODES:
        if p <= limit:
            return code
    return ""


def stars_legend() -> str:
    """The lines under a table with stars."""
    return _legend(current())


@lru_cache(maxsize=8)
def _legend(settings: Settings) -> str:
    opening, closing = "‘’" if settings.useFancyQuotes else "''"
    codes = format_number(0) + "".join(
        f" {opening}{code}{closing} {format_number(limit)}" for limit, code in _CODES
    )
    lines = [codes]
    if len(codes) > settings.width:
        wrapped = textwrap.wrap(codes, settings.width - 5, break_long_words=False)
        lines = ["  " + line for line in wrapped]
    # R fills these lines by bytes, and makes room for the extra bytes of the curly quotes.
    room = settings.width + 4 + max(len(line.encode()) - len(line) for line in lines)
    text, used = "", 0
    for piece in ("---\nSignif. codes:  ", *lines):
        size = len(piece.encode())
        if used and used + size > room:
            text, used = text + "\n", 0
        text, used = text + piece, used + size
    return text + "\n"


def _formatted(
    columns: list[list[float]],
    digits: int,
    test_digits: int,
    estimates: Collection[int],
    statistics: Collection[int],
) -> list[list[str]]:
    sizes = [abs(x) for place in estimates for x in columns[place] if x and x - x == 0]
    estimate_decimals = max(1, digits - 1 - math.floor(math.log10(min(sizes, default=1))))
    cells: dict[int, list[str]] = {}
    for places, decimals in ((estimates, estimate_decimals), (statistics, test_digits)):
        together = [x for place in places for x in columns[place]]
        texts = format_numbers(round_decimals(together, decimals), digits)
        for order, place in enumerate(places):
            rows = len(columns[place])
            cells[place] = texts[order * rows : (order + 1) * rows]
    table = [
        cells[place] if place in cells else format_numbers(column, digits)
        for place, column in enumerate(columns)
    ]
    others = [pair for place, pair in enumerate(zip(columns, table)) if place not in statistics]
    _show_values_rounded_to_zero(others, max(1, digits - 1))
    return table


def _show_values_rounded_to_zero(columns: list[tuple[list[float], list[str]]], digits: int) -> None:
    lost = [
        (texts, row, x)
        for column, texts in columns
        for row, x in enumerate(column)
        if 0 < abs(x) < 1 and float(texts[row]) == 0
    ]
    if lost:
        for (texts, row, _), text in zip(lost, format_numbers([x for *_, x in lost], digits)):
            texts[row] = text
