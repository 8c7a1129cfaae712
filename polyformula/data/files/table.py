"""From a grid of cells to a frame: its names, its rows and their labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files.columns import Conversion, converted
from polyformula.data.files.grid import (
    Grid,
    from_header,
    is_number,
    is_short,
    tidied,
    warn_of_footer,
    without_footer,
)
from polyformula.data.files.names import make_names
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.values.labels import row_labels_from, rows_from_one


@dataclass(frozen=True)
class Layout:
    """The arguments of `read_csv` that say where the table is and what its parts are called."""

    header: bool = True
    row_names: Any = None
    col_names: Sequence[str] | None = None
    nrows: int | None = None
    skip: int | None = None
    skip_lines: Sequence[int] = ()
    check_names: bool = True


def frame_from(grid: Grid, layout: Layout, conversion: Conversion) -> pd.DataFrame:
    """The table that `grid` holds."""
    grid = tidied(grid, layout.skip_lines)
    if not len(grid.cells):
        after = f" after line {layout.skip}" if layout.skip else ""
        raise PolyformulaError(f"The file is empty{after}.")
    if layout.header and layout.skip is None:
        grid = from_header(grid)
    body = grid.rows(slice(int(layout.header), None))
    body = without_footer(body) if layout.nrows is None else body.rows(slice(layout.nrows))

    names, labelled = _header(grid, body) if layout.header else ([], False)
    used = np.count_nonzero(body.cells, axis=0) > 0
    if layout.header:
        used |= np.array([bool(name) for name in names])
        names = [name for name, kept in zip(names, used) if kept]
    else:
        names = [f"V{place + 1}" for place in np.flatnonzero(used)]
    body = replace(body, cells=body.cells[:, used])
    names = _final_names(names, labelled, layout)

    arrays = converted(names, body.cells, grid.sep, conversion)
    if layout.nrows is None and _ends_with_sums(arrays):
        end = len(body.cells) - 1
        warn_of_footer(body, end, "the sums of its columns")
        arrays = converted(names, body.cells[:end], grid.sep, conversion)
    frame = pd.DataFrame(dict(enumerate(arrays))).set_axis(names, axis=1)
    if labelled and layout.row_names is None:
        _check_labels(grid, body)
        return _with_labels(frame, 1)
    return _with_labels(frame, layout.row_names)


def _header(grid: Grid, body: Grid) -> tuple[list[str], bool]:
    """A name for each column, and whether the header leaves the first for the row labels."""
    names, line = grid.cells[0].tolist(), grid.lines[0]
    width = grid.widths.get(line, len(names))
    beyond = body.cells[:, width:].astype(bool).any(axis=1)
    if not beyond.any():
        return names, False
    if is_short(grid, 0):
        return ["", *names[:-1]], True
    raise PolyformulaError(
        f"Line {body.lines[beyond.argmax()]} has more cells than the {width} in the header on line "
        f"{line}. Put a cell that holds {grid.sep or ' '!r} in quotes, or give the right sep=, or "
        "skip= for the lines above the header."
    )


def _final_names(names: list[str], labelled: bool, layout: Layout) -> list[str]:
    if layout.col_names is not None:
        given = [""] * labelled + [str(name) for name in layout.col_names]
        if len(given) != len(names):
            raise PolyformulaError(f"col_names has {len(given)} names for {len(names)} columns.")
        names = given
    if not layout.check_names:
        return names
    return names[:labelled] + make_names(names[labelled:])


def _ends_with_sums(arrays: list[Any]) -> bool:
    """Whether the last row is a row of totals, though it has no label that we know."""
    sums = 0
    for array in arrays:
        if len(array) < 4:
            return False
        if array.dtype.kind in "if" and np.isfinite(array[-1]):
            above = array[:-1][np.isfinite(array[:-1])]
            if not np.isclose(above.sum(), array[-1], rtol=1e-6, atol=0):
                return False
            sums += int(np.count_nonzero(above) >= 3)
    blank_label = any(array.dtype == object and not array[-1] for array in arrays)
    return sums + blank_label >= 2


def _check_labels(grid: Grid, body: Grid) -> None:
    """R takes the first column as row labels; an unquoted decimal comma looks just the same."""
    labels = body.cells[:, 0].tolist()
    message = (
        f"The header on line {grid.lines[0]} has one cell fewer than the rows, so the first column "
        "is taken as row labels"
    )
    advice = "If a name is missing, or a cell holds the separator without quotes, correct the file."
    if len(set(labels)) < len(labels):
        raise PolyformulaError(f"{message}, but it repeats some. {advice}")
    counted = labels == [str(row + 1) for row in range(len(labels))]
    if all(map(is_number, labels)) and not (counted and grid.sep != ","):
        warn(f"{message}. Use row_names=1 to confirm this. {advice}")


def _with_labels(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    names = list(frame.columns)
    if isinstance(row_names, str):
        if row_names not in names:
            raise PolyformulaError(
                f"row_names='{row_names}' is not a column.{suggestion(row_names, names)}"
            )
        row_names = names.index(row_names) + 1
    if isinstance(row_names, int | np.integer):
        if not 1 <= row_names <= len(names):
            raise PolyformulaError(f"row_names counts the columns from 1 to {len(names)}.")
        others = np.arange(len(names)) != row_names - 1
        frame, row_names = frame.loc[:, others].copy(), frame.iloc[:, row_names - 1].tolist()
    if row_names is None:
        return frame.set_axis(rows_from_one(len(frame)))
    return frame.set_axis(row_labels_from(row_names, len(frame)))
