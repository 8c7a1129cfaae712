"""A script's paths, made right for this computer. A port writes only where R would have.

A path stays as it is if it leads the port to R's file. A file that is missing may be read from one
of its name near the script. A write to a missing folder goes to a marked variable.
"""

import glob
import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from polyformula.functions.files.folders import project_root
from polyformula.porter.parts import (
    HOME,
    NO_VALUE,
    VARIABLE,
    Chunk,
    Part,
    before,
    commented,
    gap,
    remark,
    rewritten,
    span_of,
    statements_of,
)
from polyformula.porter.projects.arguments import Access
from polyformula.porter.projects.spelling import (
    ABSENT,
    ANY,
    CONNECTIONS,
    TEMPORARY,
    Speller,
    folder_of,
    may_be_same,
    relative,
)
from polyformula.porter.projects.uses import Mover, Tracker, Use
from polyformula.porter.translation.names import is_call, keyed, mentioned, new_name, with_arguments
from polyformula.syntax.tree import Call, Node, String

_SET_DATA = "SET THIS to the path of the data, which was not found when the script was ported."
_SET_OUTPUT = "SET THIS to a folder for the results, or they are not kept. There is no {} here."


@dataclass(frozen=True)
class Places:
    """The script and its port, each from the root of the disk."""

    script: Path
    output: Path
    moved: Mover
    ports: Mapping[Path, Path]  # of the scripts that go with it


class Paths:
    def __init__(self, parts: Sequence[Part], places: Places, failed: Collection[int] = ()):
        """The statements on the `failed` lines are gaps, so they write nothing in the port."""
        self.parts, self.places, self.failed = parts, places, failed
        self.home = places.script.parent
        self.root = project_root(self.home) or places.moved.source or self.home
        self.uses = self._followed()
        if self._starts_at_root():
            self.home = self.root
            self.uses = self._followed()
        self.stand_in = cache(self._stand_in)
        self._variables: dict[object, str] = {}
        self._remarks: list[Node] = []

    def _starts_at_root(self) -> bool:
        """RStudio and bookdown run a script from its project's folder. Its first read shows it."""
        is_script = self.places.script.suffix.lower() == ".r"
        marks = ["*.Rproj"] if is_script else ["_bookdown.yml", "_quarto.yml"]
        first = next((x for x in self.uses if x.access is not Access.LOOK), None)
        return bool(
            any(any(self.root.glob(mark)) for mark in marks)
            and first
            and first.access is Access.READ
            and not _exists(first.where)
            and _exists(f"{self.root}/{first.written}")
        )

    def _followed(self) -> list[Use]:
        moved, home = self.places.moved, self.home.as_posix()
        in_r = Speller(home, self.root.as_posix(), self.places.script.as_posix())
        root = moved(in_r.root)  # a copy of the root gets a mark, so that `here` finds it
        found = Speller.starting_in(self.places.output.parent).root
        in_port = Speller(moved(home), found if root == in_r.root else root)
        return Tracker(in_r, in_port, moved, self.failed).follow(list(statements_of(self.parts)))

    def file_of(self, use: Use) -> str | None:
        """The file that is read: R's own, or one that stands in for it."""
        if _exists(use.where):
            return use.where
        found = self.stand_in(use.where)
        rivals = (x for x in self.uses if x.access is not Access.MOVE)
        return None if not found or any(self._may_mean(x, found, use) for x in rivals) else found

    def _may_mean(self, other: Use, file: str, use: Use) -> bool:
        is_appended = isinstance(other.call, Call) and "append" in other.call.keywords
        is_alike = folder_of(other.where).lower() == folder_of(use.where).lower()
        if is_alike and "://" not in use.written or other.where == use.where:
            return is_appended and other.place < use.place and may_be_same(other.where, use.where)
        is_found = other.is_there if other.access is Access.WRITE else _exists(other.where)
        return may_be_same((not is_found and self.stand_in(other.where)) or other.where, file)

    def _stand_in(self, where: str) -> str | None:
        """The file near the script that shares the most of the path's end, in any case."""
        names = where.partition("?")[0].split("/")[1:]
        for start in range(len(names)):
            for folder in dict.fromkeys([self.home, self.places.script.parent, self.root]):
                if found := _in_any_case(folder, names[start:]):
                    return found
        return None

    def mended(self) -> list[Part]:
        """The parts, with the port's own paths."""
        self._variables = {}
        start = self._start_in(self.home.as_posix())
        parts = [x.holding(self._mended(x)) if isinstance(x, Chunk) else x for x in self.parts]
        first = next((x for x in parts if isinstance(x, Chunk) and x.script.statements), None)
        if first and start.arguments != (String("."),) and self.uses:
            parts[parts.index(first)] = first.between([start])
        return parts

    def _start_in(self, folder: str) -> Call:
        path = relative(self.places.moved(folder), self.places.output.parent)
        return Call("start_in", (String(path),))

    def _mended(self, chunk: Chunk) -> Iterator[Node]:
        for statement in chunk.script.statements:
            self._remarks, new = [], statement
            if uses := [x for x in self.uses if x.statement is statement]:
                new = rewritten(statement, partial(self._changed, uses))
            yield from (before(statement, x) for x in self._remarks)
            if new != NO_VALUE or new is statement:
                yield new
            elif not is_call(statement, HOME):
                yield commented(statement)

    def _changed(self, uses: list[Use], old: Node, node: Node) -> Node:
        for use in uses:
            if use.access in (Access.MOVE, Access.MAKE):
                node = self._folder_call(use, node) if old is use.call else node
            elif old is use.node:
                node = self._path(use, node)
            elif old is use.call and use.node is None:
                node = self._with_default_path(use, node)
        return node

    def _with_default_path(self, use: Use, call: Node) -> Node:
        """As in `pdf()`. A writer that is passed as a value has no place for another path."""
        if (path := self._path(use, String(use.written))) == String(use.written):
            return call
        if use.keyword and isinstance(call, Call):
            return with_arguments(call, [*keyed(call), (use.keyword, path)])
        return gap("It writes to a folder that is not on this computer.", call)

    def _folder_call(self, use: Use, call: Node) -> Node:
        """`setwd` and `dir.create` do as in R, unless the folder is another computer's."""
        if use.lost_at or not use.node and not is_call(call, HOME) and not use.is_there:
            return _lost(use, call)
        is_idle = use.access is Access.MOVE and use.where == use.folder != ANY
        is_idle |= all(is_call(x.call, HOME) for x in self.uses)
        if not use.is_there or is_idle:
            is_kept = is_call(use.statement, "<-") and is_call(call, "setwd")
            return Call("getwd", ()) if is_kept else NO_VALUE
        if is_call(call, HOME):
            return self._start_in(use.where)
        if not use.node:
            return call
        path = self._respelled(use, use.node)
        return rewritten(call, lambda old, now: path if old is use.node else now)

    def _path(self, use: Use, node: Node) -> Node:
        if is_call(node, *CONNECTIONS) and len(node.arguments) == 1:
            node = node.arguments[0]
        if use.lost_at:
            return _lost(use, node)
        if use.access is Access.WRITE:
            return self._respelled(use, node) if use.is_there else self._unkept(use, node)
        if is_call(node, "file.choose", "choose.files"):
            return self._variable("DATA_FILE", id(use.node), _SET_DATA, String(""))
        writes = [
            x
            for x in self.uses
            if x.access in (Access.WRITE, Access.MAKE) and may_be_same(x.where, use.where)
            if x.place <= use.place or use.is_deferred
        ]
        lines = (y.span.line for x in writes for y in (x.statement, x.call) if y.span)
        for line in (x for x in lines if x != span_of(use.statement).line):
            if line in self.failed and use.access is Access.READ:
                return gap(f"It may read what line {line} writes, which is not ported.", node)
        if use.is_there and (writes or ANY in use.where and not use.where.startswith(ABSENT)):
            return self._respelled(use, node)
        if not writes:
            return self._to_read(use, node)
        is_sure = not self.file_of(use) and any(x.where == use.where for x in writes)
        otherwise = [] if is_sure else [("otherwise", self._to_read(use, node))]
        unkept = self._unkept(use, node)
        return with_arguments(unkept, [*keyed(unkept), *otherwise])

    def _to_read(self, use: Use, node: Node) -> Node:
        if file := self.file_of(use):
            if file != use.where:
                theirs = use.written if "://" in use.written else self._shown(use.where)
                text = f"{self._shown(file)} stands in for {theirs.replace(ANY, '*')}."
                self._remarks.append(remark(text))
            return self._respelled(use, node, file)
        folder = String(self._shown(folder_of(use.where), use.folder))
        if "://" in use.written or use.access is Access.LOOK:
            is_moved = use.where.startswith(ABSENT) and not re.match(r"\w+:|[/\\]", use.written)
            return _in(folder, use, node) if is_moved else node
        if ANY in use.where:
            return _in(self._variable("DATA_FOLDER", folder, _SET_DATA, folder), use, node)
        missing = String(self._shown(use.where, use.folder))
        return self._variable("DATA_FILE", use.where, _SET_DATA, missing)

    def _shown(self, where: str, start: str = "") -> str:
        """A path as the script would write it, since a port may be handed out."""
        is_near = where.startswith((self.root.as_posix(), f"{self.home.parent.as_posix()}/"))
        where = relative(where, start or self.home) if is_near and start != ANY else where
        where = re.sub(rf"^{ABSENT}(/(?=\w+:))?", "", where).replace(ANY, "*")
        return re.sub(f"^{re.escape(Path.home().as_posix())}(?=/)", "~", where)

    def _respelled(self, use: Use, node: Node, stand_in: str = "") -> Node:
        """The path as it was written, if that leads the port to the file."""
        moved = self.places.moved
        wanted = moved(file := stand_in or use.where)
        if file[0] in (ANY, TEMPORARY) or (use.in_port == wanted and "\\" not in use.written):
            return node
        is_open = ANY in use.written
        wanted = folder_of(wanted) if is_open else wanted
        if use.name and not is_open:
            wanted = wanted.rsplit("/", use.name.count("/"))[0]
        with suppress(ValueError):  # it lies on another drive
            if use.folder != ANY:
                wanted = relative(wanted, moved(use.folder))
        return _in(String(wanted), use, node) if is_open else String(wanted)

    def _unkept(self, use: Use, node: Node) -> Call:
        folder = folder_of(use.where)
        text, value = _SET_OUTPUT.format(self._shown(folder)), Call("unkept_folder", ())
        variable = self._variable("OUTPUT_FOLDER", folder.lower(), text, value)
        return _in(variable, use, String(".") if use.name else node)

    def _variable(self, wanted: str, key: object, text: str, value: Node) -> Node:
        if (wanted, key) not in self._variables:
            taken = {*self._variables.values()}.union(*map(mentioned, statements_of(self.parts)))
            self._variables[wanted, key] = name = new_name(wanted, taken)
            self._remarks.append(remark(text, String(name), value))
        return Call(VARIABLE, (String(self._variables[wanted, key]),))


def _in(folder: Node, use: Use, node: Node) -> Call:
    """The path, with this folder in the place of the one that the source tells."""
    written = use.written.replace("\\", "/")
    if ANY not in written and not use.name:
        node = String(posixpath.basename(written.rstrip("/")))
    elif (told := folder_of(written)) and not use.name:
        if "/" in written[len(told) + 1 :]:
            return gap(f"The folder {told.lstrip(ABSENT)} is not where the port can use it.", node)
        node = Call("basename", (node,))
    return Call("in_folder", (folder, node))


def _lost(use: Use, node: Node) -> Call:
    line = use.lost_at or span_of(use.statement).line
    return gap(f"The port cannot follow the working folder from line {line} on.", node)


def _exists(where: str) -> bool:
    if ANY not in where:
        return os.path.exists(where)
    return where == ANY or any(glob.iglob(glob.escape(where).replace(ANY, "*")))


def _in_any_case(folder: Path, names: list[str]) -> str | None:
    for place, name in enumerate(names):
        if ANY in name:
            rest = "/".join([folder.as_posix(), *names[place:]])
            return rest if _exists(rest) else None
        within = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        alike = [name] if name in within else [x for x in within if x.lower() == name.lower()]
        if len(alike) != 1:
            return None
        folder /= alike[0]
    return folder.as_posix()
