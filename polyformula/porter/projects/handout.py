"""What goes along when a folder is ported to another: only the files that its scripts name."""

import filecmp
import glob
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from polyformula.errors import PolyformulaError
from polyformula.functions.text.patterns import grepl
from polyformula.porter.parts import SCRIPTS, Chunk, nodes_of
from polyformula.porter.projects.arguments import Access
from polyformula.porter.projects.paths import Paths
from polyformula.porter.projects.spelling import ANY, folder_of
from polyformula.porter.translation.names import is_call, keyed
from polyformula.syntax.tree import Name, String

_LINK = re.compile(r"""\]\(<?([^)>"\n]+?)>?(?: +"[^"\n]*")?\)|\bsrc *= *["']([^"'\n]+)""")
_DATA = re.compile(r".*\.(csv|tsv|txt|dat|rds|rda|rdata|xlsx?|sav|dta|gz|png|jpe?g|svg|gif)", re.I)


def take_along(paths: Paths, force: bool) -> None:
    moved = paths.places.moved
    for file in named_files(paths):
        copy = Path(moved(file.as_posix()))
        if copy == file or file.suffix.lower() in SCRIPTS:
            continue
        if copy.is_file() and not (force or filecmp.cmp(file, copy, False)):
            raise PolyformulaError(f"{copy} exists. To replace it, give force=True.")
        copy_to(file, copy)
    root = Path(moved(paths.root.as_posix()))
    if root != paths.root and any(is_call(x, "here") for x in nodes_of(paths.parts)):
        root.mkdir(parents=True, exist_ok=True)
        (root / ".here").touch()


def copy_to(file: Path, copy: Path) -> None:
    """A file, or a folder without what it holds."""
    (copy if file.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
    # Through a linked folder, the copy may be the very file.
    if file.is_file() and not (copy.exists() and copy.samefile(file)):
        copy.unlink(missing_ok=True)  # if it is a link, what it leads to is not ours
        shutil.copyfile(file, copy)


def named_files(paths: Paths) -> list[Path]:
    """The files and folders that a script may need."""
    found = {os.path.normpath(x) for x in _named(paths) if os.path.isabs(x)}
    return sorted(Path(x) for x in found if os.path.exists(x))


def _named(paths: Paths) -> Iterator[str | Path]:
    yield paths.home
    for use in (x for x in paths.uses if x.where != ANY):
        if use.access not in (Access.READ, Access.LOOK):
            yield use.where if use.access is Access.MOVE else folder_of(use.where)
        elif file := paths.file_of(use):
            yield file
            is_listed = is_call(use.call, "list.files", "dir")
            is_deep = is_listed and "recursive" in use.call.keywords  # type: ignore[union-attr]
            pattern = glob.escape(file).replace(ANY, "*") + "/**" * is_deep + "/*" * is_listed
            # Where a variable holds the whole name, the script's strings tell it.
            if not file.endswith("/" + ANY) or folder_of(file) != paths.home.as_posix():
                found = glob.glob(pattern, recursive=True)
                yield from (x for x in found if _DATA.fullmatch(x) and _matches(use.call, x))
    for node in nodes_of(paths.parts):
        if isinstance(node, String) and _DATA.fullmatch(node.value):
            yield paths.home / node.value
        elif isinstance(node, Name):  # a data set that was saved beside the script
            yield paths.places.script.parent / f"{node.name}.rds"
    for part in paths.parts:
        for link in _LINK.findall(part.prose if isinstance(part, Chunk) else part):
            yield paths.places.script.parent / unquote("".join(link))


def _matches(call: object, file: str) -> bool:
    given = dict(keyed(call)) if is_call(call, "list.files", "dir") else {}
    if not isinstance(pattern := given.get("pattern"), String):
        return True
    return bool(grepl(pattern.value.removeprefix("*"), os.path.basename(file), True))
