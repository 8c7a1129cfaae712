"""Formulas, and the arguments that R evaluates within a model's data. They stay R, in quotes."""

import ast
from contextlib import suppress
from inspect import Parameter

from polyformula.calls.arguments import converter_for
from polyformula.calls.function import RFunction
from polyformula.errors import PolyformulaError
from polyformula.porter.rules.arguments import Arguments, left_out, matched
from polyformula.porter.rules.variables import (
    check_attached,
    check_not_lost,
    is_set_later,
    load_dataset,
    read,
)
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import (
    calls_in,
    in_this_function,
    is_call,
    keyed,
    mentioned,
    one_line,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Variable
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.grammar import CONSTANTS, is_plain_name
from polyformula.syntax.tree import Call, Empty, Name, Node

_IN_DATA = ("subset", "weights", "offset")
_BY_ROW_OF_PLOT = ("col", "pch", "cex", "bg", "labels")
_SYNTAX = frozenset(["~", "$", "[", "[[", "%in%", "|", "||", ":"])


@rule("~")
def formula(t: Translator, node: Call) -> Py:
    """A formula that is kept or printed. As a model's argument it is a plain string."""
    return Py(py.call(t.imported("as_formula"), source_in_quotes(t, node)))


def source_in_quotes(t: Translator, node: Node, has_data: bool = True) -> ast.expr:
    """R source, once the variables that it may need are sure to exist."""
    owners = {x.arguments[0] for x in calls_in(node, "$", "[", "[[")}
    for name in _variables(node):
        _require(t, name, is_variable=not has_data or Name(name) in owners)
    for each in (x for x in calls_in(node) if x.function not in _SYNTAX):
        found = t.meant(each.function, each.package)
        # A model may read a term such as `Error(g)` itself.
        is_special = is_call(node, "~") and found and is_plain_name(each.function)
        if not (is_special or getattr(found, "reach", None) or t.own_function(each)):
            raise Gap(f"A formula cannot call {each.function}(). Compute that column beforehand.")
    return py.constant(one_line(node))


def _variables(node: Node) -> list[str]:
    names = (x.name for x in in_this_function(node) if isinstance(x, Name))
    return [name for name in names if name not in CONSTANTS and name != "."]


def _require(t: Translator, name: str, is_variable: bool) -> None:
    """If it may be a column, a variable that is lost says so itself when it is read."""
    known = t.scope.find(name)
    if known and name in ("T", "F") and name in t.operands and not known.is_attached:
        raise Gap(f"In a formula here, {name} is a column or a truth value. Rename it.")
    if known and (is_variable or not known.lost_at):
        check_not_lost(t, name)
    elif t.attached and is_variable:
        check_attached(t, name)
    elif is_variable and not (t.scope.masks or load_dataset(t, name)) and t.workspaces:
        read(t, name)


def _reads_source(function: RFunction, owner: Parameter) -> bool:
    """Whether a string there is R source, and not a value like any other."""
    if {"data", "env"} & function.signature.parameters.keys() or "str" in str(owner.annotation):
        return True
    is_general = function.package in ("base", "utils", "polyformula")
    return not (is_general or converter_for(owner.annotation))


def _given(function: RFunction, node: Call) -> dict[str, tuple[Node, Parameter]]:
    return {
        str(key) if owner.kind == owner.VAR_KEYWORD else owner.name: (x, owner)
        for (key, x), owner in zip(keyed(node), matched(function, node))
        if owner.kind != owner.VAR_POSITIONAL and not isinstance(x, Empty)
    }


def model_arguments(t: Translator, function: RFunction, node: Call) -> dict[str, Py]:
    """The data, the formulas, and what is evaluated within the data, by parameter."""
    owned, parameters = _given(function, node), function.signature.parameters
    given = {key: x for key, (x, _) in owned.items()}
    formulas = {
        k: x for k, (x, p) in owned.items() if is_call(x, "~") and _reads_source(function, p)
    }
    if not (formulas or "env" in parameters or "formula" in given):
        return {}
    # In `plot(y ~ x, d)` and `aggregate(y ~ x, d, f)`, the data goes by position.
    first, second, *_ = *parameters, "", ""
    place = "data" if "data" in given else second if first == "x" and first in formulas else ""
    data = given.get(place)
    ready = {place: _data(t, data)} if data else {}
    has_data = bool(data) or first not in formulas  # or it is the fit's
    ready |= {key: Py(source_in_quotes(t, x, has_data)) for key, x in formulas.items()}
    for key in (key for key in _BY_ROW_OF_PLOT if key in given and formulas and data):
        if not all(map(t.scope.find, _variables(given[key]))):
            with suppress(PolyformulaError):
                ready[key] = Py(source_in_quotes(t, Call("~", (given[key],))))
    if is_call(chosen := given.get("contrasts"), "list") and "formula" in formulas:
        used = mentioned(formulas["formula"])
        absent = {x for x in chosen.keywords if x and is_plain_name(x) and not {x, "."} & used}
        ready["contrasts"] = t.value(left_out(t, chosen, absent))
    # The `weights` of emmeans and of gls are a choice or a structure, and not in the data.
    by_row = [x for x in _IN_DATA if x not in parameters or parameters[x].annotation != str | None]
    for key in (*by_row * (function.package != "emmeans"), *function.in_data):
        if key in given and key not in ready and given[key] != Name("NULL"):
            ready[key] = _within_data(t, given[key], data)
    return ready


def _data(t: Translator, node: Node) -> Py:
    """A subset stays R here too, so that `Call:` shows it as it was written."""
    is_plain = is_call(node, "subset") and node.keywords in ((), (None, "subset"))
    if is_plain and isinstance(node, Call) and len(node.arguments) == 2:
        with suppress(PolyformulaError):
            chosen = source_in_quotes(t, node.arguments[1])
            return Py(py.of_r("subset", t.plain(node.arguments[0]), chosen))
    return t.value(node)


def _within_data(t: Translator, node: Node, data: Node | None) -> Py:
    """What a formula cannot compute, such as `sample(n)`, is computed first."""
    try:
        return Py(source_in_quotes(t, node))
    except PolyformulaError:
        if data and _variables(node):
            node = Call("with", (data, node), package="base")
        variable = t.temporary("by_row")
        t.emit(py.comment(f"# A printed call shows `{variable}` here, and R's shows its source."))
        t.run(node, variable)
        return Py(py.constant(variable))


def origin(t: Translator, node: Node) -> Variable | None:
    """The call that makes a value, with the variables that it names, as they are now."""
    if not isinstance(node, Call):
        return t.scope.find(node.name) if isinstance(node, Name) else None
    named = {name: known for name in mentioned(node) if (known := t.scope.find(name))}
    earlier = [x for x in named.values() if is_call(x.made_by, "~")]
    if fit := _fit_of(t, node):
        assert fit.made_by
        given = _by_name(t, fit.made_by) | {k: x for k, x in keyed(node) if k == "data"}
        node, earlier = Call(fit.made_by.function, (*given.values(),), (*given,)), [fit, *earlier]
    inherited = {name: x for each in earlier for name, x in each.stands_on.items()}
    return Variable(made_by=node, stands_on=inherited | named)


def _by_name(t: Translator, call: Call) -> dict[str, Node]:
    function = t.meant(call.function, call.package)
    with suppress(PolyformulaError):
        if isinstance(function, RFunction) and not t.own_function(call):
            return {key: x for key, (x, _) in _given(function, call).items()}
    return {}


def _fit_of(t: Translator, node: Call) -> Variable | None:
    """The fit whose data and variables a call such as `update` or `step` goes back to."""
    function = t.meant(node.function, node.package)
    if not (isinstance(function, RFunction) and "env" in function.signature.parameters):
        return None
    first = next(iter(function.signature.parameters))
    fit = origin(t, _by_name(t, node).get(first, Empty()))
    is_fit = fit and fit.made_by and "formula" in _by_name(t, fit.made_by)
    return fit if is_fit and first != "formula" else None


def add_scope(t: Translator, function: RFunction, node: Call, given: Arguments) -> None:
    """Add `data=` where the data has changed since a fit, and `env=` where Python needs it."""
    if "env" not in function.signature.parameters:
        return
    kept = [t.scope.find(x.name) for x in given.nodes.values() if isinstance(x, Name)]
    sources: list[Node] = [x.made_by for x in kept if x and is_call(x.made_by, "~")]
    for key, x in given.nodes.items():
        sources += [x] if key in _IN_DATA else _formulas(t, x)
    names = {name: None for x in sources if x for name in (*_variables(x), *sorted(mentioned(x)))}
    known = [name for name in names if (own := t.scope.find(name)) and not own.lost_at]
    functions = [name for name in known if t.own_function(Name(name))]
    changed: list[str] = []
    if (fit := _fit_of(t, node)) and fit.made_by:
        now = {name: t.scope.find(name) for name in fit.stands_on}
        changed = [name for name, x in now.items() if x and x is not fit.stands_on[name]]
        data = _by_name(t, fit.made_by).get("data")
        if data and "data" not in given.nodes and mentioned(data).intersection(changed):
            given.named.append(ast.keyword("data", _data(t, data).node))
        in_model = {*_variables(fit.made_by)} - (mentioned(data) if data else set())
        formulas = [x for x in fit.stands_on.values() if is_call(x.made_by, "~")]
        in_model.update(name for x in formulas for name in x.stands_on)
        changed = [name for name in changed if name in in_model and name not in known]
    # Python keeps no variable of an enclosing function that only a string names.
    around = list(t.scope.outward())[1:-1]
    is_hidden = any(name in scope.variables for scope in around for name in known)
    if functions or changed or (is_hidden and not t.attached and not fit):
        offered = [name for name in (*known, *changed) if not is_set_later(t, name)]
        given.named.append(ast.keyword("env", py.dict_of({x: read(t, x).node for x in offered})))


def _formulas(t: Translator, node: Node) -> list[Call]:
    """Those within an argument, but not those of another model that is fitted there."""
    if not isinstance(node, Call) or "formula" in _by_name(t, node):
        return []
    return [node] if node.function == "~" else [x for y in node.arguments for x in _formulas(t, y)]
