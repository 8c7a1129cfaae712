"""Within a verb's `lambda d:`: which names are columns, and what it reads of an operator."""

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


def _lacks(frame: Any, name: Any, *_: object) -> bool:
    return hasattr(frame, "columns") and name not in frame


for careful in ("D.get(NAME, V)", "D[NAME] if NAME in D else V"):
    rewrite(careful, "D[NAME]", when=_has, sturdy=always, is_proved=True)
    rewrite(careful, "V", when=_lacks, sturdy=always, is_proved=True)


_OF_CONDITIONS = ("filter", "subset")
_OF_COLUMNS = ("mutate", "transmute", "transform", "tibble", "group_by", "count", "arrange")
_READ = {  # of a new column only the elements, and of a condition only where it is true
    "column": lambda x: to_python(vector_of(x, "x")),
    "condition": lambda x: truth(vector_of(x, "x")) == 1,
}


def _mark(node: ast.AST, reading: str) -> None:
    """Note how a verb reads the value. Each side of a condition's `&` or `|` is one too."""
    vars(node)["reading"] = reading
    match node, reading:
        case ast.BinOp(ast.Call(_, [left]), ast.BitAnd() | ast.BitOr(), right), "condition":
            _mark(left, reading)
            _mark(right, reading)


@proposing(ast.Call)
def mark_arguments(node: ast.Call) -> None:
    is_piped = getattr(node.func, "attr", "") == "pipe" and node.args
    verb = getattr(node.args[0] if is_piped else node.func, "attr", "")
    for argument in (*node.args, *(x.value for x in node.keywords)):
        if isinstance(argument, ast.Lambda) and verb in (*_OF_CONDITIONS, *_OF_COLUMNS):
            _mark(argument.body, "condition" if verb in _OF_CONDITIONS else "column")
        elif isinstance(argument, ast.Tuple) and verb == "case_when":
            _mark(argument.elts[0], "condition")


def _as_read(node: ast.AST, place: int) -> Proposal | None:
    """An operator's own rewrites, held only to what the verb reads of it."""
    if (reading := vars(node).pop("reading", None)) is None:
        return None
    found = next(itertools.islice(proposals(node), place, None), None)
    vars(node)["reading"] = reading
    if found is None:
        return None
    # NumPy's comparison with a missing value is false, and its row is dropped as in R.
    drops_missing = isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.NotEq)
    sturdy = always if drops_missing and reading == "condition" else found.terms.sturdy
    return found._replace(terms=replace(found.terms, compared=_READ[reading], sturdy=sturdy))


for kind, place in itertools.product((ast.BinOp, ast.Compare, ast.UnaryOp), range(3)):
    proposing(kind)(partial(_as_read, place=place))
