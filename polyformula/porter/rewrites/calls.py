"""Prints, literal vectors, and the arguments that only some values need."""

import ast
from collections.abc import Sequence
from typing import Any

import numpy as np

from polyformula.porter.rewrites.conditions import is_number
from polyformula.porter.rewrites.patterns import Proposal, Terms, always, proposing, rewrite
from polyformula.porter.translation import python as py
from polyformula.reports.report import Report


def _is_shown(x: Any) -> bool:
    return callable(getattr(type(x), "show", None)) and not hasattr(x, "savefig")


def _ends_its_line(x: Any) -> bool:
    return isinstance(x, Report) and x.render()[-1:] == "\n"


rewrite("rprint(X)", "X.show()", when=_is_shown, sturdy=always, is_proved=True)
rewrite("rprint(X)", "print(X)", when=_ends_its_line, sturdy=always, is_proved=True)
rewrite("r.autoprint(X)", "X", when=lambda x: x is None, is_proved=True)
rewrite("r.autoprint(X)", "r.rprint(X)", when=lambda x: x is not None, is_proved=True)

rewrite('r.attr(X, "levels")', "r.levels(X)", sturdy=lambda x: x.dtype == "category")
rewrite("r.colon(A, B)", "r.seq(A, B)", when=lambda *x: all(map(is_number, x)), sturdy=always)
rewrite("r.attached(NAME, otherwise=D)", "D", sturdy=always)
rewrite("r.attached(NAME, otherwise=D)", "r.attached(NAME)", sturdy=always)
rewrite("r.named(NAME, X, variable=True)", "X", sturdy=always, is_view=True)


@proposing(ast.Call)
def as_list(node: ast.Call) -> Proposal | None:
    """`r.c(1, 2)` as `[1, 2]`, for an argument or a loop. It holds integers where R has doubles."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("r"), "c"), [_, _, *_] as items, []):
            are_numbers = all(py.literal_number(x) is not None for x in items)
            kinds = {type(x.value) if isinstance(x, ast.Constant) else None for x in items}
            is_typed = are_numbers or kinds in ({str}, {bool})
            if is_typed and hasattr(node, "is_argument"):
                terms = Terms(sturdy=always, is_view=True)
                return Proposal([], lambda _: py.list_of(items), terms)
    return None


_NEEDLESS = {  # a keyword that the careful form adds, and the terms on which it can go
    ("data_frame", "check_names"): Terms(sturdy=lambda *x: all(np.ndim(each) < 2 for each in x)),
    ("abline", "strict"): Terms(sturdy=always, compared=bool),  # it would have raised
}


@proposing(ast.Call)
def without_keyword(node: ast.Call) -> Proposal | None:
    last = node.keywords[-1].arg if node.keywords else None
    terms = _NEEDLESS.get((getattr(node.func, "id", getattr(node.func, "attr", "")), last or ""))
    if terms is None or any(isinstance(x, ast.Starred) for x in node.args):
        return None
    count, kept = len(node.args), node.keywords[:-1]

    def build(parts: Sequence[ast.expr]) -> ast.expr:
        named = [ast.keyword(x.arg, value) for x, value in zip(kept, parts[count:])]
        return ast.Call(node.func, list(parts[:count]), named)

    return Proposal([*node.args, *(x.value for x in kept)], build, terms)
