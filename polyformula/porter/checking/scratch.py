"""The scratch copy, and the proof that a script stays within it."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from polyformula.calls.registry import find_function
from polyformula.errors import PolyformulaError
from polyformula.porter.parts import span_of, statements_of
from polyformula.porter.projects.arguments import Access
from polyformula.porter.projects.handout import copy_to, named_files
from polyformula.porter.projects.paths import Paths
from polyformula.porter.projects.spelling import ANY, TEMPORARY, Speller
from polyformula.porter.projects.uses import Mover, Tracker
from polyformula.porter.translation.names import is_call, keyed, mentioned
from polyformula.syntax.tree import Call, Node, String, walk

MAX_FOLDER_BYTES = 1_000_000_000
_SCRATCH = "/\4" * 50  # so deep that no path climbs out of it
_RUNS_ANYTHING = {"system", "system2", "shell", "pipe", "source", "sys.source", "render", "knit"}
_MAY_WRITE = re.compile(
    r"(?i).*(write|save|export|download|sink|unlink|unzip|untar|_dir).*|dump|dput|bmp|postscript"
    r"|cairo.*|dev\.(copy|print).*|(gz|bz|xz)?file|(file|dir)[._](?!path|exists|ext|info).*"
)
_PATH_KEYWORDS = {"file", "filename", "con", "path", "out", "destfile", "outfile", "dir"}


def refuse_unless_confined(paths: Paths) -> None:
    """R cannot be watched as it runs, so its source must show where it writes."""
    statements = list(statements_of(paths.mended()))
    speller = Speller(_SCRATCH, _SCRATCH)
    uses = Tracker(speller, Speller(_SCRATCH, _SCRATCH), Mover(), ()).follow(statements)
    reads = [x for x in uses if x.access in (Access.READ, Access.LOOK)]
    read = {id(y) for x in reads if x.node for y in walk(x.node)}
    known = {id(x.call): x for x in uses}
    for statement in statements:
        for node in walk(statement):
            if use := known.get(id(node)):
                path = use.node or String(use.written)
                is_safe = use in reads or _is_within(path, speller, use.written)
            elif isinstance(node, String):
                is_safe = id(node) in read or not _is_real_path(node.value)
            else:
                is_safe = not isinstance(node, Call) or _writes_within(node, speller)
            is_built = is_call(node, "parse", "str2lang") and "eval" in mentioned(statement)
            if not is_safe or is_built or is_call(node, *_RUNS_ANYTHING):
                raise PolyformulaError(
                    f"{paths.places.script}:{span_of(node if node.span else statement).line}: "
                    "--check cannot make sure that this line changes nothing outside its scratch "
                    "copy, so nothing was run. Give it a path within the script's folder."
                )


def _is_real_path(text: str) -> bool:
    path = os.path.expanduser(text)
    is_whole = os.path.isabs(path) and re.search(r"[/\\]\w", text) and "\0" not in text
    return bool(is_whole) and (
        os.path.exists(path) or len(Path(path).parts) > 2 and os.path.isdir(Path(path).parent)
    )


def _is_within(node: Node, speller: Speller, written: str | None = None) -> bool:
    if is_call(node, "in_folder"):
        return is_call(node.arguments[1], "basename") or _is_within(node.arguments[1], speller)
    path = speller.spelled(node) if written is None else written
    is_relative = not re.match(rf"[/\\~{ANY}]|\w:", path) and path.count("..") < 4
    return is_relative or path.startswith((_SCRATCH, TEMPORARY))


def _writes_within(call: Call, speller: Speller) -> bool:
    """For a function that we lack, its name and its keywords are all that there is to go by."""
    named = [x for key, x in keyed(call) if key in _PATH_KEYWORDS]
    if named and call.function != "function":
        return "read" in call.function or all(_is_within(x, speller) for x in named)
    if find_function(call.function) or not (call.arguments and _MAY_WRITE.fullmatch(call.function)):
        return True
    told = [x for x in call.arguments if speller.spelled(x) != ANY]
    prints = len(call.arguments) == 1 and re.match("write|dput", call.function)
    return bool(prints or told and all(_is_within(x, speller) for x in told))


@contextmanager
def scratch_copy(paths: Paths) -> Iterator[Callable[[Path], Path]]:
    """Copy the script's folder and the files that it names outside that; give each path's copy."""
    places = paths.places
    with tempfile.TemporaryDirectory() as scratch:

        def copy_of(path: Path) -> Path:
            return Path(scratch, *"abcd", *path.parts[1:])  # with room above the root

        _copy(places.script.parent, copy_of(places.script.parent))
        named = [*named_files(paths), *places.ports.values(), places.output.parent, paths.root]
        for file in {*named, *(Path(places.moved(x.as_posix())) for x in named)}:
            if file.exists():
                copy_to(file, copy_of(file))
        for root in (paths.root, Path(places.moved(paths.root.as_posix()))):
            (copy_of(root) / ".here").touch()
        yield copy_of


def _copy(folder: Path, scratch: Path) -> None:
    size = 0
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        size += sum(Path(root, name).lstat().st_size for name in names)
        if size > MAX_FOLDER_BYTES:
            raise PolyformulaError(
                f"--check copies the script's folder, and {folder} holds more than 1 GB. "
                "Put the script and its data in a folder of their own."
            )
    hidden = shutil.ignore_patterns(".*")
    shutil.copytree(folder, scratch, ignore=hidden, ignore_dangling_symlinks=True)
