"""R's functions of text."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import itemgetter, methodcaller
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Numbers, ObjectLike, Strings, VectorLike, count
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.functions.factors.crossing import combinations
from polyformula.functions.vectors.conversions import as_strings, uncoded
from polyformula.functions.vectors.sequences import rep_len
from polyformula.solver.rows import Floats
from polyformula.values.coercion import (
    as_text,
    as_vector,
    by_level,
    strings_of,
    text_of,
    text_vector,
    whole_if_complete,
    without_class,
)
from polyformula.values.indexing import length_of
from polyformula.values.kinds import Factor, Logical, Value, kind_of
from polyformula.values.labels import syntactic_name, unique_names
from polyformula.values.limits import check_size
from polyformula.values.recycling import shaped, stretched


@r_function("paste", reach=Reach.ROW)
def paste(
    *values: ObjectLike, sep: str = " ", collapse: str | None = None, recycle0: bool = False
) -> Any:
    """The values as text, joined element by element with `sep`, and then into one by `collapse`."""
    texts = list(map(as_strings, values))
    size = 0 if recycle0 and not all(map(len, texts)) else max(map(len, texts), default=0)
    texts = [text if len(text) else text_of([""]) for text in texts]  # an empty one counts as ""
    result = _side_by_side(texts, size, sep) if size else text_of([])
    return result if collapse is None else collapse.join(strings_of(result))


def _side_by_side(texts: list[Factor], size: int, sep: str) -> Factor:
    """A missing value is written as the letters NA."""

    def coded(text: Factor) -> Factor:
        return stretched(Factor(text.codes.astype(np.int32) + 1, ("NA", *text.levels)), size)

    def spelt(text: Factor) -> Any:
        if text.stored is not None and len(text) == size:
            return text.stored.fillna("NA")
        return pd.array((text := coded(text)).levels, "str").take(text.codes)

    if any(uncoded(text) is not None for text in texts):
        return Factor.storing(reduce(lambda a, b: a + sep + b, map(spelt, texts)))
    return text_vector(*combinations(list(map(coded, texts)), sep))


@r_function("paste0", reach=Reach.ROW)
def paste0(*values: ObjectLike, collapse: str | None = None, recycle0: bool = False) -> Any:
    """As `paste`, with nothing between the values."""
    return body_of(paste)(*values, sep="", collapse=collapse, recycle0=recycle0)


def rewritten(change: Callable[[Any], Any], x: Value, at_once: Any = None) -> Value:
    """Each string changed, or all `at_once` through a Series' `.str`. Text keeps its names."""
    if (strings := uncoded(x)) is None:
        text = as_text(x)
        return shaped(text_vector(text.codes, list(map(change, text.levels))), _if_text(x))
    changed = at_once(strings.str) if at_once else strings.map(change, "ignore")
    return shaped(Factor.storing(changed.astype(strings.dtype).array), _if_text(x))


def _if_text(x: Value) -> Value | None:
    return x if kind_of(as_vector(x)) == "text" else None


def measured(measure: Callable[[Any], Any], x: Value, at_once: Any = None) -> Floats:
    """As `rewritten`, for a number from each string, and NaN from a missing one."""
    if (strings := uncoded(x)) is None:
        return by_level(text := as_text(x), map(measure, text.levels))
    found = at_once(strings.str) if at_once else list(map(measure, strings.fillna("").to_numpy()))
    return np.where(strings.isna(), np.nan, found)


@r_function("tolower", reach=Reach.ROW)
def tolower(x: ArrayLike) -> Value:
    """The text in small letters."""
    return rewritten(str.lower, x, methodcaller("lower"))


@r_function("toupper", reach=Reach.ROW)
def toupper(x: ArrayLike) -> Value:
    """The text in capitals."""
    return rewritten(_upper, x, methodcaller("upper"))


def _upper(string: str) -> str:
    # R maps one character to one, so ß stays.
    if len(capitals := string.upper()) == len(string):
        return capitals
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in string)


@r_function("substr", reach=Reach.ROW)
def substr(x: ArrayLike, start: Numbers, stop: Numbers) -> Value:
    """The characters from `start` to `stop`, counted from 1."""
    firsts, lasts = (np.nan_to_num(end).clip(0, 2**31).astype(int) for end in (start - 1, stop))
    if len(firsts) == len(lasts) == 1 and not np.isnan(start + stop).any():
        part = itemgetter(slice(firsts.item(), lasts.item()))
        return rewritten(part, x, part)
    ends = (np.resize(each, length_of(x)) for each in (firsts, lasts, start, stop))
    rows = zip(strings_of(x), *ends)
    parts = text_of([None if np.isnan(c + d) else s and s[a:b] for s, a, b, c, d in rows])
    return shaped(parts, _if_text(x))


@r_function("nchar", reach=Reach.ROW)
def nchar(x: ArrayLike) -> Value:
    """The number of characters in each string."""
    return shaped(whole_if_complete(measured(len, without_class(x), methodcaller("len"))), x)


@r_function("substring", reach=Reach.ROW)
def substring(text: ArrayLike, first: Numbers, last: Numbers = 1e6) -> Value:
    """As `substr`, to the end by default, and with the text repeated for several pieces."""
    size = max(len(first), np.size(last))
    longer = text if length_of(text) >= size else body_of(rep_len)(as_text(text), size)
    return body_of(substr)(longer, first, np.atleast_1d(last))


@r_function("trimws", reach=Reach.ROW)
def trimws(x: ArrayLike, which: Literal["both", "left", "right"] = "both") -> Value:
    """The strings without the white space at their ends."""
    strip = methodcaller({"both": "strip", "left": "lstrip", "right": "rstrip"}[which], " \t\r\n")
    return rewritten(strip, x, strip)


@r_function("startsWith", reach=Reach.ROW)
def startsWith(x: VectorLike, prefix: str) -> Value:
    """Whether each string starts with `prefix`."""
    holds = methodcaller("startswith", prefix)
    return Logical(measured(holds, x, holds))


@r_function("endsWith", reach=Reach.ROW)
def endsWith(x: VectorLike, suffix: str) -> Value:
    """Whether each string ends with `suffix`."""
    holds = methodcaller("endswith", suffix)
    return Logical(measured(holds, x, holds))


@r_function("strrep", reach=Reach.ROW)
def strrep(x: ArrayLike, times: int) -> Value:
    """Each string repeated."""
    check_size(count(times, "times") * sum(map(len, as_text(x).levels)), "strrep()")
    return rewritten(lambda string: string * times, x)


@r_function("toString")
def toString(x: ObjectLike, collapse: str = ", ") -> str:
    """The values as one string, with commas between them."""
    return body_of(paste)(x, collapse=collapse)


@r_function("make.names")
def make_names(names: Strings, unique: bool = False) -> Value:
    """Names that a formula can hold without backticks."""
    given = ["NA" if name is None else name for name in names]
    return text_of(valid_names(given) if unique else list(map(syntactic_name, given)))


def valid_names(names: Sequence[str]) -> list[str]:
    """Distinct ones. Names that were valid as they stood have the first claim."""
    made = list(map(syntactic_name, names))
    order = sorted(range(len(made)), key=lambda place: made[place] != names[place])
    for place, name in zip(order, unique_names([made[k] for k in order])):
        made[place] = name
    return made
