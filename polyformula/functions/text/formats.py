"""Numbers and dates as text: R's format and sprintf."""

import itertools
import re

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Strings, VectorLike
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.text.numbers import non_finite
from polyformula.values.cells import time_texts
from polyformula.values.coercion import as_codes, as_vector, strings_of, text_of, text_vector
from polyformula.values.kinds import Times, Value, Vector, kind_of, numbers, take, with_cells
from polyformula.values.limits import check_size
from polyformula.values.recycling import shaped

_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\d*)(\.\d*)?([a-zA-Z%]?)")


@r_function("format", reach=Reach.ROW)
def format_(x: ArrayLike, format: str | None = None) -> Value:
    """Dates as text, in a `format` such as "%Y"."""
    times = as_vector(x)
    if not isinstance(times, Times):
        raise PolyformulaError("format() takes only dates here, as in format(day, '%Y').")
    codes, distinct = pd.factorize(times.values)
    return shaped(text_vector(codes, time_texts(with_cells(times, distinct), format)), x)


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
        fields = []

        def note(match: re.Match[str]) -> str:
            if match[5] != "%":
                fields.append(match)  # noqa: B023
            return "%%" if match[5] == "%" else "%s"

        outline, unnumbered, columns = _FIELD.sub(note, template), itertools.count(1), []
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
    if kind == "s":
        return [f"{as_words}{precision}s" % ("NA" if x is None else x) for x in strings_of(vector)]
    if not kind or kind not in "diouxXfeEgG" or kind_of(vector) == "text":
        raise PolyformulaError(f"sprintf() cannot write {kind_of(vector)} with {field[0]!r}.")
    values = numbers(as_codes(vector, "sprintf()"))
    is_whole = kind in "diouxX"
    if is_whole and (values % 1 > 0).any():
        raise PolyformulaError(f"{field[0]!r} is for whole numbers. Use %f, %e, %g or %s.")
    pattern, sign = (
        f"%{flags}{width}{precision}{kind}",
        "+" if "+" in flags else " " * (" " in flags),
    )
    return [
        pattern % (int(x) if is_whole else x)
        if x - x == 0
        else f"{as_words}s" % (sign * (x > 0) + non_finite(x))
        for x in values.tolist()
    ]
