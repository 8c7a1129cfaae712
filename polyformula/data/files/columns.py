"""Give a column of text cells its type, and warn of cells that may not be what they seem."""

import re
import unicodedata
from typing import Any, cast

import numpy as np
import pandas as pd

from polyformula.data.files.layout import Layout
from polyformula.data.files.numerals import (
    chosen_mark,
    decimal_marks,
    is_number,
    plain_numbers,
    respelt,
)
from polyformula.data.files.table import Table
from polyformula.data.files.workbook import DateCell, TextCell
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.values.coercion import as_factor, recoded, text_of, text_vector, whole_if_complete
from polyformula.values.indexing import picked
from polyformula.values.kinds import SECONDS_A_DAY, Floats, Logical, Times, Vector
from polyformula.values.times import parsed_times

CLASSES = ("character", "factor", "logical", "numeric", "double", "integer", "Date", "POSIXct")
_TRUTHS = {"TRUE": 1.0, "T": 1.0, "FALSE": 0.0, "F": 0.0}
_DATE_NAME = re.compile(r"(?<![a-z])date$|^date(?![a-z])|^day$", re.IGNORECASE)
_FROM_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
# Spreadsheets count days from the end of 1899, with a 29 February 1900 among their first 60.
_SERIAL_OF_1970 = 25569


def converted(
    name: str, table: Table, column: pd.Series, wanted: str | None, is_factor: bool
) -> Vector | pd.Series:
    """The column as the class that is wanted, or else as the first that fits it."""
    layout, settings = table.layout, table.layout.settings
    values: Vector | pd.Series = column
    if column.dtype.kind not in "if":
        kinds = set(map(type, column[~column.isin(settings.absent)])) if layout.is_sheet else ()
        codes, distinct = table.coded.get(column.name) or pd.factorize(column)
        texts = distinct.to_numpy(object)
        kept = np.array([text.strip() not in settings.absent for text in texts], bool)
        present = [text.strip() for text in texts[kept]]
        if wanted is None and kinds == {DateCell}:
            wanted = "Date" if all(text.endswith("00:00:00") for text in present) else "POSIXct"
        typed = _typed(name, present, wanted, layout, kinds)
        if typed is None:
            if settings.searches and wanted is None and len(texts) <= 100:  # more are not groups
                _check_spellings(name, texts, codes, settings.strip_white is None)
            absent = settings.absent if layout.is_sheet else settings.na_strings
            is_factor = wanted == "factor" or (is_factor and not wanted)
            if not is_factor and column.dtype != object and not distinct.isin(absent).any():
                return column
            text = text_vector(codes, [None if x in absent else str(x) for x in texts])
            return as_factor(text) if is_factor else text
        values = picked(typed, recoded(codes, np.where(kept, kept.cumsum() - 1, -1)))
    elif _are_integers_with_gaps(column, layout):
        values = whole_if_complete(column.to_numpy())
    values = values if wanted else _typed_as_in_r(values)
    is_dated = settings.searches and wanted is None and bool(_DATE_NAME.search(name))
    # These numbers stand for the years from 1954 to 2064.
    is_dated = is_dated and isinstance(values, np.ndarray | pd.Series)
    if is_dated and np.fmax.reduce(abs(np.asarray(values) - 4e4), initial=np.nan) < 2e4:
        warn(
            f"Column '{name}' holds numbers that may be a spreadsheet's dates. Use "
            f'colClasses={{"{name}": "Date"}} if so, or "numeric" if not.'
        )
    return values


def _typed_as_in_r(values: Vector | pd.Series) -> Vector | pd.Series:
    """A column with no value is logical, and one too large for R's integers is doubles.

    From 16 digits they stay integers, since two identifiers could otherwise get the same label.
    """
    if not (isinstance(values, np.ndarray | pd.Series) and len(array := np.asarray(values))):
        return values
    if np.isnan(array[0]) and np.isnan(array).all():
        return Logical(np.full(len(array), np.nan))
    is_long = array.dtype.kind == "i" and 2**31 <= abs(array).max() < 1e15
    return array.astype(float) if is_long else values


def _are_integers_with_gaps(column: pd.Series, layout: Layout) -> bool:
    """pandas has read them as floats, so the first rows must tell 1 from 1.0."""
    if column.dtype.kind != "f" or not column.hasnans:
        return False
    first = plain_numbers(layout.samples[cast(int, column.name)], layout.mark)
    values = column.dropna()
    is_written_whole = first is not None and first.dtype.kind == "i" and len(values) > 0
    return is_written_whole and bool(((values % 1 == 0) & (values.abs() < 2**31)).all())


def _typed(
    name: str, texts: list[str], wanted: str | None, layout: Layout, kinds: Any
) -> Vector | None:
    """None if they are to stay text."""
    if wanted in ("Date", "POSIXct"):
        return _times(name, texts, "UTC" if wanted == "POSIXct" else None, layout)
    if wanted in ("character", "factor"):
        return None
    if TextCell in kinds and not (wanted or layout.settings.stated_mark):
        if decimal_marks(texts) and not any(re.match(r"0\d", text) for text in texts):
            warn(
                f"Column '{name}' has numbers such as {texts[0]!r} stored as text. Use "
                f'colClasses={{"{name}": "numeric"}} to convert them, or "character" to keep them.'
            )
        return None
    truths = [text.upper() for text in texts] if wanted else texts
    if (wanted == "logical" or (texts and not wanted)) and _TRUTHS.keys() >= set(truths):
        return Logical(np.array([_TRUTHS[text] for text in truths]))
    # A cell stored as a number has a decimal point, whatever those stored as text have.
    values: Any = plain_numbers(texts) if str in kinds else _numbers(name, texts, layout)
    has_fractions = wanted == "integer" and values is not None and any(values % 1 > 0)
    if wanted and (values is None or wanted == "logical" or has_fractions):
        fits = {"logical": _TRUTHS.__contains__, "integer": str.isdigit}.get(wanted, is_number)
        raise PolyformulaError(
            f"Column '{name}' is to be {wanted}, but holds {min(texts, key=fits)!r}. Correct the "
            "cell, or name it in na_strings=."
        )
    return values.astype(float) if wanted in ("numeric", "double") else values


def _numbers(name: str, texts: list[str], layout: Layout) -> Floats | None:
    stated = layout.settings.stated_mark
    values = plain_numbers(texts, stated or ("." if layout.is_sheet else layout.mark))
    if values is not None or not layout.settings.searches:
        return values
    texts = [text if text.isascii() else text.translate(_FROM_FULL_WIDTH) for text in texts]
    mark = stated or chosen_mark(name, texts, layout.shown_marks, layout.settings.sep)
    if not (mark and mark in decimal_marks(texts)):
        return None
    departs_from_r(f"Column '{name}' is read as numbers, where R keeps their spelling as text.")
    return plain_numbers(respelt(texts, mark))


def _times(name: str, texts: list[str], zone: str | None, layout: Layout) -> Times:
    serials, pattern = plain_numbers(texts), layout.settings.date_format
    if not pattern and serials is not None and ((serials > 60) & (serials < 100_000)).all():
        seconds = np.rint((serials - _SERIAL_OF_1970) * float(SECONDS_A_DAY))
    else:
        try:
            seconds = parsed_times(text_of(texts), pattern, zone).values
        except ValueError as error:
            advice = re.sub(r'as\.Date\(x, format = (".*?")\)', r"date_format=\1", str(error))
            raise PolyformulaError(f"Column '{name}': {advice}") from None
    for place in np.flatnonzero(np.isnan(seconds))[:1]:
        raise PolyformulaError(f"{texts[place]!r} in column '{name}' does not fit date_format=.")
    return Times(seconds if zone else seconds // SECONDS_A_DAY * SECONDS_A_DAY, zone)


def _check_spellings(name: str, texts: np.ndarray, codes: np.ndarray, padding: bool) -> None:
    """Warn of a rare "Control" among many "control", which would be fitted as its own group."""
    counts, commonest = np.bincount(codes), dict[str, int]()
    for code in np.argsort(-counts, kind="stable").tolist():
        word = unicodedata.normalize("NFKC", texts[code].strip() if padding else texts[code])
        # Capitals within a word, as in mPa and MPa, are meant. So may those of Aa and aa be.
        is_plain = word in (word.lower(), word.upper(), word.title(), word.capitalize())
        usual = commonest.setdefault((word.lower() if is_plain else word).rstrip("."), code)
        rare = max(1, counts[usual] // 4) if len(word) > 2 else int(counts[usual] >= 4)
        is_padded = texts[usual].strip() == texts[code].strip()
        if usual != code and word.strip(".") and (counts[code] <= rare or is_padded):
            remedy = "Use strip_white=True" if is_padded else "Correct the cell"
            warn(
                f"Column '{name}' has both {texts[usual]!r} and {texts[code]!r} (row "
                f"{(codes == code).argmax() + 1}), which count as different groups. {remedy} "
                f'or, if they do differ, use colClasses={{"{name}": "character"}}.'
            )
            return
