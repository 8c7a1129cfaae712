"""Notes below a table, and summary rows. A summary's label must say so, and its numbers agree."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files.numerals import decimal_marks, respelt
from polyformula.errors import warn

_NOTE = re.compile(r"```|(?:sources?|notes?) ?:|[#*©] ", re.IGNORECASE)
_SURE: dict[str, list[Any]] = {
    r"(?:grand |sub[- ]?)?total[se]?|sum|(?:zwischen)?summe|gesamt|suma|somme|totaal": [np.sum],
    r"mean|average|avg\.?|mittelwert|moyenne": [np.mean],
    r"s\.?d\.?|std?\.? ?dev\.?|std|standard deviation": [np.std, partial(np.std, ddof=1)],
}
# Max may well be a name and hold the largest number, so these count only beside a sure one.
_ALL = _SURE.copy()
_ALL |= {"median": [np.median], "min(imum)?": [min], "max(imum)?": [max], "n|count": [len]}
# Between groups, a label may name its group too, as a spreadsheet's "North Total" does.
_WITH_GROUP = r"(?:.*[ _(-])?(?:{0})\)?|(?:{0})[ :_].*"
_SUBTOTAL = re.compile(rf"\s*(?:{_WITH_GROUP.format('|'.join(_SURE))})[ :]*", re.IGNORECASE)


def subtotal_rows(cells: pd.DataFrame, mark: str) -> tuple[list[int], list[int]]:
    """The places of the rows that summarise the group above them, and of those that only say so."""
    is_labelled = np.zeros(len(cells), bool)
    for _, column in cells.select_dtypes(exclude="number").items():
        is_labelled |= column.isin(subtotal_labels(column.unique())).to_numpy()
    agreed: list[int] = []
    doubtful: list[int] = []
    start = end = 0
    for place in np.flatnonzero(is_labelled).tolist():
        if place and not is_labelled[place - 1]:  # a mean may follow a total
            start, end = end + int(is_labelled[end:place].sum()), place
        row = [_written(cell, mark) for cell in cells.iloc[place]]
        found = _agreements(row, cells.iloc[start:end].to_numpy(object), mark, is_group=True)
        if found and all(found):
            agreed.append(place)
        elif place < len(cells) - 1 and not is_labelled[place - 1]:
            doubtful.append(place)
        if len(doubtful) > len(agreed) + 1:  # such as a group that is called "Total"
            break
    is_between = len(agreed) > len(doubtful) and not is_labelled[agreed[0] :].all()
    # One row that repeats the row above it may be chance.
    return (agreed, doubtful) if is_between and (agreed[0] > 1 or len(agreed) > 1) else ([], [])


def subtotal_labels(distinct: Any) -> list[str]:
    texts = pd.Series(distinct).astype(str)
    hints = texts[texts.str.contains("|".join(_SURE), case=False, na=False)]  # a quicker pattern
    return hints[hints.str.fullmatch(_SUBTOTAL.pattern, case=False)].tolist()


def _written(cell: object, mark: str) -> str:
    if isinstance(cell, str):
        return cell
    return "" if pd.isna(cell) else str(cell).removesuffix(".0").replace(".", mark)


def without_subtotals(cells: pd.DataFrame, lines: list[int], mark: str) -> pd.DataFrame:
    agreed, doubtful = ([lines[k] for k in places] for places in subtotal_rows(cells, mark))
    if agreed:
        warn(
            "The file has rows of subtotals between its groups, which were left out. Use "
            f"skip_lines={agreed if len(agreed) <= 40 else '[...]'} to confirm this, or nrows=-1 "
            "to keep them."
        )
    for line in doubtful[:1]:
        warn(
            f"Line {line} is labelled as a summary, but was kept, since not all its numbers agree. "
            f"Use skip_lines=[{line}] to leave it out, or nrows=-1 to keep it."
        )
    return cells[~np.isin(lines, agreed)]


def may_be_footer(row: list[Any]) -> bool:
    return bool(_NOTE.match(str(row[0])) or _label(row))


def rows_of_data(cells: pd.DataFrame, mark: str, expected: int | None = None) -> int:
    """How many rows lie above any footer. If that is not as `expected`, it gives no warning."""
    end, doubts = _end_of_data(cells.to_numpy(), mark)
    for doubt in doubts if expected in (None, end) else ():
        warn(doubt)
    return end


def _end_of_data(rows: np.ndarray, mark: str) -> tuple[int, list[str]]:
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


def _label(row: Any, spelling: str = "{0}") -> str:
    words = [str(cell).strip(" :").lower() for cell in row]
    forms = (form for word in words for form in _ALL if re.fullmatch(spelling.format(form), word))
    return next(forms, "")


def _agreements(row: Any, above: Any, mark: str, is_group: bool = False) -> list[bool]:
    """For each number in the row, whether it is its label's statistic, as far as it is written."""
    agreed, label = [], _label(row, _WITH_GROUP if is_group else "{0}")
    for cell, column in zip(row, above.T):
        if _label([cell]) and cell in column:
            return []  # one of the column's groups
        if label and mark in decimal_marks([cell.strip()]):
            (written,) = respelt([cell], mark)
            others, is_text = column.copy(), np.array([isinstance(x, str) for x in column], bool)
            others[is_text] = respelt(column[is_text], mark)
            values = pd.to_numeric(pd.Series(others), errors="coerce").dropna().to_numpy()
            if is_group and len(values) > 1 and (values == float(written)).all():
                continue  # it names the group, as a year would
            slack = 0.5001 * 10.0 ** -len(written.partition(".")[2]) + 1e-9 * abs(float(written))
            statistics = _ALL[label][:1] if len(values) == is_group else _ALL[label]
            found = [statistic(values) for statistic in statistics if len(values) > 1 - is_group]
            agreed.append(any(abs(each - float(written)) <= slack for each in found))
    return agreed
