"""dplyr's verbs as pandas' methods.

pandas keeps the labels of the rows that it moves, where dplyr counts anew. So `loc` and
`sort_values` are tried together with the stages after them, of which one may count the rows anyway.
"""

import ast
import copy
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from polyformula.calls.registry import find_function
from polyformula.porter.rewrites.dplyr_columns import mark
from polyformula.porter.rewrites.kinds import is_frame
from polyformula.porter.rewrites.patterns import Proposal, Terms, always, never, proposing
from polyformula.porter.translation import python as py
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, walk

_MOVING = ("filter", "arrange", "drop_na", "distinct")
_COUNTING = ("group_by", "summarise", "count", "as_tibble", "slice_head", "slice_max", "slice_min")
_SUMMARIES = {"sd": "std", **{x: x for x in ("mean", "median", "var", "sum", "min", "max")}}


class Stage(NamedTuple):
    verb: str
    data: ast.expr
    given: list[ast.expr]
    named: dict[str, ast.expr]


def _stage(node: ast.expr) -> Stage | None:
    match node:
        case ast.Call(
            ast.Attribute(data, "pipe"), [ast.Attribute(ast.Name("r"), verb), *given], named
        ) | ast.Call(ast.Attribute(ast.Name("r"), verb), [data, *given], named):
            return Stage(verb, data, given, {x.arg or "_": x.value for x in named})
    return None


def _is_pure(node: ast.AST) -> bool:
    """Whether it can be computed twice: it calls only functions of ours that do nothing else."""
    for call in (x.func for x in ast.walk(node) if isinstance(x, ast.Call)):
        name = call.attr if isinstance(call, ast.Attribute) else getattr(call, "id", "?")
        function = find_function(name)
        if name not in ("get", "pipe") and (
            function is None
            or function.effects
            or "Callable" in str(function.signature)
            or "FUN" in function.signature.parameters
        ):
            return False
    return not any(isinstance(x, ast.Attribute) and "sample" in x.attr for x in ast.walk(node))


def _reads_columns_only(node: ast.AST) -> bool:
    """A value from outside may have labels, by which pandas would pair it with other rows."""
    called = {id(x.func) for x in ast.walk(node) if isinstance(x, ast.Call)}
    own = {"r", *(x.arg for x in ast.walk(node) if isinstance(x, ast.arg))}
    return all(x.id in own or id(x) in called for x in ast.walk(node) if isinstance(x, ast.Name))


def _selected(data: ast.expr, source: str) -> ast.expr | None:
    items = parse(f"c({source})")
    names = [py.constant(x.name) for x in walk(items) if isinstance(x, Name)]
    signs = [x.function for x in walk(items) if isinstance(x, Call) and x.function != "c"]
    if not signs:
        return ast.Subscript(data, py.list_of(names))
    return (
        py.method(data, "drop", columns=py.list_of(names)) if {*signs} == {"-"} and names else None
    )


def _in_pandas(stage: Stage) -> ast.expr | None:
    verb, data, given, named = stage
    names = py.list_of(given)
    are_names = bool(given) and all(isinstance(x, ast.Constant) for x in given)
    if any(key[0] == "_" for key in named):
        return None
    match verb, given, list(named):
        case "mutate" | "transform", [], _:
            return py.method(data, "assign", **named)
        case "subset", [ast.Lambda(own, test)], [] if isinstance(data, ast.Name):
            return ast.Subscript(data, _with_frame(test, own.args[0].arg, data))
        case "filter" | "subset", [_, *_], []:
            for test in given:
                data = ast.Subscript(ast.Attribute(data, "loc"), test)
            return data
        case "select", _, [] if are_names:
            return ast.Subscript(data, names)
        case "select", [ast.List() as names], []:
            return ast.Subscript(data, names)
        case "select", [ast.Call(_, [ast.Constant(str(source)), *_])], []:
            return _selected(data, source)
        case "rename", [], _ if all(isinstance(x, ast.Constant) for x in named.values()):
            columns = ast.Dict([*named.values()], list(map(py.constant, named)))
            return py.method(data, "rename", columns=columns)
        case "arrange", _, _ if are_names:
            by = names if given[1:] else given[0]
            return py.method(data, "sort_values", by, **named, kind=py.constant("stable"))
        case "drop_na", _, [] if are_names or not given:
            return py.method(data, "dropna", **({"subset": names} if given else {}))
        case "distinct", [], []:
            return py.method(data, "drop_duplicates")
    return None


def _with_frame(test: ast.expr, parameter: str, frame: ast.Name) -> ast.expr:
    test = copy.deepcopy(test)
    for name in ast.walk(test):
        if isinstance(name, ast.Name) and name.id == parameter:
            name.id = frame.id
    return test


def _is_ungrouped(frame: object, *functions: object) -> bool:
    return is_frame(frame) and not (frame.attrs.get("tibble") or "tibble.rowwise" in frame.attrs)


def _chain(node: ast.Call, is_alone: bool) -> Proposal | None:
    """This stage in pandas and, unless `is_alone`, the ones before it."""
    last = _stage(node)
    if last is None:
        return None
    if last.verb in ("filter", "subset", "mutate", "transform"):
        for function in (*last.given, *last.named.values()):
            if isinstance(function, ast.Lambda):
                mark(function.body, "condition" if last.verb in ("filter", "subset") else "column")
    stages = [last]
    while not is_alone and (stage := _stage(stages[0].data)) and _in_pandas(stage):
        stages.insert(0, stage)
    is_kept = not is_alone and last.verb in _COUNTING
    is_worth_it = is_alone or any(x.verb in _MOVING for x in stages[:-1])
    values = [x for stage in stages for x in (*stage.given, *stage.named.values())]
    if not (is_worth_it and (is_kept or _in_pandas(last)) and all(map(_is_pure, values))):
        return None
    holes = [
        stages[0].data,
        *(x for x in values if not isinstance(x, ast.Constant | ast.List | ast.Call)),
    ]

    def build(parts: Sequence[ast.expr]) -> ast.expr | None:
        made, filled = parts[0], dict(zip(map(id, holes), parts))
        for stage in stages:
            given = [filled.get(id(x), x) for x in stage.given]
            named = {key: filled.get(id(x), x) for key, x in stage.named.items()}
            if is_kept and stage is last:
                return py.method(
                    made, "pipe", ast.Attribute(py.name("r"), stage.verb), *given, **named
                )
            made = _in_pandas(Stage(stage.verb, made, given, named))
        return made

    is_sturdy = all(_reads_columns_only(x) for x in values if isinstance(x, ast.Lambda))
    return Proposal(
        holes, build, Terms(_is_ungrouped, always if is_sturdy else never, runs_functions=True)
    )


proposing(ast.Call)(partial(_chain, is_alone=False))
proposing(ast.Call)(partial(_chain, is_alone=True))


def _aggregated(node: ast.Call, keeps_missing: bool) -> Proposal | None:
    """`group_by` and `summarise` as `groupby` and `agg`, which skips missing values."""
    last = _stage(node)
    first = last and _stage(last.data)
    if not (
        last
        and first
        and (first.verb, last.verb) in (("group_by", "summarise"), ("group_by", "summarize"))
    ):
        return None
    if (
        last.given
        or first.named
        or not first.given
        or not all(isinstance(x, ast.Constant) for x in first.given)
    ):
        return None
    columns, skips = {}, True
    for name, function in last.named.items():
        match function:
            case ast.Attribute(ast.Name("r"), "n"):
                columns[name] = ast.Tuple([first.given[0], py.constant("size")])
            case ast.Lambda(
                _,
                ast.Call(
                    ast.Attribute(ast.Name("r"), f) | ast.Name(f),
                    [ast.Subscript(ast.Name(), ast.Constant() as x)],
                    settings,
                ),
            ) if f in _SUMMARIES and name.isidentifier():
                columns[name] = ast.Tuple([x, py.constant(_SUMMARIES[f])])
                skips &= list(map(ast.unparse, settings)) == ["na_rm=True"] and f not in (
                    "min",
                    "max",
                )
            case _ if name != "_groups":
                return None
    by = py.list_of(first.given) if first.given[1:] else first.given[0]
    flags = dict.fromkeys(["as_index", "dropna"][: 1 + keeps_missing], py.constant(False))

    def build(parts: Sequence[ast.expr]) -> ast.expr:
        table = py.method(py.method(parts[0], "groupby", by, **flags), "agg", **columns)
        return py.method(table, "pipe", ast.Attribute(py.name("r"), "as_tibble"))

    return Proposal(
        [first.data], build, Terms(sturdy=always if skips and keeps_missing else never, rounds=True)
    )


proposing(ast.Call)(partial(_aggregated, keeps_missing=False))
proposing(ast.Call)(partial(_aggregated, keeps_missing=True))


@proposing(ast.Call)
def piped_to_function(node: ast.Call) -> Proposal | None:
    """`(lambda _: lm(..., data=_))(d)` as `d.pipe(lambda _: lm(..., data=_))`."""
    if not (isinstance(node.func, ast.Lambda) and len(node.args) == 1):
        return None
    terms = Terms(lambda _, x: is_frame(x), always, is_proved=True)
    return Proposal([node.func, *node.args], lambda x: py.method(x[1], "pipe", x[0]), terms)
