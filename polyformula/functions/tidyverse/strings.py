"""stringr's and glue's common functions, and readr's `parse_number`."""

import re
import textwrap
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal

import numpy as np

from polyformula.calls.arguments import ArrayLike, Strings, VectorLike, as_value
from polyformula.calls.function import Reach, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.text.patterns import class_members, compiled_pattern
from polyformula.functions.text.strings import measured, rewritten
from polyformula.functions.tidyverse.vectors import common_size, recycled_to
from polyformula.values.coercion import as_vector, strings_of, text_of, whole_if_complete
from polyformula.values.kinds import List, Logical, Value, names_of
from polyformula.values.to_python import to_python

FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")  # in glue's text
_ROW = {"package": "stringr", "reach": Reach.ROW}


@lru_cache(maxsize=256)
def _pattern(source: str) -> re.Pattern[str]:
    """Unlike Perl's, stringr's classes hold all alphabets, and its punctuation no symbols."""
    pieces = r"\\.|(\[:\w+:\])|\[(?:\[:\w+:\]|\\.|[^]])*\]"  # a class may stand outside brackets
    source = re.sub(pieces, lambda found: f"[{found[0]}]" if found[1] else found[0], source)
    source = source.replace("[:punct:]", "[:icu_punct:]")
    source = re.sub(r"\[:(\w+):\]", lambda name: class_members(name[1], False) or name[0], source)
    return compiled_pattern(source, False, True, False)


@r_function("fixed", package="stringr")
def fixed(pattern: str, ignore_case: bool = False) -> str:
    """A pattern that matches just this text."""
    return regex(re.escape(pattern), ignore_case)


@r_function("regex", package="stringr")
def regex(pattern: str, ignore_case: bool = False) -> str:
    """A pattern that may ignore case."""
    return "(?i)" * ignore_case + pattern


def _changing(name: str, change: Callable[[str], str], what: str) -> None:
    def body(string: VectorLike) -> Value:
        return rewritten(change, string)

    defined(body, name, f"The text {what}.", **_ROW)


def _title(text: str) -> str:
    return re.sub(r"\w+(['’.]\w+)*", lambda word: word[0].capitalize(), text)


_changing("str_to_lower", str.lower, "in small letters")
_changing("str_to_upper", str.upper, "in capitals")
_changing("str_to_title", _title, "with a capital to start each word")
_changing("str_squish", lambda x: " ".join(x.split()), "with single spaces, and none at its ends")


def _testing(name: str, form: str, what: str) -> None:
    def body(string: VectorLike, pattern: str, negate: bool = False) -> Value:
        flags = "(?i)" * pattern.startswith("(?i)")
        search = _pattern(flags + form.format(pattern.removeprefix(flags))).search
        return Logical(measured(lambda x: (search(x) is None) == negate, string))

    defined(body, name, f"Whether each string {what} the pattern.", **_ROW)


_testing("str_detect", "{}", "holds")
_testing("str_starts", "^(?:{})", "starts with")
_testing("str_ends", "(?:{})$", "ends with")


def _replacing(ending: str, limit: int, what: str) -> None:
    def replace(string: VectorLike, pattern: ArrayLike, replacement: str | None = None) -> Value:
        names, texts = names_of(pattern), strings_of(pattern)
        if names is None and (len(texts) != 1 or replacement is None):
            raise PolyformulaError("Give one pattern and its replacement, or a vector with names.")
        for old, new in [(texts[0], str(replacement))] if names is None else zip(names, texts):
            template = re.sub(r"\\(\d)|\\([^\\])|\\\\", _group_or_text, new)
            string = rewritten(partial(_pattern(old).sub, template, count=limit), string)
        return string

    def remove(string: VectorLike, pattern: ArrayLike) -> Value:
        return replace(string, pattern, "")

    defined(replace, f"str_replace{ending}", f"The strings with {what} replaced.", **_ROW)
    defined(remove, f"str_remove{ending}", f"The strings without {what}.", **_ROW)


def _group_or_text(escape: re.Match[str]) -> str:
    return rf"\g<{escape[1]}>" if escape[1] else escape[2] or escape[0]


_replacing("", 1, "the first match of the pattern")
_replacing("_all", 0, "each match of the pattern")


@r_function("str_extract", **_ROW)
def str_extract(string: VectorLike, pattern: str, group: int = 0) -> Value:
    """The first match of the pattern in each string, or NA."""
    matches = (None if x is None else _pattern(pattern).search(x) for x in strings_of(string))
    return text_of([found and found[group] for found in matches])


@r_function("str_count", **_ROW)
def str_count(string: VectorLike, pattern: str) -> Value:
    """The number of matches of the pattern in each string."""
    matches = _pattern(pattern or "(?s).").findall
    return whole_if_complete(measured(lambda x: len(matches(x)), string))


@r_function("str_length", **_ROW)
def str_length(string: VectorLike) -> Value:
    """The number of characters in each string."""
    return whole_if_complete(measured(len, string))


@r_function("str_split", package="stringr")
def str_split(string: Strings, pattern: str) -> List:
    """A list of the pieces of each string between matches."""
    compiled = _pattern(pattern)
    pieces = (
        [x] if x is None else compiled.split(x)[:: compiled.groups + 1] if pattern else [*x]
        for x in string
    )
    return List(to_python(text_of(x)) for x in pieces)


@r_function("str_sub", **_ROW)
def str_sub(string: VectorLike, start: int = 1, end: int = -1) -> Value:
    """The characters from `start` to `end`. Negative places count from the last."""
    part = slice(start - (start > 0), end if end >= 0 else end + 1 or None)
    return rewritten(lambda x: x[part], string)


@r_function("str_trim", **_ROW)
def str_trim(string: VectorLike, side: Literal["both", "left", "right"] = "both") -> Value:
    """The text without space at its ends."""
    return rewritten({"both": str.strip, "left": str.lstrip, "right": str.rstrip}[side], string)


@r_function("str_pad", **_ROW)
def str_pad(
    string: VectorLike, width: int, side: Literal["left", "right"] = "left", pad: str = " "
) -> Value:
    """The text filled out to a width."""
    return rewritten(lambda x: (x.rjust if side == "left" else x.ljust)(width, pad), string)


def _rows(vectors: list[Any]) -> list[tuple[Any, ...]]:
    size = common_size(vectors)
    return list(zip(*(strings_of(recycled_to(size, x, "a value")) for x in vectors)))


@r_function("str_c", package="stringr", pairs=False)
def str_c(*texts: ArrayLike, sep: str = "", collapse: str | None = None) -> Value:
    """As `paste0`, but what has a missing part is missing."""
    rows = _rows([as_vector(x) for x in texts if x is not None])
    joined: list[Any] = [None if None in row else sep.join(row) for row in rows]
    if collapse is not None:
        joined = [None if None in joined else collapse.join(joined)]
    return text_of(joined)


class _Glued:
    """Text that R prints as it is, a string to a line."""

    def render(self: Any, *settings: object) -> str:
        return "".join(f"{line}\n" for line in np.atleast_1d(self))


class _GluedString(_Glued, str): ...


class _GluedStrings(_Glued, np.ndarray): ...


@r_function("str_glue", package="stringr", pairs=False)
def str_glue(_text: str, /, **values: object) -> str | np.ndarray:
    """The text with a value in place of each `{name}`; a string for each element of the values."""
    if "\n" in _text:
        first, _, rest = _text.partition("\n")
        _text = first.lstrip(" \t") + "\n" * bool(first.strip()) + textwrap.dedent(rest)
        _text = re.sub(r"\n[ \t]*\Z|\\\n", "", _text)
    if not all(name in values for name in filter(None, FIELD.findall(_text))):
        raise PolyformulaError("Only the name of a keyword argument may stand between braces.")
    rows = _rows([as_vector(as_value(x, name)) for name, x in values.items()]) if values else [()]
    fields = ({key: "NA" if x is None else x for key, x in zip(values, row)} for row in rows)
    texts = np.array(list(map(_text.format_map, fields)), object)
    return _GluedString(texts[0]) if len(texts) == 1 else texts.view(_GluedStrings)


@r_function("parse_number", package="readr", reach=Reach.ROW)
def parse_number(x: VectorLike) -> Value:
    """The first number in each string, without its grouping commas."""
    search = re.compile(r"-?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?").search
    return measured(lambda text: float((search(text) or ["nan"])[0].replace(",", "")), x)
