"""The tidyverse's functions of vectors: ours of the same name, or their meaning in base R."""

import ast

from polyformula.calls.registry import required_function
from polyformula.porter.rules.arguments import by_parameter, matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.rules.operators import elementwise_kind, mask
from polyformula.porter.rules.tidyverse.columns import frame_in_hand, function_of, typed
from polyformula.porter.rules.tidyverse.packages import require_dplyr
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import Element, Kind, scalar, vector
from polyformula.porter.translation.known import draws
from polyformula.porter.translation.names import is_call, keyed, mentioned, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.parser import parse
from polyformula.syntax.script import parse_script
from polyformula.syntax.tree import Call, Name, Node, Number, String, walk

# Each call, with R's names and defaults for its arguments, and what it means.
_MEANINGS = {
    "between(x, left, right)": "x >= left & x <= right",
    "near(x, y, tol = 1.490116e-08)": "abs(x - y) < tol",
    "na_if(x, y)": "replace(x, which(x == y), NA)",
    "n_distinct(x, na.rm = FALSE)": "length(unique(if (na.rm) x[!is.na(x)] else x))",
    "first(x)": "x[1]",
    "last(x)": "rev(x)[1]",
    "nth(x, n)": "x[if (n < 0) length(x) + 1 + n else n]",
    "cummean(x)": "cumsum(x) / seq_along(x)",
    "dense_rank(x)": "match(min_rank(x), sort(unique(min_rank(x))))",
    "percent_rank(x)": "(min_rank(x) - 1) / (sum(!is.na(x)) - 1)",
    "ranks(x)": "rank(min_rank(x), na.last = 'keep', ties.method = 'first')",
    "if_any(.cols, .fns)": "Reduce('|', across(.cols, .fns))",
    "if_all(.cols, .fns)": "Reduce('&', across(.cols, .fns))",
    "keep(.x, .p)": "Filter(as_mapper(.p), .x)",
    "map(.x, .f)": "lapply(.x, as_mapper(.f))",
    "map_dbl(.x, .f)": "setNames(as.numeric(unlist(map(.x, .f))), names(.x))",
    "map_chr(.x, .f)": "unlist(map(.x, .f))",
    "map_lgl(.x, .f)": "unlist(map(.x, .f))",
    "str_detect(string, pattern)": "ifelse(is.na(string), NA, grepl(pattern, string))",
    "map_df(.x, .f, .id = NULL)": "bind_rows(map(.x, .f), .id = .id)",
    "map_dfr(.x, .f, .id = NULL)": "map_df(.x, .f, .id)",
    "rename_with(.data, .fn)": "setNames(.data, .fn(names(.data)))",
    "rename_all(.tbl, .funs)": "rename_with(.tbl, .funs)",
    "fct_drop(f)": "factor(f)",
    "fct_rev(f)": "fct_relevel(f, rev(levels(as.factor(f))))",
    "fct_inorder(f)": "fct_relevel(f, unique(f))",
    "fct_infreq(f)": "reorder(f, as.factor(f), length, decreasing = TRUE)",
    "fct_reorder(.f, .x, .fun = median, .desc = FALSE)": (
        "reorder(.f, .x, function(v) .fun(v[!is.na(v)]), decreasing = .desc)"
    ),
}
_HEADS = {head.partition("(")[0]: head for head in _MEANINGS}


@rule(*_HEADS)
def by_meaning(t: Translator, node: Call) -> Py:
    head = parse(_HEADS[node.function])
    defaults = {key or x.name: x if key else None for key, x in keyed(head)}  # type: ignore[arg-type, union-attr]
    given = defaults | by_parameter(node, *defaults)
    meaning = parse_script(_MEANINGS[_HEADS[node.function]]).statements[0]
    repeated = [x for key, x in given.items() if x and [*walk(meaning)].count(Name(key)) > 1]
    if None in given.values() or any(draws(name, True) for x in repeated for name in mentioned(x)):
        raise Gap(f"It is ported only as {_HEADS[node.function]}, of values that are not random.")
    if node.function in ("first", "last", "nth"):  # elsewhere it may be a frame's row
        frame_in_hand(t, node)
    return t.value(_filled(meaning, given))  # type: ignore[arg-type]


@rule("as_mapper")
def as_mapper(t: Translator, node: Call) -> Py:
    if isinstance(node.arguments[0], Number | String):
        raise Gap("Give a function, or a formula such as ~ .x[[1]].")
    return function_of(t, node.arguments[0])


def _filled(node: Node, given: dict[str, Node]) -> Node:
    """The meaning with the arguments in their places. The script's own functions have no say."""
    if not isinstance(node, Call):
        return given.get(node.name, node) if isinstance(node, Name) else node
    arguments = tuple(_filled(x, given) for x in node.arguments)
    if node.function == "if" and arguments[0] in [*map(Name, ("TRUE", "T", "FALSE", "F"))]:
        return arguments[1 if arguments[0].name[0] == "T" else 2]  # type: ignore[union-attr]
    if callee := given.get(node.function):
        if isinstance(callee, Name):
            return Call(callee.name, arguments)
        return Call("()", (Call("as_mapper", (callee,)), *arguments))
    return Call(
        node.function, arguments, node.keywords, "base" if node.function.isidentifier() else None
    )


@rule("n")
def group_size(t: Translator, node: Call) -> Py:
    length = py.name("len") if t.is_free("len") else t.imported("len", "builtins")
    return Py(py.call(length, frame_in_hand(t, node).node), scalar("integer", is_complete=True))


@rule("row_number")
def row_number(t: Translator, node: Call) -> Py:
    if node.arguments:
        return t.value(with_arguments(node, keyed(node), "ranks"))
    kind = vector("integer", frame_in_hand(t, node).kind.rows, is_complete=True)
    return Py(py.of_r("seq_len", group_size(t, node).node), kind)


_ELEMENTS: dict[str, Element | None] = {
    **dict.fromkeys(["if_else", "coalesce", "lag", "lead"]),
    **dict.fromkeys(["desc", "min_rank", "ntile"], "number"),
    **dict.fromkeys(["fct_relevel", "fct_recode", "fct_collapse"], "factor"),
}


@rule(*_ELEMENTS)
def by_row(t: Translator, node: Call) -> Py:
    """Each of these gives a plain array as long as its first argument."""
    require_dplyr(t, node)
    function = required_function(node.function)
    owners = [owner.name for owner in matched(function, node)]
    first = next(iter(function.signature.parameters))
    value = t.value(node.arguments[owners.index(first)])
    is_vector = value.kind.shape == "vector"
    kind = (
        vector(_ELEMENTS.get(node.function), value.kind.rows) if is_vector else Kind(is_bare=True)
    )
    return our_call(t, function, node, {first: value})._replace(kind=kind)


@rule("case_when", "case_match")
def cases(t: Translator, node: Call) -> Py:
    given = [x for key, x in keyed(node) if key != ".default"]
    subject, default = (
        node.function == "case_match" and given.pop(0),
        dict(keyed(node)).get(".default"),
    )
    if not all(is_call(x, "~") and len(x.arguments) == 2 for x in given):
        raise Gap(f"{node.function}() is ported only with formulas and .default.")
    pairs = [list(x.arguments) for x in given]  # type: ignore[union-attr]
    if len(pairs) > 1 and pairs[-1][0] in (Name("TRUE"), Name("T")):
        default = pairs.pop()[1]
    tests = [mask(t, Call("%in%", (subject, test)) if subject else test) for test, _ in pairs]
    values = [t.value(x) for x in [*(value for _, value in pairs), *([default] if default else [])]]
    arguments = [ast.Tuple([test.node, value.node]) for test, value in zip(tests, values)]
    made = py.of_r("case_when", *arguments, **({"default": values[-1].node} if default else {}))
    elements = {"number" if x.kind.is_number else x.kind.element for x in values}
    kind = elementwise_kind([x.kind for x in tests], elements.pop() if len(elements) == 1 else None)
    return Py(
        made, vector(kind.element, kind.rows) if kind.shape == "vector" else Kind(is_bare=True)
    )


@rule("recode")
def recode(t: Translator, node: Call) -> Py:
    require_dplyr(t, node)
    (_, source), *given = keyed(node) or [(None, Name("NULL"))]
    value, new = (
        t.value(source),
        {key or str(k): typed(t.plain(x), x) for k, (key, x) in enumerate(given, 1)},
    )
    if any(is_call(x, "!") for _, x in given):
        raise Gap("!!! is not ported. Write the values out.")
    named = {key[1:]: new.pop(key) for key in (".default", ".missing") if key in new}
    kind = vector(None, value.kind.rows) if value.kind.shape == "vector" else Kind(is_bare=True)
    return Py(py.of_r("recoded", value.node, py.dict_of(new), **named), kind)
