"""R's str(): the kind, the size and the first values of anything."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.text.components import GLOBAL, Annotated, annotated
from polyformula.functions.vectors.attributes import dimnames, names
from polyformula.options import current
from polyformula.reports.report import ListReport
from polyformula.reports.source import Source
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.console import write
from polyformula.text.numbers import format_number, format_numbers
from polyformula.text.rounding import to_significant
from polyformula.text.strings import display_width, padded, quoted
from polyformula.values.arrays import shape_of
from polyformula.values.cells import class_of, time_texts
from polyformula.values.coercion import as_vector, strings_of, whole_if_complete
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list
from polyformula.values.kinds import (
    NA_LEVEL,
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    Items,
    List,
    Times,
    Value,
    Vector,
    kind_of,
    names_of,
    numbers,
    take,
)
from polyformula.values.labels import further_attributes, groups_of, is_tibble
from polyformula.values.tibbles import tibble_of

_SHORT_NAMES = {"numeric": "num", "integer": "int", "logical": "logi", "character": "chr"}
_LEVELS_WIDTH = 13


@r_function("str", package="utils", shows_integers=True, effects=Effect.PRINTS | Effect.INVISIBLE)
def str_(object: Any, *, tibble: bool = False) -> None:
    """Print the kind, the size and the first values of a vector, or of each column or component."""
    write(_described(tibble_of(object) if tibble else object, " "))


def _described(x: Any, indent: str, is_column: bool = False) -> str:
    if isinstance(x, Annotated):
        line, notes = x.heading or _described(x.value, indent), x.attributes
        indent += " .." * bool(x.heading)
    elif isinstance(x, Source):
        is_formula = x.R_CLASS == ("formula",)
        source = " ".join(deparse_lines(x.node, current().width - 10))
        line = "Class 'formula' " * is_formula + f" language {source}\n"
        notes, indent = {".Environment": GLOBAL} if is_formula else {}, indent + " .."
    elif getattr(type(x), "R_CLASS", None) == ("logLik",):
        return f"Class 'logLik' : {format_number(float(x), 4)} (df={x.df})\n"
    elif isinstance(x, ListReport) or hasattr(x, "terms"):
        return _described(annotated(x), indent)
    elif isinstance(value := from_python(x), pd.DataFrame | List):
        line = _parts(value, indent, isinstance(x, dict))
        notes = further_attributes(value)
        notes |= {"class": x.R_CLASS} if hasattr(type(x), "R_CLASS") else {}
    elif isinstance(value, Items):
        line, notes = _parts(value.as_list(), indent, False), {}
    elif isinstance(value, Array):
        shape = shape_of(value)
        is_named = not shape and value.labels[0] is not None and kind_of(value) != "a factor"
        notes = {"dimnames": dimnames(value)} if shape else {"names": body_of(names)(value)}
        notes |= {"units": getattr(value.data, "unit", None), **(value.attributes or {})}
        classes = strings_of(from_python(notes.pop("class", ["table"] * value.is_table)))
        kind = "".join(f"'{name}' " for name in classes[:1]) + "Named " * is_named
        line = f" {kind}{_line(value.data, value, indent == ' ')}\n"
    elif isinstance(value, VALUE_TYPES):
        line = f" {_line(as_vector(value), None if is_column else value, indent == ' ')}\n"
        notes = {"units": value.unit} if isinstance(value, Durations) else {}
    elif value is None:
        return " NULL\n"
    else:
        raise PolyformulaError(f"str() cannot show the parts of this {type(x).__name__}.")
    return line + "".join(
        f'{indent}- attr(*, "{name}")={_described(note, indent + " ..")}'
        for name, note in notes.items()
        if note is not None
    )


def _parts(x: pd.DataFrame | List, indent: str, is_named: bool) -> str:
    items = as_list(x)
    if isinstance(x, List):
        heading = f"List of {len(x)}\n" if x else f" {'Named ' * is_named}list()\n"
    elif is_tibble(x) and not groups_of(x):
        heading = "tibble [{:,} × {:,}] (S3: tbl_df/tbl/data.frame)\n".format(*x.shape)
    elif is_tibble(x):
        raise PolyformulaError("str() cannot show a frame's groups. Ungroup it, or use glimpse().")
    else:
        count = f"{len(items)} variable{'s' * (len(items) != 1)}{':' * bool(items)}"
        heading = f"'data.frame':\t{len(x)} obs. of  {count}\n"
    is_plain = isinstance(x, pd.DataFrame) and not is_tibble(x) and indent == " "
    tags = padded(items.names or [""] * len(items), right=False)
    return heading + "".join(
        f"{indent}$ {name}:{_described(item, indent + ' ..', is_plain)}"
        for name, item in zip(tags, items)
    )


def _line(vector: Vector, whole: Value | None, is_top: bool) -> str:
    """`whole` is None for a column, whose length is not shown."""
    kind, size = class_of(vector), len(vector)
    if isinstance(vector, Factor) and kind == "factor":
        codes = ["NA" if code < 0 else str(code + 1) for code in vector.codes[:10].tolist()]
        return f"{_levels(vector)}: {_listed(codes, size)}"
    if isinstance(vector, Times) and size:
        dates = _fitting(time_texts(take(vector, slice(30))), 9, 2)[: None if is_top else 2]
        extent = "" if whole is None else f"[1:{size}]"
        return f"{kind}{extent}, format: {_listed(dates, size)}"
    name, shape = _SHORT_NAMES.get(kind, f"'{kind}' num"), shape_of(whole)
    if shape:
        spans = ", ".join(f"1:{n}" if n > 1 else str(n) for n in shape)
        extent = f"[{spans}{'(1d)' * (len(shape) == 1)}] "
    else:
        extent = (" " if whole is None else f"[1:{size}] ") * (size > 1)
    if not size:
        return f"{name}{'(0)' * (whole is not None)} "
    first = take(vector, slice(10))
    if kind == "character":
        strings = strings_of(take(vector, slice(30 if is_top else 4)))
        start = "Named " * (names_of(whole) is not None and not shape) + name + extent
        texts = _fitting(strings, 5 + len(start) if is_top else -np.inf, 4)
    elif isinstance(vector, Durations):
        texts = [text or "NA" for text in strings_of(vector.values[:4])]
    elif kind in ("logical", "integer"):
        first = take(first, slice(6)) if kind == "logical" else whole_if_complete(numbers(first))
        texts = [text or "NA" for text in strings_of(first)]
    else:
        values = numbers(first)
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        is_exact = np.abs(sizes - to_significant(sizes, 3)) <= 9e-16 * sizes
        is_short = ((sizes > 1e-10) & (sizes < 1e10) & is_exact).all()
        is_short &= not np.isinf(values).any()
        texts = [
            re.sub(r"\.?0+$", "", x) if "." in x and "e" not in x else x
            for x in map(str.strip, format_numbers(values[: 10 if is_short else 5], 3))
        ]
    return f"{name} {extent}{_listed(texts, size)}"


def _fitting(strings: list[str | None], margin: float, na_width: int) -> list[str]:
    """As many as fit in the rest of a line, in quotes."""
    texts = ["NA" if x is None else quoted(x) for x in strings]
    ends = np.cumsum([1 + (na_width if x == "NA" else display_width(x)) for x in texts])
    return texts[: max(1, int(np.searchsorted(ends, current().width - margin)))]


def _listed(texts: Sequence[str], size: int) -> str:
    return " ".join(texts) + " ..." * (size > len(texts))


def _levels(factor: Factor) -> str:
    levels = ["NA" if level == NA_LEVEL else quoted(level) for level in factor.levels]
    count = len(levels)
    ends = np.cumsum([1 + display_width(level) for level in levels])
    shown = min(int(np.searchsorted(ends, _LEVELS_WIDTH, "right")) + 1, count)
    separator = "<" if factor.ordered else ","
    listed = separator.join(levels[:shown]) + f"{separator}.." * (shown < count)
    kind, plural = "Ord.factor" if factor.ordered else "Factor", "s" * (count != 1)
    return f"{kind} w/ {count} level{plural} {listed}".rstrip()
