"""`[`, `[[` and `$`."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from polyformula.calls.registry import python_name
from polyformula.porter.rules.operators import ARITHMETIC, arithmetic, listed
from polyformula.porter.rules.variables import column_of_frame
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, Kind, frame, scalar, vector
from polyformula.porter.translation.names import is_call, keyed, literal_name, without_parentheses
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String, walk

_NUMBER, _NAMED = scalar("double"), Kind("vector", "double")
# The components that are attributes in Python, with R's own type.
_ATTRIBUTES = {
    "fit": {
        "coefficients": UNKNOWN,
        "residuals": UNKNOWN,
        "fitted.values": UNKNOWN,
        "df.residual": scalar("integer"),
        "rank": scalar("integer"),
    },
    "summary": {
        "coefficients": Kind("matrix", "double"),
        "sigma": _NUMBER,
        "r.squared": _NUMBER,
        "adj.r.squared": _NUMBER,
        "fstatistic": _NAMED,
    },
}


@rule("$")
def dollar(t: Translator, node: Call) -> Py:
    owner, name = _owner(t, node.arguments[0]), str(literal_name(node.arguments[1]))
    if owner.kind.shape == "frame":
        return column_of_frame(t, owner, name)
    if owner.kind.shape == "plot":
        raise Gap("The parts of a ggplot are not ported. Add the layer itself.")
    return component(owner, name, exact=False) or Py(
        py.of_r("member", t.exact(owner).node, py.constant(name))
    )


def _owner(t: Translator, node: Node) -> Py:
    """Before `$` stands a frame or a list, and so not a column of the data around it."""
    masks, t.scope.masks = t.scope.masks, [] if isinstance(node, Name) else t.scope.masks
    try:
        return t.partial_value(node)
    finally:
        t.scope.masks = masks


def component(owner: Py, name: str, exact: bool) -> Py | None:
    known = _ATTRIBUTES.get(owner.kind.shape or "", {})
    found = [
        each
        for each in known
        if each == name or (not exact and len(name) > 2 and each.startswith(name))
    ]
    if not found:
        return None
    kind = known[found[0]]
    is_vector = kind is UNKNOWN and owner.kind.element  # unless there are several responses
    return Py(ast.Attribute(owner.node, python_name(found[0])), _NAMED if is_vector else kind)


@rule("[[")
def double_bracket(t: Translator, node: Call) -> Py:
    owner, *indexes = [t.value(x) for key, x in keyed(node) if key != "exact"]
    _refuse_formula(owner)
    first = indexes[0].kind
    if len(indexes) == 1 and first.text is not None:
        is_absent = owner.kind.is_closed and first.text not in owner.kind.columns
        if owner.kind.shape == "frame" and not is_absent:
            return column_of_frame(t, owner, first.text)
        if found := component(owner, first.text, exact=True):
            return found
    kind = UNKNOWN
    if owner.kind.shape == "frame" and len(indexes) == 1:
        kind = vector(None, owner.kind.rows)
    elif owner.kind.shape in ("vector", "matrix") and owner.kind.is_number:
        kind = scalar(owner.kind.element)
    return Py(py.of_r("element", owner.node, *(index.node for index in indexes)), kind)


@rule("[")
def bracket(t: Translator, node: Call) -> Py:
    given = [x for key, x in keyed(node)[1:] if key != "drop"]
    drop = {key: t.plain(x) for key, x in keyed(node) if key == "drop"}
    keeps_columns = len(given) == 2 and isinstance(given[1], Empty)
    owner = t.exact(
        t.partial_value(node.arguments[0]) if keeps_columns else t.value(node.arguments[0])
    )
    _refuse_formula(owner)
    kind = owner.kind
    names = _literal_strings(given[-1]) if len(given) == 1 or isinstance(given[0], Empty) else None
    if kind.shape == "frame" and names and len(set(names)) == len(names) and not drop:
        if len(names) == 1 and len(given) == 2 and not kind.is_tibble:
            return column_of_frame(t, owner, names[0])
        columns = {name: kind.columns.get(name, UNKNOWN) for name in names}
        chosen = ast.Subscript(owner.node, py.list_of(map(py.constant, names)))
        return Py(chosen, replace(kind, columns=columns, is_closed=True, is_unshared=False))
    if kind.is_tibble:
        drop.setdefault("drop", py.constant(False))
    indexes = [index(t, x) for x in given]
    key = indexes[0].node if len(indexes) == 1 else ast.Tuple([each.node for each in indexes])
    result = ast.Subscript(py.of_r("at", owner.node, **drop), key)
    if (
        kind.is_tibble and len(given) == 2 and not isinstance(given[0], Empty)
    ):  # it has no row names
        return Py(
            py.of_r("set_rownames", result, value=py.constant(None)),
            _part_of(kind, given, indexes, bool(drop)),
        )
    return Py(result, _part_of(kind, given, indexes, bool(drop)))


def _refuse_formula(owner: Py) -> None:
    if owner.kind.shape == "formula":
        raise Gap("A formula has no parts here. Use all.vars() or as.character().")


def unnamed(t: Translator, node: Node, is_operand: bool = False) -> Py:
    """A value whose names will be dropped, written so that pandas makes fewer Series."""
    node = without_parentheses(node)
    if not isinstance(node, Call) or t.scope.find(node.function):
        return t.value(node)
    if node.function in ARITHMETIC:
        return arithmetic(t, node, lambda part: unnamed(t, part, True))
    value = t.value(node)
    if is_operand and node.function == "predict" and value.kind.shape == "vector":
        return t.exact(value._replace(kind=replace(value.kind, is_column=True)))
    match value.node:  # `d$x[i]` is `d[i, "x"]`
        case ast.Subscript(
            ast.Call(_, [ast.Attribute(ast.Subscript(data, ast.Constant() as name), "values")]), row
        ) if node.function == "[" and value.kind.shape == "scalar":
            return value._replace(node=ast.Subscript(py.of_r("at", data), ast.Tuple([row, name])))
    return value


def _literal_strings(node: Node) -> list[str] | None:
    items = node.arguments if is_call(node, "c") and not node.keywords else (node,)
    strings = [item.value for item in items if isinstance(item, String)]
    return strings if len(strings) == len(items) else None


def index(t: Translator, node: Node, in_brackets: bool = True) -> Py:
    """An index of `r.at`, or of `r.put`, where there are no slices."""
    if isinstance(node, Empty):
        return Py(ast.Slice() if in_brackets else py.constant(...))
    value = listed(t, node)
    if (
        in_brackets
        and is_call(node, ":")
        and isinstance(value.node, ast.Call)
        and value.kind.shape == "vector"
    ):
        return value._replace(node=ast.Slice(*value.node.args))
    return value


def _part_of(whole: Kind, given: Sequence[Node], indexes: Sequence[Py], keeps_shape: bool) -> Kind:
    is_one = [
        each.kind.shape == "scalar" and (each.kind.is_positive or each.kind.element == "text")
        for each in indexes
    ]
    if whole.shape == "vector" and len(given) == 1:
        if is_one[0] and whole.is_number and (whole.is_bare or whole.element == "double"):
            return Kind("scalar", whole.element, is_bare=whole.is_bare)
        return Kind("vector", whole.element, is_bare=whole.is_bare)
    if whole.shape == "matrix" and len(given) == 2 and any(is_one) and not keeps_shape:
        return Kind("vector", whole.element)
    if whole.shape != "frame":
        return Kind("list") if whole.shape == "list" else UNKNOWN
    rows = whole if len(given) == 1 or isinstance(given[0], Empty) else whole.with_other_rows()
    columns = given[-1]
    if is_call(columns, "c") and len(columns.arguments) == 1:
        columns = columns.arguments[0]
    if len(given) == 2 and isinstance(columns, Empty):
        return (
            UNKNOWN
            if whole.is_closed and len(whole.columns) == 1 and not keeps_shape
            else replace(rows, is_unshared=True)
        )
    if len(given) == 1 and indexes[0].kind.shape in (None, "matrix"):
        return UNKNOWN
    is_several = (
        is_call(columns, "c")
        and len(columns.arguments) > 1
        and indexes[-1].kind.element != "logical"
        and all(isinstance(x, Number | String) or is_call(x, ":") for x in columns.arguments)
    )
    is_range = (
        is_call(columns, ":")
        and all(isinstance(x, Number) for x in columns.arguments)
        and len(set(columns.arguments)) == 2
    )
    is_wide = (
        is_call(columns, "-")
        and len(columns.arguments) == 1
        and whole.is_closed
        and len(whole.columns) > 2 + len(getattr(columns.arguments[0], "arguments", ()))
        and not any(is_call(x, ":") or isinstance(x, Name) for x in walk(columns))
    )
    if len(given) == 1 or keeps_shape or is_several or is_range or is_wide:
        return frame(rows=rows.rows, is_tibble=whole.is_tibble)
    return vector(None, rows.rows) if is_one[-1] and isinstance(given[0], Empty) else UNKNOWN
