"""Regular expressions, as R writes them."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike, Strings, VectorLike
from polyformula.calls.function import Reach, body_of, defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.text.strings import measured, rewritten
from polyformula.values.coercion import as_text, strings_of, text_of
from polyformula.values.indexing import subscript
from polyformula.values.kinds import List, Logical, Value, cells, kind_of
from polyformula.values.labels import name_texts
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python

_CLASSES: dict[str, Callable[[str], bool]] = {
    "alpha": str.isalpha,
    "digit": string.digits.__contains__,
    "alnum": lambda character: character.isalpha() or character.isdecimal(),
    "upper": str.isupper,
    "lower": str.islower,
    "space": str.isspace,
    "blank": " \t".__contains__,
    "punct": lambda character: unicodedata.category(character)[0] in "PS",
    "icu_punct": lambda character: unicodedata.category(character)[0] == "P",
    "xdigit": string.hexdigits.__contains__,
}
_CLASS = r"\[:(\w+):\]"
# What POSIX writes otherwise than Python does, besides brackets, in which a backslash is itself.
_POSIX = {"$": r"\Z", r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)"}
_PIECE = re.compile(rf"\[\^?+\]?+(?:{_CLASS}|[^]])*+\]|\\.|\$", re.DOTALL)
_WORD = r"(?:[\w ,;:/%']|\\[.$])++"
_WORDS = re.compile(rf"(?:^|(?<=[(|])(?<!\\[(|])){_WORD}(?:\|{_WORD})+(?=$|\||\)[^(]*$)")


@lru_cache(maxsize=256)
def compiled_pattern(pattern: str, ignore_case: bool, perl: bool, fixed: bool) -> re.Pattern[str]:
    if fixed:
        return re.compile(re.escape(pattern))

    def respelt(piece: re.Match[str]) -> str:
        if piece[0][0] != "[":
            return _POSIX.get(piece[0], piece[0])
        return "[" + re.sub(r"[\\&~|]|\[(?!:\w+:\])", r"\\\g<0>", piece[0][1:])

    source = pattern if perl else _WORDS.sub(_longest_first, _PIECE.sub(respelt, pattern))
    source = re.sub(_CLASS, lambda found: class_members(found[1], perl) or found[0], source)
    try:
        return re.compile(source, re.IGNORECASE * ignore_case | re.DOTALL * (not perl))
    except re.error as error:
        raise PolyformulaError(f"{pattern!r} is not a regular expression: {error}.") from None


def _longest_first(words: re.Match[str]) -> str:
    """POSIX takes the longest match, and Python the first. A later group could change which."""
    return "|".join(sorted(words[0].split("|"), key=lambda word: -len(word.replace("\\", ""))))


@cache
def class_members(name: str, only_ascii: bool) -> str:
    """A class of characters, as ranges. Blank if there is none of that name."""
    holds = _CLASSES.get(name, lambda character: False)
    runs = groupby(map(chr, range(0x80 if only_ascii else 0x20000)), holds)
    ranges = (list(run) for is_member, run in runs if is_member)
    return "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in ranges)


@r_function("grepl", reach=Reach.ROW, gives_index=True)
def grepl(
    pattern: str, x: VectorLike, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Value:
    """Whether each string holds the pattern."""
    search = compiled_pattern(pattern, ignore_case, perl, fixed).search
    return Logical(measured(lambda string: search(string) is not None, x) == 1)


@r_function("grep", spreads_frames=False, reach=Reach.POSITION)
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
    places = np.flatnonzero(found != invert) + 1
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
        compiled, new = compiled_pattern(pattern, ignore_case, perl, fixed), [*replacement, None][0]
        if new is None:
            return rewritten(lambda string: None if compiled.search(string) else string, x)
        is_literal = fixed or "\\" not in new
        if compiled.search("") and not limit:
            expand = (lambda found: new) if is_literal else partial(_expanded, new, perl)
            return rewritten(partial(_replaced_once_each, compiled, expand), x)
        template: Any = new.replace("\\", "\\\\") if is_literal else partial(_expanded, new, perl)
        return rewritten(partial(compiled.sub, template, count=limit), x)

    summary = f"The strings with {what} replaced. `\\\\1` is its first group."
    return defined(function, name, summary, reach=Reach.ROW)


sub = _substitution("sub", 1, "the first match of the pattern")
gsub = _substitution("gsub", 0, "each match of the pattern")


def _replaced_once_each(pattern: re.Pattern[str], expand: Callable[..., str], string: str) -> str:
    """Unlike Python, R finds no empty match where another has just ended."""
    ends = {found.end() for found in pattern.finditer(string) if found[0]}
    return pattern.sub(lambda x: expand(x) if x[0] or x.end() not in ends else "", string)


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


@r_function("strsplit", spreads_frames=False)
def strsplit(x: ArrayLike, split: str | None, fixed: bool = False, perl: bool = False) -> List:
    """A list of the pieces of each string between matches; its characters if `split` is blank."""
    if kind_of(x) != "text":
        raise PolyformulaError(f"strsplit() needs text, not {kind_of(x)}. Use as.character().")
    split = split or ""
    compiled = compiled_pattern(split, False, perl, fixed)
    is_literal = fixed or set(split).isdisjoint(r"\^$.|?*+()[{")

    def pieces(string: str | None) -> Any:
        if string is None:
            return to_python(text_of([None]))
        if not (split and is_literal):
            return np.array(list(_pieces(compiled, string)), object)
        *parts, last = string.split(split)
        return np.array([*parts, last] if last else parts, object)

    return List(map(pieces, strings_of(x)), name_texts(x))


def _pieces(pattern: re.Pattern[str], rest: str) -> Iterator[str]:
    """R searches afresh in what is left, and an empty match at its start takes one character."""
    while rest:
        start, end = found.span() if (found := pattern.search(rest)) else (len(rest), len(rest))
        yield rest[: start if end else 1]
        rest = rest[end or 1 :]
