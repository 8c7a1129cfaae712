"""Regular expressions, as R writes them."""

import re
import string
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike, Strings, VectorLike
from polyformula.calls.function import Reach, body_of, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.text.strings import rewritten
from polyformula.values.coercion import as_text, missing, strings_of, text_of
from polyformula.values.indexing import subscript
from polyformula.values.kinds import List, Logical, Value, cells, kind_of, names_of
from polyformula.values.labels import labels_of
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python

_CLASSES = {
    "alpha": r"A-Za-z\u00aa-\U0010ffff",
    "digit": "0-9",
    "alnum": r"0-9A-Za-z\u00aa-\U0010ffff",
    "upper": "A-ZÀ-ÖØ-Þ",
    "lower": "a-zß-öø-ÿ",
    "space": r"\s",
    "blank": r" \t",
    "punct": re.escape(string.punctuation),
    "xdigit": "0-9A-Fa-f",
}


def _compiled(pattern: str, ignore_case: bool = False, fixed: bool = False) -> re.Pattern[str]:
    source = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    source = source.replace(r"\<", r"\b(?=\w)").replace(r"\>", r"\b(?<=\w)")
    try:
        return re.compile(
            re.escape(pattern) if fixed else source, re.I if ignore_case and not fixed else 0
        )
    except re.error as error:
        raise PolyformulaError(f"{pattern!r} is not a regular expression: {error}.") from None


@r_function("grepl", reach=Reach.ROW)
def grepl(
    pattern: str, x: VectorLike, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Value:
    """Whether each string holds the pattern."""
    text, search = as_text(x), _compiled(pattern, ignore_case, fixed).search
    return Logical(
        np.array([*(search(level) is not None for level in text.levels), False]).take(text.codes)
    )


@r_function("grep", reach=Reach.POSITION)
def grep(
    pattern: str,
    x: ArrayLike,
    ignore_case: bool = False,
    perl: bool = False,
    value: bool = False,
    fixed: bool = False,
    invert: bool = False,
) -> Value:
    """The positions, from 1, of the strings that hold the pattern; or those strings if `value`."""
    found = cells(body_of(grepl)(pattern, x, ignore_case, perl, fixed))
    places = np.flatnonzero((found != invert) & ~missing(x)) + 1
    return subscript(shaped(as_text(x), x), places) if value else places


def _substitution(name: str, limit: int, what: str) -> Callable[..., Any]:
    def function(
        pattern: str,
        replacement: Strings,
        x: ArrayLike,
        ignore_case: bool = False,
        perl: bool = False,
        fixed: bool = False,
    ) -> Value:
        compiled, new = _compiled(pattern, ignore_case, fixed), [*replacement, None][0]
        if new is None:
            return rewritten(lambda string: None if compiled.search(string) else string, x)
        expand = (
            new.replace("\\", "\\\\") if fixed or "\\" not in new else partial(_expanded, new, perl)
        )
        return rewritten(lambda string: compiled.sub(expand, string, limit), x)

    return defined(
        function,
        name,
        f"The strings with {what} replaced. `\\\\1` is its first group.",
        reach=Reach.ROW,
    )


sub = _substitution("sub", 1, "the first match of the pattern")
gsub = _substitution("gsub", 0, "each match of the pattern")


def _expanded(replacement: str, perl: bool, found: re.Match[str]) -> str:
    text, case = "", "E"
    for escaped, plain in re.findall(r"\\(.)|(.)", replacement, re.S):
        if escaped.isdigit() and (perl or escaped != "0"):
            group = found[int(escaped)] or "" if int(escaped) <= found.re.groups else ""
            text += {"U": group.upper(), "L": group.lower()}.get(case, group)
        elif perl and escaped in ("U", "L", "E"):
            case = escaped
        else:
            text += escaped or plain
    return text


@r_function("strsplit")
def strsplit(x: ArrayLike, split: str, fixed: bool = False, perl: bool = False) -> List:
    """A list of the pieces of each string between matches; its characters if `split` is blank."""
    if kind_of(x) != "text":
        raise PolyformulaError(f"strsplit() needs text, not {kind_of(x)}. Use as.character().")
    compiled, names = _compiled(split, fixed=fixed), names_of(x)

    def pieces(string: str | None) -> Any:
        parts: list[Any] = (
            [None]
            if string is None
            else list(string)
            if not split
            else compiled.split(string)[:: compiled.groups + 1]
        )
        kept = parts[:-1] if parts[-1:] == [""] else parts
        return to_python(text_of(kept)) if string is None else np.array(kept, object)

    return List(map(pieces, strings_of(x)), None if names is None else labels_of(names))
