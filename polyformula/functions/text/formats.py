"""Numbers and dates as text: R's format and sprintf."""

import itertools
import re
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    ArrayLike,
    Numbers,
    ObjectLike,
    Strings,
    VectorLike,
    as_value,
    flag,
    whole,
)
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.errors import PolyformulaError, refuse_in_formula
from polyformula.functions.vectors.dates import formatted_times
from polyformula.options import checked, current
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.numbers import format_number, format_numbers, format_pvalues, non_finite
from polyformula.text.strings import display_width, padded
from polyformula.values.cells import cells_of, class_of
from polyformula.values.coercion import as_codes, as_vector, is_integer, strings_of, text_of
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import (
    Array,
    Factor,
    Logical,
    Times,
    Value,
    Vector,
    cells,
    kind_of,
    numbers,
    take,
)
from polyformula.values.limits import check_size
from polyformula.values.recycling import shaped
from polyformula.values.to_python import new_frame

_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\d*)(\.\d*)?([a-zA-Z%]?)")


@r_function("format", reach=Reach.ROW, shows_integers=True)
def format_(
    x: ObjectLike,
    trim: bool | str = False,
    digits: int | None = None,
    nsmall: int = 0,
    justify: Literal["left", "right", "centre", "none"] = "left",
    width: int = 0,
    *,
    scientific: VectorLike | None = None,
    big_mark: str = "",
    format: str | None = None,
) -> Value | pd.DataFrame:
    """Values as text of one width, as they would print; dates in a `format` such as "%Y"."""
    if x is None:
        return text_of(["NULL"])
    if hasattr(x, "node"):
        return text_of(deparse_lines(x.node))
    if isinstance(x, pd.DataFrame):
        each = partial(body_of(format_), scientific=scientific, big_mark=big_mark)
        columns = [each(column, trim, digits, nsmall, "none", width) for column in columns_of(x)]
        return new_frame(x.columns, columns, x.index)
    vector = as_vector(x := as_value(x, "x"))
    x = replace(x, is_table=False) if isinstance(x, Array) else x
    if isinstance(vector, Times):
        return shaped(formatted_times(vector, trim if isinstance(trim, str) else format), x)
    refuse_in_formula("format() takes only dates here, as in format(day, '%Y').")
    check_size(max(width, nsmall), "format()", 10_000, "characters")
    if isinstance(vector, Factor):
        texts = ["NA" if x is None else x for x in strings_of(vector)]
        size = 0 if justify == "none" else max([width, *map(display_width, texts)])
        align = {"right": ">", "centre": "^"}.get(justify, "<")
        texts = [f"{x:{align}{max(0, size + len(x) - display_width(x))}}" for x in texts]
        return shaped(text_of(texts), x)
    penalty = None if scientific is None else whole(scientific, "scientific")
    if isinstance(scientific, Logical):
        penalty = -100 if penalty else 100
    if class_of(vector) == "numeric" or (penalty == -100 and class_of(vector) == "integer"):
        shown = None if digits is None else checked("digits", max(digits, 1))
        texts = format_numbers(numbers(vector), shown, scipen=penalty)
        if nsmall and not any("e" in x or len(x.partition(".")[2]) >= nsmall for x in texts):
            values = cells(vector).tolist()
            texts = [f"{x + 0:.{nsmall}f}" if x - x == 0 else non_finite(x) for x in values]
    else:
        texts = list(map(str, cells_of(vector, digits)))
    texts = [_grouped(x.strip(), big_mark) for x in texts]
    texts = texts if flag(trim, "trim") else padded(texts)
    return shaped(text_of([text.rjust(width) for text in texts]), x)


def _grouped(number: str, mark: str) -> str:
    def marked(digits: re.Match[str]) -> str:
        return re.sub(r"(?<=\d)(?=(\d{3})+$)", lambda _: mark, digits[0])

    return re.sub(r"\d+", marked, number, count=1) if mark else number


@r_function("prettyNum", reach=Reach.ROW)
def prettyNum(x: ArrayLike, big_mark: str = "") -> Value:
    """Each number as text, with `big_mark` between its thousands."""
    texts = ["NA" if x is None else x for x in shown_alone(as_vector(x))]
    return shaped(text_of([_grouped(text, big_mark) for text in texts]), x)


def shown_alone(vector: Vector) -> list[Any]:
    """Each value as text, and each number in a format of its own."""
    if class_of(vector) != "numeric":
        return strings_of(vector)
    return [format_number(x) for x in cells(vector).tolist()]


@r_function("formatC", spreads_frames=False, shows_integers=True, reach=Reach.ROW)
def formatC(
    x: ArrayLike,
    width: int = 0,
    digits: int | None = None,
    format: Literal["d", "f", "e", "E", "g", "G", "s", "fg"] | None = None,
    flag: str = "",
    *,
    big_mark: str = "",
) -> Value:
    """Each value in one of C's formats, such as `format="f", digits=2`."""
    vector = as_vector(x)
    usual = format or ("d" if is_integer(vector) else "g")
    kind = "s" if isinstance(vector, Factor | Logical) else usual
    if kind == "fg":
        raise PolyformulaError('formatC() has no format "fg". Use format(signif(x, digits)).')
    is_free = not width
    if is_free and digits is not None:
        width = digits + 1
    precision = "" if kind in "ds" else f".{4 if digits is None else digits}"
    flags = flag + "-" * (width < 0)
    size = abs(width) if width and not big_mark else ""
    if (field := _FIELD.fullmatch(f"%{flags}{size}{precision}{kind}")) is None:
        raise PolyformulaError(f"formatC() has no flag {flag!r}.")
    if kind == "d":
        vector = np.where(np.isfinite(numbers(vector)), np.trunc(numbers(vector)), np.nan)
    texts = np.array(_fields(field, vector), object)
    if kind != "s" and is_free:  # NA, NaN and Inf are as wide as each other
        odd = ~np.isfinite(numbers(vector))
        texts[odd] = padded(texts[odd].tolist())
    side = str.ljust if "-" in flags else str.rjust
    return shaped(text_of([side(_grouped(text, big_mark), abs(width)) for text in texts]), x)


@r_function("format.pval")
def format_pval(pv: Numbers, digits: int | None = None) -> Value:
    """P-values as a summary shows them."""
    shown = max(1, current().digits - 2) if digits is None else checked("digits", digits)
    return text_of(format_pvalues(pv, shown))


@r_function("sprintf", reach=Reach.ROW)
def sprintf(fmt: Strings, *values: VectorLike) -> Value:
    """Values written into C's formats, element by element: `sprintf("%.2f", x)`."""
    sizes = [len(fmt), *map(len, values)]
    size = max(sizes) if all(sizes) else 0
    result = np.empty(size, object)
    for start, template in enumerate(fmt[:size]):
        rows = np.arange(start, size, len(fmt))
        if template is None:
            continue
        fields = [field for field in _FIELD.finditer(template) if field[5] != "%"]
        outline = _FIELD.sub(lambda field: "%%" if field[5] == "%" else "%s", template)
        unnumbered, columns = itertools.count(1), []
        for field in fields:
            place = int(field[1] or next(unnumbered))
            if not 0 < place <= len(values):
                raise PolyformulaError(f"sprintf() has too few values for {template!r}.")
            columns.append(_fields(field, take(values[place - 1], rows % sizes[place])))
        result[rows] = [outline % row for row in zip(*columns)] if columns else outline % ()
    return text_of(result.tolist())


def _fields(field: re.Match[str], vector: Vector) -> list[str]:
    _, flags, width, precision, kind = field.groups("")
    check_size(max(int(width or 0), int(precision[1:] or 0)), "sprintf()", 8190, "characters")
    as_words = f"%{'-' * ('-' in flags)}{width}"
    if kind == "s":  # R counts the width in bytes
        form, texts = f"{as_words}{precision}s".encode(), strings_of(vector)
        return [(form % ("NA" if x is None else x).encode()).decode(errors="ignore") for x in texts]
    if not kind or kind not in "diouxXfeEgG" or kind_of(vector) == "text":
        raise PolyformulaError(f"sprintf() cannot write {kind_of(vector)} with {field[0]!r}.")
    values = numbers(as_codes(vector, "sprintf()"))
    is_whole = kind in "diouxX"
    if is_whole and (values % 1 > 0).any():
        raise PolyformulaError(f"{field[0]!r} is for whole numbers. Use %f, %e, %g or %s.")
    pattern = f"%{flags}{width}{precision}{kind}"
    sign = "+" if "+" in flags else " " * (" " in flags)
    return [
        pattern % (int(x) if is_whole else x)
        if x - x == 0
        else f"{as_words}s" % (sign * (x > 0) + non_finite(x))
        for x in values.tolist()
    ]
