"""Readers, and the marks that paths and documents leave in a script."""

import ast
import os
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.porter.parts import GAP, REMARK, VARIABLE
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN
from polyformula.porter.translation.known import known_function
from polyformula.porter.translation.names import is_call, keyed, literal_name, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import (
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.tree import Call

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
    value = our_call(t, function, node)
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


@rule(GAP)
def marked_gap(t: Translator, node: Call) -> Py:
    raise Gap(literal_name(node.arguments[0]))


@statement_rule(REMARK)
def remark(t: Translator, node: Call, use: Destination) -> None:
    text, *setting = node.arguments
    t.emit(*(py.comment(f"# {line}") for line in str(literal_name(text)).split("\n")))
    if setting:
        t.emit(py.assignment(str(literal_name(setting[0])), t.value(setting[1]).node))


@rule(VARIABLE)
def marked_variable(t: Translator, node: Call) -> Py:
    return Py(py.name(str(literal_name(node.arguments[0]))))


@rule("prose", "chunk_runs", "start_in", "in_folder", "unkept_folder", "setwd", "dir.create")
def own_helper(t: Translator, node: Call) -> Py:
    """A script cannot call these, which are not R's, but what is written into it can."""
    function = required_function(node.function)
    is_visible = not function.effects & Effect.INVISIBLE
    return our_call(t, function, node)._replace(is_visible=is_visible)


@rule("write_csv", "write_tsv", "write_delim")
def readr_writer(t: Translator, node: Call) -> Py:
    return our_call(t, required_function(f"readr::{node.function}"), node)._replace(
        is_visible=False
    )
