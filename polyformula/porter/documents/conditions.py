"""Code that runs only sometimes: under the option `eval`, or for one output format."""

from collections.abc import Iterator
from functools import partial

from polyformula.porter.documents.options import (
    FALSE,
    TRUE,
    knitr_setting,
    numbers_of,
    texts_of,
    truth,
)
from polyformula.porter.parts import NO_VALUE, Chunk, before, commented, rewritten, span_of
from polyformula.porter.translation.names import calls_in, is_call
from polyformula.syntax.tree import Call, Name, Node, String

_FORMAT, _CONDITION = String("rmarkdown.pandoc.to"), Name("run_chunk")


def for_format(node: Node, is_notebook: bool) -> Node:
    """A notebook is HTML. A branch for another format is dropped, with whatever it needs."""
    return rewritten(node, partial(_for_format, is_notebook))


def _for_format(is_notebook: bool, old: Node, node: Node) -> Node:
    if is_call(node, "is_html_output", "is_latex_output") and not node.arguments:
        return TRUE if is_notebook and node.function == "is_html_output" else FALSE
    is_asked = knitr_setting(node) == "opts_knit$get" and _FORMAT in node.arguments  # type: ignore[union-attr]
    if is_asked or (is_call(node, "pandoc_to") and not node.arguments):
        return String("html" if is_notebook else "markdown")
    if node is not old and is_call(node, "==") and all(map(texts_of, node.arguments)):
        return TRUE if node.arguments[0] == node.arguments[1] else FALSE
    if node is not old and is_call(node, "!", "(", "if"):
        if (value := truth(node.arguments[0])) is None:
            return node
        if node.function == "if":
            return (*node.arguments, NO_VALUE)[1 if value else 2]
        return TRUE if value == (node.function == "(") else FALSE
    return node


def under_option(runs: Node, chunk: Chunk, only_shows: bool) -> Chunk:
    """The chunk under its option `eval`: all of it, some of its lines, or under a condition."""
    statements = chunk.script.statements
    if truth(runs) or not statements:
        return chunk
    if chosen := numbers_of(runs):
        return chunk.holding(_chosen(chunk, chosen))
    called = sorted({x.function for statement in statements for x in calls_in(statement)})
    # These calls are harmless, unless the script gives one of the names another meaning.
    harmless: list[Node] = [TRUE, *map(String, called)] if only_shows else []
    test = before(statements[0], Call("chunk_runs", (runs, *harmless)))
    condition = Call("<-", (_CONDITION, test), span=test.span)
    return chunk.holding([condition, *under(chunk, _CONDITION).script.statements])


def under(chunk: Chunk, *conditions: Node) -> Chunk:
    """Each statement by itself, since R would print only the last of a block."""
    statements = chunk.script.statements
    for condition in reversed(conditions):
        statements = [Call("if", (condition, x), span=x.span) for x in statements]
    return chunk.holding(statements)


def _chosen(chunk: Chunk, numbers: list[int]) -> Iterator[Node]:
    """knitr counts lines, with those of one statement as one, and comments out the others."""
    source = span_of(chunk.script.statements[0]).source
    counted, place = 1, chunk.start
    for statement in chunk.script.statements:
        span = span_of(statement)
        counted += source.count("\n", place, span.start)
        place = span.end
        is_run = -counted not in numbers if min(numbers) < 0 else counted in numbers
        yield statement if is_run else commented(statement)
