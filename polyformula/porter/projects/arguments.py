"""Which of a statement's arguments are paths. A function's effects and its parameters tell."""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from polyformula.calls.effects import Effect
from polyformula.calls.function import FUNCTIONS, RFunction
from polyformula.calls.matching import match_arguments
from polyformula.calls.registry import find_function, python_name
from polyformula.errors import PolyformulaError
from polyformula.porter.parts import HOME
from polyformula.porter.projects.spelling import ANY
from polyformula.porter.translation.names import calls_in, function_name, is_call, keyed, within
from polyformula.syntax.tree import Call, Name, Node


class Access(Enum):
    READ = auto()
    LOOK = auto()  # asks what is there, so a missing file is no fault
    WRITE = auto()
    MAKE = auto()  # a folder
    MOVE = auto()  # to another working folder


class Argument(NamedTuple):
    access: Access
    call: Node
    node: Node | None = None  # None if the path is left to its `default`
    keyword: str = ""
    default: str = ""
    name: Node | None = None  # that is added to the path, as in ggsave(name, path = )


_Given: TypeAlias = list[tuple[str | None, Node]]
_PARAMETERS = ("path", "paths", "file", "filename", "con", "out", "dir")
_ACCESS = {
    "setwd": Access.MOVE,
    "dir.create": Access.MAKE,
    **dict.fromkeys(["file.exists", "dir.exists", "list.files", "include_graphics"], Access.LOOK),
}
# These have a rule in place of a definition. The number is the place of an unnamed path.
_BY_RULE = {"source": (Access.READ, 0), "save_kable": (Access.WRITE, 1), "print": (Access.WRITE, 9)}
_TAKES_FUNCTIONS = re.compile("<-|apply|[mM]ap|walk|do.call|exec|^by$|Reduce")


def paths_in(statement: Node, variables: Collection[str | None]) -> Iterator[Argument]:
    calls = [x for x in calls_in(statement) if x.arguments]
    piped = {id(x.arguments[-1]): x.arguments[0] for x in calls if is_call(x, "%>%", "|>", "%T>%")}
    passed = {id(y) for x in calls if _TAKES_FUNCTIONS.search(x.function) for y in x.arguments}
    for node in within(statement):
        call = node if isinstance(node, Call) and node.function != "::" else None
        name = call.function if call else function_name(node) or ""
        given = _with_piped(keyed(call) if call else [], piped.get(id(node)))
        if name == HOME:
            yield Argument(Access.MOVE, node, dict(given).get(None))
        elif call and name in _BY_RULE:
            access, place = _BY_RULE[name]
            unnamed = [x for key, x in given if not key][place:]
            if path := dict(given).get("file", next(iter(unnamed), None)):
                yield Argument(access, node, path)
        elif (call or given or id(node) in passed) and (function := _function(name)):
            if (found := _access(function)) and (call or given):
                yield from _path_of(Argument(found, node), function, given)
            elif found and found not in (Access.READ, Access.LOOK) and name not in variables:
                yield Argument(found, node, default=ANY)  # as in Map(write.csv, frames, files)


def _with_piped(given: _Given, first: Node | None) -> _Given:
    holes = (Name("."), Name("_"))
    if first and any(x in holes for _, x in given):
        return [(key, first if x in holes else x) for key, x in given]
    return [(None, first), *given] if first else given


def _function(name: str) -> RFunction | None:
    find_function(name)  # which loads it, if there is one
    spellings = (name, f"readr::{name}", f"foreign::{name}")
    return next((FUNCTIONS[x] for x in spellings if x in FUNCTIONS), None)


def _access(function: RFunction) -> Access | None:
    effects = [function.effects, *function.effects_with.values()]
    if function.name in _ACCESS or function.package == "polyformula":
        return _ACCESS.get(function.name)
    if any(x & Effect.WRITES for x in effects):
        return Access.WRITE
    return Access.READ if any(x & Effect.READS for x in effects) else None


def _path_of(found: Argument, function: RFunction, given: _Given) -> Iterator[Argument]:
    parameters = function.signature.parameters
    optional = [p.replace(default=None) for p in parameters.values() if not str(p).startswith("*")]
    dots = [p for p in parameters.values() if p.kind == p.VAR_POSITIONAL]
    # A rule may yet take out an argument that the function lacks.
    known = [x for x in given if any(p.startswith(python_name(x[0] or "")) for p in parameters)]
    try:
        owners = match_arguments([*optional, *dots], "", [x for x, _ in known], function.labelled)
    except PolyformulaError:
        return
    values = {owner.name: x for owner, (_, x) in zip(owners, known) if x != Name("NULL")}
    if paths := [values[x] for x in _PARAMETERS if x in values]:
        if not is_call(paths[0], "textConnection", "stdout", "stderr", "I"):
            yield found._replace(node=paths[0], name=next(iter(paths[1:]), None))
        return
    for keyword in (x for x in _PARAMETERS if x in parameters):
        if isinstance(default := parameters[keyword].default, str) and default:
            yield found._replace(keyword=keyword, default=default)
