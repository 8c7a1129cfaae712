"""Where a script reads and writes: each path in it, followed through `setwd`."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from polyformula.porter.parts import HOME, span_of
from polyformula.porter.projects.arguments import Access, paths_in
from polyformula.porter.projects.spelling import (
    ABSENT,
    ANY,
    TEMPORARY,
    Speller,
    folder_of,
    may_be_same,
)
from polyformula.porter.translation.names import (
    assigned,
    is_call,
    mentioned,
    target_of,
)
from polyformula.syntax.tree import Name, Node, walk


@dataclass(frozen=True)
class Mover:
    """A folder that is ported to another takes its files along. Anything else stays."""

    source: Path | None = None
    target: Path | None = None

    def __call__(self, path: str) -> str:
        if self.source and self.target and Path(path).is_relative_to(self.source):
            return (self.target / Path(path).relative_to(self.source)).as_posix()
        return path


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

    def __init__(self, in_r: Speller, in_port: Speller, moved: Mover, failed: Collection[int]):
        self.in_r, self.in_port, self.moved, self.failed = in_r, in_port, moved, failed
        self.home = self.folder = in_r.folder
        self.lost_at = 0
        self.unseen_at = 0  # the line of a source() that may have changed the folder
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
            target, value = statement.arguments if is_call(statement, "<-") else (None, statement)
            spelled = [x.spelled(value) for x in (self.in_r, self.in_port)]
            self._follow(statement, place)
            if mentioned(statement) & movers:
                movers.update(assigned(statement) if is_call(value, "function") else ())
                if self._holds_gap(statement) and not self._was_dropped(statement):
                    self._lose(statement)
                elif not is_call(value, "function") and mentioned(statement) & movers - {"setwd"}:
                    self._call_mover(statement)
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

    def _call_mover(self, statement: Node) -> None:
        """One of the script's own functions may change the folder."""
        moves = [x for x in self.uses if x.access is Access.MOVE and x.is_deferred]
        if self.in_r.folder.startswith(ABSENT) or not all(x.is_there for x in moves):
            self._lose(statement)
        self.in_r.folder = self.in_port.folder = self.folder = ANY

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
        if any(x.is_there for x in moves) or (use.access is Access.MOVE and use.is_deferred):
            use.folder = ANY
        if moves and _is_relative(use.written) and not use.lost_at:
            if all(x.is_there for x in moves) and not use.where.startswith(ABSENT):
                use.where, use.in_port, use.is_there = ANY, ANY, True
            elif any(x.is_there for x in moves) or len(moves) > 1 or moves[0].place > use.place:
                use.lost_at = span_of(moves[0].statement).line
            elif any(is_call(x, "for", "while", "repeat", "function") for x in walk(use.statement)):
                use.lost_at = span_of(use.statement).line

    def _follow(self, statement: Node, place: int) -> None:
        deferred = {id(y) for x in walk(statement) if is_call(x, "function") for y in walk(x)}
        for access, call, node, keyword, default, name in paths_in(statement, self.sets):
            spellers = [self.in_r, self.in_port]
            if id(call) in deferred:
                spellers = list(map(self._steady, spellers))
            texts = [x.spelled(node) if node else default for x in spellers]
            if is_call(call, HOME) and not node:
                texts = [self.home, self.moved(self.home)]
            elif "\n" in texts[0] or (texts[0] == "" and access is not Access.READ):
                continue
            added = "/" + self.in_r.spelled(name) if name else ""
            where, in_port = (x.located(text + added) for x, text in zip(spellers, texts))
            use = Use(
                access, statement, call, node, texts[0], where, in_port, self.folder, place,
                id(call) in deferred, keyword, added, lost_at=self.lost_at * (where == ANY),
            )  # fmt: skip
            self.uses.append(use)
            if is_call(call, "source"):
                self.unseen_at = span_of(statement).line
            elif access is Access.WRITE and _is_relative(use.written):
                use.lost_at = use.lost_at or self.unseen_at
            is_whole = access is Access.MOVE and ANY not in where
            use.is_there = self._is_there(where if is_whole else folder_of(where))
            if access is Access.MAKE:
                self._make(use)
            if access is Access.MOVE:
                self._move(use)

    def _steady(self, speller: Speller) -> Speller:
        """A function can count only on the variables that are set once."""
        steady = {name: x for name, x in speller.variables.items() if self.sets[name] == 1}
        return replace(speller, variables=steady)

    def _is_there(self, folder: str) -> bool:
        is_made = any(may_be_same(folder, x) for x in self.made if x[0] != ABSENT != folder[:1])
        return folder[:1] in ("", TEMPORARY) or is_made or os.path.isdir(folder)

    def _make(self, use: Use) -> None:
        """A folder that is given in full is made only within one that exists."""
        is_recursive = is_call(use.call, "dir.create") and "recursive" in use.call.keywords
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
            self.unseen_at *= _is_relative(use.written)
        elif self.in_r.folder.startswith(ABSENT):
            self._lose(statement)
        else:
            self.in_r.folder = self.in_port.folder = self.folder = ANY
        if is_call(use.call, HOME):
            self.home = self.in_r.folder


def _is_relative(path: str) -> bool:
    return Speller(ANY, ANY).located(path) == ANY
