"""dplyr's glimpse."""

from typing import Any

import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.functions.tidyverse.groups import Groups
from polyformula.options import current
from polyformula.syntax.deparse import backticked
from polyformula.text.console import write
from polyformula.text.strings import display_width, padded, quoted
from polyformula.values.cells import cells_of
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import Factor, Vector, take
from polyformula.values.tibble_print import type_of


@r_function("glimpse", package="dplyr", effects=Effect.PRINTS | Effect.INVISIBLE)
def glimpse(x: object, width: int | None = None) -> Any:
    """Print a line for each column of a frame, or of pandas' groups: its type and first values.

    >>> from polyformula import r
    >>> cars = r.glimpse(dataset("cars"), width=40)
    Rows: 50
    Columns: 2
    $ speed <dbl> 4, 4, 7, 7, 8, 9, 10, 10…
    $ dist  <dbl> 2, 10, 4, 22, 16, 10, 18…
    """
    if not isinstance(x, pd.DataFrame | pd.api.typing.DataFrameGroupBy):
        required_function("str").call_from_python(x)
        return x
    groups, width = Groups(x), width or current().width
    frame = groups.frame
    write(f"Rows: {len(frame):,}\nColumns: {frame.shape[1]:,}\n")
    if groups.is_rowwise:
        write(f"Rowwise: {', '.join(groups.keys)}\n")
    elif groups.keys:
        write(f"Groups: {', '.join(groups.keys)} [{groups.count:,}]\n")
    names = padded([backticked(str(name)) for name in frame], right=False)
    rooms = []
    for name, column in zip(names, columns_of(frame)):
        kind = type_of(column)
        start, text = f"$ {name} <{kind}> ", ", ".join(_cells(take(column, slice(width // 3))))
        rooms.append(width - 1 - display_width(start))
        if display_width(text) > rooms[-1]:
            room = rooms.pop(0)  # R cuts its k-th long line to the room of its k-th line
            cuts = (text[:k] for k in range(room, -1, -1))
            text = next((x for x in cuts if display_width(x) < room), "") + "…"
        write(f"{start}{text}\n")
    return frame


def _cells(vector: Vector) -> list[str]:
    texts = cells_of(vector)
    if not isinstance(vector, Factor):
        return [(text or "NA").strip() for text in texts]
    has_quotes = vector.is_text or any("," in level for level in vector.levels)
    return ["NA" if x is None else quoted(x) if has_quotes else x for x in texts]
