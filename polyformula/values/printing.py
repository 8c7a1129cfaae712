"""Values as R prints them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.options import current
from polyformula.text.layout import grid, named_vector, plain_vector
from polyformula.text.strings import all_escaped, display_width, padded, quoted
from polyformula.values.cells import cells_of, class_of, time_texts
from polyformula.values.coercion import as_vector, missing, text_of, without_class
from polyformula.values.from_python import from_python, taken_column
from polyformula.values.indexing import length_of
from polyformula.values.kinds import (
    AS_IS,
    NA_LEVEL,
    VALUE_TYPES,
    Array,
    ClassWithPrint,
    Durations,
    Factor,
    Items,
    List,
    Logical,
    Times,
    Vector,
    computed,
    contrasts_of,
    is_matrix,
    kind_of,
    names_of,
    take,
)
from polyformula.values.labels import further_attributes, is_tibble, labels_of, syntactic_name
from polyformula.values.matrix_columns import Spread
from polyformula.values.tibble_print import tibble_text

# R's default for its max.print option.
MAX_PRINT = 99_999
# What R keeps free in the line of levels, for their count, "Levels:" and the dots.
_LEVELS_MARGIN = 15


@dataclass(frozen=True)
class _Printer:
    digits: int | None = None
    signif_stars: bool | None = None
    quote: bool = True
    row_names: bool = True

    def any(self, x: Any, path: str = "") -> str:
        """`path` is the place of `x` within a list, as in "$a$b"."""
        x = from_python(x) if "_in_r" in getattr(x, "__dict__", ()) else x
        if hasattr(type(x), "render"):
            return x.render(self.digits, self.signif_stars)
        value = _as_printed(x)
        if isinstance(value, pd.DataFrame):
            return self.frame(value)
        if isinstance(value, List):
            return self.items(value, path) + self.attributes(value)
        if not isinstance(value, VALUE_TYPES):
            return "NULL\n" if x is None else f"{x}\n"
        is_column = kind_of(value) == "a factor" and getattr(x, "name", None) is not None
        value = as_vector(value) if is_column else computed(value)
        if not isinstance(value, Array):
            return self.vector(value)
        if getattr(x, "attrs", {}).get("class") == "array" and len(value.shape) == 1:
            return f"{x.index.name}\n{self.vector(value.data, x.index)}"
        own = (value.attributes or {}).get("class")
        if isinstance(own, ClassWithPrint) and names_of(value) is not None:
            return own.layout(value, self.digits)
        return self.array(value) + self.attributes(value)

    def array(self, array: Array) -> str:
        if len(array.shape) == 1:
            return self.table(array) if array.is_table else self.vector(array.data, array.labels[0])
        return self.matrix(array) if len(array.shape) == 2 else self.slabs(array)

    def attributes(self, value: Array | List) -> str:
        tagged = ((f'attr(,"{name}")', x) for name, x in further_attributes(value).items())
        shown = ((tag, x) for tag, x in tagged if not (x is AS_IS or type(x) is ClassWithPrint))
        return "".join(f"{tag}\n{self.any(x, tag)}" for tag, x in shown)

    def items(self, items: List, path: str) -> str:
        parts = []
        for place, (name, item) in enumerate(zip(items.tags, items), 1):
            spelt = name if name in (NA_LEVEL, syntactic_name(name)) else f"`{name}`"
            tag = path + (f"${spelt}" if name else f"[[{place}]]")
            parts.append(f"{tag}\n{self.any(item, tag)}\n")
        return "".join(parts) or "named " * (items.names is not None) + "list()\n"

    def texts(self, vector: Vector, quote: bool = False) -> Sequence[str]:
        if isinstance(vector, Items):
            return [self.outline(from_python(item), quote) for item in vector.as_list()]
        texts = cells_of(vector, self.digits)
        if quote:
            return ["NA" if cell is None else quoted(cell) for cell in texts]
        return all_escaped(["<NA>" if cell is None else cell for cell in texts])

    def outline(self, item: object, quote: bool) -> str:
        """A cell of a list with dimensions: a single value, or else its type and length."""
        if isinstance(item, List | pd.DataFrame):
            return f"{'list' if isinstance(item, List) else 'data.frame'},{length_of(item)}"
        if not isinstance(item, VALUE_TYPES):
            if item is not None and not callable(item):
                raise PolyformulaError(
                    f"A matrix that holds a {type(item).__name__} cannot be printed."
                )
            return "NULL" if item is None else "?"
        vector = as_vector(item)
        if len(vector) != 1:
            return f"{class_of(vector)},{len(vector)}"
        return self.texts(vector, quote and kind_of(vector) == "text")[0]

    def vector(self, vector: Vector, names: pd.Index | None = None) -> str:
        if kind_of(vector) == "a factor":
            return self.factor(vector, names)  # type: ignore[arg-type]
        if not len(vector) and isinstance(vector, Times | Durations):
            return f"{class_of(vector)} of length 0\n"
        if not len(vector):
            return "named " * (names is not None) + f"{class_of(vector)}(0)\n"
        heading, is_text = "", isinstance(vector, Factor | Times)
        if isinstance(vector, Durations):
            if len(vector) == 1:
                return f"Time difference of {self.texts(vector)[0]}\n"
            heading, vector = f"Time differences in {vector.unit}\n", vector.values
        shown, note = _cut_off(vector)
        if isinstance(shown, Times) and not shown.is_date:
            shown = text_of(time_texts(shown, with_zone=True))
        texts = self.texts(shown, is_text and self.quote)
        if names is None:
            return heading + plain_vector(texts, right=not is_text) + note
        return heading + named_vector(labels_of(names[: len(texts)]), texts) + note

    def factor(self, factor: Factor, names: pd.Index | None) -> str:
        shown, note = _cut_off(factor)
        empty = "ordered()\n" if factor.ordered else "factor()\n"
        body = plain_vector(self.texts(shown), right=False) if len(factor) else empty
        if names is not None and len(factor) and not names.equals(pd.RangeIndex(len(factor))):
            body = named_vector(labels_of(names[: len(shown)]), self.texts(shown))
        if factor.contrasts is not None:
            note += 'attr(,"contrasts")\n' + replace(self, quote=False).any(contrasts_of(factor))
        levels, separator = all_escaped([*factor.levels]), " < " if factor.ordered else " "
        room = current().width - _LEVELS_MARGIN
        ends = np.cumsum([display_width(level) + len(separator) for level in levels])
        if len(levels) <= 1 or ends[-1] <= room:
            return f"{body}{note}Levels: {separator.join(levels)}\n"
        fitting = int(np.searchsorted(ends, room, side="right"))
        kept = [*levels[: max(1, fitting - 1)], "...", *(levels[-1:] if fitting > 1 else [])]
        return f"{body}{note}{len(levels)} Levels: {separator.join(kept)}\n"

    def table_cells(self, table: Array) -> Sequence[str]:
        """A table has one format for all its cells, and leaves the missing ones blank."""
        texts, absent = self.texts(table.data), missing(table)
        width = 0 if isinstance(table.data, Factor) else max(map(display_width, texts), default=0)
        return ["" if gone else text.rjust(width) for text, gone in zip(texts, absent)]

    def table(self, table: Array) -> str:
        (labels,) = table.labels
        if labels is None or not len(table):
            return "< table of extent 0 >\n"
        heading = "" if labels.name is None else f"{labels.name}\n"
        return heading + named_vector(labels_of(labels), self.table_cells(table))

    def matrix(self, matrix: Array, texts: Sequence[str] | None = None) -> str:
        (height, width), (rows, columns) = matrix.shape, matrix.labels
        if matrix.is_table and not len(matrix.data):
            return f"< table of extent {height} x {width} >\n"
        if matrix.shape == (0, 0):
            return "<0 x 0 matrix>\n"
        shown, note = _rows_shown(height, width)
        is_text = isinstance(matrix.data, Factor | Items)
        if texts is None and matrix.is_table:
            texts = self.table_cells(matrix)
        parts = [slice(k * height, k * height + shown) for k in range(width)]
        quote = is_text and self.quote
        body = [texts[k] if texts else self.texts(take(matrix.data, k), quote) for k in parts]
        label_width = len(f"[{height + 1},]")  # R sizes the labels for one row more than there are
        counted = (f"[{k + 1},]".rjust(label_width) for k in range(shown))
        stub = list(counted) if rows is None else labels_of(rows[:shown])
        names = [f"[,{k + 1}]" for k in range(width)] if columns is None else labels_of(columns)
        titles = [getattr(labels, "name", None) for labels in matrix.labels]
        if titles == [None, None]:
            corner = " " * label_width * (rows is None or not height)
            return grid(stub, names, body, right=not is_text, corner=corner) + note
        down, across = ("" if title is None else str(title) for title in titles)
        indent = max(2, display_width(down) - max(map(display_width, stub), default=0))
        stub = [" " * indent + name for name in stub]
        return grid(stub, names, body, right=not is_text, corner=down, title=across) + note

    def slabs(self, array: Array) -> str:
        """An array of more dimensions, as a matrix for each place along the further ones."""
        size, text = array.shape[0] * array.shape[1], ""
        if array.is_table and not len(array.data):
            return f"< table of extent {' x '.join(map(str, array.shape))} >\n"
        texts = self.table_cells(array) if array.is_table else None
        further = [
            [str(k + 1) for k in range(n)] if x is None
            else [name if x.name is None else f"{x.name} = {name}" for name in labels_of(x)]
            for n, x in zip(array.shape[2:], array.labels[2:])
        ]  # fmt: skip
        for k, names in enumerate(itertools.product(*reversed(further))):
            part = slice(k * size, (k + 1) * size)
            slab = Array(take(array.data, part), array.shape[:2], array.labels[:2])
            heading = ", ".join(reversed(names))
            text += f", , {heading}\n\n{self.matrix(slab, texts and texts[part])}\n"
        return text

    def frame(self, frame: pd.DataFrame) -> str:
        if is_tibble(frame) and frame.index.dtype.kind in "iu":  # other labels must be shown
            return tibble_text(frame)
        height, width = frame.shape
        if not width:
            return f"data frame with 0 columns and {height} row{'s' * (height != 1)}\n"
        if not height:
            listed = plain_vector(all_escaped(labels_of(frame.columns)), right=False)
            return listed + "<0 rows> (or 0-length row.names)\n"
        rows, note = _rows_shown(height, width)
        names, body = list[str](), list[Sequence[str]]()
        for place, name in enumerate(labels_of(frame.columns)):
            whole = taken_column(frame, place)
            column = take(Items.of(whole) if isinstance(whole, List) else whole, slice(rows))
            parts: Sequence[str] = [name]
            if is_matrix(column):  # which has one format
                spread = Spread.of(name, column, frame.index, unique=list).parts
                parts = spread if len(spread) > 1 else column.names or parts
            vector = as_vector(column)
            texts = self.joined(vector) if isinstance(vector, Items) else self.texts(vector)
            if len(parts) > 1 and isinstance(column.data, Logical):
                texts = padded(texts, right=True)
            names += parts
            body += [texts[k * rows : (k + 1) * rows] for k in range(len(parts))]
        stub = labels_of(frame.index[:rows]) if self.row_names else [""] * rows
        return grid(stub, names, body) + note

    def joined(self, column: Items) -> Sequence[str]:
        """The cells of a list column: each item's values, with commas between."""
        items = [without_class(from_python(item)) for item in column.as_list()]
        if not all(x is None or isinstance(x, VALUE_TYPES) for x in items):
            raise PolyformulaError(
                "A data frame prints only a list column of vectors. Leave it out."
            )
        texts = (["NULL"] if x is None else cells_of(as_vector(x), self.digits) for x in items)
        return [", ".join("NA" if x is None else x.strip() for x in each) for each in texts]


def _as_printed(x: Any) -> Any:
    """Python's own list of strings and numbers is R's list, and any int prints in full."""
    if type(x) is int:
        return np.array([x], dtype=np.int64 if abs(x) < 2**63 else float)
    is_sequence = isinstance(x, list | tuple) and not isinstance(x, List)
    is_mixed = is_sequence and len({isinstance(k, str) for k in x if k is not None}) > 1
    return List(x) if is_mixed or (type(x) is list and not x) else from_python(x)


def printed(
    x: Any, digits: int | None = None, signif_stars: bool | None = None, **style: bool
) -> str:
    """What R prints for a value or a report."""
    return _Printer(digits, signif_stars, **style).any(x)


def _cut_off(vector: Vector) -> tuple[Vector, str]:
    if len(vector) <= MAX_PRINT + 1:
        return vector, ""
    return take(vector, slice(MAX_PRINT)), _omission(f"{len(vector) - MAX_PRINT} entries")


def _rows_shown(rows: int, columns: int) -> tuple[int, str]:
    shown = min(rows, max(1, MAX_PRINT // max(1, columns)))
    left = rows - shown
    return shown, _omission(f"{left} row{'s' * (left > 1)}") if left else ""


def _omission(what: str) -> str:
    return f""" [ reached 'max' / getOption("max.print") -- omitted {what} ]\n"""
