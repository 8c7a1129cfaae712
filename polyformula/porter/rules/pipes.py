"""R's two pipes, as plain calls."""

import itertools
from collections.abc import Iterator

from polyformula.porter.translation.names import is_call, literal_name, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Destination, Translator, rule, statement_rule
from polyformula.syntax.tree import Call, Name, Node, replace_names


@rule("%>%", "|>", "%T>%")
def pipe(t: Translator, node: Call) -> Py:
    return t.value(unpiped(t, node))


@rule("%$%")
def exposed(t: Translator, node: Call) -> Py:
    return t.value(Call("with", node.arguments, span=node.span))


@statement_rule("%>%", "|>", "%T>%")
def pipe_statement(t: Translator, node: Call, use: Destination) -> None:
    t.run(unpiped(t, node), use)


def unpiped(t: Translator, node: Call) -> Node:
    """`x |> f(y)` as `f(x, y)`; with a placeholder among the arguments, `x` goes there."""
    given, stage = node.arguments
    if is_call(stage, "::") or isinstance(stage, Name):
        package, function = stage.arguments if isinstance(stage, Call) else (None, stage)
        return Call(
            str(literal_name(function)), (given,), (), literal_name(package), span=node.span
        )
    hole = Name("_" if node.function == "|>" else ".")
    if (
        node.function == "%T>%"
        or not isinstance(stage, Call)
        or stage.function in ("(", "function")
    ):
        raise Gap("This form of the pipe is not ported. Write it as a plain call.")
    uses = [x for argument in stage.arguments for x in _outside_formulas(argument) if x == hole]
    if len(uses) > (hole in stage.arguments) or stage.function == "{":
        if not isinstance(given, Name):
            t.run(given, variable := t.temporary("piped"))
            given = Name(variable)
        stage_arguments = [
            x
            if is_call(x, "~")
            else replace_names(x, lambda name, _: given if name == hole else name)
            for x in stage.arguments
        ]
    else:
        stage_arguments = [given if x == hole else x for x in stage.arguments]
    arguments = list(zip(stage.keywords or itertools.repeat(None), stage_arguments))
    is_placed = hole in stage.arguments or stage.function == "{" or (node.function == "|>" and uses)
    return with_arguments(stage, arguments if is_placed else [(None, given), *arguments])


def _outside_formulas(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call) and node.function != "~":
        for argument in node.arguments:
            yield from _outside_formulas(argument)
