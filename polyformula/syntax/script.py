"""The rest of R's grammar, for whole scripts: assignments, blocks, branches, loops and functions.

As in R, each is a call: `Call("<-", (target, value))`, `Call("{", statements)`,
`Call("if", (condition, yes, no))`, `Call("for", (name, values, body))`. A function is
`Call("function", (*defaults, body), (*parameters, None))`, and a call of anything but a name is
`Call("()", (callee, *arguments))`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from polyformula.errors import PolyformulaError
from polyformula.syntax.limits import MAX_LENGTH
from polyformula.syntax.parser import Parser, check_depth
from polyformula.syntax.tokens import Token, tokenize
from polyformula.syntax.tree import Call, Empty, Name, Node, Span
from polyformula.syntax.underline import error_at


class Script(NamedTuple):
    statements: list[Node]
    comments: list[Span]


def parse_script(source: str) -> Script:
    if len(source) > MAX_LENGTH:
        raise PolyformulaError(
            f"It has {len(source):,} characters, and the limit is {MAX_LENGTH:,}."
        )
    comments: list[Span] = []
    parser = ScriptParser(tokenize(source, comments))
    statements = parser.statements("end")
    for statement in statements:
        check_depth(statement)
    return Script(statements, comments)


class ScriptParser(Parser):
    is_enclosed = False  # within round or square brackets, where a line break ends nothing

    def continues(self) -> bool:
        return self.is_enclosed or not self.next.starts_line

    @contextmanager
    def within(self, is_enclosed: bool) -> Iterator[None]:
        before, self.is_enclosed = self.is_enclosed, is_enclosed
        yield
        self.is_enclosed = before

    def enclosed(self) -> Node:
        with self.within(True):
            return self.assignment()

    def statements(self, closing: str) -> list[Node]:
        found = []
        with self.within(False):
            while self.next.kind not in (closing, "end"):
                if self.next.kind == ";":
                    self.take()
                    continue
                found.append(self.assignment())
                if self.next.kind not in (";", closing, "end") and not self.next.starts_line:
                    raise self.unexpected()
        return found

    def assignment(self) -> Node:
        first = self.next
        if first.kind == "?":
            self.take()
            while self.next.kind == "?":
                self.take()
            return Call("?", (self.expression(0),), span=self.since(first))
        node = self.expression(0)
        while self.next.kind in ("->", "->>") and self.continues():
            arrow = "<-" if self.take().kind == "->" else "<<-"
            node = Call(arrow, (self.expression(0), node), span=self.since(first))
        if self.next.kind in ("<-", "<<-", "=", ":=") and self.continues():
            arrow = self.take().kind
            self.descend()
            node = Call(
                "<-" if arrow == "=" else arrow, (node, self.assignment()), span=self.since(first)
            )
            self.depth -= 1
        return node

    def suffixed(self, node: Node, first: Token) -> Node:
        node = super().suffixed(node, first)
        while self.next.kind in ("(", "@") and self.continues():
            if (opening := self.take()).kind == "@":
                node = Call("@", (node, self.name()), span=self.since(first))
            else:
                arguments, keywords = self.arguments(opening)
                node = Call(
                    "()", (node, *arguments), keywords and (None, *keywords), span=self.since(first)
                )
            node = super().suffixed(node, first)
        return node

    def primary(self) -> Node:
        first = self.next
        word = (
            "function" if first.kind == "\\" else first.text if first.kind == "name" else first.kind
        )
        if word not in ("{", "_", "function", "if", "for", "while", "repeat", "break", "next"):
            return super().primary()
        self.take()
        if word == "_":
            return Name("_", span=first.span)
        keywords: tuple[str | None, ...] = ()
        parts: list[Node] = []
        if word == "{":
            parts = self.statements("}")
            if self.next.kind != "}":
                raise error_at(first.span, "Syntax error: this '{' is never closed. Add '}'.")
            self.take()
        elif word == "function":
            parts, keywords = self.parameters()
        elif word in ("if", "for", "while"):
            parts = self.heading(word)
        if word not in ("{", "break", "next"):
            parts.append(self.assignment())
        if word == "if" and (self.next.kind, self.next.text) == ("name", "else"):
            self.take()
            parts.append(self.assignment())
        return Call(word, tuple(parts), keywords, span=self.since(first))

    def expect(self, text: str) -> Token:
        if self.next.text != text or self.next.kind in ("string", "backticked"):
            raise error_at(self.next.span, f"Syntax error: '{text}' is missing here.")
        return self.take()

    def heading(self, word: str) -> list[Node]:
        opening = self.expect("(")
        parts: list[Node] = [self.name()] if word == "for" else []
        if parts:
            self.expect("in")
        parts.append(self.enclosed())
        self.close(opening)
        return parts

    def parameters(self) -> tuple[list[Node], tuple[str | None, ...]]:
        given, keywords = self.arguments(self.expect("("))
        names, defaults = [], list[Node]()
        for node, keyword in zip(given, keywords or [None] * len(given)):
            name = keyword or (node.name if isinstance(node, Name) else None)
            if name is None or name in names:
                raise error_at(node, "Syntax error: a parameter needs a name of its own.")
            names.append(name)
            defaults.append(node if keyword else Empty())
        return defaults, (*names, None)
