"""As much of a path as the source tells: `paste0("out/", year, ".csv")` is out/…csv."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from polyformula.functions.files.folders import project_root
from polyformula.porter.translation.names import keyed, mentioned
from polyformula.syntax.tree import Call, Name, Node, Number, String

ANY = "\1"  # stands for text that only the run can tell
TEMPORARY = "\2"  # starts a path in a temporary folder
ABSENT = "\3"  # starts a path on another computer
CONNECTIONS = ("url", "file", "gzfile")
_SAME_PATH = ("(", "normalizePath", "path.expand", *CONNECTIONS)
_SEPARATORS = {"file.path": "/", "here": "/", "paste0": "", "str_c": "", "paste": " "}
_EDITOR = {"getActiveDocumentContext", "getSourceEditorContext"}


@dataclass
class Speller:
    """R has one, and so has a port, which may lie in another folder."""

    folder: str  # the working folder; ANY if it is not known
    root: str  # what `here()` gives
    script: str = ANY
    variables: dict[str, str] = field(default_factory=dict)

    @classmethod
    def starting_in(cls, folder: Path) -> "Speller":
        folder = Path(os.path.abspath(folder))
        return cls(folder.as_posix(), (project_root(folder) or folder).as_posix())

    def spelled(self, node: Node) -> str:
        if isinstance(node, String):
            return node.value
        if isinstance(node, Name):
            return self.variables.get(node.name, ANY)
        if isinstance(node, Number):
            return str(int(node.value)) if node.value % 1 == 0 and node.value < 1e5 else ANY
        if not isinstance(node, Call):
            return ANY
        name, given = node.function, dict(keyed(node))
        if name in ("tempfile", "tempdir") and "tmpdir" not in given and len(node.arguments) < 3:
            return TEMPORARY
        if name in ("getwd", "setwd"):
            return self.folder
        if name == "find_rstudio_root_file":
            return self.spelled(Call("here", node.arguments))
        if name == "$" and mentioned(node) & _EDITOR:
            return self.script
        if name not in (*_SEPARATORS, *_SAME_PATH, "sprintf", "dirname"):
            return ANY
        parts = [self.spelled(x) for key, x in keyed(node) if not key] or [ANY][name == "here" :]
        if name in _SEPARATORS:
            between = given.get("sep", given.get("fsep", String(_SEPARATORS[name])))
            return self.spelled(between).join([self.root] * (name == "here") + parts)
        if name == "sprintf":
            rest = iter(parts[1:])
            return re.sub(
                r"%[-+\d. ]*\w",
                lambda found: (x := next(rest, ANY)) and (x if found[0] in "%s%d" else ANY),
                parts[0],
            )
        if name == "dirname":
            return ANY if ANY in parts[0] else posixpath.dirname(parts[0]) or "."
        return parts[0]

    def located(self, path: str) -> str:
        """Where a path leads from the working folder."""
        path = re.sub("^~(?=/|$)", lambda _: Path.home().as_posix(), path.replace("\\", "/"))
        if path.startswith((TEMPORARY, ABSENT)):
            return path[0] + posixpath.normpath("/" + path[1:].lstrip("/"))
        if re.match(r"\w+://|//", path) or (re.match(r"\w:", path) and not os.path.isabs(path)):
            return self.located(ABSENT + path)
        if os.path.isabs(path):
            return posixpath.normpath(path)
        return ANY if self.folder == ANY else self.located(f"{self.folder}/{path}")


def relative(path: str | Path, start: str | Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def folder_of(path: str) -> str:
    """The deepest folder that the source tells."""
    return posixpath.dirname(path.partition(ANY)[0])


def may_be_same(first: str, second: str) -> bool:
    """Whether two paths could be one file, on a system that ignores case too."""
    if ANY in (first, second):
        return True
    ours, theirs = first.lower().split("/"), second.lower().split("/")
    return len(ours) == len(theirs) and all(map(_may_be_same_name, ours, theirs))


def _may_be_same_name(first: str, second: str) -> bool:
    if ANY not in first + second:
        return first == second
    ours, theirs = first.split(ANY), second.split(ANY)
    starts_alike = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts_alike and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))
