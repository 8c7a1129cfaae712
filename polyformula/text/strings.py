"""Text as R shows it on a console: escaped, and measured in columns rather than characters."""

import unicodedata
from collections.abc import Sequence

_ESCAPES = dict(zip("\\\a\b\f\n\r\t\v", ("\\" + letter for letter in "\\abfnrtv")))
_UNPRINTABLE = {"Cc", "Cn", "Cs", "Zl", "Zp"}
_ZERO_WIDTH = {"Mn", "Me", "Cf"}


def display_width(text: str) -> int:
    """The columns that `text` fills: two for a wide character, none for a combining one."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in _ZERO_WIDTH
    )


def padded(texts: Sequence[str], right: bool = True, width: int | None = None) -> list[str]:
    """The texts, with spaces added to this width, or so that all are as wide as the widest."""
    justify = str.rjust if right else str.ljust
    if "".join(texts).isascii():
        width = max(map(len, texts), default=0) if width is None else width
        return [justify(text, width) for text in texts]
    widths = [display_width(text) for text in texts]
    width = max(widths) if width is None else width
    return [justify(text, width - own + len(text)) for text, own in zip(texts, widths)]


def escaped(text: str) -> str:
    """`text` with backslashes and unprintable characters written as R's escapes."""
    return text if _is_plain(text) else "".join(map(_escaped_character, text))


def all_escaped(texts: list[str]) -> list[str]:
    """Each text escaped. One look at all of them together shows that most lists need nothing."""
    return texts if _is_plain("".join(texts)) else [escaped(text) for text in texts]


def quoted(text: str) -> str:
    """`text` as R prints a string."""
    return '"' + escaped(text).replace('"', '\\"') + '"'


def _is_plain(text: str) -> bool:
    return text.isprintable() and "\\" not in text


def _escaped_character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if unicodedata.category(character) not in _UNPRINTABLE:
        return character
    code = ord(character)
    if code < 0x80:
        return f"\\{code:03o}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{{{code:06x}}}"
