"""R source cut into tokens, with advice for the characters that do not belong."""

import re
import sys
from typing import NamedTuple

from polyformula.errors import PolyformulaError
from polyformula.syntax.grammar import (
    DECIMAL_PATTERN,
    NAME_PATTERN,
    SPECIAL_PATTERN,
    is_name_character,
)
from polyformula.syntax.limits import MAX_TOKENS
from polyformula.syntax.tree import Span
from polyformula.syntax.underline import error_at


class Token(NamedTuple):
    kind: str  # "name", "backticked", "number", "string", "end", or the operator itself
    text: str  # without quotes or escapes
    span: Span
    starts_line: bool = False


_TOKEN = re.compile(
    rf"""
      (?P<space>   \s+ | \#[^\n]* )
    | (?P<complex> {DECIMAL_PATTERN} i \b )
    | (?P<number>  0[xX][0-9a-fA-F]+ (?:\.[0-9a-fA-F]*)? (?:[pP][+-]?[0-9]{{1,3}})? L?
                 | {DECIMAL_PATTERN} L? )
    | (?P<raw>     [rR](?P<quote>["'])(?P<dashes>-*)
                   [(\[{{](?P<content>.*?)[)\]}}](?P=dashes)(?P=quote) )
    | (?P<name>    {NAME_PATTERN} )
    | (?P<string>  "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' )
    | (?P<backticked> `(?:[^`\\]|\\.)*+` )
    | (?P<script>  <<?- | ->>? | \|> | := | [{{}};\\@?_] )
    | (?P<refused> // )
    | (?P<operator> \*\* | :::? | [<>=!]= | && | \|\| | \[\[ | {SPECIAL_PATTERN}
                 | [-+*/^~:<>=!&|$(),\[\]] )
    | (?P<other>   . )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""\\(?: (?P<octal>[0-7]{1,3}) | x(?P<x>[0-9a-fA-F]{1,2})
            | [uU]\{(?P<braced>[0-9a-fA-F]{1,8})\}
            | u(?P<u>[0-9a-fA-F]{1,4}) | U(?P<U>[0-9a-fA-F]{1,8}) | . )""",
    re.VERBOSE | re.DOTALL,
)
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))
_BACKTICKS = "If it is part of a column's name, put the name in backticks: `like this`."
_ADVICE = {
    **dict.fromkeys("\"'`", "This quote is never closed."),
    **dict.fromkeys("“”„‘’", "This is a curly quote. Retype it as a straight one: \" or '."),
    **dict.fromkeys("−–—‐", "This dash is not a minus sign. Retype it as -."),
    **dict.fromkeys("∼˜～", "This is not the keyboard's tilde. Retype it as ~."),
    **dict.fromkeys("×∗", "Write * for a product."),
    **dict.fromkeys("²³⁴ˆ", "Write a power as I(x^2)."),
    **dict.fromkeys("{}", "Braces have no meaning here. Write arithmetic as I(x^2). If they "
                          "were to be filled in by Python, start the string with f."),
    **dict.fromkeys(["<-", "<<-", "->"], "A formula cannot assign. To compare with a negative "
                                         "number, leave a space: x < -1."),
    "//": "R writes whole-number division as %/%.",
    "%": f"R writes the remainder as %%. {_BACKTICKS}",
    "|>": "A formula cannot hold a pipe. Write f(x) for x |> f().",
    "_": "A name that starts with _ needs backticks: `_x`.",
}  # fmt: skip


def tokenize(source: str, comments: list[Span] | None = None) -> list[Token]:
    """The tokens of `source`, and one more that marks its end.

    With a list to collect its `comments` in, the source is a script, and may assign and branch.
    """
    tokens: list[Token] = []
    starts_line = False
    for match in _TOKEN.finditer(source):
        kind, text = str(match.lastgroup), match.group()
        if kind == "space":
            starts_line = starts_line or "\n" in text
            if comments is not None and text[0] == "#":
                comments.append(Span(source, *match.span()))
            continue
        span = Span(source, *match.span())
        if len(tokens) == MAX_TOKENS:
            raise error_at(
                span,
                f"This is too long: the limit is {MAX_TOKENS:,} names, numbers and operators."
                + " Write . to stand for all other columns." * (comments is None),
            )
        if kind == "operator" or (kind == "script" and comments is not None):
            kind = "^" if text == "**" else text
        elif kind == "complex" and comments is not None:
            kind = "backticked"  # a name that nothing defines, so that only its statement is a gap
        elif kind == "complex":
            raise error_at(span, "Complex numbers are not supported.")
        elif kind == "raw":
            kind, text = "string", match["content"]
        elif kind in ("string", "backticked"):
            text = _unescape(text[1:-1], span)
        elif kind in ("script", "refused", "other"):
            raise _stray(span)
        elif not text.isascii():
            for position, character in enumerate(text, span.start):
                if not is_name_character(character):
                    raise _stray(Span(source, position, position + 1))
        tokens.append(Token(kind, text, span, starts_line))
        starts_line = False
    end = tokens[-1].span.end if tokens else 0
    return [*tokens, Token("end", "", Span(source, end, end))]


def _stray(span: Span) -> PolyformulaError:
    text = span.source[span.start : span.end]
    return error_at(span, f"Syntax error: unexpected {text!r}. {_ADVICE.get(text, _BACKTICKS)}")


def _unescape(text: str, span: Span) -> str:
    def character(match: re.Match[str]) -> str:
        if match.lastgroup:
            code = int(match[match.lastgroup], 8 if match.lastgroup == "octal" else 16)
            if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF:
                return chr(code)
        elif (letter := match.group()[1]) in _LETTERS or letter in "\\\"'` \n":
            return _LETTERS.get(letter, letter)
        place = Span(span.source, span.start + 1 + match.start(), span.start + 1 + match.end())
        raise error_at(place, r"Syntax error: R has no such escape. Write a backslash as \\.")

    return _ESCAPE.sub(character, text)
