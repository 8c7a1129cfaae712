"""The working folder, a project's root, temporary folders, and what a folder holds."""

import atexit
import itertools
import os
import re
import secrets
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from polyformula.calls.arguments import Strings
from polyformula.calls.effects import Effect
from polyformula.calls.function import body_of, r_function
from polyformula.errors import RError, warn
from polyformula.functions.files.paths import file_path
from polyformula.functions.text.patterns import grepl
from polyformula.functions.vectors.ordering import sort
from polyformula.values.coercion import text_of
from polyformula.values.kinds import Logical, Value
from polyformula.values.to_python import as_scalar

_ROOT_MARKS = (".here", "*.Rproj", "DESCRIPTION", "_quarto.yml", "renv.lock", ".git")
_UNKEPT = "polyformula-unkept-"
_MOVES = Effect.SETS | Effect.INVISIBLE
_last_move: dict[str, str] = {}  # the folder that `setwd` last set, and where its moves began


def _first_folder() -> str:
    return _last_move.get(os.getcwd(), os.getcwd())


@r_function("getwd", effects=Effect.READS)
def getwd() -> str:
    """The working folder."""
    return Path.cwd().as_posix()


@r_function("setwd", effects=_MOVES)
def setwd(dir: str) -> str:
    """Change the working folder, and give the one before."""
    before, first = getwd(), _first_folder()
    try:
        os.chdir(os.path.expanduser(dir))
    except OSError as error:
        message = f"Cannot work in '{dir}': {error.strerror}."
        raise RError(message, in_r="cannot change working directory") from error
    _last_move.clear()
    _last_move[os.getcwd()] = first
    return before


@r_function("start_in", package="polyformula", effects=_MOVES)
def start_in(folder: str) -> None:
    """`setwd`, but from where the program began, so that a notebook can run it twice."""
    setwd(os.path.join(_first_folder(), folder))


def project_root(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that holds an RStudio project or a like mark."""
    above = (folder, *folder.parents)
    return next((x for x in above if any(any(x.glob(mark)) for mark in _ROOT_MARKS)), None)


@r_function("here", package="here", effects=Effect.READS)
def here(*parts: Strings) -> Value | str:
    """A path from the project's root: the nearest folder with a .here or an .Rproj file."""
    first = Path(_first_folder())
    return as_scalar(body_of(file_path)([(project_root(first) or first).as_posix()], *parts))


@r_function("dir.create", effects=Effect.WRITES | Effect.INVISIBLE)
def dir_create(path: str, showWarnings: bool = True, recursive: bool = False) -> bool:
    """Make a folder, and say whether it was made."""
    try:
        Path(path).expanduser().mkdir(parents=recursive)
    except (FileExistsError, FileNotFoundError) as error:
        if showWarnings and not os.path.isdir(error.filename):
            warn(f"Cannot make the folder '{path}': {error.strerror}.")
        return False
    return True


@r_function("file.exists", effects=Effect.READS, pairs=False)
def file_exists(*paths: Strings) -> Value:
    """Whether each file or folder exists."""
    found = [os.path.exists(os.path.expanduser(x or "")) for each in paths for x in each]
    return Logical(np.array(found, float))


@r_function("dir.exists", effects=Effect.READS)
def dir_exists(paths: Strings) -> Value:
    """Whether each folder exists."""
    return Logical(np.array([os.path.isdir(os.path.expanduser(x or "")) for x in paths], float))


@r_function("list.files", "dir", effects=Effect.READS, pairs=False)
def list_files(
    path: Strings = (".",),
    pattern: str | None = None,
    *,
    full_names: bool = False,
    recursive: bool = False,
    ignore_case: bool = False,
) -> Value:
    """The names in the folders that match a regular expression, sorted, less the hidden ones."""
    files = {}
    for folder in map(os.path.expanduser, path):
        for file in Path(folder).rglob("*") if recursive else Path(folder).glob("*"):
            name = file.relative_to(folder).as_posix()
            if not (re.search(r"(^|/)\.", name) or (recursive and file.is_dir())):
                files[file] = f"{folder}/{name}" if full_names else name
    names = text_of([file.name for file in files])
    matches = body_of(grepl)((pattern or "").removeprefix("*"), names, ignore_case).values
    return body_of(sort)(text_of(list(itertools.compress(files.values(), matches))))


@cache
def _session_folder() -> str:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).as_posix()


@r_function("tempdir", effects=Effect.WRITES)
def tempdir() -> str:
    """A folder that is deleted when Python ends."""
    return _session_folder()


@r_function("tempfile", effects=Effect.WRITES)
def temporary_file(pattern: str = "file", tmpdir: str | None = None, fileext: str = "") -> str:
    """A new name for a file, by default in `tempdir()`."""
    return f"{tmpdir or tempdir()}/{pattern}{secrets.token_hex(6)}{fileext}"


@r_function("unkept_folder", package="polyformula", effects=Effect.WRITES)
def unkept_folder() -> Path:
    """A temporary folder, with a warning: a port writes there until it is given a real one."""
    warn("The files that go to this folder are deleted when Python ends. Set it to a real folder.")
    return Path(tempfile.mkdtemp(dir=_session_folder(), prefix=_UNKEPT))


@r_function("in_folder", package="polyformula", effects=Effect.READS, pairs=False)
def in_folder(folder: str | os.PathLike[str], file: str, otherwise: str | None = None) -> str:
    """A file's path, counted from a folder. If there is no such file, any path `otherwise`."""
    if re.match(r"\w+://", file) or os.path.isabs(os.path.expanduser(file)) or not file:
        return file
    path = Path(folder, file)
    if Path(folder).name.startswith(_UNKEPT):  # it has every folder within, and none above
        path = Path(folder, file.replace("..", "__"))
        path.parent.mkdir(parents=True, exist_ok=True)
    return path.as_posix() if otherwise is None or path.exists() else otherwise
