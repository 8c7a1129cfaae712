"""Notes and summary rows below a table. A summary's label must say so, and its numbers agree."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files.numerals import decimal_marks, respelt
from polyformula.errors import warn

_NOTE = re.compile(r"```|(?:sources?|notes?) ?:|[#*©] ", re.IGNORECASE)
_SURE: dict[str, list[Any]] = {
    r"(?:grand )?total[se]?|sum|summe|gesamt|suma|somme|totaal": [np.sum],
    r"mean|average|avg\.?|mittelwert|moyenne": [np.mean],
    r"s\.?d\.?|std?\.? ?dev\.?|std|standard deviation": [np.std, partial(np.std, ddof=1)],
}
# Max may well be a name and hold the largest number, so these count only beside a sure one.
_ALL = _SURE.copy()
_ALL |= {"median": [np.median], "min(imum)?": [min], "max(imum)?": [max], "n|count": [len]}


def may_be_footer(row: list[Any]) -> bool:
    return bool(_NOTE.match(str(row[0])) or _label(row))


def rows_of_data(cells: pd.DataFrame, mark: str, expected: int | None = None) -> int:
    """How many rows lie above any footer. If that is not as `expected`, it gives no warning."""
    end, doubts = _end_of_data(cells.to_numpy(), mark)
    for doubt in doubts if expected in (None, end) else ():
        warn(doubt)
    return end


def _end_of_data(rows: Any, mark: str) -> tuple[int, list[str]]:
    end, doubts = len(rows), []
    while end > 1 < rows.shape[1] and _is_note(rows[end - 1]):
        end -= 1
    for start in range(max(2, end - 10), end):
        labels = [_label(row) for row in rows[start:end]]
        if all(labels) and not _SURE.keys().isdisjoint(labels):
            agreed = [_agreements(row, rows[:start], mark) for row in rows[start:end]]
            if all(each and all(each) for each in agreed):
                end = start
                break
            if any(agreed[0]) and start > 3:
                doubts.append(
                    f"Row {start + 1} is labelled as a summary, but was kept, since not all its "
                    f"numbers agree. Use nrows={start} to leave it out, or nrows={end} to keep it."
                )
    if end < len(rows):
        doubts.append(
            f"The file ends with summary rows or notes ({next(filter(None, rows[end]))!r}), which "
            f"were left out. Use nrows={end} to confirm this, or nrows={len(rows)} to keep them."
        )
    return end, doubts


def _is_note(row: Any) -> bool:
    return bool(_NOTE.match(str(row[0]))) and not any(row[1:])


def _label(row: Any) -> str:
    words = [str(cell).strip(" :").lower() for cell in row]
    return next((form for word in words for form in _ALL if re.fullmatch(form, word)), "")


def _agreements(row: Any, above: Any, mark: str) -> list[bool]:
    """For each number in the row, whether it is its label's statistic, as far as it is written."""
    agreed = []
    for cell, column in zip(row, above.T):
        if _label([cell]) and cell in column:
            return []  # one of the column's groups
        if mark in decimal_marks([cell.strip()]):
            (written,) = respelt([cell], mark)
            others, is_text = column.copy(), np.array([isinstance(x, str) for x in column])
            others[is_text] = respelt(column[is_text], mark)
            values = pd.to_numeric(pd.Series(others), errors="coerce").dropna().to_numpy()
            slack = 0.5001 * 10.0 ** -len(written.partition(".")[2]) + 1e-9 * abs(float(written))
            found = [statistic(values) for statistic in _ALL[_label(row)] if len(values) > 1]
            agreed.append(any(abs(each - float(written)) <= slack for each in found))
    return agreed
