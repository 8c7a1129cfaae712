"""Reading and writing files, whose paths were those of another machine."""

import ast
import os
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyformula.calls.function import RFunction
from polyformula.errors import PolyformulaError
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.rules.variables import path_in_port
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, scalar
from polyformula.porter.translation.known import known_function
from polyformula.porter.translation.names import is_call, keyed, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call, Node, String

_READERS = (
    *("read.csv", "read.csv2", "read.table", "read.delim", "read.delim2", "readRDS", "read.spss"),
    *("read.dta", "read_excel", "read_xlsx", "read_xls", "read_sav", "read_spss", "read_dta"),
    *("read_csv", "read_csv2", "read_tsv", "read_delim", "read_table"),
)
_LARGEST_LOOKED_AT = 2_000_000  # bytes
_AS_IN_R = {"nrows": -1, "skip": 0}  # read_csv would leave out totals, empty rows and titles


@rule(*_READERS)
def read_file(t: Translator, node: Call) -> Py:
    function = (
        known_function(f"readr::{node.function}")
        or known_function(f"foreign::{node.function}")
        or known_function(node.function)
    )
    if function is None:
        raise Gap(f"There is no {node.function}() here. Use read.csv().")
    first = next(iter(function.signature.parameters))
    source = next(
        (x for x, owner in zip(node.arguments, matched(function, node)) if owner.name == first),
        None,
    )
    if is_call(source, "textConnection") and "text" in function.signature.parameters:
        given = [
            ("text", source.arguments[0]) if x == source else (key, x) for key, x in keyed(node)
        ]
        return our_call(t, function, with_arguments(node, given))
    value = our_call(t, function, node, {} if source is None else {first: _path(t, source)})
    is_table = value.kind.shape == "frame" and source is not None
    return _with_header(t, function, value) if is_table else value


def _with_header(t: Translator, function: RFunction, value: Py) -> Py:
    """A script was written for the frame that R made, and may drop its last row or misspell a name.

    So a small file that is at hand is looked at. The port is right without that, but less plain.
    """
    call: Any = value.node
    given = {x.arg for x in call.keywords}
    exact = {
        key: x for key, x in _AS_IN_R.items() if function.name == "read.csv" and key not in given
    }
    with (
        suppress(PolyformulaError, ValueError, OSError, TypeError, IndexError),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        path, *rest = map(ast.literal_eval, call.args)
        named = {x.arg: ast.literal_eval(x.value) for x in call.keywords}
        if (
            file := Path(os.path.normpath(t.destination / path))
        ).is_file() and file.stat().st_size < _LARGEST_LOOKED_AT:
            data = function.door(file, *rest, **named)
            as_in_r = function.door(file, *rest, **named, **exact) if exact else data
            if as_in_r.shape == data.shape or as_in_r.shape[1] == 1:
                exact, as_in_r = {}, data
            columns = dict.fromkeys(as_in_r.columns, UNKNOWN)
            value = value._replace(kind=replace(value.kind, columns=columns, is_closed=True))
    call.keywords += [ast.keyword(key, py.constant(x)) for key, x in exact.items()]
    return value


@statement_rule("load")
def load_workspace(t: Translator, node: Call, use: Destination) -> None:
    """What the file holds is not known until it is read, so any name may be among it."""
    if t.scope.parent or t.scope.loops or use not in (Use.PRINT, Use.DISCARD):
        raise Gap("load() is ported only as a statement outside functions and loops.")
    saved = py.name(t.names.fresh("workspace"))
    t.emit(py.assignment(saved, read_file(t, node).node))
    t.workspaces.append(saved)
    for name, known in list(t.scope.variables.items()):
        if not (known.lost_at or known.kind.shape in ("function", "fit")):
            t.assign(name, Py(py.method(saved, "get", py.constant(name), py.name(t.names[name]))))


def _path(t: Translator, node: Node) -> Py:
    """The file where the script says, or the one of that name beside it, or a marked variable."""
    if is_call(node, "url", "file") and node.arguments:
        node = node.arguments[0]
    is_chosen = is_call(node, "file.choose", "choose.files")
    value = Py(py.constant(""), scalar("text", text="")) if is_chosen else t.value(node)
    written = value.kind.text
    if written is None or "\n" in written:
        return value
    is_url = bool(re.match(r"\w+://", written))
    name = re.split(r"[/\\]", written.partition("?")[0] if is_url else written)[-1]
    beside = [file for file in sorted(t.folder.iterdir()) if file.is_file()]
    found = [t.notes.get("folder", t.folder) / written.replace("\\", "/")] * (
        not is_url and not written.startswith(("\\\\", "//"))
    )
    found += [t.folder / name] + [file for file in beside if file.name.lower() == name.lower()]
    with suppress(OSError, ValueError):
        for file in filter(Path.is_file, found):
            path = (
                written
                if Path(written).is_absolute() and file == Path(written)
                else path_in_port(t, file)
            )
            if node.span:
                t.notes.setdefault("paths", {})[
                    node.span.source[node.span.start : node.span.end]
                ] = path
            return value if path == written else Py(py.constant(path), scalar("text"))
    if is_url or written in t.notes.get("written", ()):
        return value
    variable = t.names.fresh("DATA_FILE")
    t.prelude += [
        py.comment(
            "# SET THIS to the path of the data: the file was not found when the script was ported."
        ),
        py.assignment(variable, py.constant(written)),
    ]
    return Py(py.name(variable), scalar("text"))


@rule("write.csv", "write.table", "write.csv2", "saveRDS")
def write_file(t: Translator, node: Call) -> Py:
    """A file for a folder that is not here goes beside the port, where a later read finds it."""
    function = known_function(node.function)
    if function is None:
        raise Gap(f"There is no {node.function}() here. Use write.csv().")
    key = "filename" if "filename" in function.signature.parameters else "file"
    target = next(
        (x for x, owner in zip(node.arguments, matched(function, node)) if owner.name == key),
        None,
    )
    ready = {}
    if isinstance(target, String) and target.value:
        path = Path(target.value.replace("\\", "/"))
        name = target.value if (t.destination / path).parent.is_dir() else path.name
        t.notes.setdefault("written", set()).add(name)
        ready[key] = Py(py.constant(name), scalar("text"))
    return our_call(t, function, node, ready)
