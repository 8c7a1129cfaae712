"""Split delimited text into a grid of cells, finding the separator if it was not given."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd

from polyformula.data.files.grid import PREVIEW_ROWS, Grid, is_number
from polyformula.errors import PolyformulaError

# On a tie the first wins: a comma is the likeliest to be part of a cell.
_SEPARATORS = ("\t", ";", "|", ",")
_WHITE_SPACE = ""
# Excel reads and writes a first line that names the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)')


def split_text(text: str, sep: str | None, quote: str, comment_char: str, skip: int) -> Grid:
    """The cells of `text` after its first `skip` lines."""
    text = text.removeprefix("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    if named := _SEPARATOR_LINE.match(text):
        sep, text = named[1] if sep is None else sep, text[named.end() :]
    text = "".join(text.split("\n", skip)[skip:])
    if comment_char:
        text = _without_comments(text, quote, comment_char)
    try:
        if sep is None:
            sep = _separator(text, quote)
        widths = [len(row) for row in _preview(text, sep, quote)]
        if not any(widths):
            return Grid(np.empty((0, 0), object), np.empty(0, int))
        # A full first row tells pandas the width, which it cannot take from an empty line.
        ruler = (sep or " ").join("x" * max(widths))
        cells = pd.read_csv(
            io.StringIO(f"{ruler}\n{text}"),
            sep=sep or r"\s+",
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=sep != _WHITE_SPACE,
            quotechar=quote or '"',
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            low_memory=False,
        ).to_numpy()[1:]
    except (pd.errors.ParserError, csv.Error) as error:
        raise PolyformulaError(_explained(str(error), skip)) from None
    lines = np.arange(len(cells)) + skip + 1
    return Grid(cells, lines, sep, dict(zip(lines[: len(widths)].tolist(), widths)))


def _without_comments(text: str, quote: str, comment_char: str) -> str:
    mark = re.escape(quote)
    quoted = f"{mark}[^{mark}]*{mark}" if quote else "(?!)"
    return re.sub(f"({quoted})|{re.escape(comment_char)}.*", r"\1", text)


def _preview(text: str, sep: str, quote: str) -> list[list[str]]:
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    if sep == _WHITE_SPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    rows = csv.reader(
        lines,
        delimiter=sep or " ",
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=sep != " ",
    )
    return list(islice(rows, PREVIEW_ROWS))


def _separator(text: str, quote: str) -> str:
    """The separator that splits the most lines, and then the most into the same number of cells."""

    def fit(sep: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in _preview(text, sep, quote) if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    fits = {sep: fit(sep) for sep in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    rows = [row for row in _preview(text, _WHITE_SPACE, quote) if row]
    if 2 * fits[best][0] > len(rows):
        return best
    aligned = 2 * fit(_WHITE_SPACE)[1] > len(rows) > 1 and len(rows[0]) > 1
    return _WHITE_SPACE if aligned and any(map(is_number, rows[len(rows) // 2])) else best


def _explained(error: str, skip: int) -> str:
    if long := re.search(r"fields in line (\d+), saw (\d+)", error):
        return (
            f"Line {int(long[1]) - 1 + skip} has {long[2]} cells, more than the lines above it. "
            "Put a cell that holds the separator in quotes, or give the right sep=."
        )
    opened = re.search(r"starting at row (\d+)", error)
    place = f" on line {int(opened[1]) + skip}" if opened else ""
    return (
        f'A quotation mark{place} is never closed. Remove it, or use quote="" to keep it as text.'
    )
