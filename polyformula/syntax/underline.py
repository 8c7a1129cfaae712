"""Messages that show the place in a formula."""

from polyformula.errors import PolyformulaError
from polyformula.syntax.tree import Node, Span
from polyformula.text.strings import display_width

_CONTEXT = 30  # characters kept on each side of the place, in a long line
_LONGEST_LINE = 90


def error_at(place: Node | Span | None, message: str) -> PolyformulaError:
    """An error that gives the message, then the line of source with the place underlined."""
    span = place if place is None or isinstance(place, Span) else place.span
    if span is None:
        return PolyformulaError(message)
    before = span.source[: span.start].rpartition("\n")[2].lstrip()
    rest = span.source[span.start :].partition("\n")[0].rstrip()
    culprit, after = rest[: span.end - span.start], rest[span.end - span.start :]
    if len(before) + len(rest) > _LONGEST_LINE:
        if len(before) > _CONTEXT:
            before = "..." + before[-_CONTEXT:]
        if len(culprit) > 2 * _CONTEXT:
            culprit, after = culprit[: 2 * _CONTEXT], "..."
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT] + "..."
    before, culprit, after = map(_printable, (before, culprit, after))
    marks = " " * display_width(before) + "^" * max(display_width(culprit), 1)
    error = PolyformulaError(f"{message}\n    {before}{culprit}{after}\n    {marks}")
    error.line = span.line
    return error


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
