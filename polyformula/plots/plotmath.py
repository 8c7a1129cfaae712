"""The text on a plot. R's plotmath becomes matplotlib's mathtext, and all other text stays text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

from polyformula.calls.arguments import Labelled, as_object, as_value, text
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope, outside_variables
from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number, String
from polyformula.text.numbers import format_number
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import List, kind_of, numbers

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
# fmt: off
_SYMBOLS = {
    **{name: chr(ord("α") + k) for k, name in enumerate(_GREEK.split())},
    **{name.title(): chr(ord("α") + k).upper() for k, name in enumerate(_GREEK.split())},
    "infinity": "∞", "degree": "°", "partialdiff": "∂", "nabla": "∇", "cdots": "⋯", "ldots": "…",
    "...": "…", "minute": "′", "second": "″",
}
_OPERATORS = {
    "*": "", "~": r"\ ", "==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "%+-%": r"\pm",
    "%*%": r"\times", "%/%": r"\div", "%.%": r"\cdot", "%~~%": r"\approx", "%~%": r"\sim",
    "%==%": r"\equiv", "%prop%": r"\propto", "%in%": r"\in", "%->%": r"\rightarrow",
    "%<-%": r"\leftarrow", "!": r"\neg", **{sign: sign for sign in "+-/<>:|"},
}
# By function and number of arguments. Each # is the next argument.
_FORMS = {
    ("(", 1): "(#)", ("{", 1): "#", ("[", 2): "{#}_{#}", ("^", 2): "{#}^{#}",
    ("sqrt", 1): r"\sqrt{#}", ("abs", 1): "|#|", ("frac", 2): r"\dfrac{#}{#}",
    ("over", 2): r"\dfrac{#}{#}", ("atop", 2): r"\genfrac{}{}{0}{0}{#}{#}",
    ("hat", 1): r"\hat{#}", ("widehat", 1): r"\widehat{#}", ("bar", 1): r"\overline{#}",
    ("tilde", 1): r"\tilde{#}", ("widetilde", 1): r"\widetilde{#}", ("dot", 1): r"\dot{#}",
    ("sum", 1): r"\sum #", ("prod", 1): r"\prod #", ("integral", 1): r"\int #",
    ("group", 3): "###", ("bgroup", 3): "###", ("phantom", 1): r"\ ", ("phantom", 0): r"\ ",
    **{(name, 1): "#" for name in ("underline", "displaystyle", "textstyle", "scriptstyle")},
}
# fmt: on
_FONTS = {"plain": "rm", "bold": "bf", "italic": "it", "bolditalic": "bfit"}
_ESCAPES = {"\\": r"\backslash ", "$": r"\$", "{": r"\{", "}": r"\}"}
_QUOTED_OR_BRACE = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1|[{}]""")
_LARGE = ("sum", "prod", "integral")

Look: TypeAlias = dict[str, Any]  # the properties of one of matplotlib's artists


class Math(str):
    """Text that is ours, and that matplotlib may read as mathtext."""


@dataclass(frozen=True, repr=False)
class Expression(Report):
    """R expressions, which a plot draws as mathematics."""

    R_CLASS = ("expression",)

    nodes: tuple[Node, ...]
    is_call: bool = False  # one expression that R would not hold in a vector

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return deparse(self.nodes[0] if self.is_call else Call("expression", self.nodes)) + "\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"source": map(deparse, self.nodes)})


def _parsed(source: str) -> Node:
    """A formula has no braces, so those that group here are read as a call of `{`."""
    return parse(_QUOTED_OR_BRACE.sub(lambda x: {"{": "`{`(", "}": ")"}.get(x[0], x[0]), source))


@r_function("expression", labelled=True)
def expression(*sources: Labelled) -> Expression:
    """Mathematics for a title, a label or a legend, from the R source of each expression.

    >>> ax = plot([1, 2], xlab=r.expression('log[10] * "(Mass)"'), ylab=r.expression("hat(beta)"))
    """
    return Expression(tuple(_parsed(text(each.value, "An expression")) for each in sources))


@r_function("bquote")
def bquote(expr: str, where: Mapping[str, Any] | None = None) -> Expression:
    """As `expression`, with the value of each `.(...)`, found in `where` or among your variables.

    >>> r.bquote("R^2 == .(round(share, 2))", {"share": 0.6511})
    R^2 == 0.65
    """
    evaluator = Evaluator(Scope(None, outside_variables(where, Caller())))

    def filled(node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        if node.function != "." or len(node.arguments) != 1:
            return replace(node, arguments=tuple(map(filled, node.arguments)))
        value = evaluator.vector(node.arguments[0]).value
        if len(value) != 1:
            raise PolyformulaError(f"{deparse(node)} must be one value, not {len(value)}.")
        is_number = kind_of(value) == "numeric"
        return Number(numbers(value).item()) if is_number else String(strings_of(value)[0] or "NA")

    return Expression((filled(_parsed(expr)),), is_call=True)


@r_function("as.expression")
def as_expression(x: object) -> Any:
    """The same labels: a plot takes expressions alone or in a list."""
    return x


def texts_of(given: object, name: str) -> list[str]:
    """Each of some labels as a plot writes it. A missing one is blank."""
    if isinstance(given, Expression):
        return [Math(f"${_mathtext(node, 'default')}$") for node in given.nodes]
    if isinstance(items := as_object(given, name), List):
        return [text for item in items for text in texts_of(item, name)]
    return [text or "" for text in strings_of(as_value(given, name))]


def as_lines(texts: Iterable[str]) -> str:
    """The texts as the lines of one."""
    lines = list(texts)
    if not any(isinstance(line, Math) for line in lines):
        return "\n".join(lines)
    return Math("\n".join(x if isinstance(x, Math) else x.replace("$", r"\$") for x in lines))


def reading(text: str) -> Look:
    """How matplotlib must read a text: a pair of dollar signs in the user's is not mathematics."""
    return {"parse_math": isinstance(text, Math), "usetex": False}


def text_in(artist: "mpl.Text") -> str:
    """What was written, as it was to be read."""
    return (Math if artist.get_parse_math() and artist.get_text() else str)(artist.get_text())


def _mathtext(node: Node, font: str) -> str:
    if isinstance(node, Name):
        return _literal(_SYMBOLS.get(node.name, node.name), font)
    if isinstance(node, Number | String):
        return _literal(node.value if isinstance(node, String) else format_number(node.value), font)
    if not isinstance(node, Call):
        return _literal("", font)
    name, first = node.function, node.arguments[0] if node.arguments else None
    parts = [_mathtext(each, _FONTS.get(name, font)) for each in node.arguments]
    if name == "^" and isinstance(first, Call) and first.function == "[":
        return f"{parts[0]}^{{{parts[1]}}}"  # above the subscript, not after it
    if name in _OPERATORS:
        *left, right = parts
        sign = _OPERATORS[name] if left else f"{{{_OPERATORS[name]}}}"
        return " ".join([*left, sign, right])
    if name in _LARGE and len(parts) > 1:
        limits = "".join(f"{mark}{{{part}}}" for mark, part in zip("_^", parts[1:]))
        return _FORMS[name, 1].replace(" #", limits + parts[0])
    if form := _FORMS.get((name, len(parts))):
        return re.sub("#", lambda _: parts.pop(0), form)
    if name in ("paste", *_FONTS):
        return " ".join(parts) or _literal("", font)
    listed = r",\ ".join(parts)
    return listed if name == "list" and parts else f"{_mathtext(Name(name), font)}({listed})"


def _literal(words: str, font: str) -> str:
    runs = re.findall(r"[A-Za-z0-9]+|[\\${}]|[^A-Za-z0-9\\${}]+", re.sub(r"\s", " ", words))
    escaped = "".join(
        x if x.isascii() and x.isalnum() else _ESCAPES.get(x, rf"\text{{{x}}}") for x in runs
    )
    return rf"\math{font}{{{escaped}}}" if words else r"\hspace{0}"
