"""A script or a document as its parts, prose and chunks of R, and how a chunk is rewritten."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from polyformula.data.files.sources import decoded
from polyformula.errors import PolyformulaError
from polyformula.porter.translation.names import GAP, source_text
from polyformula.syntax.script import Script, parse_script
from polyformula.syntax.tree import Call, Node, Span, String, walk

MAX_BYTES = 2_000_000
DOCUMENTS = (".rmd", ".qmd")
SCRIPTS = (".r", *DOCUMENTS)

# Calls that no script can write, like GAP. `rules/files.py` translates all but the last.
REMARK = "<remark>"  # (comment), or (comment, name, value) to set a variable of the port's own
VARIABLE = "<variable>"  # (name) reads such a variable
HOME = "<home>"  # () goes back to the folder in which chunks start, and (folder) changes it
NO_VALUE = Call("invisible", ())


class Chunk(NamedTuple):
    script: Script
    start: int
    end: int
    options: Mapping[str, Node] = {}
    prose: str = ""  # the paragraph that it shows, if it is inline code
    helper: Path | None = None  # the port that can be imported in its place
    follows: bool = False  # it shares a cell with the chunk before
    origin: str = ""  # the earlier chapter that it was taken from

    def holding(self, statements: Iterable[Node]) -> "Chunk":
        return self._replace(script=Script(list(statements), self.script.comments))

    def between(self, first: Iterable[Node], last: Iterable[Node] = ()) -> "Chunk":
        """With statements of our own before and after its own, if it has any."""
        if not (own := self.script.statements):
            return self
        end = replace(span_of(own[-1]), start=self.end, end=self.end)
        ending = (replace(x, span=end) for x in last)
        return self.holding([*(before(own[0], x) for x in first), *own, *ending])


Part: TypeAlias = str | Chunk


def script_text(script: Path) -> str:
    if script.stat().st_size > MAX_BYTES:
        raise PolyformulaError(f"It is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        text = decoded(script.read_bytes())
    except PolyformulaError:
        raise PolyformulaError("Its encoding is not clear. Save it as UTF-8.") from None
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def chunk_of(code: str, line: int = 1) -> Chunk:
    """Blank lines stand in for what comes before, so that each message gives the file's line."""
    source = "\n" * (line - 1) + code
    return Chunk(parse_script(source), line - 1, len(source))


def gap_of(code: str, line: int, reason: str, *does: Node) -> Chunk:
    """Code that is not ported at all. What it `does` tells the translator what is lost."""
    source = "\n" * (line - 1) + code.strip("\n")
    span = Span(source, line - 1, len(source))
    whole = replace(gap(reason, *(replace(x, span=span) for x in does)), span=span)
    return Chunk(Script([whole], []), line - 1, len(source))


def gap(reason: str, *replaced: Node) -> Call:
    return Call(GAP, (String(reason), *replaced))


def remark(text: str, *setting: Node) -> Call:
    return Call(REMARK, (String(text), *setting))


def commented(statement: Node) -> Call:
    """The statement as a comment."""
    return replace(remark(source_text(statement)), span=statement.span)


def own_chunk(statement: Node, line: int = 1) -> Chunk:
    """A statement that the document does not spell out."""
    chunk = chunk_of("0", line)
    return chunk.holding([before(chunk.script.statements[0], statement)])


def statements_of(parts: Iterable[Part]) -> Iterator[Node]:
    return (x for part in parts if isinstance(part, Chunk) for x in part.script.statements)


def nodes_of(parts: Iterable[Part]) -> Iterator[Node]:
    return (node for statement in statements_of(parts) for node in walk(statement))


def span_of(statement: Node) -> Span:
    assert statement.span, "every statement of a chunk has a place"
    return statement.span


def before(statement: Node, new: Node) -> Node:
    """A statement of our own, placed where another starts."""
    return replace(new, span=replace(span_of(statement), end=span_of(statement).start))


def rewritten(node: Node, change: Callable[[Node, Node], Node]) -> Node:
    """The tree, changed from the leaves up. `change` gets each node as it was and as it now is."""
    done: dict[int, Node] = {}
    for old in reversed(list(walk(node))):
        new = old
        if isinstance(old, Call) and any(done[id(x)] is not x for x in old.arguments):
            new = replace(old, arguments=tuple(done[id(x)] for x in old.arguments))
        new = change(old, new)
        done[id(old)] = new if new is old else replace(new, span=old.span or new.span)
    return done[id(node)]
