"""A document's header, prose and fenced code, told apart as knitr does it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyformula.text.strings import quoted

_HEADER = re.compile(r"\A\s*---[ \t]*\n(?!\s*\n)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_OPENING = re.compile(r"([\t >]*)(```+)\s*\{(\w+)((?: *[ ,].*)?)\}\s*")
_CLOSING = re.compile(r"([\t >]*)(```+)\s*")
_INCLUDE = re.compile(r"""\{\{< *include +["']?(.+?)["']? *>\}\} *""")
INLINE = re.compile(r"(?<!^``)`r[ #]([^`]+)`", re.M)
QUARTO_INLINE = re.compile(r"(?<!^``)`(?:r|\{r\})[ #]([^`]+)`", re.M)


class Prose(NamedTuple):
    text: str
    line: int


class Block(NamedTuple):
    engine: str
    settings: str  # what follows the engine in the braces
    code: str
    line: int  # of the opening fence


def split_header(text: str) -> tuple[str, str]:
    """The YAML at the top, and the text with blank lines in its place."""
    found = _HEADER.match(text)
    return (found[1], "\n" * found[0].count("\n") + text[found.end() :]) if found else ("", text)


def pieces_of(text: str) -> Iterator[Prose | Block]:
    lines, start, place = text.split("\n"), 0, 0
    while place < len(lines):
        if included := _INCLUDE.fullmatch(lines[place]):
            yield Prose("\n".join(lines[start:place]), start + 1)
            yield Block("r", f"eval = TRUE, child = {quoted(included[1])}", "", place + 1)
            start = place + 1
        if not (opening := _OPENING.fullmatch(lines[place])):
            place += 1
            continue
        yield Prose("\n".join(lines[start:place]), start + 1)
        indent, end = opening[1], _end_of(lines, place, opening)
        code = (
            x.removeprefix(indent if x.startswith(indent) else indent.rstrip())
            for x in lines[place + 1 : end]
        )
        yield Block(opening[3].lower(), opening[4], "\n".join(code), place + 1)
        start = place = end + (end < len(lines) and not _OPENING.fullmatch(lines[end]))
    yield Prose("\n".join(lines[start:]), start + 1)


def _end_of(lines: list[str], start: int, opening: re.Match[str]) -> int:
    """A fence like the first ends a block. Any other does only if no like one closes it later."""
    unlike = None
    for place in range(start + 1, len(lines)):
        if fence := _CLOSING.fullmatch(lines[place]) or _OPENING.fullmatch(lines[place]):
            is_like = fence.group(1, 2) == opening.group(1, 2)
            if is_like:
                return place if fence.re is _CLOSING else unlike or place
            unlike = unlike or (place if fence.re is _CLOSING else None)
    return unlike or len(lines)


def paragraphs_of(prose: Prose) -> Iterator[Prose]:
    """Parted at blank lines, but not within a fence, a comment, a formula or an indented item."""
    text, line = "", prose.line
    for piece in re.split(r"(?<=\n\n)(?=\S)", prose.text):
        text += piece
        is_open = text.count("```") % 2 or text.count("$$") % 2
        if not (is_open or text.rfind("<!--") > text.rfind("-->")):
            yield Prose(text, line)
            text, line = "", line + text.count("\n")
    yield Prose(text, line)
