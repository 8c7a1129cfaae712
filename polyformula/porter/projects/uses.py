"""Where a script reads and writes: each path in it, followed through `setwd`."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from polyformula.calls.effects import Effect
from polyformula.calls.function import FUNCTIONS, RFunction
from polyformula.calls.matching import match_arguments
from polyformula.calls.registry import find_function
from polyformula.errors import PolyformulaError
from polyformula.porter.parts import HOME, span_of
from polyformula.porter.projects.spelling import (
    ABSENT,
    ANY,
    TEMPORARY,
    Speller,
    folder_of,
    may_be_same,
)
from polyformula.porter.translation.names import (
    all_but_members,
    assigned,
    function_name,
    is_call,
    keyed,
    mentioned,
    target_of,
)
from polyformula.syntax.tree import Call, Name, Node, walk


class Access(Enum):
    READ = auto()
    LOOK = auto()  # asks what is there, so a missing file is no fault
    WRITE = auto()
    MAKE = auto()  # a folder
    MOVE = auto()  # to another working folder


_ACCESS = {
    "setwd": Access.MOVE,
    "dir.create": Access.MAKE,
    **dict.fromkeys(["file.exists", "dir.exists", "list.files", "dir"], Access.LOOK),
    "include_graphics": Access.LOOK,
}
_PARAMETERS = ("path", "paths", "file", "filename", "con", "out", "dir")
_HAVE_RULES = {
    "source": (Access.READ, 0),
    "save_kable": (Access.WRITE, 1),
    "print": (Access.WRITE, 99),
}
_APPLIERS = re.compile("apply|[mM]ap|walk|do.call|exec|^by$|Reduce")
_NO_PATHS = ("textConnection", "stdout", "stderr", "I")


@dataclass
class Use:
    access: Access
    statement: Node
    call: Node
    node: Node | None  # the argument that gives the path, unless it is left to its default
    written: str
    where: str  # from the root of the disk
    in_port: str  # where the same R would lead in the port
    folder: str  # the real one in which R is at work
    place: int  # the number of the statement
    is_deferred: bool  # in a function, so it may happen at any later time
    keyword: str = ""
    name: str = ""  # that is added to the path, as in ggsave(name, path = )
    is_there: bool = False  # its folder exists, or the script has made it
    lost_at: int = 0  # the line since which the working folder is not known


class Tracker:
    """Goes through the statements in order. Those on the `failed` lines are gaps."""

    def __init__(self, in_r: Speller, in_port: Speller, moved: "Mover", failed: Collection[int]):
        self.in_r, self.in_port, self.moved, self.failed = in_r, in_port, moved, failed
        self.home = self.folder = in_r.folder
        self.lost_at = 0
        self.made: list[str] = []
        self.uses: list[Use] = []

    def follow(self, statements: Sequence[Node]) -> list[Use]:
        everything = [x for statement in statements for x in walk(statement)]
        outermost = set(map(id, statements))
        setters = [x for x in everything if is_call(x, "<-", "<<-", "for", "%<>%") and x.arguments]
        self.sets = Counter(target_of(x.arguments[0]) for x in setters)
        unsteady = {target_of(x.arguments[0]) for x in setters if id(x) not in outermost}
        unsteady |= {key for x in everything if is_call(x, "function") for key in x.keywords}
        movers = {"setwd", "with_dir", "local_dir"}
        for place, statement in enumerate(statements):
            is_assignment = is_call(statement, "<-") and len(statement.arguments) == 2
            target, value = statement.arguments if is_assignment else (None, statement)  # type: ignore[union-attr]
            spelled = [x.spelled(value) for x in (self.in_r, self.in_port)]
            self._follow(statement, place)
            if mentioned(statement) & movers:
                movers.update(assigned(statement) if is_call(value, "function") else ())
                if self._holds_gap(statement) and not self._was_dropped(statement):
                    self._lose(statement)
            if (name := target and target_of(target)) and name not in unsteady:
                for speller, text in zip((self.in_r, self.in_port), spelled):
                    speller.variables[name] = text if isinstance(target, Name) else ANY
        for use in self.uses:
            self._allow_for_later_moves(use)
        return self.uses

    def _holds_gap(self, statement: Node) -> bool:
        span = span_of(statement)
        last = span.line + span.source.count("\n", span.start, span.end)
        return span.end > span.start and any(span.line <= x <= last for x in self.failed)

    def _was_dropped(self, statement: Node) -> bool:
        moves = [x for x in self.uses if x.statement is statement and x.access is Access.MOVE]
        return bool(moves) and not any(x.is_there for x in moves)

    def _lose(self, statement: Node) -> None:
        self.lost_at = self.lost_at or span_of(statement).line
        self.in_r.folder = self.in_port.folder = self.folder = ANY

    def _allow_for_later_moves(self, use: Use) -> None:
        """In a function or a loop, a relative path is counted from wherever R is by then."""
        moves = [
            x
            for x in self.uses
            if x.access is Access.MOVE and x is not use and not is_call(x.call, HOME)
            if (x.place > use.place and use.is_deferred) or x.place == use.place
        ]
        if moves and Speller(ANY, ANY).located(use.written) == ANY and not use.lost_at:
            if all(x.is_there for x in moves) and not use.where.startswith(ABSENT):
                use.where, use.in_port, use.folder, use.is_there = ANY, ANY, ANY, True
            elif any(x.is_there for x in moves) or len(moves) > 1 or moves[0].place > use.place:
                use.lost_at = span_of(moves[0].statement).line
            elif any(is_call(x, "for", "while", "repeat", "function") for x in walk(use.statement)):
                use.lost_at = span_of(use.statement).line

    def _follow(self, statement: Node, place: int) -> None:
        deferred = {id(y) for x in walk(statement) if is_call(x, "function") for y in walk(x)}
        for access, call, node, keyword, name in _paths_in(statement, self.sets):
            spellers = [self.in_r, self.in_port]
            if id(call) in deferred:
                spellers = [
                    replace(
                        x, variables={k: v for k, v in x.variables.items() if self.sets[k] == 1}
                    )
                    for x in spellers
                ]
            texts = [x.spelled(node) if node else name for x in spellers]
            if is_call(call, HOME) and not node:
                texts = [self.home, self.moved(self.home)]
            elif "\n" in texts[0] or (texts[0] == "" and access is not Access.READ):
                continue
            added = "/" + self.in_r.spelled(name) if isinstance(name, Node) else ""
            where, in_port = (x.located(text + added) for x, text in zip(spellers, texts))
            use = Use(
                access, statement, call, node, texts[0], where, in_port, self.folder, place,
                id(call) in deferred, keyword, added, lost_at=self.lost_at * (where == ANY),
            )  # fmt: skip
            self.uses.append(use)
            is_whole = access is Access.MOVE and ANY not in where
            use.is_there = self._is_there(where if is_whole else folder_of(where))
            if access is Access.MAKE:
                self._make(use)
            if access is Access.MOVE:
                self._move(use)

    def _is_there(self, folder: str) -> bool:
        is_made = any(may_be_same(folder, x) for x in self.made if x[0] != ABSENT != folder[:1])
        return folder[:1] in ("", TEMPORARY) or is_made or os.path.isdir(folder)

    def _make(self, use: Use) -> None:
        """A folder that is given in full is made only within one that exists."""
        is_recursive = dict(keyed(use.call)).get("recursive") in (Name("TRUE"), Name("T"))  # type: ignore[arg-type]
        is_near = not os.path.isabs(use.written) or use.where.startswith(self.in_r.root)
        use.is_there |= is_recursive and is_near and not use.where.startswith(ABSENT)
        if use.is_there and span_of(use.statement).line not in self.failed:
            self.made += [use.where, *(x.as_posix() for x in Path(use.where).parents)]

    def _move(self, use: Use) -> None:
        statement = use.statement
        is_sure = use.call is statement or (
            is_call(statement, "<-", "invisible") and use.call is statement.arguments[-1]
        )
        if use.lost_at or (ANY in use.where and (not use.is_there or is_call(use.call, HOME))):
            self._lose(statement)
            use.lost_at = self.lost_at
        elif not use.is_there:
            self.in_r.folder = use.where if use.where[0] == ABSENT else ABSENT + use.where
        elif is_sure and ANY not in use.where:
            self.in_r.folder = self.folder = use.where
            self.in_port.folder, self.lost_at = self.moved(use.where), 0
        elif self.in_r.folder.startswith(ABSENT):
            self._lose(statement)
        else:
            self.in_r.folder = self.in_port.folder = self.folder = ANY
        if is_call(use.call, HOME):
            self.home = self.in_r.folder


@dataclass(frozen=True)
class Mover:
    """A folder that is ported to another takes its files along. Anything else stays."""

    source: Path | None = None
    target: Path | None = None

    def __call__(self, path: str) -> str:
        if self.source and self.target and Path(path).is_relative_to(self.source):
            return (self.target / Path(path).relative_to(self.source)).as_posix()
        return path


def _paths_in(
    statement: Node, variables: Collection[str | None]
) -> Iterator[tuple[Access, Node, Node | None, str, Node | str]]:
    """Each use: its access, its call, its path's argument and keyword, and a default or a name."""
    piped = {
        id(x.arguments[1]): x.arguments[0]
        for x in walk(statement)
        if is_call(x, "%>%", "|>", "%T>%") and len(x.arguments) == 2
    }
    passed = {id(y) for x in walk(statement) if _may_call_arguments(x) for y in x.arguments}  # type: ignore[union-attr]
    for call in all_but_members(statement):
        if is_call(call, HOME):
            yield Access.MOVE, call, next(iter(call.arguments), None), "", ""
            continue
        is_value = not isinstance(call, Call) or call.function == "::"
        name = (function_name(call) or "") if is_value else call.function  # type: ignore[union-attr]
        find_function(name)  # which loads it, if there is one
        function = (
            FUNCTIONS.get(name)
            or FUNCTIONS.get(f"readr::{name}")
            or FUNCTIONS.get(f"foreign::{name}")
        )
        given = [] if is_value else keyed(call)  # type: ignore[arg-type]
        if first := piped.get(id(call)):
            holes = [x in (Name("."), Name("_")) for _, x in given]
            given = [(k, first if is_hole else x) for (k, x), is_hole in zip(given, holes)]
            given = given if any(holes) else [(None, first), *given]
        elif is_value:
            found = function and name not in variables and id(call) in passed and _access(function)
            if found in (Access.WRITE, Access.MAKE, Access.MOVE):  # as in Map(write.csv, x, files)
                yield found, call, None, "", ANY  # type: ignore[misc]
            continue
        if name in _HAVE_RULES:
            access, position = _HAVE_RULES[name]
            unnamed = [x for key, x in given if not key][position:]
            if node := dict(given).get("file", next(iter(unnamed), None)):
                yield access, call, node, "", ""
        elif function and (found := _access(function)):
            yield from _arguments(found, function, call, given)


def _may_call_arguments(node: Node) -> bool:
    return is_call(node, "<-") or isinstance(node, Call) and bool(_APPLIERS.search(node.function))


def _access(function: RFunction) -> Access | None:
    effects = [function.effects, *function.effects_with.values()]
    if function.name in _ACCESS or function.package == "polyformula":
        return _ACCESS.get(function.name)
    if any(x & Effect.WRITES for x in effects):
        return Access.WRITE
    return Access.READ if any(x & Effect.READS for x in effects) else None


def _arguments(
    access: Access, function: RFunction, call: Node, given: list[tuple[str | None, Node]]
) -> Iterator[tuple[Access, Node, Node | None, str, Node | str]]:
    parameters = function.signature.parameters
    loose = [
        p.replace(default=None) if p.kind != p.VAR_POSITIONAL else p
        for p in parameters.values()
        if p.kind != p.VAR_KEYWORD
    ]
    known = [
        (k, x)
        for k, x in given
        if not k or any(p.replace("_", ".").startswith(k.replace("_", ".")) for p in parameters)
    ]
    try:
        owners = match_arguments(loose, function.name, [key for key, _ in known], function.labelled)
    except PolyformulaError:
        return
    found = {owner.name: x for owner, (_, x) in zip(owners, known) if x != Name("NULL")}
    names = [x for x in _PARAMETERS if x in found]
    if not names:
        for name in (x for x in _PARAMETERS if x in parameters):
            default = parameters[name].default
            if isinstance(default, str) and default:
                yield access, call, None, name, default
        return
    node = found[names[0]]
    if not is_call(node, *_NO_PATHS):
        yield access, call, node, "", found[names[1]] if len(names) > 1 else ""
