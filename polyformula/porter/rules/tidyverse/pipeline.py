"""A chain of pandas' methods, which dplyr's verbs lengthen one at a time."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from polyformula.calls.registry import required_function
from polyformula.functions.tidyverse.groups import Computation
from polyformula.functions.tidyverse.selection import Selection
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.rules.tidyverse.columns import in_columns, literal_names, selection, strings
from polyformula.porter.rules.tidyverse.grouping import groups_of, unknown_groups
from polyformula.porter.rules.variables import shared
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import UNKNOWN, Kind
from polyformula.porter.translation.names import with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator
from polyformula.syntax.tree import Call, Name, Node

Given: TypeAlias = list[tuple[str | None, Node]]  # arguments, each with its keyword


class Pipeline:
    """pandas keeps row labels where dplyr counts anew. That is put right once, at the end."""

    def __init__(self, t: Translator, source: Node):
        data = shared(t, source)
        self.t, self.node, self.ending = t, data.node, None
        match data.node:
            case ast.Call(
                ast.Attribute(inner, "pipe"),
                [ast.Attribute(ast.Name("r"), "renumber" | "as_tibble" as ending)],
                [],
            ):
                self.node, self.ending = inner, ending
        if data.kind.shape not in ("frame", None):
            self.node = py.of_r("as_data_frame", self.node)
        kind = data.kind if data.kind.shape == "frame" else Kind("frame")
        rows = object() if self.ending or kind.rows is None else kind.rows
        self.kind = replace(kind, rows=rows, groups=groups_of(t, source, data.kind))
        self.by: tuple[str, ...] | None = None  # the groups of `.by`, which last for one verb

    def result(self) -> Py:
        if self.ending:
            self.pipe(self.ending)
        is_copy = isinstance(self.node, ast.Call) and self.kind.is_unshared
        is_tibble = self.kind.is_tibble or bool(self.kind.groups)
        rows = object() if self.ending else self.kind.rows
        return Py(
            self.node, replace(self.kind, rows=rows, is_tibble=is_tibble, is_unshared=is_copy)
        )

    @property
    def groups(self) -> tuple[str, ...]:
        if self.by is None and self.kind.groups is None:
            raise unknown_groups()
        return self.by if self.by is not None else self.kind.groups or ()

    def names(self, nodes: Sequence[Node]) -> list[str]:
        names = literal_names(self.t, nodes, self.kind)
        if names is None:
            raise Gap("Only columns that are listed by name are ported here.")
        return names

    def update(self, **facts: Any) -> None:
        self.kind = replace(self.kind, **facts)

    def keep(self, names: Iterable[str], is_closed: bool = True) -> None:
        """Note that the frame has these columns now."""
        columns = {name: self.kind.columns.get(name, UNKNOWN) for name in names}
        self.update(columns=columns, is_closed=is_closed)

    def call(self, method: str, /, *arguments: ast.expr, **named: ast.expr) -> None:
        self.node = py.method(self.node, method, *arguments, **named)
        self.update(is_unshared=method not in ("dropna", "drop_duplicates"))

    def pipe(self, function: str, /, *arguments: ast.expr, **named: ast.expr) -> None:
        self.call("pipe", ast.Attribute(py.name("r"), function), *arguments, **named)

    def index(self, key: ast.expr, by: str | None = None) -> None:
        self.node = ast.Subscript(ast.Attribute(self.node, by) if by else self.node, key)
        self.update(is_unshared=False)

    def moved(self, is_renumbered: bool = False) -> None:
        """Note that the rows are other ones, or in another order."""
        if self.ending != "as_tibble":
            self.ending = None if is_renumbered else "renumber"
        self.update(rows=object())

    def split(self, **more: bool) -> None:
        """pandas' `groupby`, told to treat missing keys and unused levels as dplyr does."""
        keys, settings = self.groups, dict(more)
        kinds = [self.kind.columns.get(key, UNKNOWN) for key in keys]
        if self.by:
            settings["sort"] = False
        if not all(kind.is_complete for kind in kinds):
            settings["dropna"] = False
        if any(kind.element in ("factor", None) for kind in kinds):
            settings["observed"] = True
        if keys:
            by = strings(keys) if len(keys) > 1 else py.constant(keys[0])
            self.call("groupby", by, **{key: py.constant(x) for key, x in settings.items()})
            self.update(rows=object())

    def run(self, name: str, given: Given, is_grouped: bool = False) -> None:
        """Our function of this name. Its annotations say which arguments speak of columns."""
        t, function = self.t, required_function(name)
        call = with_arguments(Call(name, ()), [(None, Name("NULL")), *given])
        if is_grouped:
            self.split()
        ready = {}
        for (_, node), owner in zip(given, matched(function, call)[1:]):
            if owner.annotation in (Selection, Selection | None):
                ready[owner.name] = selection(t, [node], self.kind)
            elif owner.annotation in (Computation, Computation | None):
                ready[owner.name] = in_columns(t, node, self.kind)[0]
        made: Any = our_call(t, function, call, ready).node
        self.call("pipe", made.func, *made.args[1:])
        self.node.keywords = made.keywords  # type: ignore[attr-defined]
        self.moved(is_renumbered=True)
