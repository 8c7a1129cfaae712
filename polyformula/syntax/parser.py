"""R's expression grammar, by precedence climbing (a Pratt parser)."""

import functools
import math

from polyformula.errors import PolyformulaError
from polyformula.syntax.grammar import (
    COMPARISON,
    KEYWORDS,
    UNARY,
    binary_precedence,
    right_precedence,
)
from polyformula.syntax.limits import MAX_LENGTH, MAX_NESTING
from polyformula.syntax.tokens import Token, tokenize
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, Span, String, is_binary
from polyformula.syntax.underline import error_at

_NAMES = ("name", "backticked", "string")
_VALUES = (*_NAMES, "number")
_LARGEST_INTEGER = 2**31 - 1
_TOO_DEEP = f"This is nested too deeply: the limit is {MAX_NESTING} levels."
_IFELSE = "Write a choice as ifelse(condition, yes, no)."
_ADVICE = {
    "and": "R writes 'and' as &.",
    "or": "R writes 'or' as |.",
    "not": "R writes 'not' as !, and 'x not in y' as !(x %in% y).",
    "is": "Test for a missing value with is.na(x), and for equality with ==.",
    "in": "R writes 'in' as %in%. A column of that name needs backticks: `in`.",
    "if": _IFELSE,
    "else": _IFELSE,
    "lambda": "A formula cannot define a function. Offer one through env={...}.",
    "=": "Write ~ between the response and the predictors, and == to compare.",
    "[": "R writes a list of values as c(1, 2, 3).",
    ",": "Join predictors with +, and write a list of values as c(1, 2, 3).",
    ")": "A value is missing before it, or it has no opening bracket.",
}


@functools.lru_cache(maxsize=512)
def parse(text: str) -> Node:
    """The tree of one R expression."""
    if len(text) > MAX_LENGTH:
        raise PolyformulaError(
            f"The formula is too long: it has {len(text):,} characters, and the limit is "
            f"{MAX_LENGTH:,}. Write . to stand for all other columns."
        )
    parser = Parser(tokenize(text))
    if parser.next.kind == "end":
        raise PolyformulaError('The formula is empty. Write one such as "y ~ x".')
    node = parser.expression(0)
    if parser.next.kind != "end":
        raise parser.unexpected()
    check_depth(node)
    return node


def check_depth(root: Node) -> None:
    """`x[1][1]...` deepens the tree without deepening the parser, so measure the tree too."""
    pending = [(root, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            raise error_at(node, _TOO_DEEP)
        if isinstance(node, Call):
            for position, argument in enumerate(node.arguments):
                if isinstance(argument, Call):
                    chained = position == 0 and is_binary(node) and is_binary(argument)
                    pending.append((argument, depth if chained else depth + 1))


class Parser:
    """Reads one expression, in which a line break is a space. `ScriptParser` adds the rest of R."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.position = 0
        self.next = self.last = self.tokens[0]
        self.depth = 0

    def take(self) -> Token:
        self.position += 1
        self.last, self.next = self.next, self.tokens[self.position]
        return self.last

    def since(self, first: Token) -> Span:
        return Span(first.span.source, first.span.start, self.last.span.end)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise error_at(self.next.span, _TOO_DEEP)

    def continues(self) -> bool:
        """Whether the next token may belong to the expression so far."""
        return True

    def enclosed(self) -> Node:
        """An expression between brackets or commas."""
        return self.expression(0)

    def expression(self, loosest: int) -> Node:
        """Read on for as long as the operators bind at least as tightly as `loosest`."""
        self.descend()
        first = self.next
        node = self.operand()
        previous = None
        while (
            (precedence := binary_precedence(self.next.kind))
            and precedence >= loosest
            and self.continues()
        ):
            operator = self.take()
            if precedence == previous == COMPARISON:
                raise error_at(
                    operator.span,
                    "Syntax error: R does not chain comparisons. Write a < x & x < b.",
                )
            right = self.expression(right_precedence(precedence))
            node = Call(operator.kind, (node, right), span=self.since(first))
            previous = precedence
        self.depth -= 1
        return node

    def operand(self) -> Node:
        first = self.next
        if first.kind in UNARY:
            self.take()
            argument = self.expression(UNARY[first.kind] + 1)
            return Call(first.kind, (argument,), span=self.since(first))
        return self.suffixed(self.primary(), first)

    def suffixed(self, node: Node, first: Token) -> Node:
        while self.next.kind in ("$", "[", "[[") and self.continues():
            operator = self.take()
            if operator.kind == "$":
                node = Call("$", (node, self.name()), span=self.since(first))
            else:
                indexes, keywords = self.arguments(operator)
                keywords = (None, *keywords) if keywords else ()
                indexes = indexes or (Empty(span=self.last.span),)
                node = Call(operator.kind, (node, *indexes), keywords, span=self.since(first))
        return node

    def primary(self) -> Node:
        first = self.next
        if first.kind == "number":
            return _number(self.take())
        if first.kind == "(":
            self.take()
            inner = self.enclosed()
            self.close(first)
            return Call("(", (inner,), span=self.since(first))
        if first.kind == "string" and (
            (after := self.tokens[self.position + 1]).kind != "(" or after.starts_line
        ):
            return String(self.take().text, span=first.span)
        name, package = self.name(), None
        if self.next.kind in ("::", ":::"):
            self.take()
            name, package = self.name(), name.name
        if self.next.kind == "(" and self.continues():
            arguments, keywords = self.arguments(self.take())
            return Call(name.name, arguments, keywords, package, span=self.since(first))
        if package is not None:
            return Call("::", (Name(package, span=first.span), name), span=self.since(first))
        return name

    def name(self) -> Name:
        token = self.next
        if token.kind not in _NAMES or (token.kind == "name" and token.text in KEYWORDS):
            raise self.unexpected()
        if not token.text:
            raise error_at(token.span, "Syntax error: a name cannot be empty.")
        return Name(self.take().text, span=token.span)

    def arguments(self, opening: Token) -> tuple[tuple[Node, ...], tuple[str | None, ...]]:
        """The arguments up to the closing bracket, and their keywords if any has one."""
        arguments: list[Node] = []
        keywords: list[str | None] = []
        more = self.next.kind not in (")", "]", "end")
        while more:
            keyword = None
            if self.next.kind in _NAMES and self.tokens[self.position + 1].kind == "=":
                keyword = self.name().name
                self.take()
            blank = self.next.kind in (",", ")", "]")
            arguments.append(Empty(span=self.next.span) if blank else self.enclosed())
            keywords.append(keyword)
            if more := self.next.kind == ",":
                self.take()
        self.close(opening)
        return tuple(arguments), tuple(keywords) if any(keywords) else ()

    def close(self, opening: Token) -> None:
        for bracket in opening.kind:
            closing = ")" if bracket == "(" else "]"
            if self.next.kind == closing:
                self.take()
            elif self.next.kind in ("end", ")", "]"):
                message = f"Syntax error: this '{opening.kind}' is never closed. Add '{closing}'."
                raise error_at(opening.span, message)
            else:
                raise self.unexpected()

    def unexpected(self) -> PolyformulaError:
        token, last = self.next, self.last
        if token.kind == "end":
            message = f"Syntax error: this ends too soon. A value must follow '{last.text}'."
            return error_at(token.span, message)
        typed = token.span.source[token.span.start : token.span.end]
        if last.kind == "name" and last.text in ("not", "lambda"):
            advice = _ADVICE[last.text]
        elif typed in _ADVICE:
            advice = _ADVICE[typed]
        elif typed in KEYWORDS:
            advice = f"R reserves this word. A column of that name needs backticks: `{typed}`."
        elif typed.startswith(".") and last.kind in (")", "]"):
            advice = "R has no methods. Write mean(x) for x.mean()."
        elif token.kind in (*_VALUES, "(") and last.kind in (*_VALUES, ")", "]"):
            advice = (
                "An operator such as + is missing before it. A column's name that holds a space "
                "or starts with a digit needs backticks: `like this`."
            )
        else:
            advice = "A value is missing before it."
        return error_at(token.span, f"Syntax error: unexpected {typed[:40]!r}. {advice}")


def _number(token: Token) -> Number:
    digits = token.text.removesuffix("L")
    try:
        value = float.fromhex(digits) if digits[:2] in ("0x", "0X") else float(digits)
    except OverflowError:
        value = math.inf
    # R ignores an L on a number that is no integer.
    integer = digits != token.text and value.is_integer() and value <= _LARGEST_INTEGER
    return Number(value, integer, span=token.span)
