"""From a file's cells to a frame: the columns' names and types, and the rows' labels."""

import re
from collections.abc import Collection
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.data.files.columns import CLASSES, converted
from polyformula.data.files.layout import Layout, check_header
from polyformula.data.files.numerals import decimal_marks, is_number, two_ways
from polyformula.data.files.settings import Reading
from polyformula.data.files.sources import FileLike
from polyformula.data.files.table import Table, within_memory
from polyformula.errors import PolyformulaError, departs_from_r, suggestion, warn
from polyformula.functions.text.strings import valid_names
from polyformula.values.coercion import as_vector, strings_of
from polyformula.values.from_python import column_of
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import Factor, names_of, numbers
from polyformula.values.labels import labels_of, row_labels_from, rows_from_one
from polyformula.values.to_python import new_frame


def read_frame(file: FileLike, settings: Reading) -> pd.DataFrame:
    with within_memory():  # as a decorator, it would be blamed for the warnings
        return _frame_of(Table(file, settings), settings)


def _frame_of(table: Table, settings: Reading) -> pd.DataFrame:
    layout, names = table.layout, _names(table.layout)
    classes = _classes(names, settings.colClasses)
    if settings.date_format and not {"Date", "POSIXct"} & set(classes):
        raise PolyformulaError('date_format is for columns such as colClasses={"day": "Date"}.')
    if layout.has_labels:
        classes[0] = "character"
    cells = table.cells({place for place, wanted in enumerate(classes) if wanted})
    cells.index = rows_from_one(len(cells))
    if settings.searches:
        _check_doubts(names, classes, layout, settings)
    if layout.header and (layout.has_title or table.sheet):  # the margins of a page are no columns
        blank = [k for k, name in enumerate(layout.header.cells) if not name]
        margins = [k for k in blank if (cells[k].isna() | (cells[k] == "")).all()]
        classes = ["NULL" if k in margins else wanted for k, wanted in enumerate(classes)]
    factors = _factor_places(names, settings)
    columns = {
        place: converted(names[place], table, cells[place], wanted, place in factors)
        for place, wanted in enumerate(classes)
        if wanted != "NULL"
    }
    frame = new_frame([names[k] for k in columns], columns.values(), cells.index)
    if settings.row_names is ...:
        return _with_labels(frame, 1) if layout.has_labels else frame
    return frame if settings.row_names is None else _with_labels(frame, settings.row_names)


def _check_doubts(names: list[str], classes: list[Any], layout: Layout, given: Reading) -> None:
    sep, labels = layout.settings.sep, layout.samples[0]
    if given.sep is None and sep not in (None, ","):
        departs_from_r("The file's own separator is used, where R splits only at commas.")
    elif layout.mark != (given.stated_mark or "."):
        departs_from_r("Decimal commas are read as numbers, where R keeps them as text.")
    if layout.header and given.skip is None:
        check_header(layout, layout.header)
    if sep == ";" != given.sep and not (given.stated_mark or layout.shown_marks):
        for name, wanted, sample in zip(names, classes, layout.samples):
            if not wanted and "." in "".join(sample) and decimal_marks(sample) == ".,":
                warn(two_ways(name, max(sample, key=lambda x: "." in x), "has decimal points"))
    if layout.has_labels and given.row_names is ... and sep == "," and all(map(is_number, labels)):
        warn(
            "The header has one cell fewer than the rows, so the first column is taken as row "
            'labels. Use row_names=1 to confirm this, or sep=";" if the commas are decimal marks.'
        )


def _names(layout: Layout) -> list[str]:
    settings, count = layout.settings, layout.width - layout.has_labels
    names = layout.header.cells if layout.header else [f"V{k + 1}" for k in range(count)]
    names = list(names if settings.col_names is None else settings.col_names)
    if len(names) != count or None in names:
        raise PolyformulaError(f"col_names has {len(names)} names for {count} columns.")
    names = ["row.names"] * layout.has_labels + [x.strip() if layout.is_sheet else x for x in names]
    return valid_names(names) if settings.check_names else names


def _classes(names: list[str], given: object) -> list[str | None]:
    classes = by_column(as_value(given, "colClasses"), names, "colClasses", ["NULL", *CLASSES])
    if len(classes) > len(names):
        raise PolyformulaError(f"colClasses has {len(classes)} entries for {len(names)} columns.")
    return list(islice(cycle(classes or [None]), len(names)))


def by_column(given: Any, names: list[str], argument: str, known: Collection[str]) -> list[Any]:
    """Types in the order of the columns. If they have names, the other columns get None."""
    types, keys = strings_of(given), names_of(given)
    for wanted in set(types) - {None, *known}:
        raise PolyformulaError(f"{argument} takes {', '.join(known)}; not {wanted!r}.")
    if keys is None:
        return types
    by_place = dict(zip((_place_of(x, names, argument) for x in labels_of(keys)), types))
    return list(map(by_place.get, range(len(names))))


def _place_of(name: str, names: list[str], argument: str) -> int:
    if name not in names:
        hint = suggestion(name, names)
        raise PolyformulaError(f"{argument} names '{name}', which is not a column.{hint}")
    return names.index(name)


def _factor_places(names: list[str], settings: Reading) -> set[int]:
    kept = not settings.stringsAsFactors if settings.as_is is None else settings.as_is
    places = positions_within(as_value(kept, "as_is"), len(names), pd.Index(names), "column")
    return set(range(len(names))) - set(np.arange(len(names))[places].tolist())


def _with_labels(frame: pd.DataFrame, row_names: object) -> pd.DataFrame:
    value, names = as_vector(as_value(row_names, "row_names")), list(frame.columns)
    labels = strings_of(value)
    if len(labels) == 1:
        is_name = isinstance(value, Factor)
        place = _place_of(labels[0], names, "row_names") if is_name else numbers(value)[0] - 1
        if place not in range(len(names)):
            raise PolyformulaError(f"row_names counts the columns from 1 to {len(names)}.")
        labels = strings_of(column_of(frame, int(place)))
        frame = frame.loc[:, np.arange(len(names)) != place].copy()
    return frame.set_axis(row_index(labels, len(frame)))


def row_index(labels: list[Any], count: int) -> pd.Index:
    """Row names as an index, of integers if that is what they spell."""
    if all(re.fullmatch("0|[1-9][0-9]{0,17}", label or "") for label in labels):
        labels = list(map(int, labels))
    is_count = labels == list(range(1, count + 1))
    return rows_from_one(count) if is_count else row_labels_from(labels, count)
