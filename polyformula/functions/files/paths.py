"""Paths as text. None of these looks at the disk."""

import os
import posixpath
import re

from polyformula.calls.arguments import ArrayLike, Strings
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.functions.text.strings import paste, rewritten
from polyformula.values.coercion import text_of
from polyformula.values.kinds import Value

_ENDING = re.compile(r"(?<=[^.])\.[^\W_]+$")


@r_function("file.path", reach=Reach.ROW)
def file_path(*parts: Strings, fsep: str = "/") -> Value:
    """The parts, joined by slashes. If one is empty, so is the result."""
    return body_of(paste)(*map(text_of, parts), sep=fsep) if parts and all(parts) else text_of([])


@r_function("basename", reach=Reach.ROW)
def basename(path: ArrayLike) -> Value:
    """The last part of each path."""
    return rewritten(lambda x: os.path.basename(x.rstrip("/")), path)


@r_function("dirname", reach=Reach.ROW)
def dirname(path: ArrayLike) -> Value:
    """Each path without its last part."""
    return rewritten(lambda x: x and (posixpath.dirname(x.rstrip("/") or "/") or "."), path)


@r_function("file_ext", package="tools", reach=Reach.ROW)
def file_ext(x: ArrayLike) -> Value:
    """The ending of each file's name, without its dot."""
    return rewritten(lambda name: "".join(re.findall(r"\.([^\W_]+)$", name)), x)


@r_function("file_path_sans_ext", package="tools", reach=Reach.ROW)
def file_path_sans_ext(x: ArrayLike) -> Value:
    """Each path without its ending."""
    return rewritten(lambda name: _ENDING.sub("", name), x)
