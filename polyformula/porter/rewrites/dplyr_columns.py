"""Within a verb's `lambda d:`: which names are columns, and operators whose labels do not matter."""

import ast
import itertools
from dataclasses import replace
from functools import partial
from typing import Any

from polyformula.functions.numbers.logic import truth
from polyformula.functions.tidyverse.vectors import vector_of
from polyformula.porter.rewrites.patterns import Proposal, always, proposals, proposing, rewrite
from polyformula.values.to_python import to_python


def _has(frame: Any, name: Any, *_: object) -> bool:
    return hasattr(frame, "columns") and name in frame


for careful in ("D.get(NAME, V)", "D[NAME] if NAME in D else V"):
    rewrite(careful, "D[NAME]", when=_has, sturdy=always, is_proved=True)
    rewrite(
        careful,
        "V",
        when=lambda d, x, _: hasattr(d, "columns") and x not in d,
        sturdy=always,
        is_proved=True,
    )


def mark_column(node: ast.AST | None) -> None:
    """A verb reads only the elements of a new column."""
    if node:
        node.compared = lambda x: to_python(vector_of(x, "x"))  # type: ignore[attr-defined]


def mark_condition(node: ast.AST | None) -> None:
    """Of a condition, and of each side of its `&` or `|`, only where it is true."""
    match node:
        case ast.BinOp(ast.Call(_, [left]), ast.BitAnd() | ast.BitOr(), right):
            mark_condition(left)
            mark_condition(right)
    if node:
        node.compared = lambda x: truth(vector_of(x, "x")) == 1  # type: ignore[attr-defined]
        node.is_condition = True  # type: ignore[attr-defined]


def _as_read(node: Any, place: int) -> Proposal | None:
    """An operator's own rewrites, held only to what the verb reads of it."""
    if (compared := vars(node).pop("compared", None)) is None:
        return None
    found = next(itertools.islice(proposals(node), place, None), None)
    node.compared = compared
    if found is None:
        return None
    # NumPy's comparison with a missing value is false, and its row is dropped as in R.
    drops_missing = isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.NotEq)
    sturdy = always if drops_missing and hasattr(node, "is_condition") else found.terms.sturdy
    return found._replace(terms=replace(found.terms, compared=compared, sturdy=sturdy))


for kind, place in itertools.product((ast.BinOp, ast.Compare, ast.UnaryOp), range(3)):
    proposing(kind)(partial(_as_read, place=place))
