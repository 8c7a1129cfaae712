"""`source()`: the file's statements take its place, and become an import if they stand alone."""

import ast
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from polyformula.errors import PolyformulaError
from polyformula.porter.parts import (
    NO_VALUE,
    REMARK,
    Chunk,
    Part,
    chunk_of,
    commented,
    script_text,
    span_of,
    statements_of,
)
from polyformula.porter.projects.paths import Paths, Places
from polyformula.porter.projects.spelling import relative
from polyformula.porter.projects.uses import Use
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    assigned,
    defines_function,
    is_call,
    keyed,
    mentioned,
)
from polyformula.syntax.tree import Call, Name, Node

_MOST_FILES = 100
_SETUP = ("library", "require")


def with_sources(parts: list[Part], places: Places) -> list[Part]:
    """A file that is missing, cannot be read or sources itself is left to be a gap."""
    within: dict[int, tuple[str, ...]] = {}  # the files that each statement came through
    passed: list[Node] = []
    for _ in range(_MOST_FILES):
        if not any(_is_plain_source(x) for x in statements_of(parts)):
            break
        paths = Paths(parts, places)
        uses = (x for x in paths.uses if x.call is x.statement and _is_plain_source(x.call))
        if not (use := next((x for x in uses if all(x.call is not y for y in passed)), None)):
            break
        passed.append(use.call)
        file, outer = paths.file_of(use) or "", within.get(id(use.call), ())
        try:
            helper = chunk_of(script_text(Path(file)), span_of(use.call).line)
        except (PolyformulaError, OSError):
            continue
        if file not in outer:
            helper = helper.holding(map(silenced, helper.script.statements))
            within |= {id(x): (*outer, file) for x in helper.script.statements}
            if (port := places.ports.get(Path(file))) and os.path.isabs(use.folder):
                helper = helper._replace(helper=Path(relative(port, places.moved(use.folder))))
            parts = [new for part in parts for new in _spliced(part, use, helper)]
    return [_unless_entangled(x, parts, places) for x in parts]


def _is_plain_source(node: Node) -> bool:
    allowed = {None, "file", "encoding", "local", "keep.source"}
    return is_call(node, "source") and all(
        key in allowed or x in (Name("FALSE"), Name("F")) for key, x in keyed(node)
    )


def silenced(statement: Node) -> Node:
    """The statement, without the print that it would make at the prompt."""
    if is_call(statement, "<-", "for", "while", "source", "setwd", REMARK, *_SETUP):
        return statement
    return Call("{", (statement, NO_VALUE), span=statement.span)


def _spliced(part: Part, use: Use, helper: Chunk) -> Iterable[Part]:
    statements = part.script.statements if isinstance(part, Chunk) else []
    place = next((k for k, x in enumerate(statements) if x is use.call), None)
    if place is None or not isinstance(part, Chunk):
        return [part]
    end = span_of(use.call).end
    return [
        part.holding([*statements[:place], commented(use.call)])._replace(end=end, helper=None),
        helper._replace(options=part.options, follows=True),
        part.holding(statements[place + 1 :])._replace(start=end, helper=None, follows=True),
    ]


def _unless_entangled(part: Part, parts: Sequence[Part], places: Places) -> Part:
    """A module has variables of its own, runs once, and prints as it is imported."""
    if not isinstance(part, Chunk) or not part.helper:
        return part
    own = part.script.statements
    others = set[str]().union(*map(assigned, statements_of(x for x in parts if x is not part)))
    # The helper's own trial would fit a function that it calls to just those arguments.
    functions = {name for x in own if defines_function(x) for name in assigned(x)}
    is_alone = (
        all(is_call(x, "<-", *_SETUP) for x in own)
        and not any(others & (free_names(x) | {*assigned(x)}) for x in own)
        and not any(mentioned(x) & {"<<-", "assign"} for x in own)
        and not any(functions & mentioned(x) for x in own if not defines_function(x))
        and not Paths([part], places).uses
    )
    return part if is_alone else part._replace(helper=None)


def free_names(node: Node) -> set[str]:
    """The variables and functions that a statement may take from outside itself."""
    if is_call(node, "<-") and isinstance(node.arguments[0], Name):
        node = node.arguments[1]
    if not is_call(node, "function"):
        return mentioned(node) - set(assigned(node)[:1] if is_call(node, "for") else ())
    body = node.arguments[-1]
    free, known = set[str](), {key for key in node.keywords if key}
    for statement in (*node.arguments[:-1], *(body.arguments if is_call(body, "{") else [body])):
        free |= free_names(statement) - known
        known |= set(assigned(statement) if is_call(statement, "<-") else ())
    return free


def as_import(chunk: Chunk, code: list[ast.stmt], used: set[str]) -> list[ast.stmt]:
    """The import of a helper's port, if that makes the same variables as this code does."""
    wanted = {re.sub(r"\W", "_", x) for each in chunk.script.statements for x in assigned(each)}
    made = {x.name for x in code if isinstance(x, ast.FunctionDef)}
    made |= {ast.unparse(x.targets[0]) for x in code if isinstance(x, ast.Assign)}
    is_fit = made == wanted and made & used and "sys" not in used
    if not (is_fit and chunk.helper and py.is_identifier(chunk.helper.stem)):
        return code
    folder, names = chunk.helper.parent.as_posix(), ", ".join(sorted(made & used))
    finding = f"import sys\nsys.path.insert(0, {folder!r})\n" * (folder != ".")
    return ast.parse(f"{finding}from {chunk.helper.stem} import {names}").body
