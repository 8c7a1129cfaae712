"""What a name means: a constant, a column, a variable, a data set or a function."""

import ast
import itertools
import os
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd

from polyformula.calls.registry import python_name
from polyformula.data.datasets.catalog import dataset, datasets_by_package
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import NULL, UNKNOWN, Element, Kind, frame, scalar
from polyformula.porter.translation.known import draws, known_function
from polyformula.porter.translation.names import function_name, literal_name
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Variable, needs
from polyformula.porter.translation.translator import NAME, Translator, rule
from polyformula.syntax.deparse import backticked
from polyformula.syntax.grammar import CONSTANTS, is_plain_name
from polyformula.syntax.tree import Call, Name, Node
from polyformula.text.strings import quoted
from polyformula.values.cells import class_of
from polyformula.values.coercion import missing
from polyformula.values.from_python import columns_of
from polyformula.values.labels import is_marked_matrix

_TRUTHS = {"TRUE": True, "FALSE": False, "T": True, "F": False}
WORD_CONSTANTS = ("letters", "LETTERS", "month.name", "month.abb")
_CONSTANTS = {
    "NA": UNKNOWN,
    "NaN": scalar("double"),
    "Inf": scalar("double"),
    "pi": scalar("double", is_complete=True),
    **dict.fromkeys(WORD_CONSTANTS, Kind("vector", "text", is_bare=True)),
}
_ELEMENTS: dict[str, Element] = {
    "numeric": "double",
    "integer": "integer",
    "logical": "logical",
    "character": "text",
    "factor": "factor",
}


@rule(NAME)
def variable(t: Translator, node: Name) -> Py:
    return read(t, node.name)


def read(t: Translator, name: str) -> Py:
    if name in CONSTANTS - {"True", "False"}:
        return _constant(name)
    for scope in t.scope.outward():
        if scope.masks and (scope is t.scope or name not in t.scope.parameters):
            return _masked(t, name, scope.masks[-1])
        if name in scope.variables:
            break
    return _unmasked(t, name) or _from_outside(t, name)


def _constant(name: str) -> Py:
    if name in _TRUTHS:
        return Py(py.constant(_TRUTHS[name]), scalar("logical", is_complete=True))
    if name == "NULL":
        return Py(py.constant(None), NULL)
    if name.startswith("NA_"):
        return Py(py.of_r("as_character" if "char" in name else "as_numeric", _constant("NA").node))
    return Py(ast.Attribute(py.name("r"), python_name(name)), _CONSTANTS[name])


def column_of_frame(t: Translator, data: Py, name: str) -> Py:
    """R's `d$name`."""
    for column, line in data.kind.lost:
        if column == name or (column.startswith(name) and name not in data.kind.columns):
            raise needs(column, line)
    if data.kind.is_closed and name not in data.kind.columns:
        longer = [each for each in data.kind.columns if each.startswith(name)]
        if len(longer) != 1 or data.kind.is_tibble:
            return Py(py.of_r("member", data.node, py.constant(name)))
        name = longer[0]
    kind = data.kind.column(name)
    if not t.mentioned.isdisjoint(["as.POSIXct", "strptime"]):  # `.values` would drop a time zone
        return Py(
            py.of_r("member", data.node, py.constant(name)),
            replace(kind, is_column=False, is_bare=True),
        )
    return Py(ast.Subscript(data.node, py.constant(name)), kind)


def is_constant(t: Translator, name: str) -> bool:
    """Whether a name that may be a column is taken for R's own, as `T` is in `na.rm = T`."""
    return name == "pi" or (name in ("T", "F") and name not in t.operands)


def _masked(t: Translator, name: str, data: Py) -> Py:
    """A column of the data, unless the name can only be a variable."""
    if name in data.kind.columns or name in dict(data.kind.lost):
        return column_of_frame(t, data, name)
    if data.kind.is_closed:
        return _unmasked(t, name) or _from_outside(t, name)
    known = t.scope.find(name)
    if known is None and name in WORD_CONSTANTS:
        return _column_or(data, name, _constant(name).node)
    if known is None or known.is_attached or known.kind.shape in ("function", "fit", "plot"):
        is_outside = is_constant(t, name) or (known and known.kind.shape in ("fit", "plot"))
        return (
            (_unmasked(t, name) or _constant(name))
            if is_outside
            else column_of_frame(t, data, name)
        )
    outer: Any = _unmasked(t, name)
    if outer.kind.shape == "frame":
        return outer
    otherwise = global_if_set(t, name) if is_set_later(t, name) else outer.node
    return _column_or(data, name, otherwise)


def _column_or(data: Py, name: str, otherwise: ast.expr) -> Py:
    found = py.method(data.node, "get", py.constant(name), otherwise)
    return Py(py.of_r("unname", found), Kind(is_bare=True))


def is_set_later(t: Translator, name: str) -> bool:
    """Whether the name can only be a variable of the script's own that does not exist yet."""
    *functions, script = t.scope.outward()
    is_local = any(scope.sets[name] or name in scope.variables for scope in functions)
    return script.sets[name] > 0 and name not in script.variables and not is_local


def global_if_set(t: Translator, name: str) -> ast.expr:
    return py.method(py.call(py.name("globals")), "get", py.constant(t.names[name]))


def fetch_early(t: Translator, name: str) -> None:
    """Until the script sets a variable, its name may mean an attached column or a data set."""
    if not is_set_later(t, name):
        return
    if any(name in kind.columns for _, kind in t.attached):
        t.prelude.append(py.assignment(t.names[name], py.of_r("attached", py.constant(name))))
        t.globals.variables[name] = Variable(is_attached=True)
    else:
        load_dataset(t, name)


def _unmasked(t: Translator, name: str) -> Py | None:
    known = t.scope.find(name)
    if known is None:
        return None
    if t.scope.parent:
        fetch_early(t, name)
    check_not_lost(t, name)
    return Py(py.name(t.names[name]), known.kind)


def check_not_lost(t: Translator, name: str) -> None:
    """Note that a variable is read, and refuse if it, or one that its function reads, is lost."""
    for each, known in t.scope.reached(name).items():
        if known.lost_at:
            raise needs(each, known.lost_at)
        if each != name and known.kind.lost:
            raise needs(*known.kind.lost[0])
        if known.is_random:
            t.use_stream()
    for scope in itertools.takewhile(lambda scope: name not in scope.variables, t.scope.outward()):
        scope.reads.add(name)


def _from_outside(t: Translator, name: str) -> Py:
    """A name that the script has not set."""
    kinds = [kind for _, kind in reversed(t.attached)]
    holders = [
        kind
        for kind in kinds
        if name in kind.columns or name in dict(kind.lost) or not kind.is_closed
    ]
    is_sure = bool(holders) and (name in holders[0].columns or name in t.operands & {"T", "F"})
    if (name in _TRUTHS or name in _CONSTANTS) and not is_sure:
        return _constant(name)
    if name in ("...", "."):
        raise Gap(f"`{name}` is ported only as a whole argument.")
    if holders:
        return _attached(t, name, holders)
    if load_dataset(t, name):
        return read(t, name)
    if not t.workspaces and (function := function_value(t, Name(name))):
        return function
    if t.workspaces:
        return _from_workspace(t, name)
    if t.scope.parent and "attach" in t.mentioned:
        return Py(py.of_r("attached", py.constant(name)))
    raise lacking_data(name, "")


def _from_workspace(t: Translator, name: str) -> Py:
    saved = reduce(lambda old, new: ast.BinOp(old, ast.BitOr(), new), t.workspaces)
    t.prelude.append(py.assignment(t.names[name], ast.Subscript(saved, py.constant(name))))
    t.globals.variables[name] = Variable()
    return read(t, name)


def lacking_data(name: str, loading: str) -> Gap:
    """`loading` is the R that brings the data set, if it needs any."""
    return Gap(
        f"Nothing here defines `{name}`. If it is a data set, save it beside the script from R "
        f"with {loading}saveRDS({backticked(name)}, {quoted(name + '.rds')}), and port again."
    )


def _attached(t: Translator, name: str, holders: list[Kind]) -> Py:
    for column, line in holders[0].lost:
        if column in (name, "*"):
            raise needs(name, line)
    node, kind = py.of_r("attached", py.constant(name)), UNKNOWN
    if name in holders[0].columns or not dataset_package(t, name):
        is_one = len(holders) == 1 or name in holders[0].columns
        kind = (
            replace(holders[0].column(name), is_column=False, is_bare=True)
            if is_one
            else Kind("vector", is_bare=True)
        )
    if t.scope.parent or t.globals.sets[name] and t.scope.loops:
        return Py(node, kind)
    t.prelude.append(py.assignment(t.names[name], node))
    t.variable_names.add(name)
    t.globals.variables[name] = Variable(kind, is_attached=True)
    return Py(py.name(t.names[name]), kind)


def dataset_package(t: Translator, name: str) -> str | None:
    """The package from which R would take this data set, if we have it."""
    packages = datasets_by_package()
    owners = [x for x in (*reversed(t.packages), "datasets") if name in packages.get(x, ())]
    return next(iter(owners), None)


def dataset_value(t: Translator, name: str, package: str | None) -> Py | None:
    """A data set of ours, or one that has been saved beside the script."""
    if package is None or name not in datasets_by_package().get(package, ()):
        saved = f"{name}.rds"
        if not (is_plain_name(name) and (t.folder / saved).is_file()):
            return None
        return Py(py.call(t.imported("readRDS"), py.constant(path_in_port(t, t.folder / saved))))
    owners = [x[name] for x in datasets_by_package().values() if name in x]
    named = (
        {}
        if owners[0] == datasets_by_package()[package][name]
        else {"package": py.constant(package)}
    )
    return Py(
        py.call(t.imported("dataset"), py.constant(name), **named),
        _kind_of_data(dataset(name, package)),
    )


def path_in_port(t: Translator, file: Path) -> str:
    return Path(os.path.relpath(file, t.destination)).as_posix()


def load_dataset(t: Translator, name: str) -> bool:
    """Load a data set before the statement that first uses it, as R does unasked."""
    value = dataset_value(t, name, dataset_package(t, name))
    if value:
        for saved in t.workspaces:
            value = Py(py.method(saved, "get", py.constant(name), value.node))
        t.prelude.append(py.assignment(t.names[name], value.node))
        t.globals.variables[name] = Variable(value.kind)
        t.globals.sets[name] *= 2  # any place in the script is now a second
    return value is not None


def _kind_of_data(data: Any) -> Kind:
    if not isinstance(data, pd.DataFrame) or is_marked_matrix(data):
        return UNKNOWN
    columns = {
        name: Kind(element=_ELEMENTS.get(class_of(column)), is_complete=not missing(column).any())
        for name, column in zip(data.columns, columns_of(data))
    }
    return frame(columns=columns, is_closed=True)


def use_function(t: Translator, name: str) -> None:
    if draws(name, True):
        t.use_stream()


def function_value(t: Translator, node: Node) -> Py | None:
    """One of our functions as a value, as in `sapply(x, mean)`."""
    name = function_name(node)
    if name is None or not known_function(name):
        return None
    use_function(t, name)
    if name == "print" or python_name(name).isidentifier():
        return Py(t.imported(python_name(name)), Kind("function"))
    return Py(py.constant(name), Kind("function"))


@rule("::")
def from_package(t: Translator, node: Call) -> Py:
    package, name = (str(literal_name(part)) for part in node.arguments)
    found = dataset_value(t, name, package) or function_value(t, node)
    if found is None:
        raise lacking_data(name, f"library({package}); ")
    return found


def shared(t: Translator, node: Node) -> Py:
    """A value that something else may keep, so that a frame must no longer be changed in place."""
    return t.kept(t.value(node))
