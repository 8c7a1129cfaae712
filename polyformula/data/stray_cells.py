"""Refuse a column of numbers that a few stray cells have turned into text.

R would fit it as a factor with a level for each value. Each level is a plain number, a number in
another spelling ("1,234", "$5"), a mark for a missing value ("n/a", "?") or a label. The column
is refused when numbers are the bulk of it and the rest cannot be levels of a real factor, such as
"4+" or "control". The thresholds lean towards silence: a factor always passes.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.syntax.grammar import DECIMAL_PATTERN

_PLAIN = re.compile(f"[-+]?{DECIMAL_PATTERN}")
MISSING_MARK = re.compile(
    r"[-–—?.*_/]*|#.*[!?]|#?n[./]?[ad]\.?|<na>|nan|null|missing|not available", re.IGNORECASE
)
_STARTS_AS_NUMBER = re.compile(r"\n[-+−$€£¥.( ]*\d")
_SEPARATED = re.compile(r"[-+−]?(?:\d{1,3}(?:[,.'’\s]\d{2,3})*[,.'’\s]\d{3}|\d+)(?:[.,]\d+)?")
_ACCOUNTANTS_MINUS = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_NO_ANSWER = re.compile(r"unk(?:nown|\.)?|refused|don.?t know|not \w+|no (?:data|answer)", re.I)
# As K is among grades and X among chromosomes. O, I and l may be mistyped digits.
_CODE = re.compile(r"(?![oil]$)[a-z]{1,2}|pre-?k|kindergarten", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z]+\d+")
_LETTERED = re.compile(r"\d+[A-Za-z]")
_PADDED = re.compile(r"0\d")
_WITH_UNIT = re.compile(r"[-+−]?([$€£¥]?)\s?-?\d[\d.,]*\s?([^\W\d][\w/]{0,7}|°\w?|[%$€£¥])?")
_OPEN_ENDED = re.compile(r"[<>≤≥]=?\s?[\d.]+|[\d.]+\s?(?:\+|or \w+)")

# With fewer distinct numbers than this a column may be doses or scores; with more than
# _MANY_VALUES it is a measurement however often they repeat. Beside a word, half as many are.
_FEW_VALUES = 5
_MANY_VALUES = 25


def check_not_stray(
    name: str, levels: Sequence[str], codes: np.ndarray, row_labels: Callable[[], Sequence[Any]]
) -> None:
    """Raise if the text column `name` is evidently numbers. `codes` index `levels`; -1 is NA."""
    if not _STARTS_AS_NUMBER.search("\n" + "\n".join(levels)):
        return
    if 3 * len(levels) <= 2 * len(codes) and "".join(levels).isdigit() and all(levels):
        return  # Whole numbers that repeat are identifiers or groups.
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    cells = {code: levels[code].strip() for code in np.flatnonzero(counts).tolist()}
    found = _diagnosis(cells, counts)
    if found is None:
        return
    culprits, advice = found
    rows = np.flatnonzero(np.isin(codes, culprits))
    others = f" (and {len(rows) - 1} more)" if len(rows) > 1 else ""
    raise PolyformulaError(
        f"'{name}' looks like numbers, but the text {levels[codes[rows[0]]]!r} in row "
        f"{row_labels()[rows[0]]}{others} would make it a factor of {len(cells)} levels. "
        f"{advice} If it is meant to be a factor, write factor({name}) in the formula."
    )


def _diagnosis(cells: dict[int, str], counts: np.ndarray) -> tuple[list[int], str] | None:
    """The codes of the cells to blame and what to do about them, or None for a real factor."""
    plain = [code for code, cell in cells.items() if _PLAIN.fullmatch(cell)]
    rest = sorted(cells.keys() - set(plain))
    marks = [code for code in rest if MISSING_MARK.fullmatch(cells[code])]
    separated = [code for code in rest if _SEPARATED.fullmatch(cells[code])]
    labels = sorted(set(rest) - {*marks, *separated})
    numbers = plain + separated

    if labels:
        words = [cells[code] for code in labels]
        if (
            _is_measurement(labels, counts)
            and _share_a_unit(words)
            and not any(map(_PADDED.match, words))
        ):
            return labels, "Remove the unit or currency sign and convert it with pd.to_numeric()."
        if all(map(_ACCOUNTANTS_MINUS.fullmatch, words)) and len(cells) >= _FEW_VALUES:
            return labels, "If it is a negative number, write it with a minus sign in front."
        if len(numbers) < max(_FEW_VALUES, 2 * len(labels)):
            return None
        if all(map(_CODE.fullmatch, words)) and _is_numbering([cells[code] for code in numbers]):
            return None
        if len(words) > 2 and all(map(_IDENTIFIER.fullmatch, words)):
            return None
        if _are_codes([cells[code] for code in numbers], words):
            return None
        # Beside a handful of numbers, one word may be a rare level, like a rotary engine.
        is_rare_level = len(numbers) < 8 and all(x.isalpha() and len(x) > 3 for x in words)
        is_once = counts[labels].max() == 1
        is_slip = (is_once and not is_rare_level) or 2 * len(numbers) > _MANY_VALUES
        if (
            _is_measurement(numbers, counts)
            or any(map(_NO_ANSWER.fullmatch, words))
            or (is_slip and not any(map(_OPEN_ENDED.fullmatch, words)))
        ):
            return labels, f"Correct the cell. {_as_missing(cells, labels + marks)}"
        return None
    if len(numbers) < 2:
        return None
    if marks:  # first, since a mark alone keeps a column with decimal commas from being read
        return marks, _as_missing(cells, marks)
    if separated:
        return separated, (
            'Correct the cell, or read the file with read_csv(..., dec=",") if the comma is a '
            'decimal mark, or with thousands="," if it groups digits.'
        )
    decimals = [code for code in plain if "." in cells[code]]
    if _is_measurement(plain, counts) and (decimals or _is_scattered(cells, counts)):
        return decimals or plain, "Its numbers are stored as text: convert it with pd.to_numeric()."
    return None


def _are_codes(numbers: list[str], words: list[str]) -> bool:
    """Whether they run 01, 02, 03A, 03B: no measurement is written with a leading zero."""
    is_lettered = all(map(_LETTERED.fullmatch, words)) and all(map(str.isdecimal, numbers))
    return is_lettered and any(map(_PADDED.match, numbers + words))


def _is_numbering(cells: list[str]) -> bool:
    """Whether these count things off from 1, with some perhaps absent."""
    values = [float(cell) for cell in cells if cell.isdecimal()]
    return len(values) == len(cells) and min(values) in (1, 2) and max(values) <= 3 * len(values)


def _is_scattered(cells: dict[int, str], counts: np.ndarray) -> bool:
    """Whether whole numbers are mostly met once, and are not a numbering such as 1 to 50."""
    values = [float(cell) for cell in cells.values()]
    gaps = max(values) - min(values) >= len(values)
    return gaps and len(values) >= 10 and 3 * len(values) > 2 * counts.sum()


def _is_measurement(codes: list[int], counts: np.ndarray) -> bool:
    """Whether these levels are too many, or too seldom repeated, to be groups."""
    distinct = len(codes)
    return distinct > _MANY_VALUES or (distinct >= _FEW_VALUES and 2 * distinct > counts.sum())


def _share_a_unit(cells: list[str]) -> bool:
    units = Counter(match.groups() for match in map(_WITH_UNIT.fullmatch, cells) if match)
    del units["", "th"]  # ranks
    return 4 * max(units.values(), default=0) > 3 * len(cells)


def _as_missing(cells: dict[int, str], codes: list[int]) -> str:
    return (
        f"If it stands for a missing value, use read_csv(..., na_strings="
        f'{["NA", *(cells[code] for code in codes[:5])]}) or pd.to_numeric(..., errors="coerce").'
    )
