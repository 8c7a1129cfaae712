"""Packages, data sets, files and the workspace."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from polyformula.calls.registry import python_name, required_function
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.rules.operators import listed
from polyformula.porter.rules.variables import (
    dataset_package,
    dataset_value,
    lacking_data,
    path_in_port,
)
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import NULL, scalar
from polyformula.porter.translation.known import known_function, words
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    line_of,
    literal_name,
    mentioned,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Variable
from polyformula.porter.translation.translator import (
    AFTER_GAP,
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Node, String

_NOT_NEEDED = (
    *("install.packages", "update.packages", "View", "view", "fix", "edit", "help", "?", "example"),
    *("gc", "closeAllConnections", "graphics.off", "sessionInfo", "Sys.setlocale", "options.knitr"),
)
_READERS = (
    *("read.csv", "read.csv2", "read.table", "read.delim", "read.delim2", "readRDS", "read.spss"),
    *("read.dta", "read_excel", "read_xlsx", "read_xls", "read_sav", "read_spss", "read_dta"),
    *("read_csv", "read_csv2", "read_tsv", "read_delim", "read_table"),
)
_LOADED_WITH = {"AER": ["car", "lmtest", "sandwich"], "effects": ["carData"], "arm": ["MASS"]}
_OPTIONS = {"digits", "width", "scipen", "useFancyQuotes", "show.signif.stars", "contrasts"}
_OPTIONS_THAT_MATTER = {"na.action", "OutDec", "max.print"}


@statement_rule(*_NOT_NEEDED)
def keep_as_comment(t: Translator, node: Call, use: Destination = Use.DISCARD) -> None:
    """A statement that has no work to do in Python."""
    source = node.span.source[node.span.start : node.span.end] if node.span else deparse(node)
    t.emit(*(py.comment(f"# {line}") for line in source.split("\n")))
    t.deliver(Py(py.constant(None), NULL, False), use)


@statement_rule("library", "require")
def library(t: Translator, node: Call, use: Destination) -> None:
    if use in (Use.PRINT, Use.DISCARD):
        keep_as_comment(t, node)
    t.deliver(loaded(t, node), use)


@rule("library", "require", "requireNamespace")
def loaded(t: Translator, node: Call) -> Py:
    package = literal_name(node.arguments[0]) if node.arguments else None
    t.packages += [*_LOADED_WITH.get(package or "", ()), package or ""]
    return Py(py.constant(True), scalar("logical", is_complete=True), False)


@statement_rule("()")
def chunk_options(t: Translator, node: Call, use: Destination) -> None:
    """knitr's settings, as in `knitr::opts_chunk$set(echo = TRUE)`."""
    if mentioned(node.arguments[0]) & {"opts_chunk", "opts_knit", "knit_hooks"}:
        keep_as_comment(t, node, use)
        return
    t.deliver(t.value(node), use)


@statement_rule("data")
def data(t: Translator, node: Call, use: Destination) -> None:
    package = next((literal_name(x) for key, x in keyed(node) if key == "package"), None)
    names = [literal_name(x) for key, x in keyed(node) if key in (None, "list")]
    if not names:
        keep_as_comment(t, node, use)
        return
    for name in names:
        value = name and dataset_value(t, name, package or dataset_package(t, name))
        if not value:
            raise lacking_data(str(name), f"{deparse(node)}; ")
        t.assign(str(name), value)


@statement_rule("rm", "remove")
def remove(t: Translator, node: Call, use: Destination) -> None:
    names = [literal_name(x) for key, x in keyed(node) if key is None]
    for chosen in (x for key, x in keyed(node) if key == "list"):
        items = chosen.arguments if is_call(chosen, "c") else [chosen]
        strings = [x.value if isinstance(x, String) else None for x in items]
        names += t.scope.variables if is_call(chosen, "ls") else strings
    if None in names or t.scope.loops:
        if t.attached:
            raise Gap("This rm() is not ported. Use Python's del.")
        names = []
    if not remove_variables(t, [name for name in t.scope.variables if name in names]):
        keep_as_comment(t, node, use)


def remove_variables(t: Translator, names: Sequence[str]) -> bool:
    """Forget variables. Python's own are deleted only if a formula could take them for columns."""
    stale = [
        name
        for name in names
        if not t.scope.variables.pop(name).lost_at and "attach" in t.mentioned
    ]
    if stale:
        t.emit(ast.Delete([py.name(t.names[name]) for name in stale]))
    return bool(stale)


@statement_rule("setwd")
def set_folder(t: Translator, node: Call, use: Destination) -> None:
    """The port runs in its own folder, so paths are worked out from the one that was set."""
    if node.arguments and isinstance(node.arguments[0], String):
        t.notes["folder"] = t.notes.get("folder", t.folder) / node.arguments[0].value.replace(
            "\\", "/"
        )
    keep_as_comment(t, node, use)


@statement_rule("options")
def set_options(t: Translator, node: Call, use: Destination) -> None:
    for key in _OPTIONS_THAT_MATTER.intersection(node.keywords):
        raise Gap(f"There is no option {key} here.")
    given = [(key, x) for key, x in keyed(node) if key in _OPTIONS]
    if not all(key for key, _ in keyed(node)) or isinstance(use, str):
        raise Gap("Options are not saved or restored by value. Use `with options(...):`.")
    if not given:
        keep_as_comment(t, node, use)
        return
    named = {
        python_name(str(key)): listed(t, Call("c", x.arguments) if is_call(x, "c") else x).node
        for key, x in given
    }
    t.deliver(Py(py.call(t.imported("options"), **named), NULL, False), use)


@rule("set.seed")
def seed(t: Translator, node: Call) -> Py:
    value = our_call(t, required_function("set.seed"), node)
    if t.scope.parent is None:
        t.stream_lost_at = None
    return value


def _seed_lost(t: Translator, node: Call) -> None:
    t.stream_lost_at = line_of(node)


AFTER_GAP["set.seed"] = AFTER_GAP["RNGkind"] = AFTER_GAP["RNGversion"] = _seed_lost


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
    return our_call(t, function, node, {} if source is None else {first: _path(t, source)})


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


def _any_variable_lost(t: Translator, node: Call) -> None:
    """Code that is not ported may set any variable, or any that starts as a pasted name does."""
    first = node.arguments[0] if node.arguments else None
    if node.function == "assign" and isinstance(first, String):
        return
    is_pasted = node.function == "assign" and is_call(first, "paste", "paste0")
    start = first.arguments[0] if is_pasted and isinstance(first, Call) else None
    for name in t.globals.variables:
        if name.startswith(start.value if isinstance(start, String) else ""):
            t.globals.variables[name] = Variable(lost_at=line_of(node))


AFTER_GAP.update(dict.fromkeys(words("assign eval source load list2env"), _any_variable_lost))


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
