"""R's functions of text. Each works on the distinct strings, never on every row."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from polyformula.calls.arguments import (
    ArrayLike,
    Numbers,
    ObjectLike,
    Strings,
    VectorLike,
    count,
)
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.functions.factors.crossing import combinations
from polyformula.functions.vectors.conversions import as_strings
from polyformula.values.coercion import (
    as_text,
    as_vector,
    by_level,
    strings_of,
    text_of,
    text_vector,
    whole_if_complete,
)
from polyformula.values.indexing import length_of
from polyformula.values.kinds import Factor, Logical, Value, with_cells
from polyformula.values.labels import syntactic_name, unique_names
from polyformula.values.limits import check_size
from polyformula.values.recycling import shaped, stretched


@r_function("paste", reach=Reach.ROW)
def paste(*values: ObjectLike, sep: str = " ", collapse: str | None = None) -> Any:
    """The values as text, joined element by element with `sep`, and then into one by `collapse`."""
    texts = [text for text in map(as_strings, values) if len(text)]
    if len(texts) < len(values) and texts:  # an empty vector counts as ""
        texts = [text if len(text) else text_of([""]) for text in map(as_strings, values)]
    # paste() writes a missing value as the letters NA.
    parts = [Factor(text.codes.astype(np.int32) + 1, ("NA", *text.levels)) for text in texts]
    size = max(map(len, parts), default=0)
    result = (
        text_vector(*combinations([stretched(x, size) for x in parts], sep))
        if parts
        else text_of([])
    )
    return result if collapse is None else collapse.join(strings_of(result))


@r_function("paste0", reach=Reach.ROW)
def paste0(*values: ObjectLike, collapse: str | None = None) -> Any:
    """As `paste`, with nothing between the values."""
    return body_of(paste)(*values, sep="", collapse=collapse)


def rewritten(change: Callable[[str], str | None], x: Value) -> Value:
    """Each string changed. Names and dimensions stay."""
    text = as_text(x)
    return shaped(text_vector(text.codes, list(map(change, text.levels))), x)


@r_function("tolower", reach=Reach.ROW)
def tolower(x: ArrayLike) -> Value:
    """The text in small letters."""
    return rewritten(str.lower, x)


@r_function("toupper", reach=Reach.ROW)
def toupper(x: ArrayLike) -> Value:
    """The text in capitals."""
    return rewritten(_upper, x)


def _upper(string: str) -> str:
    # R maps one character to one, so ß stays.
    if len(capitals := string.upper()) == len(string):
        return capitals
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in string)


@r_function("substr", reach=Reach.ROW)
def substr(x: ArrayLike, start: Numbers, stop: Numbers) -> Value:
    """The characters from `start` to `stop`, counted from 1."""
    firsts, lasts = (np.nan_to_num(end).clip(0, 2**31).astype(int) for end in (start - 1, stop))
    if len(firsts) == len(lasts) == 1:
        return rewritten(lambda string: string[firsts[0] : lasts[0]], x)
    strings = strings_of(x)
    ends = zip(strings, np.resize(firsts, len(strings)), np.resize(lasts, len(strings)))
    return shaped(text_of([string and string[a:b] for string, a, b in ends]), x)


@r_function("nchar", reach=Reach.ROW)
def nchar(x: ArrayLike) -> Value:
    """The number of characters in each string."""
    text = as_text(x)
    counts = by_level(text, map(len, text.levels))
    return shaped(
        whole_if_complete(
            counts if isinstance(as_vector(x), Factor) else np.nan_to_num(counts, nan=2)
        ),
        x,
    )


@r_function("substring", reach=Reach.ROW)
def substring(text: ArrayLike, first: Numbers, last: Numbers = 1e6) -> Value:
    """As `substr`, to the end by default, and with the text repeated for several pieces."""
    size = max(len(first), np.size(last))
    longer = (
        text
        if length_of(text) >= size
        else with_cells(as_text(text), np.resize(as_text(text).codes, size))
    )
    return body_of(substr)(longer, first, np.atleast_1d(last))


@r_function("trimws", reach=Reach.ROW)
def trimws(x: ArrayLike, which: Literal["both", "left", "right"] = "both") -> Value:
    """The strings without the white space at their ends."""
    strip = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}[which]
    return rewritten(lambda string: strip(string, " \t\r\n"), x)


@r_function("startsWith", reach=Reach.ROW)
def startsWith(x: VectorLike, prefix: str) -> Value:
    """Whether each string starts with `prefix`."""
    return Logical(
        by_level(text := as_text(x), (level.startswith(prefix) for level in text.levels))
    )


@r_function("endsWith", reach=Reach.ROW)
def endsWith(x: VectorLike, suffix: str) -> Value:
    """Whether each string ends with `suffix`."""
    return Logical(by_level(text := as_text(x), (level.endswith(suffix) for level in text.levels)))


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
