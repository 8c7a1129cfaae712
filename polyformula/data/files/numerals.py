"""Columns of text as numbers, whichever marks they use for decimals and thousands.

"1,234" and "1.234" can each be read two ways. The rest of the file decides where it can: a column
with "4,17" in it shows that the comma is the decimal mark.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError, warn

_OTHER_MARK = {".": ",", ",": "."}
_SPACES = " \xa0\u2009\u202f'’"
_SPELLINGS = {
    mark: re.compile(
        # Groups of two are India's lakhs and crores.
        rf"[-+−]?(?:[1-9][0-9]{{0,2}}([{other}{_SPACES}])(?:[0-9]{{2}}\1)*(?:[0-9]{{3}}\1)*[0-9]{{3}}"
        rf"|[0-9]+|(?=[{mark}][0-9]))(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_TWO_WAYS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def decimal_marks(cells: Sequence[str]) -> str:
    """The decimal marks under which every cell is a number."""
    return "".join(mark for mark, form in _SPELLINGS.items() if all(map(form.fullmatch, cells)))


def is_number(cell: str) -> bool:
    """Whether the cell is a number in any country's spelling."""
    return bool(decimal_marks([cell]))


def plain_numbers(cells: Sequence[str], mark: str = ".") -> NDArray[np.float64 | np.int64] | None:
    """The numbers, if R would read them as they stand. They are rounded correctly."""
    # Python's float() takes more than R does, such as "1_2".
    rest = "".join(cells).encode("ascii", "replace").translate(None, b"-+0123456789")
    if rest.translate(None, f"{mark}eEinfatyINFTY".encode()):
        return None
    try:
        values = np.array([x.replace(",", ".") for x in cells] if mark == "," else cells, object)
        floats = values.astype(np.float64)
    except ValueError:
        return None
    return floats if rest or np.abs(floats).max(initial=0) >= 2**63 else values.astype(np.int64)


def respelt(cells: Sequence[str], mark: str) -> list[str]:
    """Numbers with this decimal mark, as R writes them."""
    table = str.maketrans(f"{mark}−", ".-", _OTHER_MARK[mark] + _SPACES)
    return [cell.translate(table) for cell in cells]


def chosen_mark(name: str, cells: Sequence[str], shown: str, sep: str | None) -> str | None:
    """The column's decimal mark, given those that the file shows. None if it is to stay text."""
    marks = decimal_marks(cells)
    marked = [cell for cell in cells if "," in cell] or [cell for cell in cells if "." in cell]
    if not marks or not marked:
        return marks[:1] or None
    written = "," if "," in marked[0] else "."
    # Decimals are written to one length, or else without zeros at the end.
    has_hundreds = any(len(cell) == 3 and cell.isdigit() for cell in cells)
    looks_grouped = has_hundreds and any(cell.endswith("0") for cell in marked)
    mark: str | None = marks
    if marks == "," and "." not in "".join(marked) and ("." in shown or sep == ","):
        mark = None  # beside decimal points, "1,2" may as well be a list of answers
    elif marks == ".," and written == ".":
        mark = "." if shown != "," else "," if looks_grouped else None
    elif marks == ".,":
        mark = shown if len(shown) == 1 else "." if looks_grouped and sep == "," else None
    if mark and not _is_slip(cells, _OTHER_MARK[mark]):
        return mark
    if written == "." and mark is None:
        raise PolyformulaError(two_ways(name, marked[0], "is beside decimal commas"))
    warn(two_ways(name, marked[0], "was left as text"))
    return None


def _is_slip(cells: Sequence[str], group: str) -> bool:
    """Among numbers such as 1.5 or 2500, "1,234" is as likely to be a mistyped decimal."""
    grouped = [cell for cell in cells if group in cell]
    if not grouped or not all(map(_TWO_WAYS.fullmatch, grouped)):
        return False
    digits = [len(re.split(r"[.,]", cell.lstrip("-+−"))[0]) for cell in cells if group not in cell]
    return bool(digits) and (max(digits) > 3 or (max(digits) < 3 and len(grouped) == 1))


def two_ways(name: str, cell: str, outcome: str) -> str:
    mark = "," if "," in cell else "."
    return (
        f"Column '{name}' {outcome}: {cell!r} can be read in more than one way. Use "
        f'dec="{mark}" if "{mark}" is the decimal mark, thousands="{mark}" if it groups digits, '
        f'or colClasses={{"{name}": "character"}} if the column is text.'
    )
