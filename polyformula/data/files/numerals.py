"""Columns of text as numbers, whichever marks they use for decimals and thousands.

"1,234" and "1.234" can each be read two ways. The rest of the file decides where it can: a column
with "4,17" in it shows that the comma is the decimal mark. Where nothing does, a point is a decimal
point, as in R, and a column with commas stays text.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from polyformula.errors import warn

_OTHER_MARK = {".": ",", ",": "."}
_SPECIAL = r"[-+]?(?:inf|infinity|nan)"
_PLAIN_BYTES = b"-+0123456789.eEinfatyINFATY"
_NOT_WHOLE = re.compile(r"[^-+0-9]")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ACCOUNTANTS_MINUS = re.compile(r"\((.*[.,].*)\)|(.*[.,].*)-")
_SPELLINGS = {
    mark: re.compile(
        # Groups of two are India's lakhs and crores.
        rf"[-+]?(?:[1-9]\d{{0,2}}(?P<group>[{other} '’])(?:\d{{2,3}}(?P=group))*\d{{3}}(?!\d)"
        rf"|\d+|(?=[{mark}]\d))(?:[{mark}]\d*)?(?:e[-+]?\d+)?|{_SPECIAL}",
        re.IGNORECASE,
    )
    for mark, other in _OTHER_MARK.items()
}


@dataclass(frozen=True, eq=False)
class _Column:
    cells: list[str]
    marks: str  # the decimal marks under which every cell is a number
    plain: np.ndarray | None  # its values, if R would read it as it stands


def read_numbers(
    columns: dict[str, np.ndarray], sep: str | None, dec: str | None, thousands: str | None
) -> dict[str, np.ndarray]:
    """The values of those columns that are numbers. The columns hold no missing cells."""
    numeric = {name: found for name, cells in columns.items() if (found := _examined(cells))}
    stated = dec or _OTHER_MARK.get(thousands or "")
    shown = {column.marks for column in numeric.values() if _shows_its_mark(column)}
    if sep == ",":
        # A quoted "1,2" in such a file may as well be a list of answers.
        shown.discard(",")
    files_mark = stated or (shown.pop() if len(shown) == 1 else None)

    numbers = {}
    for name, column in numeric.items():
        mark = _decimal_mark(column, files_mark, sep)
        if column.plain is not None and mark != ",":
            numbers[name] = column.plain
            if mark is None and (sep == ";" or shown):
                _warn_of_marks(name, column, "was read with decimal points")
        elif mark is not None and (thousands or _is_grouped_throughout(column.cells, mark)):
            table = str.maketrans(mark, ".", f"{_OTHER_MARK[mark]} '’")
            numbers[name] = _values([cell.translate(table) for cell in column.cells])
        else:
            _warn_of_marks(name, column, "was left as text")
    return numbers


def _examined(cells: np.ndarray) -> _Column | None:
    texts = cells.tolist()
    plain = _plain_values(texts)
    if plain is None:
        if not any(_SPELLINGS[mark].fullmatch(_respelt(texts[0])) for mark in ".,"):
            return None
        texts = list(map(_respelt, texts))
        plain = _plain_values(texts)
    if plain is not None and plain.dtype.kind == "i":
        return _Column([], ".", plain)
    marks = "".join(
        mark
        for mark in ".,"
        if (mark == "." and plain is not None) or all(map(_SPELLINGS[mark].fullmatch, texts))
    )
    return _Column(texts, marks, plain) if marks else None


def _respelt(cell: str) -> str:
    """The cell with ASCII digits and spaces, and a minus sign in front."""
    if not cell.isascii():
        # Only wide and narrow forms: "10²" is not 102.
        cell = re.sub(r"[\uff01-\uff5e\s]", lambda c: unicodedata.normalize("NFKC", c[0]), cell)
        cell = cell.replace("−", "-")
    negative = cell[-1:] in ")-" and _ACCOUNTANTS_MINUS.fullmatch(cell)
    return f"-{negative[1] or negative[2]}" if negative else cell


def _plain_values(cells: list[str]) -> np.ndarray | None:
    # Python's float() takes more than R does, such as "1_2".
    if "".join(cells).encode("ascii", "replace").translate(None, _PLAIN_BYTES):
        return None
    try:
        return _values(cells)
    except ValueError:
        return None


def _values(cells: list[str]) -> np.ndarray:
    """Python's conversion rounds correctly, so a number written in full comes back exactly."""
    values = np.fromiter(map(float, cells), float, len(cells))
    if _NOT_WHOLE.search("".join(cells)) or np.abs(values).max() >= 2**63:
        return values
    return np.fromiter(map(int, cells), np.int64, len(cells))


def _shows_its_mark(column: _Column) -> bool:
    return len(column.marks) == 1 and any(column.marks in cell for cell in column.cells)


def _decimal_mark(column: _Column, files_mark: str | None, sep: str | None) -> str | None:
    if files_mark and files_mark in column.marks:
        return files_mark
    if len(column.marks) == 1:
        return None if column.marks == sep else column.marks
    return None if any(map(_AMBIGUOUS.fullmatch, column.cells)) else "."


def _is_grouped_throughout(cells: list[str], mark: str) -> bool:
    """Whether the marks for thousands are a format of the column, and not a slip in one cell."""
    other = _OTHER_MARK[mark]
    grouped = [cell for cell in cells if other in cell]
    if not all(map(_AMBIGUOUS.fullmatch, grouped)) or not grouped:
        return True
    if any(re.match(r"[-+]?\d{4}", cell) for cell in cells):
        return False
    # Among numbers such as 1.5 and 2.25, "1,234" is as likely to be a mistyped decimal.
    return len(grouped) > 1 and (len(grouped) == len(cells) or any(map(_is_hundreds, cells)))


def _is_hundreds(cell: str) -> bool:
    return re.match(r"[-+]?\d{3}|[-+]?\d+$", cell) is not None


def _warn_of_marks(name: str, column: _Column, outcome: str) -> None:
    marked = [cell for cell in column.cells if "," in cell] or [c for c in column.cells if "." in c]
    mark = "," if "," in marked[0] else "."
    warn(
        f"Column '{name}' {outcome}: {marked[0]!r} can be read in more than one way. Use "
        f'dec="{mark}" if "{mark}" is the decimal mark, thousands="{mark}" if it groups digits, '
        f'or colClasses={{"{name}": "character"}} if the column is text.'
    )
