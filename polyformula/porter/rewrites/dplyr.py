"""dplyr's verbs as pandas' methods.

pandas keeps the labels of the rows that it moves, where dplyr counts anew. So `loc` and
`sort_values` are also tried together with the stages after them, if the last counts them anyway.
"""

import ast
import copy
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from polyformula.calls.registry import find_function
from polyformula.porter.rewrites.conditions import is_frame
from polyformula.porter.rewrites.patterns import Proposal, Terms, always, never, proposing
from polyformula.porter.translation import python as py
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name

_MOVING = ("filter", "arrange", "drop_na")
_COUNTING = ("group_by", "summarise", "summarize", "count", "as_tibble")
_SUMMARIES = {"sd": "std", **{x: x for x in ("mean", "median", "var", "sum", "min", "max")}}


class Stage(NamedTuple):
    verb: str
    data: ast.expr
    given: list[ast.expr]
    named: dict[str, ast.expr]

    @property
    def names(self) -> ast.expr | None:
        """The columns that it is given, if it is given only their names."""
        if not self.given or not all(isinstance(x, ast.Constant) for x in self.given):
            return None
        return py.list_of(self.given) if self.given[1:] else self.given[0]


def _stage(node: ast.expr) -> Stage | None:
    match node:
        case ast.Call(
            ast.Attribute(data, "pipe"), [ast.Attribute(_, verb), *given], keywords
        ) | ast.Call(ast.Attribute(ast.Name("r"), verb), [data, *given], keywords):
            stage = Stage(verb, data, given, {x.arg or "_": x.value for x in keywords})
        case _:
            return None
    match given:  # names that might have been variables, or that are all left out
        case [ast.Call(ast.Attribute(_, "selection"), [ast.Constant(str(source)), *_])]:
            listing: Any = parse(f"c({source})")
            items = listing.arguments
            if verb == "select" and all(isinstance(x, Call) and x.function == "-" for x in items):
                items, stage = [x.arguments[0] for x in items], stage._replace(verb="drop")
            names = [py.constant(x.name) for x in items if isinstance(x, Name)]
            if len(names) == len(items) and not listing.keywords:
                return stage._replace(given=[*names])
            if len(names) == len(items) and all(listing.keywords):
                return stage._replace(given=[], named=dict(zip(listing.keywords, names)))
    return stage


def _in_pandas(stage: Stage) -> ast.expr | None:
    verb, data, given, named = stage
    match verb, given, named:
        case _ if any(key[0] == "_" for key in named):
            return None
        case "mutate" | "transform", [], _:
            return py.method(data, "assign", **named)
        case "rename", [], _ if all(isinstance(x, ast.Constant) for x in named.values()):
            pairs = ast.Dict([*named.values()], [*map(py.constant, named)])
            return py.method(data, "rename", columns=pairs)
        case "arrange", _, _ if stage.names:
            return py.method(data, "sort_values", stage.names, **named, kind=py.constant("stable"))
        case _ if named:
            return None
        case "subset", [ast.Lambda(own, test)], _ if isinstance(data, ast.Name):
            for name in ast.walk(test := copy.deepcopy(test)):
                if isinstance(name, ast.Name) and name.id == own.args[0].arg:
                    name.id = data.id
            return ast.Subscript(data, test)
        case "filter" | "subset", [test], _:
            return ast.Subscript(ast.Attribute(data, "loc"), test)
        case "select", _, _ if stage.names:
            return ast.Subscript(data, py.list_of(given))
        case "drop", _, _ if stage.names:
            return py.method(data, "drop", columns=stage.names)
        case "drop_na", _, _ if stage.names or not given:
            return py.method(data, "dropna", **({"subset": stage.names} if stage.names else {}))
    return None


def _is_pure(node: ast.AST) -> bool:
    """Whether it can be computed twice: it calls only functions of ours that do nothing else."""
    called = (x.func for x in ast.walk(node) if isinstance(x, ast.Call))
    names = {getattr(x, "attr", getattr(x, "id", "")) for x in called} - {"get"}
    found = map(find_function, names)
    return all(f and not (f.effects or re.search("Callable|FUN", str(f.signature))) for f in found)


def _reads_columns_only(node: ast.AST) -> bool:
    """A value from outside may have labels, by which pandas would pair it with other rows."""
    called = {id(x.func) for x in ast.walk(node) if isinstance(x, ast.Call)}
    own = {"r", *(x.arg for x in ast.walk(node) if isinstance(x, ast.arg))}
    return all(x.id in own or id(x) in called for x in ast.walk(node) if isinstance(x, ast.Name))


def _is_ungrouped(frame: Any, *functions: object) -> bool:
    return is_frame(frame) and not (frame.attrs.get("tibble") or "tibble.rowwise" in frame.attrs)


def _chain(node: ast.Call, is_alone: bool) -> Proposal | None:
    """This stage in pandas and, unless `is_alone`, the ones before it."""
    if (last := _stage(node)) is None:
        return None
    stages, counts = [last], not is_alone and last.verb in _COUNTING
    while not is_alone and (stage := _stage(stages[0].data)) and _in_pandas(stage):
        stages.insert(0, stage)
    moves = any(x.verb in _MOVING for x in stages)
    holes = [x for stage in stages for x in (*stage.given, *stage.named.values())]
    holes = [x for x in holes if not isinstance(x, ast.Constant | ast.List)]
    is_gain = (is_alone or moves and stages[1:]) and (counts or _in_pandas(last))
    if not (is_gain and all(map(_is_pure, holes))):
        return None

    def build(parts: Sequence[ast.expr]) -> Any:
        made: Any = parts[0]
        filled = dict(zip(map(id, holes), parts[1:]))
        for stage in stages:
            given = [filled.get(id(x), x) for x in stage.given]
            named = {key: filled.get(id(x), x) for key, x in stage.named.items()}
            in_pandas = _in_pandas(Stage(stage.verb, made, given, named))
            made = in_pandas or _piped(made, stage.verb, *given, **named)
        return made

    def sturdy(frame: Any, *functions: object) -> bool:
        """Other data may lose or move rows where this did not."""
        may_move = moves or last.verb == "subset" and "tibble" in frame.attrs
        are_kept = frame.index.dtype.kind not in "iu" or not may_move
        return (counts or are_kept) and all(map(_reads_columns_only, holes))

    terms = Terms(_is_ungrouped, sturdy, runs_functions=True)
    return Proposal([stages[0].data, *holes], build, terms)


def _piped(data: ast.expr, verb: str, /, *given: ast.expr, **named: ast.expr) -> ast.expr:
    return py.method(data, "pipe", ast.Attribute(py.name("r"), verb), *given, **named)


def _aggregated(node: ast.Call, keeps_missing: bool) -> Proposal | None:
    """`group_by` and `summarise` as `groupby` and `agg`, which skips missing values."""
    last = _stage(node)
    if not (last and last.verb.startswith("summari") and (first := _stage(last.data))):
        return None
    if first.verb != "group_by" or not (by := first.names) or first.named or last.given:
        return None
    columns, skips = {}, True
    for name, function in last.named.items():
        match function:
            case ast.Attribute(ast.Name("r"), "n") if name != "_":
                columns[name] = ast.Tuple([first.given[0], py.constant("size")])
            case ast.Lambda(
                _,
                ast.Call(
                    ast.Attribute(_, f), [ast.Subscript(ast.Name(), ast.Constant() as x)], settings
                ),
            ) if f in _SUMMARIES:
                columns[name] = ast.Tuple([x, py.constant(_SUMMARIES[f])])
                skips &= [*map(ast.unparse, settings)] == ["na_rm=True"] and f not in ("min", "max")
            case _ if name != "_groups":
                return None
    flags = dict.fromkeys(["as_index", "dropna"][: 1 + keeps_missing], py.constant(False))

    def build(parts: Sequence[ast.expr]) -> ast.expr:
        grouped = py.method(parts[0], "groupby", by, **flags)
        return _piped(py.method(grouped, "agg", **columns), "as_tibble")

    terms = Terms(sturdy=always if skips and keeps_missing else never, rounds=True)
    return Proposal([first.data], build, terms)


for choice in (False, True):
    proposing(ast.Call)(partial(_aggregated, keeps_missing=choice))
for choice in (False, True):
    proposing(ast.Call)(partial(_chain, is_alone=choice))


@proposing(ast.Call)
def piped_to_function(node: ast.Call) -> Proposal | None:
    """`(lambda _: lm(..., data=_))(d)` as `d.pipe(lambda _: lm(..., data=_))`."""
    if not (isinstance(node.func, ast.Lambda) and len(node.args) == 1) or node.keywords:
        return None
    terms = Terms(lambda _, x: is_frame(x), always, is_proved=True)
    return Proposal([node.func, *node.args], lambda x: py.method(x[1], "pipe", x[0]), terms)
