"""A tree written back as R writes it.

R may break a line before an argument and after most spaced operators, and does so once the line
holds more than `cutoff` bytes. The first break within a call indents the rest of that call.
"""

import sys

from polyformula.syntax.grammar import (
    COMPARISON,
    POSTFIX,
    TYPED_MISSING,
    UNARY,
    binary_precedence,
    is_plain_name,
    right_precedence,
)
from polyformula.syntax.tree import Call, Name, Node, Number, String, Verbatim, is_binary, unchain
from polyformula.text.numbers import format_number
from polyformula.text.strings import escaped, quoted

_UNSPACED = frozenset(["/", "^", ":", "%%", "%/%"])
_LABEL_CUTOFF = 500


def deparse(node: Node) -> str:
    """One line, spelt as in a term's label: backticks are kept and `2L` is `2`."""
    return _Writer(sys.maxsize, typed=False).lines_of(node)[0]


def deparse_label(node: Node) -> str:
    """A variable's label. It is `deparse`, but R breaks its lines after 500 bytes."""
    return "\n".join(_Writer(_LABEL_CUTOFF, typed=False).lines_of(node))


def deparse_lines(node: Node, cutoff: int = 60) -> list[str]:
    """R's `deparse()`, as in a `Call:`. A line that is broken keeps its trailing space."""
    return _Writer(cutoff, typed=True).lines_of(node)


def backticked(name: str) -> str:
    return name if is_plain_name(name) else "`" + escaped(name).replace("`", "\\`") + "`"


def _precedence(link: Call) -> int:
    return binary_precedence(link.function) or POSTFIX


def _left_precedence(link: Call) -> int:
    """The loosest operator that the left operand can hold without parentheses."""
    precedence = _precedence(link)
    groups_left = right_precedence(precedence) > precedence and precedence != COMPARISON
    return precedence if groups_left else precedence + 1


class _Writer:
    def __init__(self, cutoff: int, typed: bool) -> None:
        self.cutoff = cutoff
        self.typed = typed  # whether `2L` and `NA_real_` show their types
        self.lines: list[list[str]] = [[]]
        self.length = 0
        self.indent = 0

    def lines_of(self, node: Node) -> list[str]:
        self.node(node)
        return ["".join(line) for line in self.lines]

    def write(self, text: str) -> None:
        self.lines[-1].append(text)
        self.length += len(text.encode(errors="replace"))

    def break_if_full(self, indented: bool) -> bool:
        """Break a full line. Takes and returns whether the current call has been indented."""
        if self.length <= self.cutoff:
            return indented
        self.indent += not indented
        self.lines.append([])
        self.length = 0
        self.write("    " * min(self.indent, 4) + "  " * max(self.indent - 4, 0))
        return True

    def node(self, node: Node, loosest: int = 0, following: int = 0) -> None:
        """Write a node, in parentheses if it would otherwise be read differently.

        `loosest` is the loosest binary operator that may stand here. `following` is the
        precedence of the operator written next, which a looser prefix operator would swallow.
        """
        if isinstance(node, Verbatim):
            bare = loosest == 0
            self.write(node.name if bare else f"({node.name})")
        elif isinstance(node, Name):
            self.write(
                "NA" if node.name in TYPED_MISSING and not self.typed else backticked(node.name)
            )
        elif isinstance(node, Number):
            self.write(self.number(node))
        elif isinstance(node, String):
            self.write(quoted(node.value))
        elif isinstance(node, Call):
            if is_binary(node):
                self.binary(node, loosest, following)
            else:
                self.call(node, following)

    def number(self, node: Number) -> str:
        if node.integer:
            return f"{int(node.value)}L" if self.typed else str(int(node.value))
        return format_number(node.value, 15)

    def binary(self, call: Call, loosest: int, following: int) -> None:
        first, links = unchain(call)
        floors = [*map(_left_precedence, links[1:]), loosest]
        followers = [*map(_precedence, links[1:]), following]
        enclosed = [_precedence(link) < floor for link, floor in zip(links, floors)]
        self.write("(" * sum(enclosed))
        self.node(first, _left_precedence(links[0]), _precedence(links[0]))
        for link, closes, follower in zip(links, enclosed, followers):
            spaced = link.function not in _UNSPACED
            self.write(f" {link.function} " if spaced else link.function)
            indented = spaced and self.break_if_full(False)
            floor = right_precedence(_precedence(link))
            self.node(link.arguments[1], floor, 0 if closes else follower)
            self.indent -= indented
            if closes:
                self.write(")")

    def call(self, call: Call, following: int) -> None:
        function, arguments = call.function, call.arguments
        keywords = call.keywords or (None,) * len(arguments)
        if call.package is not None:
            self.write(f"{backticked(call.package)}::")
        elif len(arguments) == 1 and not call.keywords and function in UNARY:
            encloses = UNARY[function] < following
            self.write("(" * encloses + function)
            self.node(arguments[0], UNARY[function] + 1, 0 if encloses else following)
            self.write(")" * encloses)
            return
        elif len(arguments) == 1 and not call.keywords and function == "(":
            self.arguments("(", arguments, keywords, ")")
            return
        elif len(arguments) == 2 and function in ("$", "::") and type(arguments[1]) is Name:
            self.node(arguments[0], POSTFIX, POSTFIX)
            self.write(function + backticked(arguments[1].name))
            return
        elif len(arguments) == 2 and function == "<-":
            self.node(arguments[0])
            self.write(" <- ")
            self.node(arguments[1])
            return
        elif len(arguments) > 1 and function in ("[", "[[") and keywords[0] is None:
            self.node(arguments[0], POSTFIX, POSTFIX)
            self.arguments(function, arguments[1:], keywords[1:], "]" * len(function))
            return
        self.arguments(f"{backticked(function)}(", arguments, keywords, ")")

    def arguments(
        self,
        opening: str,
        arguments: tuple[Node, ...],
        keywords: tuple[str | None, ...],
        closing: str,
    ) -> None:
        self.write(opening)
        indented = False
        for position, (argument, keyword) in enumerate(zip(arguments, keywords)):
            if position:
                self.write(", ")
                indented = self.break_if_full(indented)
            if keyword is not None:
                self.write(f"{backticked(keyword)} = ")
            self.node(argument)
        self.indent -= indented
        self.write(closing)
