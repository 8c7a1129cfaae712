"""R's summary() of a vector and of a data frame."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, departs_from_r, suggestion
from polyformula.functions.frames.making import matrix_columns
from polyformula.functions.statistics.quantiles import quantiles
from polyformula.options import checked, current
from polyformula.reports.report import Report
from polyformula.text.layout import grid, named_vector
from polyformula.text.numbers import format_numbers, signif, zapsmall
from polyformula.text.strings import display_width, escaped, padded, quoted
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.cells import class_of, time_texts
from polyformula.values.coercion import as_vector, present, text_of
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list
from polyformula.values.kinds import (
    VALUE_TYPES,
    Array,
    ClassWithPrint,
    Durations,
    Factor,
    List,
    Times,
    is_matrix,
    numbers,
    object_index,
    with_cells,
)
from polyformula.values.times import clock_times
from polyformula.values.to_python import with_attributes

_STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_MISSING = "NA's"
# R lists this many levels at most, and adds up the rarer ones as "(Other)".
_LEVELS_ALONE, _LEVELS_IN_FRAME = 100, 7
_DIGITS_IN_FRAME = 12


@dataclass(frozen=True, repr=False, eq=False)
class VectorSummary(Report):
    """Quartiles and mean, or counts. `s["Median"]` gives one of them."""

    kind: str
    names: Sequence[str]
    values: list[Any]
    missing: int
    # The unit of durations, or the strftime pattern of dates.
    unit: str = ""

    def __getitem__(self, name: str) -> Any:
        return _look_up(dict(self.entries()), name)

    def as_value(self) -> pd.Series:
        series = pd.Series(dict(self.entries()))
        if self.kind != "numeric":
            return series
        own = ClassWithPrint(["summaryDefault", "table"])
        own.layout = self._render_changed
        return with_attributes(series, {"class": own})

    def _render_changed(self, changed: Array, digits: int | None) -> str:
        """After arithmetic or rounding, R still prints it as a summary."""
        figures = numbers(changed).tolist()
        if self.missing and figures.pop() != self.missing:
            raise PolyformulaError(
                "This has changed a summary's count of NAs. Use unclass() first."
            )
        return replace(self, values=figures).render(digits)

    def component(self, name: str) -> Any:
        return self[name]

    def components(self) -> list[str]:
        """The names as printed, with the count of missing values last if there are any."""
        return [*self.names, _MISSING] if self.missing else list(self.names)

    def entries(self) -> list[tuple[str, Any]]:
        """Each label with its figure."""
        return list(zip(self.components(), [*self.values, self.missing]))

    def to_frame(self) -> pd.DataFrame:
        """One row, with a column for each figure."""
        return pd.DataFrame([[value for _, value in self.entries()]], columns=self.components())

    def cells(self, digits: int | None) -> list[str]:
        """The figures as text, one for each label."""
        if digits is None:
            digits = max(3, current().digits - 3)
        if self.kind == "factor":
            return padded([str(count) for _, count in self.entries()])
        if self.kind == "date":
            texts = ["NA" if pd.isna(x) else x.strftime(self.unit) for x in self.values]
        elif self.kind in ("numeric", "duration"):
            texts = format_numbers(_zapped(self.values, self.missing, digits), digits)
        else:
            texts = [str(value) for value in self.values]
        return [*texts, str(self.missing)] if self.missing else texts

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        cells = self.cells(digits)
        if not cells:
            return "integer(0)\n"
        if self.kind == "date":
            cells = [cell if cell == "NA" else quoted(cell) for cell in cells]
        if self.kind == "numeric" and not self.missing:
            cells = [cell if x == x else "" for x, cell in zip(self.values, cells)]
        heading = f"Time differences in {self.unit}\n" if self.kind == "duration" else ""
        return heading + named_vector(self.components(), cells)


@dataclass(frozen=True, repr=False, eq=False)
class FrameSummary(Report):
    """A summary of each column. `s["speed"]["Median"]` gives one figure."""

    names: list[str]
    columns: list[VectorSummary]
    digits: int | None = None

    def __getitem__(self, name: str) -> VectorSummary:
        return _look_up(dict(zip(self.names, self.columns)), name)

    def as_value(self) -> Array:
        """In R it is a table of text."""
        headers, table = self.shown()
        cells = text_of([cell or None for column in table for cell in column])
        labels = object_index([""] * len(table[0])), object_index(headers)
        return Array(cells, (len(table[0]), len(table)), labels, True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each column of the data, and a column for each figure that any of them has."""
        return pd.DataFrame([dict(column.entries()) for column in self.columns], index=self.names)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if not any(column.components() for column in self.columns):
            return f"< table of extent 0 x {len(self.columns)} >\n"
        headers, table = self.shown(digits)
        return grid([""] * len(table[0]), headers, table, right=False)

    def shown(self, digits: int | None = None) -> tuple[list[str], list[list[str]]]:
        """Each column's heading, and its cells."""
        height = max(len(column.components()) for column in self.columns)
        headers, table = [], []
        for name, column in zip(self.names, self.columns):
            column = column if column.components() else replace(column, names=["NULL"], values=[""])
            labels = padded([escaped(label) for label in column.components()], right=False)
            if column.kind == "numeric":
                column = replace(column, values=signif(column.values, _DIGITS_IN_FRAME))
            cells = column.cells(digits or self.digits)
            if column.kind == "duration":
                cells[:6] = [f"{cell} {column.unit}" for cell in cells[:6]]
            lines = [f"{label}:{cell}  " for label, cell in zip(labels, cells)]
            table.append(lines + [""] * (height - len(lines)))
            # The name is centred on the colons.
            indent = int(display_width(labels[0]) - display_width(name) / 2)
            headers.append(" " * indent + name)
        return headers, table


def describe(x: object, *, maxsum: int | None = None, digits: int | None = None) -> Report:
    """R's summary() of a data frame, a dict of columns, a matrix or a vector."""
    value, digits = from_python(x), None if digits is None else checked("digits", digits)
    if getattr(value, "is_table", False):
        raise PolyformulaError("summary() does not test a table. Use chisq_test(correct=False).")
    if isinstance(value, List):
        departs_from_r("The list is summarised as a data frame, where R shows its items' lengths.")
    if is_matrix(value):
        names = value.names or [f"V{place + 1}" for place in range(value.shape[1])]
        value = List(matrix_columns(value), names)
    is_named = isinstance(x, Mapping) or (isinstance(value, List) and value.names)
    if is_named or isinstance(value, pd.DataFrame):
        items = as_list(value)
        columns = [_summary(item, maxsum or _LEVELS_IN_FRAME) for item in items]
        return FrameSummary(items.names or [], columns, digits)
    found = _summary(x, maxsum or _LEVELS_ALONE)
    is_rounded = digits and found.kind == "numeric"
    return replace(found, values=signif(found.values, digits or 0)) if is_rounded else found


def _summary(x: object, most_levels: int) -> VectorSummary:
    if not isinstance(value := from_python(x), VALUE_TYPES):
        raise PolyformulaError(
            f"summary() cannot summarise this {type(x).__name__}. "
            "Give it a fitted model, a data frame, or a vector of single values."
        )
    if is_matrix(value) and value.shape[1] > 1:
        raise PolyformulaError("summary() cannot lay out a matrix column. Summarise it alone.")
    if is_matrix(value):
        departs_from_r("A matrix of one column is laid out as a plain column, with R's numbers.")
    vector = as_vector(value)
    kind, known = class_of(vector), present(vector, True)
    absent = len(vector) - len(known)
    if kind == "character":
        return VectorSummary(kind, ["Length", "Class", "Mode"], [len(vector), kind, kind], 0)
    if kind == "factor":
        return VectorSummary(kind, *_counts(known, most_levels - bool(absent)), absent)
    if kind == "logical":
        true = int(known.values.sum())
        counts = {name: n for name, n in (("FALSE", len(known) - true), ("TRUE", true)) if n}
        return VectorSummary(kind, ["Mode", *counts], [kind, *counts.values()], absent)
    if isinstance(known, Times):
        figures = pd.DatetimeIndex(clock_times(with_cells(known, np.array(_figures(known.values)))))
        pattern = "%Y-%m-%d" + " %H:%M:%S" * any(len(x or "") > 10 for x in time_texts(known))
        return VectorSummary("date", _STATISTICS, list(figures), absent, pattern)
    if isinstance(known, Durations):
        return VectorSummary("duration", _STATISTICS, _figures(known.values), absent, known.unit)
    return VectorSummary("numeric", _STATISTICS, _figures(numbers(known)), absent)


def _figures(numbers: np.ndarray) -> list[float]:
    if not len(numbers):
        return [np.nan, np.nan, np.nan, NOT_A_NUMBER, np.nan, np.nan]
    with np.errstate(invalid="ignore"):
        figures = quantiles(numbers, np.linspace(0, 1, 5)).tolist()
        figures.insert(3, float(numbers.mean()))
    return [x if x == x else NOT_A_NUMBER for x in figures]


def _counts(factor: Factor, most: int) -> tuple[list[str], list[int]]:
    levels = list(factor.levels)
    counts = np.bincount(factor.codes, minlength=len(levels))
    if len(levels) <= most:
        return levels, counts.tolist()
    kept = np.argsort(-counts, kind="stable")[: most - 1]
    others = len(factor) - int(counts[kept].sum())
    return [*(levels[place] for place in kept), "(Other)"], [*counts[kept].tolist(), others]


def _zapped(figures: list[float], missing: int, digits: int) -> list[float]:
    """The figures, with rounding noise such as the mean of residuals shown as zero."""
    finite = [x for x in figures if math.isfinite(x)]
    # R measures them against the count of missing values too, even if that leaves only zeros.
    zapped = zapsmall([*finite, missing], digits + 4)[:-1]
    shown = iter(zapped if any(zapped) else zapsmall(finite, digits + 4))
    return [next(shown) if math.isfinite(x) else x for x in figures]


def _look_up(entries: dict[str, Any], name: str) -> Any:
    if name not in entries:
        raise PolyformulaError(
            f"The summary has no {name!r}.{suggestion(str(name), entries)} "
            f"It has {', '.join(map(repr, entries))}."
        )
    return entries[name]
