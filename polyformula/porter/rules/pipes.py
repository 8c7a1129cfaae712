"""R's two pipes, as plain calls."""

from dataclasses import replace
from typing import cast

from polyformula.porter.translation.names import is_call, keyed, literal_name, with_arguments
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, Node, walk

DOT = Name(".")


@rule("%$%")
def exposed(t: Translator, node: Call) -> Node:
    return _assigned_back(node) or Call("with", node.arguments, span=node.span)


@rule("%<>%")
def piped_back(t: Translator, node: Call) -> Node:
    return cast(Call, _assigned_back(node))


def _assigned_back(node: Node) -> Call | None:
    """A chain that starts with `%<>%` assigns the value of its last stage."""
    if is_call(node, "%<>%"):
        return Call("<-", (node.arguments[0], replace(node, function="%>%")), span=node.span)
    if is_call(node, "%>%", "%T>%", "%$%") and (start := _assigned_back(node.arguments[0])):
        target, earlier = start.arguments
        whole = replace(node, arguments=(earlier, *node.arguments[1:]))
        return Call("<-", (target, whole), span=node.span)
    return None


@rule("%>%", "|>", "%T>%")
def unpiped(t: Translator, node: Call) -> Node:
    """`x |> f(y)` as `f(x, y)`; with a placeholder among the arguments, `x` goes there."""
    if assignment := _assigned_back(node):
        return assignment
    given, stage = node.arguments
    if is_call(stage, "::") or isinstance(stage, Name):
        package, function = stage.arguments if isinstance(stage, Call) else (None, stage)
        stage = Call(str(literal_name(function)), (), (), literal_name(package), span=stage.span)
    if is_call(stage, "("):
        stage = Call("()", (stage,), span=stage.span)
    if node.function == "%T>%" or not isinstance(stage, Call) or stage.function == "function":
        raise Gap("This form of the pipe is not ported. Write it as a plain call.")
    hole, arguments = Name("_" if node.function == "|>" else "."), keyed(stage)
    has_hole = hole in stage.arguments or (hole != DOT and hole in walk(stage))
    if not (has_hole or stage.function == "{"):
        arguments.insert(stage.function == "()", (None, hole))
    stage, uses = with_arguments(stage, arguments), list[Node]()
    filled = with_hole(stage, hole, given, uses)
    if hole == DOT and _shows_argument(stage):
        return Call("()", (function_of_dot(stage), given), span=node.span)
    if len(uses) > 1 and not isinstance(given, Name):
        t.run(given, variable := t.temporary("piped"))
        return with_hole(stage, hole, Name(variable), [])
    return filled


def with_hole(node: Node, hole: Name, value: Node, uses: list[Node]) -> Node:
    """The node with a value for the placeholder. Formulas, later stages and `do` have their own."""
    if node == hole:
        uses.append(node)
        return value
    if not isinstance(node, Call) or node.function in ("~", "funs"):
        return node
    if node.function == "function" and hole.name in node.keywords:
        return node
    reached = 1 if node.function in ("%>%", "do") else len(node.arguments)
    parts = [(key, with_hole(x, hole, value, uses)) for key, x in keyed(node)[:reached]]
    return with_arguments(node, parts + keyed(node)[reached:])


def _shows_argument(stage: Call) -> bool:
    """Whether R's print of the result may name its data, which magrittr calls `.`."""
    is_model = any(is_call(x, "~") and len(x.arguments) == 2 for x in stage.arguments)
    return is_model or stage.function == "table" or stage.function.endswith(".test")


def function_of_dot(body: Node) -> Call:
    return Call("function", (Empty(), body), (".", None))
