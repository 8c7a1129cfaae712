"""Delimited text: row by row in any of R's dialects, or all at once through pandas."""

import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files.layout import Layout, Row, find_layout, numeric_columns
from polyformula.data.files.numerals import is_number, plain_numbers
from polyformula.data.files.settings import Reading
from polyformula.errors import PolyformulaError

MAX_WIDTH = 100_000

# Excel reads and writes a first line that names the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\t]*(?=\n)')
_DATE = re.compile(r"\d,? [A-Z][a-z]+ \d{4}|[a-z] \d\d?,? \d{4}")
_WORD = re.compile(r"(?!true|false|inf|nan)[a-z]", re.IGNORECASE)
# Before 3.1, pandas rounds digits wrongly and, reading in blocks, can cut a long row short.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT: dict[str, Any] = {"float_precision": "round_trip", "low_memory": False} if _IS_OLD else {}


def large_file_start(file: Any, settings: Reading) -> str | None:
    """The first lines of a large file that pandas may read itself, on every core."""
    if settings.charset or settings.comment_char or settings.quote != '"':
        return None
    with suppress(OSError, TypeError, ValueError):
        if os.path.getsize(file) > 1 << 22:
            with open(file, encoding="utf-8") as stream:
                start = stream.read(1 << 18).rpartition("\n")[0]
            return start if start.count("\n") > 500 and not start.count('"') % 2 else None
    return None


def plain_text(text: str, skip: int | None) -> str:
    """With one kind of line end, and the skipped lines empty so that others keep their numbers."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    *skipped, rest = text.split("\n", skip or 0)
    return "\n" * len(skipped) + rest * (len(skipped) == (skip or 0))


def text_rows(text: str, settings: Reading, strip: bool = True) -> Iterator[Row]:
    """The rows that are not empty. A quotation mark counts only at the start of a cell."""
    sep, comment = settings.sep or "", re.escape(settings.comment_char)
    ends = re.escape(sep or " \t") + "\n"
    blanks = " \t".replace(sep, "")
    escape = r"(?P=mark)(?P=mark)" if sep else r"\\."
    form = re.compile(
        rf"(?P<pad>[{blanks}]*+)(?:(?P<mark>[{re.escape(settings.quote) or chr(0)}])"
        rf"(?P<quoted>(?s:{escape}|(?!(?P=mark)).)*+)(?P=mark))?(?P<rest>[^{ends}{comment}]*+)"
        rf"[{blanks}]*+(?:{comment or '(?!)'}.*)?(?P<end>\n+|[{ends}]|\Z|)"
    )
    start = len(named[0]) if settings.searches and (named := _SEPARATOR_LINE.match(text)) else 0
    line, cells = 1, []
    for match in form.finditer(text, start):
        pad, mark, quoted, cell, end = match.groups("")
        if mark:
            line += quoted.count("\n")
            quoted = quoted.replace(mark * 2 if sep else f"\\{mark}", mark)
        elif cell.startswith('"') and '"' in settings.quote:
            raise PolyformulaError(
                f'A quotation mark on line {line} is never closed. Remove it, or use quote="" to '
                "keep it as text."
            )
        cells.append(quoted + cell.rstrip(blanks) if strip or not sep else pad + quoted + cell)
        if end[:1] == "\n" or (not end and match.end() == len(text)):
            if (len(cells) > 1 or cells[0].strip()) and line not in settings.skip_lines:
                yield Row(line, cells)
            line, cells = line + len(end), []
        elif len(cells) > MAX_WIDTH:
            raise PolyformulaError(f"Line {line} has more cells than the limit of {MAX_WIDTH:,}.")


def with_separator(text: str, settings: Reading) -> Reading:
    """The one that splits the header and the rows alike, and then gives the most numbers."""
    if named := _SEPARATOR_LINE.match(text):
        return replace(settings, sep=named[1])
    fits: dict[str, Any] = {}
    for sep in [sep for sep in ",\t;|" if sep in text[:100_000]] + [""]:
        if fits and not sep:
            break
        with suppress(PolyformulaError):
            layout = find_layout(text_rows(text, replace(settings, sep=sep)), settings, 40)
            rows = list(filter(None, [layout.header, *layout.rows]))
            widths = np.array([len(row.cells) for row in rows])
            # A column of "Plot 1" or of "15 Jan 2024" is not split at its spaces.
            is_table = sep or len(numeric_columns(rows)) > 1 + bool(_DATE.search(text[:999]))
            if is_table and widths[0] > 1 and (widths > 1).mean() > 0.5:
                numbers = np.mean([is_number(cell) for row in rows for cell in row.cells if cell])
                fits[sep] = max((widths == widths[0]).mean(), 0.9 * layout.has_labels), numbers
    return replace(settings, sep=max(fits, key=fits.__getitem__, default=","))


def well_formed(text: str, path: Any, layout: Layout, as_text: set[int]) -> pd.DataFrame | None:
    """The table through one call of pandas, if it proves to be as its first rows promise.

    With a `path`, the text is only the start of that file.
    """
    settings, above = layout.settings, layout.header.line if layout.header else 0
    sep, samples = settings.sep or "", dict(enumerate(layout.samples))
    foreign = [settings.comment_char, *settings.quote[1:], f'{sep} "' if sep else "\\"]
    if (
        any(sign and sign in text for sign in foreign)
        or any(len(row.cells) != layout.width for row in layout.rows)
        or any(map(is_number, settings.na_strings))  # pandas would take -99.0 for "-99"
        or len(settings.skip_lines)
        or (path and (above > 1 or settings.skip or not sep))
        or _SEPARATOR_LINE.match(text)
    ):
        return None
    numeric = {k for k, x in samples.items() if plain_numbers(x, layout.mark) is not None} - as_text
    # Text that pandas finds for itself is read quicker.
    wordy = {k for k, x in samples.items() if any(map(_WORD.match, x))}
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            # The stubs lack what pandas documents: `na_values` by the number of a column.
            frame = pd.read_csv(  # type: ignore[call-overload, unused-ignore]
                path or io.BytesIO(plain_text(text, above).encode()),
                sep=sep or r"\s+",
                header=None,
                names=range(layout.width),
                skiprows=above if path else 0,
                nrows=settings.row_limit,
                dtype=dict.fromkeys(samples.keys() - numeric - wordy, str),
                na_values=dict.fromkeys(numeric, ["", *settings.na_strings]),
                keep_default_na=False,
                decimal=layout.mark,
                quotechar=settings.quote[:1] or '"',
                quoting=0 if settings.quote else 3,
                compression=None,
                **_EXACT,
            )
    except ValueError:
        return None
    if strays := {place for place in numeric if frame[place].dtype.kind not in "if"}:
        return well_formed(text, path, layout, as_text | strays)
    last = frame[layout.width - 1]
    may_be_short = not settings.fill and (last.isna() | (last == "")).any()
    texts = (cell for k in samples.keys() - numeric for cell in frame[k].unique())
    is_padded = settings.strip_white and any(cell != cell.strip() for cell in texts)
    is_text = _IS_OLD or all(frame[place].dtype != object for place in wordy)
    return frame if is_text and not (may_be_short or is_padded) else None
