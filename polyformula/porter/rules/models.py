"""Formulas, and the arguments that R evaluates within a model's data. They stay R, in quotes."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from polyformula.calls.function import RFunction
from polyformula.errors import PolyformulaError
from polyformula.porter.rules.arguments import Arguments, left_out, matched
from polyformula.porter.rules.variables import check_not_lost, load_dataset
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, Kind, scalar
from polyformula.porter.translation.known import known_function
from polyformula.porter.translation.names import (
    in_this_function,
    is_call,
    keyed,
    literal_name,
    one_line,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, needs
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.deparse import deparse
from polyformula.syntax.grammar import CONSTANTS, is_plain_name
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Empty, Name, Node, String, walk

_IN_DATA = ("subset", "weights", "offset")
_BY_ROW_OF_PLOT = ("col", "pch", "cex", "bg", "labels")
_GO_BACK = ("update", "step", "stepAIC", "add1")
_OF_MEANS = ("emmeans", "lsmeans", "emtrends", "emmip")  # their `weights` are not in the data
_FORMULA_ONLY = frozenset(["~", "$", "[", "[[", "Error", "offset", "%in%", "|"])


@rule("~")
def formula(t: Translator, node: Call) -> Py:
    """A formula that is kept or printed. As an argument it is a plain string."""
    return Py(
        py.call(t.imported("formula"), source_in_quotes(t, node)),
        Kind("formula", is_bare=True, text=deparse(node)),
    )


def source_in_quotes(t: Translator, node: Node, data: Kind = UNKNOWN) -> ast.expr:
    """R source, once the variables that it may need are sure to exist."""
    lost = dict(data.lost)
    for name in _variables(node):
        is_own = name in t.operands and name not in data.columns and t.scope.find(name)
        if name in ("T", "F") and is_own and not is_own.is_attached:
            raise Gap(f"In a formula here, {name} is a column or a truth value. Rename it.")
        if name in lost or (name == "." and lost):
            raise needs(*((name, lost[name]) if name in lost else data.lost[0]))
        if name not in data.columns:
            _require(t, name, node)
    for each in walk(node):
        if is_call(each, "$") and isinstance(each.arguments[0], Name):
            t.value(each)
        elif (
            isinstance(each, Call)
            and each.function not in _FORMULA_ONLY
            and not _is_own(t, each.function)
        ):
            function = known_function(each.function)
            if function is None or function.reach is None:
                raise Gap(
                    f"A formula cannot call {each.function}(). Compute that column beforehand."
                )
    return py.constant(one_line(node))


def _variables(node: Node) -> list[str]:
    return [
        x.name for x in in_this_function(node) if isinstance(x, Name) and x.name not in CONSTANTS
    ]


def _require(t: Translator, name: str, within: Node) -> None:
    if t.scope.find(name):
        check_not_lost(t, name)
    elif (
        any(is_call(x, "$", "[", "[[") and x.arguments[0] == Name(name) for x in walk(within))
        and not t.attached
    ):
        load_dataset(t, name)
    for _, kind in t.attached:
        for column, line in kind.lost:
            if column in (name, "*") and not t.scope.find(name):
                raise needs(name, line)


def _is_own(t: Translator, function: str) -> bool:
    known = t.scope.find(function)
    return known is not None and known.kind.shape == "function"


def _takes_formula(function: RFunction) -> bool:
    return function.body.__module__.split(".")[1] not in ("functions",) and function.name not in (
        "subset",
        "transform",
    )


def model_arguments(t: Translator, function: RFunction, node: Call) -> dict[str, Py]:
    """The data, the formulas, and what is evaluated within the data, by parameter."""
    if not _takes_formula(function):
        return {}
    given = {
        key if owner.kind == owner.VAR_KEYWORD else owner.name: x
        for (key, x), owner in zip(keyed(node), matched(function, node))
        if owner.kind != owner.VAR_POSITIONAL
    }
    formulas = {key: x for key, x in given.items() if is_call(x, "~")}
    ready: dict[Any, Py] = {}
    if function.name == "plot" and "x" in formulas and "y" in given:  # the data, by position
        ready["data"] = ready["y"] = _data(t, given["y"], True)
    elif "data" in given and not isinstance(given["data"], Empty):
        ready["data"] = _data(t, given["data"], bool(formulas))
    elif t.workspaces and not t.attached and "data" in function.signature.parameters:
        for name in (name for x in formulas.values() for name in _variables(x) if name != "."):
            t.value(Name(name))
    data = ready["data"].kind if "data" in ready else UNKNOWN
    for key, x in formulas.items():
        ready[key] = Py(
            source_in_quotes(t, x, data), Kind("formula", is_bare=True, text=deparse(x))
        )
    for key in (key for key in _BY_ROW_OF_PLOT if key in given and formulas and "data" in ready):
        if any(name in data.columns or not t.scope.find(name) for name in _variables(given[key])):
            with suppress(PolyformulaError):
                ready[key] = Py(source_in_quotes(t, Call("~", (given[key],)), data), scalar("text"))
    if is_call(chosen := given.get("contrasts"), "list") and "formula" in formulas:
        used = _variables(formulas["formula"])
        absent = {x for x in chosen.keywords if x and is_plain_name(x) and not {x, "."} & {*used}}
        ready["contrasts"] = t.value(left_out(t, chosen, absent))
    is_model = function.name == "update" or "formula" in given or bool(formulas)
    is_model &= function.name not in _OF_MEANS
    for key in (
        key for key in _IN_DATA if key in given and is_model and given[key] != Name("NULL")
    ):
        ready[key] = _within_data(t, given[key], data)
    return ready


def _data(t: Translator, node: Node, is_partly_used: bool) -> Py:
    """A subset stays R here too, so that `Call:` shows it as it was written."""
    if (
        is_call(node, "subset")
        and len(node.arguments) == 2
        and node.keywords in ((), (None, "subset"))
    ):
        whole = t.value(node.arguments[0])
        with suppress(PolyformulaError):
            return Py(
                py.of_r("subset", whole.node, source_in_quotes(t, node.arguments[1], whole.kind)),
                whole.kind.with_other_rows(),
            )
    masks, t.scope.masks = t.scope.masks, []
    try:
        return t.partial_value(node) if is_partly_used else t.value(node)
    finally:
        t.scope.masks = masks


def _within_data(t: Translator, node: Node, data: Kind) -> Py:
    """What a formula cannot compute, such as `sample(n)`, is computed first."""
    try:
        return Py(source_in_quotes(t, node, data), scalar("text"))
    except PolyformulaError:
        t.run(node, variable := t.temporary("rows"))
        return Py(py.constant(variable), scalar("text"))


def _sources(given: Arguments) -> list[Node]:
    """The R source among the arguments, formulas in variables included."""
    known = [value.kind.text for value in given.values.values() if value.kind.shape == "formula"]
    inner = [
        x
        for key, node in given.nodes.items()
        for x in ([node] if key in _IN_DATA else _formulas(node))
    ]
    return [*inner, *(parse(text) for text in known if text)]


def _formulas(node: Node) -> list[Node]:
    """Those within an argument, but not those of another model that is fitted there."""
    function = known_function(node.function) if isinstance(node, Call) else None
    if not isinstance(node, Call) or (function and "data" in function.signature.parameters):
        return []
    return [node] if node.function == "~" else [x for y in node.arguments for x in _formulas(y)]


def add_scope(t: Translator, function: RFunction, node: Call, given: Arguments) -> None:
    """Add `data=` where the data has changed since a fit, and `env=` where Python needs it."""
    if not _takes_formula(function):
        return
    sources = _sources(given)
    variables = {
        name: None for source in sources for name in _variables(source) if t.scope.find(name)
    }
    functions = {
        x.function: None
        for source in sources
        for x in walk(source)
        if isinstance(x, Call) and _is_own(t, x.function)
    }
    # Python keeps no variable of an enclosing function that only a string names.
    is_hidden = any(
        name in scope.variables and (scope is not t.scope or name not in scope.parameters)
        for scope in list(t.scope.outward())[:-1]
        for name in variables
    )
    fit = given.kinds[0] if given.kinds and function.name in _GO_BACK else UNKNOWN
    changed = [
        name
        for name, version in fit.versions.items()
        if (now := t.scope.find(name)) and now.version is not version
    ]
    of_data = _variables(fit.data) if fit.data else []
    if fit.data and "data" not in given.values and any(name in changed for name in of_data):
        given.named.append(ast.keyword("data", t.plain(fit.data)))
    _check_late(t, node, given, fit)
    changed = [name for name in changed if name not in (*of_data, *variables)]
    if functions and "env" not in function.signature.parameters:
        raise Gap(
            f"This formula cannot call {next(iter(functions))}(). Compute that column beforehand."
        )
    needs_env = functions or changed or (is_hidden and not t.attached and not fit.versions)
    if needs_env and "env" in function.signature.parameters:
        offered = {
            name: t.partial_value(Name(name)).node for name in [*variables, *changed, *functions]
        }
        given.named.append(ast.keyword("env", py.dict_of(offered)))


def _check_late(t: Translator, node: Call, given: Arguments, fit: Kind) -> None:
    """A formula that was kept, pasted or updated reads its variables only now."""
    holder = given.values.get("data") or t.scope.find(literal_name(fit.data) or "")
    data = holder.kind if holder else UNKNOWN
    texts = [x.value for x in walk(node) if isinstance(x, String) and "~" in x.value]
    names = [name for source in _sources(given) for name in _variables(source)]
    for name in (*names, *re.findall(r"[\w.]+", " ".join(texts))):
        if name in dict(data.lost):
            raise needs(name, dict(data.lost)[name])
        if name not in data.columns and (known := t.scope.find(name)) and known.lost_at:
            raise needs(name, known.lost_at)


def fit_kind(t: Translator, node: Call, given: Arguments) -> Kind:
    earlier = given.kinds[0] if given.kinds and given.kinds[0].shape == "fit" else None
    data = given.nodes.get("data", earlier.data if earlier else None)
    sources = _sources(given)
    columns = given.values["data"].kind.columns if "data" in given.values else {}
    names = [name for source in sources for name in _variables(source) if name not in columns]
    read = {*names, *(earlier.versions if earlier else ()), *(_variables(data) if data else ())}
    versions = {name: known.version for name in read if (known := t.scope.find(name))}
    responses = [x.arguments[0] for x in sources if is_call(x, "~") and len(x.arguments) == 2]
    is_matrix = any(
        is_call(x, "cbind", "as.matrix", "[")
        or getattr(t.scope.find(getattr(x, "name", "")), "kind", UNKNOWN).shape == "matrix"
        for x in responses
    )
    has_strata = any(is_call(x, "Error") for source in sources for x in walk(source))
    is_plain = (
        node.function in ("lm", "glm")
        and not (is_matrix and node.function == "lm")
        and not has_strata
    )
    text = deparse(sources[0]) if node.function == "lm" and len(set(sources)) == 1 else None
    element = earlier.element if earlier else "double" if is_plain else None
    fitter = earlier.fitter if earlier else node.function if is_plain else None
    kind = Kind("fit", element, object(), is_bare=True, text=text)
    return replace(kind, fitter=fitter, data=data, versions=versions)
