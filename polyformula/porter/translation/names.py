"""Which names a script sets and reads, and what each is called in Python."""

import builtins
import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeGuard

from polyformula.calls.python_source import RENAMED
from polyformula.calls.registry import python_name, variable_spellings
from polyformula.errors import PolyformulaError
from polyformula.porter.translation.python import is_identifier
from polyformula.syntax.deparse import deparse_lines
from polyformula.syntax.tree import Call, Empty, Name, Node, String, walk

GAP = "<gap>"  # (reason, what it replaces): a call that earlier stages leave in a script
QUOTING = ("expression", "quote", "bquote")  # what they hold is not run
_PARTS = {
    "for": 3,
    **dict.fromkeys(["<-", "<<-", "%<>%", "%>%", "|>", "%T>%", "&&", "||", "$", "@", "::"], 2),
}


def is_call(node: object, *functions: str) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function in functions


def defines_function(node: Node) -> bool:
    return is_call(node, "<-") and is_call(node.arguments[1], "function")


def check_forms(whole: Node) -> None:
    """In backticks, R's own syntax can be called with any arguments, and then makes no sense."""
    for node in calls_in(whole):
        keys = [key for key in node.keywords if key]
        is_wrong = len(node.arguments) != _PARTS.get(node.function, len(node.arguments))
        if node.function == "function":
            is_wrong = len(set(keys)) != len(node.arguments) - 1
        if is_wrong or node.function.startswith("`"):
            error = PolyformulaError(f"This `{node.function}` has parts missing or repeated.")
            error.line = line_of(node)
            raise error


def without_parentheses(node: Node) -> Node:
    while is_call(node, "("):
        node = node.arguments[0]
    return node


def literal_name(node: Node | None) -> str | None:
    """The text of a name or of a string, which R takes alike in `library(x)` and `d$x`."""
    return node.name if isinstance(node, Name) else node.value if isinstance(node, String) else None


def target_of(node: Node) -> str | None:
    """The variable that an assignment to `node` changes: the `d` of `names(d)[2]`."""
    while isinstance(node, Call) and node.arguments:
        node = node.arguments[0]
    return literal_name(node)


def within(node: Node, *closed: str) -> Iterator[Node]:
    """As `walk`, but not into calls of the `closed` functions, nor into the names after `$`."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Call) and node.function not in closed:
            pending += node.arguments[:1] if node.function in ("$", "@") else node.arguments[::-1]


def in_this_function(node: Node) -> Iterator[Node]:
    return within(node, "function", "replicate", "within", "local")


def assigned(node: Node) -> list[str]:
    """The variables that running this sets, once for each place that sets one."""
    found = []
    for each in in_this_function(node):
        if is_call(each, "<-", "%<>%", "for") and each.arguments:
            found += [target_of(each.arguments[0])] * (1 + (each.function == "for"))
        elif is_call(each, "assign") and each.arguments and isinstance(each.arguments[0], String):
            found.append(each.arguments[0].value)
        elif is_call(each, "data"):
            found += [literal_name(x) for key, x in keyed(each) if not key]
    return [name for name in found if name]


def assigned_outside(node: Node) -> set[str]:
    """The variables that `<<-`, or `assign` with an environment, sets anywhere within."""
    by_name = (x.arguments[0] for x in calls_in(node, "assign") if x.arguments[2:])
    targets: list[Node] = [*calls_in(node, "<<-"), *(x for x in by_name if isinstance(x, String))]
    return {target_of(x) or "" for x in targets} - {""}


def function_name(node: Node) -> str | None:
    """The name in `f`, `"f"` or `package::f`."""
    return literal_name(node.arguments[1] if is_call(node, "::") else node)


def mentioned(node: Node) -> set[str]:
    """Every variable and function that is named within."""
    found = (x for x in within(node) if isinstance(x, Name | Call))
    return {x.name if isinstance(x, Name) else x.function for x in found}


def calls_in(node: Node, *functions: str) -> list[Call]:
    """The calls of these functions anywhere within, or all calls if none is named."""
    calls = (x for x in walk(node) if isinstance(x, Call))
    return [x for x in calls if not functions or x.function in functions]


def operands(node: Node) -> set[str]:
    """The names that are computed with, or that stand in a formula."""
    calls = calls_in(node, *"~+-*/^<>$", "<=", ">=")
    return {x.name for call in calls for x in call.arguments if isinstance(x, Name)}


def keyed(call: Call) -> list[tuple[str | None, Node]]:
    """Each argument with its keyword."""
    return list(zip(call.keywords or [None] * len(call.arguments), call.arguments))


def with_arguments(
    call: Call, arguments: Iterable[tuple[str | None, Node]], function: str | None = None
) -> Call:
    """A copy with other arguments, each given with its keyword, or of another function."""
    keys, nodes = [*zip(*arguments)] or ((), ())
    name, package = (function, None) if function else (call.function, call.package)
    return Call(name, nodes, keys if any(keys) else (), package, span=call.span)


def new_name(wanted: str, taken: set[str]) -> str:
    """This name, with a number if it is taken. It then is."""
    numbered = (f"{wanted}_{number}" for number in itertools.count(2))
    taken.add(found := next(x for x in itertools.chain([wanted], numbered) if x not in taken))
    return found


class PythonNames:
    """A Python name for each of R's, one to one. A formula finds each by `variable_spellings`."""

    def __init__(self, names: Iterable[str], in_script: Iterable[str], called: Iterable[str]):
        self._known: dict[str, str] = {}
        # If such a variable were read before it is set, Python's own object would stand in for it.
        self._taken = {*RENAMED, *(x for x in in_script if hasattr(builtins, x) or x == "port")}
        for name in sorted(set(names), key=lambda name: (not is_identifier(name), name)):
            self[name]
        # A later name, such as an attached column's, must hide nothing that the port may import.
        self._taken.update(map(python_name, called), ["rprint", "seq", "dataset", "RError"])
        self._known |= {"*args": self.fresh("args"), "**kwargs": self.fresh("kwargs")}

    def __getitem__(self, name: str) -> str:
        if name not in self._known:
            spellings = [name, *reversed(variable_spellings(name))]
            spellings = [f"x{x}" if x.startswith("__") else x for x in spellings]
            free = (x for x in spellings if is_identifier(x) and x not in self._taken)
            self._known[name] = self.fresh(next(free, spellings[1]))
        return self._known[name]

    def fresh(self, wanted: str) -> str:
        """A name like this that nothing else has."""
        letters = unicodedata.normalize("NFKC", wanted)
        stem = "".join(c if f"a{c}".isidentifier() else "_" for c in letters)
        stem = stem if stem.strip("_") or wanted == "_" else "operator"
        stem = stem if is_identifier(stem) else f"x_{stem}"
        return new_name(stem, self._taken)


def line_of(node: Node) -> int:
    return node.span.line if node.span else 0


def read_before_set(node: Node, known: set[str]) -> dict[str, None]:
    """The variables that may be read before they are set. `known` gains those that are set."""
    if isinstance(node, Name):
        return {} if node.name in known else {node.name: None}
    if not isinstance(node, Call) or node.function in ("function", "~"):
        return {}
    first, *rest = node.arguments or (Empty(),)
    if node.function == "<-":
        found = read_before_set(rest[0], known)
        found |= read_before_set(first, known) if isinstance(first, Call) else {}
        known.add(target_of(first) or "")
        return found
    if node.function == "if":
        found, paths = read_before_set(first, known), [set(known), set(known)]
        for arm, path in zip(rest, paths):
            found |= read_before_set(arm, path)
        known |= paths[0] & paths[1]
        return found
    if node.function == "for":
        found = read_before_set(rest[0], known)
        known.add(target_of(first) or "")
        return found | read_before_set(rest[1], known)
    parts = [first] if node.function == "$" else node.arguments
    return {name: None for part in parts for name in read_before_set(part, known)}


def surely_computed(node: Node) -> Iterator[Node]:
    """The names and calls that R computes on every path, in order, up to the first branch."""
    if is_call(node, "function", "~", "quote", "substitute", "missing"):
        return
    if isinstance(node, Call):
        is_lazy = node.function in ("if", "while", "&&", "||", "switch", "ifelse", "tryCatch", "$")
        parts = node.arguments[:1] if is_lazy else node.arguments
        parts = parts[1:2] if node.function == "for" else parts
        if node.function == "<-":
            parts = parts[::-1] if isinstance(parts[0], Call) else parts[1:]
        for part in parts:
            yield from surely_computed(part)
    yield node


def source_text(node: Node) -> str:
    """As it was typed, if it was."""
    span = node.span
    return span.source[span.start : span.end] if span and span.end > span.start else one_line(node)


def one_line(node: Node) -> str:
    return " ".join(line.strip() for line in deparse_lines(node, 10_000))
