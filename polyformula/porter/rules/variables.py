"""What a name means: a constant, a variable, an attached column, a data set or a function."""

import ast
import itertools
import os
from functools import reduce
from pathlib import Path

from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.registry import find_function, python_name
from polyformula.data.datasets.catalog import package_data
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import visibility
from polyformula.porter.translation.names import function_name, is_call, literal_name
from polyformula.porter.translation.python import Function, Py
from polyformula.porter.translation.scopes import Gap, Undefined, Variable, needs
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.deparse import backticked
from polyformula.syntax.grammar import CONSTANTS, is_plain_name
from polyformula.syntax.tree import Call, Name, Node
from polyformula.text.strings import quoted

_TRUTHS = {"TRUE": True, "FALSE": False, "T": True, "F": False}
_TYPED_NA = {"real": "as_numeric", "integer": "as_integer", "character": "as_character"}
OF_BASE_R = (*_TRUTHS, "pi", "letters", "LETTERS", "month.name", "month.abb", "p.adjust.methods")
VERSIONS = ("version", "R.version", "R.version.string")


def read(t: Translator, name: str) -> Py:
    """A name that is no column of the data around it."""
    if name in CONSTANTS - {"True", "False"}:
        return _constant(name)
    if name == ".Random.seed":
        t.use_stream()
        return Py(py.of_r("random_seed"))
    if (known := t.scope.find(name)) is None:
        return _from_outside(t, name)
    if t.scope.parent:
        fetch_early(t, name)
    check_not_lost(t, name)
    return Py(py.name(t.names[name]), function=known.function)


def _constant(name: str) -> Py:
    if name in _TRUTHS or name == "NULL":
        return Py(py.constant(_TRUTHS.get(name)))
    if name.startswith("NA_"):
        return Py(py.of_r(_TYPED_NA[name[3:-1]], _constant("NA").node))
    return Py(ast.Attribute(py.name("r"), python_name(name)))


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
    if t.attached:
        column = py.of_r("attached", py.constant(name), otherwise=py.constant(None))
        _fetch(t, name, column, Variable(is_attached=True))
    else:
        load_dataset(t, name)


def _fetch(t: Translator, name: str, value: ast.expr, variable: Variable) -> Py:
    t.prelude.append(py.assignment(t.names[name], value))
    t.globals.variables[name] = variable
    return Py(py.name(t.names[name]))


def check_not_lost(t: Translator, name: str) -> None:
    """Note that a variable is read, and refuse if it, or one that its function reads, is lost."""
    for each, known in t.scope.reached(name).items():
        if known.lost_at:
            raise needs(each, known.lost_at)
        if known.function and Effect.DRAWS in known.function.effects:
            t.use_stream()
    for scope in itertools.takewhile(lambda scope: name not in scope.variables, t.scope.outward()):
        scope.reads.add(name)


def check_attached(t: Translator, name: str) -> None:
    """Any name may have been a column of a frame that a gap would have attached."""
    for line in filter(None, (line for _, line in t.attached)):
        raise needs(name, line)


def _from_outside(t: Translator, name: str) -> Py:
    """A name that the script has not set."""
    if name in ("...", "."):
        raise Gap(f"`{name}` is ported only as a whole argument.")
    if name[0].isdigit() and name.endswith("i"):
        raise Gap("Complex numbers are not ported. Python has its own.")
    data = _constant(name) if name in OF_BASE_R else dataset_named(t, name)
    is_attached_later = t.scope.parent and "attach" in t.mentioned and not (data or t.meant(name))
    if (t.attached or is_attached_later) and (name in t.operands or name not in OF_BASE_R):
        return _attached(t, name, data)
    if name in OF_BASE_R:
        return _constant(name)
    if name in VERSIONS:
        version = py.of_r("R_Version")
        text = py.of_r("member", version, py.constant("version.string"))
        return Py(text if name == "R.version.string" else version)
    if load_dataset(t, name):
        return read(t, name)
    function = function_value(t, Name(name))
    if t.workspaces:
        saved = reduce(lambda old, new: ast.BinOp(old, ast.BitOr(), new), t.workspaces)
        if function:
            return Py(py.method(saved, "get", py.constant(name), function.node))
        return _fetch(t, name, ast.Subscript(saved, py.constant(name)), Variable())
    if function:
        return function
    if (found := t.meant(name)) and found.package in ("base", *t.packages):
        raise Gap(f"There is no {found.package}::{name}() here.")
    raise lacking_data(t, name, "")


def _attached(t: Translator, name: str, other: Py | None) -> Py:
    """The column of an attached frame, or else what the name means without one."""
    check_attached(t, name)
    if not other and name not in t.operands and isinstance(t.meant(name), RFunction):
        other = _constant(name)
    column = py.of_r("attached", py.constant(name), **({"otherwise": other.node} if other else {}))
    if t.scope.parent or (t.globals.sets[name] and t.scope.loops):
        return Py(column)
    return _fetch(t, name, column, Variable(is_attached=True))


def lacking_data(t: Translator, name: str, loading: str, package: str | None = None) -> Gap:
    """`loading` is the R that brings the data set, if it needs any."""
    packages = {x: package_data(x) for x in ([package] if package else t.packages[1:])}
    for why in filter(None, (own.left_out.get(name) for own in packages.values())):
        return Gap(f"The data set `{name}` cannot be read here: {why}.")
    absent = [*{x.command.split()[-1]: None for x in reversed(packages.values()) if x.command}]
    fetching = f"run `polyformula data {absent[0]}`" if absent else ""
    fetching += f" (or the same for {', '.join(absent[1:])})" * (len(absent) > 1)
    saving = f"{loading}saveRDS({backticked(name)}, {quoted(name + '.rds')})"
    return Undefined(
        f"Nothing here defines `{name}`. If it is a data set, {fetching and f'{fetching}, or '}"
        f"save it beside the script from R with {saving}, and port again."
    )


def dataset_package(t: Translator, name: str, is_asked: bool = False) -> str | None:
    """The package from which R would take this data set, if we have it."""
    packages = ((x, package_data(x)) for x in (*reversed(t.packages[1:]), "datasets"))
    found = (x for x, own in packages if name in (own.loads if is_asked else own.unasked))
    return next(found, None)


def dataset_value(t: Translator, name: str, package: str | None) -> Py | None:
    """A data set of ours, or one that has been saved beside the script."""
    if package is None or name not in (own := package_data(package)).loads:
        if not (is_plain_name(name) and (file := t.folder / f"{name}.rds").is_file()):
            return None
        path = Path(os.path.relpath(file, t.destination)).as_posix()
        return Py(py.call(t.imported("readRDS"), py.constant(path)))
    named = {} if name in own.by_name_alone else {"package": py.constant(package)}
    return Py(py.call(t.imported("dataset"), py.constant(name), **named))


def dataset_named(t: Translator, name: str) -> Py | None:
    return dataset_value(t, name, dataset_package(t, name))


def load_dataset(t: Translator, name: str) -> bool:
    """Load a data set before the statement that first uses it, as R does unasked."""
    if value := dataset_named(t, name):
        for saved in t.workspaces:
            value = Py(py.method(saved, "get", py.constant(name), value.node))
        _fetch(t, name, value.node, Variable())
        t.globals.sets[name] *= 2  # any place in the script is now a second
    return value is not None


def function_value(t: Translator, node: Node) -> Py | None:
    """One of our functions as a value, as in `sapply(x, mean)`."""
    package = literal_name(node.arguments[0]) if is_call(node, "::") else None
    name = function_name(node) or ""
    if not isinstance(found := t.meant(name, package), RFunction):
        return None
    if Effect.DRAWS in found.effects:
        t.use_stream()
    t.draws |= Effect.STARTS_PLOT in found.effects
    is_visible = visibility(found, Call(name, ()))
    hides = not is_visible and found.signature.return_annotation is not None
    function = Function(
        None, found.effects, is_visible, hides_value=hides, alias=(found.package, name)
    )
    identifier = identifier_of(found, name)
    return Py(t.imported(identifier) if identifier else py.constant(name), True, function)


def identifier_of(function: RFunction, called: str) -> str | None:
    """Python's name for one of our functions, like the script's own if it can be. `+` has none."""
    name = python_name(called if find_function(python_name(called)) is function else function.name)
    return name if name.isidentifier() else None


@rule("::")
def from_package(t: Translator, node: Call) -> Py:
    package, name = (str(literal_name(part)) for part in node.arguments)
    found = dataset_value(t, name, package) or function_value(t, node)
    if found is None:
        raise lacking_data(t, name, f"library({package}); ", package)
    return found
