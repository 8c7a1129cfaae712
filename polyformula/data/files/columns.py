"""Give each column of text cells its type: logical, integer, numeric, text, factor or date."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files.dates import check_not_serial, read_dates, serial_dates
from polyformula.data.files.grid import is_number
from polyformula.data.files.numerals import read_numbers
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.functions.factors.levels import factor

_LOGICALS = {"TRUE": True, "T": True, "FALSE": False, "F": False}
_NUMBER_CLASSES = ("numeric", "integer")
_CLASSES = ("character", "factor", "logical", "Date", *_NUMBER_CLASSES)


@dataclass(frozen=True)
class Conversion:
    """The arguments of `read_csv` that say how cells become values."""

    dec: str | None = None
    thousands: str | None = None
    na_strings: tuple[str, ...] = ("NA",)
    colClasses: Any = field(default_factory=dict)
    date_format: str | None = None
    stringsAsFactors: bool = False


def converted(
    names: list[str], cells: np.ndarray, sep: str | None, options: Conversion
) -> list[Any]:
    """One array for each column of `cells`. `sep` is None for a spreadsheet."""
    classes = _classes(names, options.colClasses)
    # Keyed for messages, and distinct even where check_names=False leaves a name repeated.
    keys = [
        name if names.index(name) == place else f"{name} (column {place + 1})"
        for place, name in enumerate(names)
    ]
    missing = [
        pd.Series(column, dtype=object).isin(options.na_strings).to_numpy() for column in cells.T
    ]
    present = [column.astype(bool) & ~absent for column, absent in zip(cells.T, missing)]
    candidates = {
        key: column[there]
        for key, column, there, wanted in zip(keys, cells.T, present, classes)
        if there.any() and wanted in (None, "Date", *_NUMBER_CLASSES)
    }
    numbers = read_numbers(candidates, sep, options.dec, options.thousands)

    arrays = []
    for key, column, absent, there, wanted in zip(keys, cells.T, missing, present, classes):
        if key in numbers and wanted == "Date" and options.date_format is None:
            arrays.append(serial_dates(key, _with_gaps(numbers[key], there, wanted)))
        elif key in numbers and wanted != "Date":
            if wanted is None:
                check_not_serial(key, numbers[key])
            arrays.append(_with_gaps(numbers[key], there, wanted))
        elif not there.any() and wanted not in ("character", "factor"):
            arrays.append(np.full(len(column), np.nan))
        elif wanted in _NUMBER_CLASSES:
            cell = next((cell for cell in column[there] if not is_number(cell)), column[there][0])
            raise PolyformulaError(
                f"Column '{key}' is to be {wanted}, but holds {cell!r}. Correct the cell, or name "
                "it in na_strings=."
            )
        else:
            arrays.append(_from_text(key, _blanked(column, absent), wanted, sep, options))
    return arrays


def _classes(names: list[str], given: Any) -> list[str | None]:
    if isinstance(given, dict):
        for name in given.keys() - set(names):
            raise PolyformulaError(
                f"colClasses names '{name}', which is not a column.{suggestion(str(name), names)}"
            )
        classes = [given.get(name) for name in names]
    else:
        classes = [given] * len(names) if isinstance(given, str) else list(given)
    if len(classes) != len(names):
        raise PolyformulaError(f"colClasses has {len(classes)} entries for {len(names)} columns.")
    for wanted in classes:
        if wanted not in (None, *_CLASSES):
            raise PolyformulaError(f"colClasses takes {', '.join(_CLASSES)}; not {wanted!r}.")
    return classes


def _with_gaps(values: np.ndarray, present: np.ndarray, wanted: str | None) -> np.ndarray:
    if present.all() and wanted != "numeric":
        return values
    column = np.full(len(present), np.nan)
    column[present] = values
    return column


def _blanked(cells: np.ndarray, missing: np.ndarray) -> np.ndarray:
    blanked = cells.copy()
    blanked[missing] = None
    return blanked


def _from_text(
    name: str, cells: np.ndarray, wanted: str | None, sep: str | None, options: Conversion
) -> Any:
    if wanted == "character":
        return cells
    if wanted == "factor":
        return factor(cells)
    codes, texts = pd.factorize(_blanked(cells, cells == ""))
    if wanted != "Date" and all(text in _LOGICALS for text in texts):
        truths = pd.array([_LOGICALS[text] for text in texts], dtype="boolean")
        truths = truths.take(codes, allow_fill=True)
        return truths if (codes < 0).any() else truths.to_numpy(bool)
    if wanted == "logical":
        raise PolyformulaError(f"Column '{name}' is to be logical, but is not all TRUE and FALSE.")

    dates = read_dates(name, texts, options.date_format, required=wanted == "Date")
    if dates is None:
        _check_spellings(name, texts, codes)
    elif wanted == "Date" or sep is None:
        return dates.array.take(codes, allow_fill=True)
    else:
        # R leaves dates in a text file as text, so we do, but in the one spelling that sorts.
        cells = np.where(codes < 0, cells, dates.astype(str).to_numpy(object)[codes])
    return factor(cells) if options.stringsAsFactors else cells


def _check_spellings(name: str, texts: np.ndarray, codes: np.ndarray) -> None:
    """Warn of a rare "Control" among many "control", which would be fitted as its own group."""
    if len(texts) > 100:
        return  # Free text or identifiers, not groups.
    counts = np.bincount(codes[codes >= 0])
    commonest: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        key = unicodedata.normalize("NFKC", texts[code]).casefold().rstrip(".")
        usual = commonest.setdefault(key, code)
        # Short codes, such as the genotypes Aa and aa, may differ by case on purpose.
        rare = max(1, counts[usual] // 4) if len(key) > 2 else int(counts[usual] >= 4)
        if usual != code and counts[code] <= rare:
            warn(
                f"Column '{name}' has both {texts[usual]!r} and {texts[code]!r} (row "
                f"{(codes == code).argmax() + 1}), which count as different groups. Correct the "
                f'cell or, if they do differ, use colClasses={{"{name}": "character"}}.'
            )
            return
