"""fixest's formulas, rewritten in the usual grammar."""

from dataclasses import replace

from polyformula.design.terms.terms import Terms, split_parts
from polyformula.errors import PolyformulaError
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number, chain


def in_parts(formula: Node) -> Call:
    """As `y ~ x | effects | endogenous | instruments`."""
    match formula:
        case Call("~", (Call("~", (response, right)), instruments)) if split_parts(right)[1:]:
            main, *effects, endogenous = split_parts(right)
            last = [_with_squares(endogenous), _with_squares(instruments)]
        case Call("~", (response, right)):
            (main, *effects), last = split_parts(right), []
        case _:
            raise PolyformulaError('A formula needs a response and a ~, as in "y ~ x | firm".')
    if len(effects) > 1:
        raise PolyformulaError("Write the formula as y ~ x | effects | endogenous ~ instruments.")
    effects = [_crossed(each) for each in effects] or [Number(0)] * bool(last)
    return Call("~", (response, chain("|", [_with_squares(main), *effects, *last])))


def effects_in(terms: Terms) -> dict[str, list[int]]:
    """Each one's variables, in the order written, which says what "cluster" means."""
    parts = split_parts(terms.formula.arguments[1])
    written = _by_name(parts[1]) if parts[1:] and not isinstance(parts[1], Number) else {}
    return {k: list(map(terms.variables.index, _operands(x, ":"))) for k, x in written.items()}


def clusters_in(choice: str) -> dict[str, Node]:
    match parse(choice):
        case Call("~", (right,) | (Name("cluster"), right)):
            return _by_name(_crossed(right))
    raise PolyformulaError(f'`vcov` takes a formula of clusters, such as "~ firm", not {choice!r}.')


def _by_name(terms: Node) -> dict[str, Node]:
    return {deparse(x).replace(":", "^"): x for x in _operands(terms, "+")}


def _with_squares(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    if node.function == "^" and tuple(map(type, node.arguments)) == (Name, Number):
        return Call("I", (node,))
    return replace(node, arguments=tuple(map(_with_squares, node.arguments)))


def _crossed(node: Node) -> Node:
    if isinstance(node, Call) and node.function in ("[", "[[", "*", "/", "-", "("):
        raise PolyformulaError("Effects and clusters are joined by + or ^. For slopes, use g:x.")
    if isinstance(node, Call) and node.function in ("+", "^"):
        return Call(node.function.replace("^", ":"), tuple(map(_crossed, node.arguments)))
    return node


def _operands(node: Node, operator: str) -> list[Node]:
    if not (isinstance(node, Call) and node.function == operator):
        return [node]
    return [x for each in node.arguments for x in _operands(each, operator)]
