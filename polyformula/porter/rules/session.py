"""Packages, data sets, options and the seed."""

import ast
import re

from polyformula.calls.lacking import attached_by
from polyformula.calls.registry import python_name, required_function
from polyformula.data.datasets.catalog import package_data
from polyformula.options import Settings
from polyformula.porter.rules.arguments import by_parameter
from polyformula.porter.rules.calls import our_call
from polyformula.porter.rules.operators import as_list
from polyformula.porter.rules.variables import (
    VERSIONS,
    dataset_package,
    dataset_value,
    lacking_data,
)
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import (
    assigned,
    calls_in,
    defines_function,
    is_call,
    keyed,
    line_of,
    literal_name,
    mentioned,
    source_text,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Variable
from polyformula.porter.translation.translator import (
    NOTHING,
    Destination,
    Translator,
    Use,
    after_gap,
    rule,
    statement_rule,
)
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Name, Node, Number, String, walk

_NOT_NEEDED = (
    *("install.packages", "update.packages", "View", "view", "fix", "edit", "help", "?", "example"),
    *("gc", "closeAllConnections", "graphics.off", "sessionInfo", "options.knitr"),
    *("txtProgressBar", "setTxtProgressBar", "flush.console", "Sys.sleep", "close"),
)
_LOADERS = words("library require p_load")
_SETUP = _LOADERS | words("""{ ( [ ! %in% <- c if for function lapply sapply invisible rownames
    length any all setdiff install.packages installed.packages requireNamespace suppressMessages
    suppressWarnings suppressPackageStartupMessages""")
_OPTIONS = {name.replace("_", ".") for name in vars(Settings())}
_HARMLESS_OPTIONS = re.compile(
    r"warn.*|repos|timeout|device|error|prompt|continue|encoding|keep\.source|stringsAsFactors"
    r"|mc\.cores|repr\..*|.*\.(inform|quiet|show_col_types|comment)|knitr\.(table|duplicate)\..*"
)
_OF_FITS = {"na.action", "contrasts"}


@statement_rule(*_NOT_NEEDED)
def keep_as_comment(t: Translator, node: Call, use: Destination = Use.DISCARD) -> None:
    """A statement that has no work to do in Python."""
    t.emit(*py.comments(source_text(node)))
    t.deliver(NOTHING, use)


@statement_rule("Sys.setlocale")
def set_locale(t: Translator, node: Call, use: Destination) -> None:
    given = by_parameter(node, "category", "locale")
    category, locale = (literal_name(given.get(key)) for key in ("category", "locale"))
    if locale in ("C", "POSIX") and category in (None, "LC_ALL", "LC_COLLATE"):
        raise Gap("Text goes on sorting as in an English locale, where capitals do not come first.")
    keep_as_comment(t, node, use)


def outermost(t: Translator, node: Node) -> None:
    """A statement of the script. One that only installs and loads packages is a comment."""
    if isinstance(node, Name) and node.name in VERSIONS and not t.scope.find(node.name):
        raise Gap("It prints the version of R, and no R runs here.")
    names = mentioned(node)
    called = {x.function for x in calls_in(node)}
    is_listed = any("character.only" in x.keywords for x in calls_in(node))
    is_setup = is_listed or names & {"p_load", "installed.packages", "install.packages"}
    if not (is_setup and called <= _SETUP and isinstance(node, Call)) or defines_function(node):
        lost_at, t.draws_in_function = t.stream_lost_at, False
        t.run(node, Use.PRINT)
        if t.draws_in_function and t.stream_lost_at == lost_at and not defines_function(node):
            t.use_stream()
        return
    lists = [x for x in t.script.arguments if is_call(x, "<-") and names.intersection(assigned(x))]
    parts = [part for x in (node, *lists) for part in walk(x)]
    for package in filter(None, map(literal_name, parts)) if names & _LOADERS else ():
        loaded(t, Call("library", (String(package),)))
    keep_as_comment(t, node)
    t.globals.variables |= {name: Variable(lost_at=line_of(node)) for name in assigned(node)}


@statement_rule("library", "require")
def library(t: Translator, node: Call, use: Destination) -> None:
    if use in (Use.PRINT, Use.DISCARD):
        keep_as_comment(t, node)
    t.deliver(loaded(t, node), use)


@rule("library", "require", "requireNamespace")
def loaded(t: Translator, node: Call) -> Py:
    package = literal_name(node.arguments[0]) if node.arguments else None
    if package and node.function != "requireNamespace":
        t.packages = list(dict.fromkeys([*t.packages, *attached_by(package)]))
    return Py(py.constant(True), is_visible=False)


@rule("interactive")
def is_interactive(t: Translator, node: Call) -> Node:
    """A port runs as under Rscript or knitr."""
    return Name("FALSE")


@statement_rule("data")
def data(t: Translator, node: Call, use: Destination) -> None:
    package = next((literal_name(x) for key, x in keyed(node) if key == "package"), None)
    names = [literal_name(x) for key, x in keyed(node) if key in (None, "list")]
    if not names:
        keep_as_comment(t, node, use)
        return
    for asked in map(str, names):
        owner = package or dataset_package(t, asked, is_asked=True)
        for name in package_data(owner).loads.get(asked, [asked]) if owner else [asked]:
            if not (value := dataset_value(t, name, owner)):
                raise lacking_data(t, name, f"{deparse(node)}; ", package)
            t.assign(name, value)


@statement_rule("options")
def set_options(t: Translator, node: Call, use: Destination) -> None:
    named, given = dict[str, ast.expr](), dict(keyed(node))
    if None in given:
        saved = t.scope.find(literal_name(source := given.pop(None)) or "")
        if not (saved and is_call(saved.made_by, "options")):
            raise Gap("Options are set by name, or restored from what options() gave.")
        before = ast.Attribute(t.plain(source), "before")
        changed = _OPTIONS.intersection(saved.made_by.keywords or _OPTIONS)
        named = {key: ast.Attribute(before, key) for key in sorted(map(python_name, changed))}
    for key, x in given.items():
        if key in _OPTIONS:
            nameless = Call("c", x.arguments) if is_call(x, "c") else x
            named[python_name(key)] = as_list(nameless, t.plain(nameless))
        elif not _changes_nothing(str(key), x):
            raise Gap(f"There is no option {key} here.")
    t.options_lost = {key: x for key, x in t.options_lost.items() if key not in {*named, *given}}
    if not (named or isinstance(use, str)):
        keep_as_comment(t, node, use)
        return
    t.deliver(Py(py.call(t.imported("options"), **named), is_visible=False), use)


def _changes_nothing(option: str, value: Node) -> bool:
    if option == "max.print":
        return isinstance(value, Number) and value.value >= 1000
    if option == "na.action":  # with na.fail, a script that ran had nothing to omit
        return literal_name(value) in ("na.omit", "na.fail")
    return bool(_HARMLESS_OPTIONS.fullmatch(option))


@after_gap("options")
def options_lost(t: Translator, node: Call) -> None:
    t.options_lost |= dict.fromkeys(sorted(_OF_FITS.intersection(node.keywords)), line_of(node))


@statement_rule("system.time")
def timed(t: Translator, node: Call, use: Destination) -> None:
    """The work is done, as the rest may need it."""
    t.emit(py.comment("# R timed this with system.time()."))
    t.run(node.arguments[0], Use.DISCARD)
    if isinstance(use, str):
        t.scope.variables[use] = Variable(lost_at=line_of(node))


@rule("set.seed")
def seed(t: Translator, node: Call) -> Py:
    value = our_call(t, required_function("set.seed"), node)
    if t.scope.parent is None:
        t.stream_lost_at = None
    return value


@after_gap("set.seed", "RNGkind", "RNGversion")
def seed_lost(t: Translator, node: Call) -> None:
    t.stream_lost_at = line_of(node)


@after_gap("assign", "eval", "source", "load", "list2env")
def any_variable_lost(t: Translator, node: Call) -> None:
    """Code that is not ported may set any variable, or any that starts as a pasted name does."""
    first = node.arguments[0] if node.arguments else None
    if node.function == "assign" and isinstance(first, String):
        return
    is_pasted = node.function == "assign" and is_call(first, "paste", "paste0")
    start = first.arguments[0] if is_pasted and isinstance(first, Call) else None
    for name in t.globals.variables:
        if name.startswith(start.value if isinstance(start, String) else ""):
            t.globals.variables[name] = Variable(lost_at=line_of(node))
