"""Find the table in a grid of text cells: below any titles, and above any totals and notes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from polyformula.data.stray_cells import MISSING_MARK
from polyformula.errors import PolyformulaError, warn

# How many rows are looked at to learn the layout.
PREVIEW_ROWS = 500

_NUMBER = re.compile(r"[-+−(]?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?[-)]?")
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?total[se]?|sum|summe|gesamt|mean|average|std\.? ?dev\.?):?", re.IGNORECASE
)
_NOTE = re.compile(r"[#*`(©].*|.*:(?: .*)?|(?:\S+ ){4}.*|(?:source|notes?)\b.*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Grid:
    cells: np.ndarray  # of str, rows by columns
    lines: np.ndarray  # each row's line in the file, from 1
    sep: str | None = None  # None for a spreadsheet
    widths: dict[int, int] = field(default_factory=dict)  # how many cells the first lines had

    def rows(self, which: slice | np.ndarray) -> "Grid":
        return replace(self, cells=self.cells[which], lines=self.lines[which])


def is_number(cell: str) -> bool:
    """Whether the cell is a number in any country's spelling."""
    return _NUMBER.fullmatch(cell) is not None


def tidied(grid: Grid, skip_lines: Sequence[int]) -> Grid:
    """The grid without padding, empty rows or `skip_lines`, and with one spelling of accents."""
    cells = np.empty(grid.cells.shape, object, order="F")
    for place, column in enumerate(grid.cells.T):
        texts = column.tolist()
        if not "".join(texts).isascii():
            texts = [unicodedata.normalize("NFC", text).replace("\xa0", " ") for text in texts]
        cells[:, place] = list(map(str.strip, texts))
    kept = cells.astype(bool).any(axis=1) & ~np.isin(grid.lines, skip_lines)
    return replace(grid, cells=cells).rows(slice(None) if kept.all() else kept)


def from_header(grid: Grid) -> Grid:
    """The grid from the row that names the columns."""
    filled = grid.cells[:PREVIEW_ROWS].astype(bool)
    numeric = _numeric_columns(grid.cells)
    used = np.flatnonzero(2 * filled.sum(axis=0) > len(filled))
    counts = filled.sum(axis=1)
    for row, cells in enumerate(grid.cells[:PREVIEW_ROWS]):
        below = grid.cells[row + 1 : row + 2, numeric].ravel()
        if counts[row] == 2 and cells[0].endswith(":") and not cells[1].endswith(":"):
            continue  # such as "Exported:,2024-08-13"
        # R writes no name for a first column of row labels, or no cell at all.
        if counts[row] > 1 and is_short(grid, row) and not _are_words(below):
            break
        if filled[row, used[1:]].all() and (counts[row] > 1 or _is_lone(filled, row)):
            break
        # A row that names some of the columns, with data straight below, is the header too.
        above_data = not numeric or any(is_number(cell) or cell == "NA" for cell in below)
        if counts[row] > 1 and above_data and not any(map(is_number, cells[numeric])):
            break
    else:
        row = 0
    _check_header(grid, row, numeric)
    return grid.rows(slice(row, None))


def is_short(grid: Grid, row: int) -> bool:
    """Whether this line has one cell fewer than every line after it."""
    widths = [grid.widths[line] for line in grid.lines[row:PREVIEW_ROWS] if line in grid.widths]
    return len(widths) > 1 and set(widths[1:]) == {widths[0] + 1}


def _is_lone(filled: np.ndarray, row: int) -> bool:
    """Whether a row of one cell can be a header: of one column, or of one and row labels."""
    below = filled[row + 1 :].sum(axis=1)
    return not len(below) or np.median(below) <= 1 or not filled[row, 0]


def _are_words(cells: np.ndarray) -> bool:
    """Whether these cells of numeric columns are names or units, and not a row of data."""
    absent = all(MISSING_MARK.fullmatch(cell) and cell != "-" for cell in cells)
    return not absent and all(cell and not is_number(cell) for cell in cells)


def _numeric_columns(cells: np.ndarray) -> list[int]:
    """The columns that are mostly numbers, judged on the later rows of the preview."""
    preview = cells[:PREVIEW_ROWS]
    columns = (list(filter(None, column)) for column in preview[len(preview) // 2 :][-50:].T)
    return [
        place
        for place, column in enumerate(columns)
        if column and 2 * sum(map(is_number, column)) >= len(column)
    ]


def _check_header(grid: Grid, row: int, numeric: list[int]) -> None:
    line, names = grid.lines[row], grid.cells[row]
    numbers = list(filter(is_number, names[numeric]))
    if numbers and (row or len(numbers) == len(numeric)):
        years = all(re.fullmatch(r"(19|20)\d\d", name) for name in numbers)
        message = (
            f"Line {line} would name the columns, but it holds numbers ({numbers[0]!r}). "
            f"If the file has no header, use header=False. If this is it, use skip={line - 1}."
        )
        if row and not years:
            raise PolyformulaError(f'{message} If the commas are decimal marks, use sep=";".')
        if not years:
            warn(message)
    below = grid.cells[row + 1 : row + 2, numeric].ravel()
    if len(below) > 1 and _are_words(below):
        second = grid.lines[row + 1]
        raise PolyformulaError(
            f"Line {second}, below the header, holds {below[0]!r} and other text where the rows "
            f"after it hold numbers. If it is a row of units, use skip_lines=[{second}]. If it is "
            f"the real header, use skip={second - 1}. If it is data, use skip={line - 1}."
        )


def without_footer(body: Grid) -> Grid:
    """The rows of data, less any rows of totals or notes below them."""
    numeric = _numeric_columns(body.cells)
    end = len(body.cells)
    while end > 1 and _is_footer(body.cells, end - 1, numeric):
        end -= 1
    if end < len(body.cells):
        text = next(filter(None, body.cells[end]))
        warn_of_footer(body, end, f"totals or notes ({text!r})")
    return body.rows(slice(end))


def warn_of_footer(body: Grid, end: int, what: str) -> None:
    """Say that the rows from `end` on were left out, and how to settle it."""
    warn(
        f"The file ends with {what} from line {body.lines[end]}, which were left out. "
        f"Use nrows={end} to confirm this, or nrows={len(body.lines)} to read them as data."
    )


def _is_footer(cells: np.ndarray, row: int, numeric: list[int]) -> bool:
    places = np.flatnonzero(cells[row].astype(bool))
    words = [place for place in places if not is_number(cells[row, place])]
    if not words:
        return False
    label = cells[row, words[0]]
    if _TOTAL.fullmatch(label):
        return len(words) < len(places) and label not in cells[:row, words[0]]
    if len(words) < len(places) or not numeric or MISSING_MARK.fullmatch(label):
        return False
    # Nothing but text: a note, unless it may be a row whose numbers are missing.
    if words[0] in numeric and len(places) == 1 < cells.shape[1]:
        return True
    is_first = words[0] == 0 and _NOTE.fullmatch(label) is not None
    return is_first and not any(map(_NOTE.fullmatch, cells[: min(3, row), 0]))
