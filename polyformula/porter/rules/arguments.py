"""The arguments of a call, matched as R matches them and written as the function takes them."""

import ast
import re
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from inspect import Parameter
from typing import NamedTuple

from polyformula.calls.arguments import (
    FrameLike,
    Numbers,
    Strings,
    VectorLike,
    as_object,
    as_value,
    converter_for,
)
from polyformula.calls.function import RFunction
from polyformula.calls.matching import match_arguments
from polyformula.calls.registry import FunctionLike, python_name
from polyformula.errors import PolyformulaError
from polyformula.porter.rules.operators import listed
from polyformula.porter.rules.variables import function_value, shared, use_function
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import Kind
from polyformula.porter.translation.known import known_function, words
from polyformula.porter.translation.names import is_call, keyed, literal_name, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String

# Parameters that take a function without saying so, where a column of that name would not be meant.
_FUNCTIONS = words("family na_action FUN statistic ran_gen cost vcov vcov_ center fun contr panel")
_SETTINGS = words("object model mod fit main xlab ylab xlim ylim")
_DROP_NAMES = [
    converter_for(alias) for alias in (VectorLike, Numbers, Strings, bool, int, float, str)
]

DOTS = Name("...")
Written = tuple[str | None, Node, Parameter, Py]  # an argument: keyword, R, parameter and Python


class Arguments(NamedTuple):
    positional: list[ast.expr]
    named: list[ast.keyword]
    values: dict[str, Py]  # by parameter, without those that `...` takes
    nodes: dict[str, Node]
    kinds: list[Kind]  # of all


def matched(function: RFunction, node: Call) -> list[Parameter]:
    """The parameter of each argument."""
    return matched_to(list(function.signature.parameters.values()), node, function.labelled)


def matched_to(
    parameters: Sequence[Parameter], node: Call, labelled: bool = False
) -> list[Parameter]:
    if DOTS in node.arguments:  # they may give any argument
        parameters = [
            p if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) else p.replace(default=None)
            for p in parameters
        ]
    given = [key for key, x in keyed(node) if x != DOTS]
    owners = iter(match_arguments(parameters, node.function, given, labelled))
    return [
        Parameter("dots", Parameter.VAR_POSITIONAL) if x == DOTS else next(owners)
        for x in node.arguments
    ]


def by_parameter(node: Call, *names: str) -> dict[str, Node]:
    """The arguments of one of R's functions that has these parameters, by their names in R."""
    parameters = [
        Parameter(python_name(name), Parameter.POSITIONAL_OR_KEYWORD, default=None)
        for name in names
    ]
    spelt = dict(zip((p.name for p in parameters), names))
    return {
        spelt[p.name]: x
        for p, x in zip(matched_to(parameters, node), node.arguments)
        if p.name in spelt
    }


def arguments_for(
    t: Translator,
    function: RFunction,
    node: Call,
    ready: Mapping[str, Py] | None = None,
    keeps_columns: bool = False,
    by_variable: bool = False,
) -> Arguments:
    """Translate the arguments. Those that are `ready`, by parameter, are translated already.

    Unless `keeps_columns`, a column loses its labels where the function would take them for names.
    With `by_variable`, the function names its columns after the variables that it is given.
    """
    given = keyed(node)
    if given and isinstance(given[-1][1], Empty) and not given[-1][0]:  # a comma at the end
        node = with_arguments(node, given := given[:-1])
    written, labels = list[Written](), list[object]()
    for (key, argument), owner in zip(given, matched(function, node)):
        if argument == DOTS or (isinstance(argument, Empty) and function.name in ("[", "put")):
            written.append((key, argument, owner, Py(py.constant(...))))
        elif not isinstance(argument, Empty):
            value = (ready or {}).get(
                str(key) if owner.kind == owner.VAR_KEYWORD else owner.name
            ) or _argument(t, function, owner, argument)
            if value.kind.function and value.kind.function.is_random:
                t.use_stream()
            convert = converter_for(owner.annotation)
            if not (keeps_columns or convert in _DROP_NAMES):
                value = t.exact(value)
            if (
                function.pairs
                and not value.kind.is_bare
                and value.kind.shape in ("vector", "matrix", "frame", None)
                and argument != Name("NA")
            ):
                is_other = bool(labels) and (
                    value.kind.rows is None or value.kind.rows != labels[0]
                )
                if is_other and _takes_rows(function, owner):
                    value = (
                        t.exact(value)
                        if value.kind.is_column
                        else value._replace(node=py.of_r("by_position", value.node))
                    )
                elif _takes_rows(function, owner):
                    labels.append(value.kind.rows)
            if by_variable and not key and _is_renamed(t, argument) and not value.kind.shape:
                label = py.constant(literal_name(argument))
                value = Py(py.of_r("named", label, value.node, variable=py.constant(True)))
            check_choice(owner, argument)
            written.append((key, argument, owner, value))
    return laid_out(t, list(function.signature.parameters.values()), written, by_variable)


def _takes_rows(function: RFunction, owner: Parameter) -> bool:
    """Whether an argument may be a vector with a value a row, and not a setting or a fit."""
    convert = converter_for(owner.annotation)
    if convert:
        return convert in (*_DROP_NAMES[:3], as_object, as_value, converter_for(FrameLike))
    is_setting = owner.name in _FUNCTIONS or re.search(
        "Model|Fit|Callable|Mapping", str(owner.annotation)
    )
    return not is_setting and owner.name not in _SETTINGS


def _argument(t: Translator, function: RFunction, owner: Parameter, node: Node) -> Py:
    takes_function = _takes_function(owner)
    known = t.scope.find(node.name) if isinstance(node, Name) else None
    if owner.name == "link" and isinstance(node, Name) and known is None:
        node = String(node.name)
    is_own = known is not None and known.kind.shape in ("function", None) and not known.is_attached
    may_be_value = known is not None and owner.name in ("vcov", "vcov_", "center")
    is_function = takes_function and isinstance(node, Name) and not (is_own or may_be_value)
    if is_function and isinstance(node, Name) and (found := function_value(t, node)):
        return found
    if takes_function and isinstance(node, String):
        own = t.scope.find(node.value)
        if own and own.kind.function:
            node = Name(node.value)
        else:
            use_function(t, node.value)
    is_count = owner.name in ("seed", "n", "size", "R", "length_out", "times", "nrow", "maxit")
    if is_count and isinstance(node, Number) and node.value % 1 == 0 and node.value < 2**31:
        return t.value(node)._replace(node=py.constant(int(node.value)))
    is_setting = function.body.__module__.split(".")[1] not in ("functions", "design")
    if not function.labelled and (
        is_setting
        or is_call(node, "c")
        and all(isinstance(x, String) for x in node.arguments)
        or converter_for(owner.annotation) in _DROP_NAMES[1:3]
    ):
        value = listed(t, node)
    else:
        value = (
            shared(t, node)
            if isinstance(node, Name) and function.name in ("list", "c")
            else t.value(node)
        )
    return value


def function_arguments(node: Call) -> list[Name]:
    """The names that a call takes as functions."""
    function = known_function(node.function)
    with suppress(PolyformulaError):
        owners = matched(function, node) if function else []
        return [
            x
            for x, owner in zip(node.arguments, owners)
            if isinstance(x, Name) and _takes_function(owner)
        ]
    return []


def _takes_function(owner: Parameter) -> bool:
    return owner.name in _FUNCTIONS or converter_for(owner.annotation) is converter_for(
        FunctionLike
    )


def check_choice(owner: Parameter, node: Node) -> None:
    """An option that we lack is a gap now, and not an error when the port runs."""
    convert = converter_for(owner.annotation)
    if isinstance(node, String) and convert and "Literal" in str(owner.annotation):
        convert(node.value, owner.name)


def laid_out(
    t: Translator,
    parameters: list[Parameter],
    written: Sequence[Written],
    labelled: bool = False,
) -> Arguments:
    """Unnamed arguments stay so while they are in Python's order, and the others get full names."""
    found = Arguments([], [], {}, {}, [value.kind for *_, value in written])
    dots = [
        k
        for k, (key, node, owner, _) in enumerate(written)
        if owner.kind == owner.VAR_POSITIONAL
        and (node == DOTS or not (key or _renamed(t, labelled, node)))
    ]
    last = max(dots, default=-1)
    leading = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    order = sorted(
        range(len(written)),
        key=lambda k: (
            leading.index(name)
            if last >= 0 and (name := written[k][2].name) in leading
            else len(leading)
        ),
    )
    for k in order:
        key, node, owner, value = written[k]
        is_next = leading[len(found.positional) : len(found.positional) + 1] == [owner.name]
        if node == DOTS:
            if not any("..." in scope.parameters for scope in t.scope.outward()):
                raise Gap("`...` stands outside a function that has it.")
            found.positional.append(ast.Starred(py.name(t.names["*args"])))
            found.named.append(ast.keyword(None, py.name(t.names["**kwargs"])))
        elif owner.kind == owner.VAR_POSITIONAL:
            label = key or _renamed(t, labelled, node)
            is_keyword = (
                label
                and k > last
                and label not in [x[0] for x in (*written[:k], *written[k + 1 :])]
                and python_name(label)
                not in [p.name for p in parameters if p.kind != p.VAR_POSITIONAL]
                and all(x[0] or _renamed(t, labelled, x[1]) for x in written[k:] if x[2] is owner)
            )
            if is_keyword:
                found.named.append(py.keyword_argument(str(label), value.node))
            else:
                found.positional.append(
                    py.of_r("named", py.constant(label), value.node) if label else value.node
                )
        elif owner.kind == owner.VAR_KEYWORD:
            if key in found.values:
                raise Gap(f"`{key}` is given twice.")
            found.named.append(
                py.keyword_argument(
                    str(key)
                    if parameters[0].kind == owner.POSITIONAL_ONLY
                    else python_name(str(key)),
                    value.node,
                )
            )
        elif is_next and (not key or last >= 0 or owner.kind == owner.POSITIONAL_ONLY):
            found.positional.append(value.node)
        else:
            found.named.append(ast.keyword(owner.name, value.node))
        if owner.kind != owner.VAR_POSITIONAL:
            label = str(key) if owner.kind == owner.VAR_KEYWORD else owner.name
            found.values[label], found.nodes[label] = value, node
    return found


def _is_renamed(t: Translator, node: Node) -> bool:
    name = node.name if isinstance(node, Name) and node != DOTS else ""
    return bool(t.scope.find(name)) and t.names[name] != name


def _renamed(t: Translator, labelled: bool, node: Node) -> str | None:
    """R's own name of a vector, where a column takes its name from it and Python's differs."""
    known = t.scope.find(literal_name(node) or "") if labelled and _is_renamed(t, node) else None
    return literal_name(node) if known and known.kind.is_flat else None


def left_out(t: Translator, node: Call, ignored: Set[str]) -> Call:
    """R drops some mistaken arguments in silence, where our functions refuse them."""
    for key in filter(ignored.__contains__, node.keywords):
        t.emit(py.comment(f"# R ignored `{key} =` in this {node.function}(), so it is left out."))
    return with_arguments(node, [(key, x) for key, x in keyed(node) if key not in ignored])
